"""Candidates by the model's own recipe, and the model's decisions on them."""

import math
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from svmtk_bridge import progress
from svmtk_bridge.applications.label.chain import Chain, Labelled, Place, Stage
from svmtk_bridge.applications.label.intake import Intake
from svmtk_bridge.applications.label.mentions import Mentions
from svmtk_bridge.batching import batches
from svmtk_bridge.cluster import Cluster, Shared
from svmtk_bridge.conversion import WordClasses, recipe_of
from svmtk_bridge.corpora import Document, Relation, make_documents, text_documents
from svmtk_bridge.corpora.document import ENTITY_KEY, Predicted
from svmtk_bridge.corpora.origin import MentionRole
from svmtk_bridge.corpora.spacy_parser import Parser, as_parser
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.files import StrPath
from svmtk_bridge.models import Estimator, Model, as_model
from svmtk_bridge.structures import is_structure_parser

_BATCH = 1000
"""About how many examples are made at a time."""
_QUOTED_LETTERS = 40


class Labeller:
    """Applies one model to any amount of text, in memory that does not grow.

    Parameters
    ----------
    model : a `Model` or a fitted estimator, trained on examples that `convert` made.
    types : for relations, from the input's entity types to the model's. By default, the parser's
        entities get the types that they mostly had in training.
    entities : for relations, the MISC key with the entity tags.
    tagger : or else a model of spans, which finds the entities.
    word_classes : the table that training used.
    vectors : where the model's source of word vectors lies, if it has moved.
    min_probability : leave out findings that are less likely. The model must be tuned.
    warn : a function that gets the text of each warning.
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
        min_probability: float = 0,
    ) -> None:
        models = [as_model(each) for each in (model, tagger) if each is not None]
        stage, *taggers = _stages(models, word_classes, vectors)
        self.model, self.converter, self.warn = stage.model, stage.converter, warn
        self.recipe = self.converter.recipe
        self.types, self._entities = types or {}, entities
        if not self.recipe.rules.needs_mentions and (types or taggers or entities != ENTITY_KEY):
            raise InputError(
                f"{parameter('types')} and {parameter('entities')} are for relations, and so is "
                f"{parameter('tagger')}; this model labels {self.recipe.task}"
            )
        if not 0 <= min_probability <= 1:
            raise InputError(f"{parameter('min_probability')} must be from 0 to 1")
        if min_probability and self.model.calibration is None:
            raise InputError(
                f"{parameter('min_probability')} needs probabilities, which only a tuned model "
                f"of classes has"
            )
        chain = self._tagged_by(stage, *taggers) if taggers else Chain(stage)
        self.chain = replace(chain, min_probability=min_probability)

    def _tagged_by(self, stage: Stage, tagger: Stage) -> Chain:
        task = tagger.converter.recipe.task
        if tagger.converter.task.finds != "entities":
            raise InputError(
                f"{parameter('tagger')} needs a model that finds entities, and this one labels "
                f"{task}; convert its corpus with {parameter('task', 'spans')}"
            )
        if self._entities != ENTITY_KEY:
            raise InputError(f"give either {parameter('entities')} or {parameter('tagger')}")
        mentions = Mentions(self.model, self.converter, self.types, self._entities)
        for warning in mentions.of_tagger(tagger.model.classes.positive):
            self.warn(warning)
        return Chain(stage, tagger, self.types, mentions.mention_type)

    @property
    def mention_role(self) -> MentionRole:
        """What the input's own mentions are to the first model of the chain."""
        return self.chain.stages[0].converter.task.mention_role

    def label(self, texts: Iterable[Any] | str, parser: Parser | None = None) -> Iterator[Labelled]:
        """Parse and label plain texts, sentence by sentence. The documents are called 1, 2, ...

        Parameters
        ----------
        texts : one text, or any number. A model of sentences takes each text whole, and one of
            pairs takes tuples of two texts.
        parser : a spaCy pipeline, or its name; by default the model's own.
        """
        parser = parser or self.converter.reading.parser
        if not parser:
            raise InputError(
                f"the model does not say which parser made its training parses; name it, as in "
                f"{parameter('parser', 'en_core_web_md')}"
            )
        texts = [texts] if isinstance(texts, str) else texts
        read = _whole_texts if self.converter.task.finds == "classes" else text_documents
        documents = read(texts, parser)
        return (each for _, sentences in self.label_documents(documents) for each in sentences)

    def label_documents(
        self, documents: Iterable[Document], *, given: bool = False, cluster: Cluster | None = None
    ) -> Iterator[tuple[Document, list[Labelled]]]:
        """Each document with what was found as its annotations, and the same by sentence.

        With `given`, relations are sought between the documents' own mentions, not entity tags.
        """
        return self.decide(self.intake().take_all(documents, given), cluster)

    def intake(self) -> Intake:
        """What takes in the documents of a new run."""
        mentions = None
        if self.mention_role == "given":
            mentions = Mentions(self.model, self.converter, self.types, self._entities)
        return Intake(self.chain, mentions, self.warn)

    def decide(
        self, documents: Iterable[Document], cluster: Cluster | None = None
    ) -> Iterator[tuple[Document, list[Labelled]]]:
        """As `label_documents`, for documents that an `intake` has taken."""
        # The batches whose results are still to come. `tee` would hold dozens of finished ones.
        waiting: deque[list[Document]] = deque()

        def sent(batch: list[Document]) -> list[Place]:
            waiting.append(batch)
            return [(each.name, sentence) for each in batch for sentence in each.sentences]

        places = map(sent, batches(documents, _BATCH, _work))
        results: Iterator[list[Labelled]] = map(self.chain.label, places)
        if cluster:
            results = cluster.map(Chain.label, Shared(self.chain.on_worker), places)
        done = 0
        for labelled in results:
            for each in labelled:
                if each.problem:
                    opening = each.sentence.text[:_QUOTED_LETTERS]
                    self.warn(
                        f"the sentence that begins {opening!r} is not labelled: {each.problem}"
                    )
            rest = iter(labelled)
            for document in waiting.popleft():
                sentences = list(islice(rest, len(document.sentences)))
                yield _annotated(document, sentences), sentences
            done += len(labelled)
            progress.report(f"Labelled {done:,} sentences")


def _stages(
    models: Sequence[Model], word_classes: WordClasses | None, vectors: StrPath | None
) -> list[Stage]:
    """Give the table and the vectors to the models that use them.

    What no model uses goes to all, so that it is refused.
    """
    recipes = [recipe_of(model.notes) for model in models]
    uses_table = [bool(recipe and recipe.word_classes) for recipe in recipes]
    uses_vectors = [bool(recipe and recipe.vectors) for recipe in recipes]
    stages = []
    for number, model in enumerate(models):
        table = word_classes if uses_table[number] or not any(uses_table) else None
        source = vectors if uses_vectors[number] or not any(uses_vectors) else None
        stages.append(Stage(model, table, source))
    return stages


def _work(document: Document) -> int:
    """About how many examples a document gives."""
    return 1 + sum(each.size + math.comb(len(each.mentions), 2) for each in document.sentences)


def _whole_texts(texts: Iterable[Any], parser: Parser) -> Iterator[Document]:
    records = ({"text": text, "name": str(number)} for number, text in enumerate(texts, 1))
    if not is_structure_parser(parser):
        parser = as_parser(parser)
    for batch in batches(records, _BATCH):
        yield from make_documents(batch, parser)


def _annotated(document: Document, labelled: Sequence[Labelled]) -> Document:
    """A finding of one mention is a new mention, one of two a relation, and one of none a class."""
    sentences, relations = [], []
    for each in labelled:
        mentions = {mention.id: mention for mention in each.sentence.mentions}
        sentence = each.sentence
        for found in each.found:
            figures: dict[str, Any] = {"score": found.score, "probability": found.probability}
            if not found.mentions:
                predicted = Predicted(found.type, found.score, found.probability)
                sentence = replace(sentence, predicted=(*sentence.predicted, predicted))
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
