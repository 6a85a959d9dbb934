"""Candidates by the model's own recipe, and the model's decisions on them."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from svmtk_bridge import progress
from svmtk_bridge.applications.label.mentions import ENTITY_KEY, Mentions
from svmtk_bridge.applications.label.mismatch import ParseCheck
from svmtk_bridge.conversion import Converter, WordClasses, recipe_like
from svmtk_bridge.corpora import Document, Relation, Sentence, text_documents
from svmtk_bridge.corpora.spacy_parser import Parser
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples import ExampleFile
from svmtk_bridge.models import Model, as_model
from svmtk_bridge.tasks import Decision, Found

_BATCH = 1000
"""Examples and sentences together."""


@dataclass(frozen=True, slots=True)
class Labelled:
    """A sentence, and what the model found in it."""

    document: str
    sentence: Sentence = field(repr=False)
    found: tuple[Found, ...]
    examples: ExampleFile = field(repr=False)
    """All of its candidates, with the notes that `draw` and `Explainer` take."""


class Labeller:
    """Applies one model to any amount of text, in memory that does not grow.

    For relations, `entities` is the MISC key with the entity tags, and `types` maps the input's
    entity types to the model's. `warn` takes each warning's text.
    """

    def __init__(
        self,
        model: Model,
        *,
        types: Mapping[str, str] | None = None,
        entities: str = ENTITY_KEY,
        word_classes: WordClasses | None = None,
        warn: Callable[[str], None] = warnings.warn,
    ) -> None:
        model = as_model(model)
        if (recipe := recipe_like(model.notes)) is None:
            raise InputError(
                "the model has no recipe, so new text cannot be converted for it; train it with "
                "svmtk-bridge train, on a file that convert wrote in the plugin dialect"
            )
        self.model, self.recipe, self.warn = model, recipe, warn
        if not recipe.rules.needs_mentions and (types or entities != ENTITY_KEY):
            raise InputError(
                f"{parameter('types')} and {parameter('entities')} are for relations; "
                f"this model labels {recipe.task}"
            )
        self._types, self._entities = types or {}, entities
        self._converter = Converter(self.recipe, word_classes)

    def label(self, texts: Iterable[str] | str, parser: Parser) -> Iterator[Labelled]:
        """Parse and label plain texts, sentence by sentence. The documents are called 1, 2, ..."""
        documents = text_documents([texts] if isinstance(texts, str) else texts, parser)
        return (each for _, sentences in self.label_documents(documents) for each in sentences)

    def label_documents(
        self, documents: Iterable[Document], *, given: bool = False
    ) -> Iterator[tuple[Document, list[Labelled]]]:
        """Each document with what was found as its annotations, and the same by sentence.

        With `given`, relations are sought between the documents' own mentions, not entity tags.
        """
        batch: list[tuple[Document, list[ExampleFile]]] = []
        size = done = 0
        for document in self._checked(documents, given):
            examples = [self._examples(document.name, each) for each in document.sentences]
            batch.append((document, examples))
            size += 1 + sum(map(len, examples))
            done += len(examples)
            if size >= _BATCH:
                yield from self._decided(batch)
                progress.report(f"Labelled {done:,} sentences")
                batch, size = [], 0
        yield from self._decided(batch)

    def _checked(self, documents: Iterable[Document], given: bool) -> Iterator[Document]:
        """The documents with the mentions that the model needs, and no other annotation."""
        check, mentions = ParseCheck(self.model, self.recipe), None
        if self.recipe.rules.needs_mentions:
            mentions = Mentions(self.model, self.recipe, self._types, self._entities)
        is_empty = True
        for document in documents:
            sentences = []
            for sentence in document.sentences:
                is_empty = False
                for warning in check.add(sentence):
                    self.warn(warning)
                own = mentions.of(document.name, sentence, given) if mentions else ()
                sentences.append(replace(sentence, mentions=own))
            yield replace(document, sentences=tuple(sentences), relations=())
        for warning in (*check.finish(), *(mentions.finish() if mentions and not is_empty else ())):
            self.warn(warning)

    def _examples(self, name: str, sentence: Sentence) -> ExampleFile:
        (batch,) = self._converter.batches(Document(name, (sentence,)), labelled=False)
        return ExampleFile(batch.examples, batch.notes)

    def _decided(
        self, batch: Sequence[tuple[Document, list[ExampleFile]]]
    ) -> Iterator[tuple[Document, list[Labelled]]]:
        candidates = (example for _, files in batch for examples in files for example in examples)
        predictions = iter(list(self.model.stream(candidates)))
        for document, files in batch:
            labelled = []
            for sentence, examples in zip(document.sentences, files, strict=True):
                decisions = [
                    Decision(each.example.info, each.class_name, each.score)
                    for each in islice(predictions, len(examples))
                    if each.class_name != self.model.classes.negative
                ]
                found = tuple(self.recipe.rules.found(sentence, decisions))
                labelled.append(Labelled(document.name, sentence, found, examples))
            yield _annotated(document, labelled), labelled


def _annotated(document: Document, labelled: Sequence[Labelled]) -> Document:
    """A finding of one mention is a new mention, and one of two is a relation between them."""
    sentences, relations = [], []
    for each in labelled:
        mentions = list(each.sentence.mentions)
        for found in each.found:
            if len(found.mentions) == 1:
                mentions.append(replace(found.mentions[0], score=found.score))
            else:
                first, second = (mention.id for mention in found.mentions)
                relations.append(
                    Relation(
                        found.type, first, second, symmetric=found.symmetric, score=found.score
                    )
                )
        sentences.append(replace(each.sentence, mentions=tuple(mentions)))
    return replace(document, sentences=tuple(sentences), relations=tuple(relations))
