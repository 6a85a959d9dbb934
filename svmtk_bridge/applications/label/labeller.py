"""Candidates by the model's own recipe, and the model's decisions on them."""

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from svmtk_bridge import progress
from svmtk_bridge.applications.cluster import Cluster
from svmtk_bridge.applications.label.chain import Chain, Labelled, Place, Stage
from svmtk_bridge.applications.label.mentions import ENTITY_KEY, Mentions
from svmtk_bridge.applications.label.mismatch import ParseCheck
from svmtk_bridge.applications.label.workers import label_remotely
from svmtk_bridge.conversion import WordClasses, recipe_of
from svmtk_bridge.corpora import Document, Relation, make_documents, text_documents
from svmtk_bridge.corpora.spacy_parser import Parser, as_parser
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.files import StrPath
from svmtk_bridge.models import Estimator, Model, as_model

_BATCH = 1000
"""Candidates and sentences together."""


class Labeller:
    """Applies one model to any amount of text, in memory that does not grow.

    For relations, `entities` is the MISC key with the entity tags, or else the model `tagger` finds
    the entities; `types` maps their types to the model's. `warn` takes each warning's text.
    `vectors` says where the model's source of word vectors lies, if it has moved.
    """

    def __init__(
        self,
        model: Model | Estimator,
        *,
        types: Mapping[str, str] | None = None,
        entities: str = ENTITY_KEY,
        word_classes: WordClasses | None = None,
        warn: Callable[[str], None] = warnings.warn,
        tagger: Model | Estimator | None = None,
        vectors: StrPath | None = None,
    ) -> None:
        models = [as_model(each) for each in (model, tagger) if each is not None]

        def takes(key: str) -> list[bool]:
            """The models that have this key; if none has, all, which then refuse it."""
            users = [bool(getattr(recipe_of(each.notes), key, None)) for each in models]
            return users if any(users) else [True] * len(models)

        stage, *taggers = (
            Stage(each, word_classes if table else None, vectors if source else None)
            for each, table, source in zip(
                models, takes("word_classes"), takes("vectors"), strict=True
            )
        )
        self.model, self.recipe, self.warn = stage.model, stage.recipe, warn
        self.types, self._entities = types or {}, entities
        if not self.recipe.rules.needs_mentions and (types or taggers or entities != ENTITY_KEY):
            raise InputError(
                f"{parameter('types')} and {parameter('entities')} are for relations, and so is "
                f"{parameter('tagger')}; this model labels {self.recipe.task}"
            )
        self.chain = self._tagged_by(stage, *taggers) if taggers else Chain(stage)

    def _tagged_by(self, stage: Stage, tagger: Stage) -> Chain:
        if tagger.recipe.rules.finds != "entities":
            raise InputError(
                f"{parameter('tagger')} needs a model that finds entities, and this one labels "
                f"{tagger.recipe.task}; convert its corpus with {parameter('task', 'spans')}"
            )
        if self._entities != ENTITY_KEY:
            raise InputError(f"give either {parameter('entities')} or {parameter('tagger')}")
        mentions = Mentions(self.model, self.recipe, self.types, self._entities)
        for warning in mentions.of_tagger(tagger.model.classes.positive):
            self.warn(warning)
        return Chain(stage, tagger, self.types, mentions.mention_type)

    def label(self, texts: Iterable[Any] | str, parser: Parser) -> Iterator[Labelled]:
        """Parse and label plain texts, sentence by sentence. The documents are called 1, 2, ...

        A model of sentences takes each text whole, and one of pairs takes tuples of two texts.
        """
        texts = [texts] if isinstance(texts, str) else texts
        read = _whole_texts if self.recipe.rules.finds == "classes" else text_documents
        documents = read(texts, parser)
        return (each for _, sentences in self.label_documents(documents) for each in sentences)

    def label_documents(
        self, documents: Iterable[Document], *, given: bool = False, cluster: Cluster | None = None
    ) -> Iterator[tuple[Document, list[Labelled]]]:
        """Each document with what was found as its annotations, and the same by sentence.

        With `given`, relations are sought between the documents' own mentions, not entity tags.
        """
        waiting: deque[list[Document]] = deque()  # `tee` would free batches only by the dozen.

        def sent(batch: list[Document]) -> list[Place]:
            waiting.append(batch)
            return [(each.name, sentence) for each in batch for sentence in each.sentences]

        places, done = map(sent, self._batches(self._checked(documents, given))), 0
        for labelled in (
            label_remotely(cluster, self.chain, places)
            if cluster
            else map(self.chain.label, places)
        ):
            rest = iter(labelled)
            for document in waiting.popleft():
                own = list(islice(rest, len(document.sentences)))
                yield _annotated(document, own), own
            done += len(labelled)
            progress.report(f"Labelled {done:,} sentences")

    def _batches(self, documents: Iterable[Document]) -> Iterator[list[Document]]:
        task = self.chain.stages[0].recipe.rules
        batch, size = [], 0
        for document in documents:
            task.check(document)
            batch.append(document)
            size += 1 + sum(1 + len(task.candidates(each)) for each in document.sentences)
            if size >= _BATCH:
                yield batch
                batch, size = [], 0
        yield batch

    def _checked(self, documents: Iterable[Document], given: bool) -> Iterator[Document]:
        """The documents with the mentions that the model needs, and no other annotation."""
        checks, mentions = [ParseCheck(each.model, each.recipe) for each in self.chain.stages], None
        if self.recipe.rules.needs_mentions and not self.chain.tagger:
            mentions = Mentions(self.model, self.recipe, self.types, self._entities)
        is_empty = True
        for document in documents:
            sentences = []
            for sentence in document.sentences:
                is_empty = False
                for warning in dict.fromkeys(w for check in checks for w in check.add(sentence)):
                    self.warn(warning)
                own = mentions.of(document.name, sentence, given) if mentions else ()
                sentences.append(replace(sentence, mentions=own))
            bare = replace(document, sentences=tuple(sentences), relations=(), unplaced=())
            yield from self.recipe.rules.arranged([bare])
        last = dict.fromkeys(warning for check in checks for warning in check.finish())
        for warning in (*last, *(mentions.finish() if mentions and not is_empty else ())):
            self.warn(warning)


def _whole_texts(texts: Iterable[Any], parser: Parser) -> Iterator[Document]:
    records = ({"text": text, "name": str(number)} for number, text in enumerate(texts, 1))
    parser = as_parser(parser)
    while some := list(islice(records, _BATCH)):
        yield from make_documents(some, parser)


def _annotated(document: Document, labelled: Sequence[Labelled]) -> Document:
    """A finding of one mention is a new mention, one of two a relation, and one of none a class."""
    sentences, relations = [], []
    for each in labelled:
        mentions = {mention.id: mention for mention in each.sentence.mentions}
        sentence = each.sentence
        for found in each.found:
            figures: dict[str, Any] = {"score": found.score, "probability": found.probability}
            if not found.mentions:
                sentence = replace(sentence, label=found.type, **figures)
            elif len(found.mentions) == 1:
                mention = replace(found.mentions[0], **figures)
                mentions.setdefault(mention.id, mention)
            else:
                first, second = (mention.id for mention in found.mentions)
                relations.append(
                    Relation(found.type, first, second, symmetric=found.symmetric, **figures)
                )
        sentences.append(replace(sentence, mentions=tuple(mentions.values())))
    return replace(document, sentences=tuple(sentences), relations=tuple(relations))
