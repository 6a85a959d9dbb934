"""From parsed sentences to findings. Calls are independent, so they can run on any machine."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice

from svmtk_bridge.applications.predict import on_worker
from svmtk_bridge.arrays import Floats
from svmtk_bridge.conversion import Converter, WordClasses
from svmtk_bridge.conversion.converter import SentenceCandidates
from svmtk_bridge.corpora import Document, Sentence
from svmtk_bridge.errors import LimitError
from svmtk_bridge.examples import ExampleFile
from svmtk_bridge.files import StrPath
from svmtk_bridge.models import Model, Prediction
from svmtk_bridge.tasks import Decision, Found

Place = tuple[str, Sentence]
"""A sentence, after the name of its document."""


@dataclass(frozen=True, slots=True)
class Labelled:
    """A sentence, and what the model found in it, after what the tagger found."""

    document: str
    sentence: Sentence = field(repr=False)
    found: tuple[Found, ...]
    examples: ExampleFile = field(repr=False)
    """All of the model's candidates, as `draw` and `Explainer` take them."""
    problem: str = ""
    """The limit that the sentence is over, if it was passed by."""
    values: Sequence[Floats] = field(default=(), repr=False, compare=False)
    """For each of the `examples`, the decision value of each positive class."""


@dataclass
class _Draft:
    """A sentence on its way through a stage."""

    document: str
    sentence: Sentence
    found: Sequence[SentenceCandidates] = ()
    """Its candidates, in a list of one, if it has any."""
    examples: ExampleFile = field(default_factory=lambda: ExampleFile([]))
    problem: str = ""

    @contextmanager
    def noting_limits(self) -> Iterator[None]:
        """A sentence that is over a limit is passed by."""
        try:
            yield
        except LimitError as error:
            self.problem = str(error)


class Stage:
    """One model, with its converter."""

    def __init__(
        self, model: Model, word_classes: WordClasses | None, vectors: StrPath | None = None
    ) -> None:
        self.model = model
        self.converter = Converter.of(model.notes, "the model", word_classes, vectors)
        self._moved_vectors = vectors

    def __reduce__(self) -> tuple[object, ...]:
        """Another machine opens the source of word vectors itself."""
        return Stage, (self.model, self.converter.word_classes, self._moved_vectors)

    def label(self, places: Sequence[Place]) -> list[Labelled]:
        """Each step takes all the places, since encoding and deciding are faster in bulk."""
        drafts = [_Draft(*place) for place in places]
        for draft in drafts:
            if draft.sentence.text or draft.sentence.tokens:
                with draft.noting_limits():
                    document = Document(draft.document, (draft.sentence,))
                    draft.found, _ = self.converter.candidates(document, labelled=False)
        if self.converter.vectors:
            sentences = [each.sentence for draft in drafts for each in draft.found]
            self.converter.vectors.source.prefetch(sentences)
        for draft in drafts:
            if draft.found:
                with draft.noting_limits():
                    draft.examples = self.converter.batch(draft.found)
        stream = self.model.stream(example for draft in drafts for example in draft.examples)
        return [self._decided(draft, list(islice(stream, len(draft.examples)))) for draft in drafts]

    def _decided(self, draft: _Draft, predictions: Sequence[Prediction]) -> Labelled:
        """Only a whole text keeps the negative class."""
        task = self.converter.task
        candidates = (candidate for each in draft.found for candidate in each.candidates)
        decisions = []
        for prediction, candidate in zip(predictions, candidates, strict=False):
            for class_name, score, probability in prediction.classes():
                if task.finds == "classes" or class_name != self.model.classes.negative:
                    decisions.append(Decision(candidate, class_name, score, probability))
        found = tuple(task.found(draft.sentence, decisions))
        values = [prediction.values for prediction in predictions]
        return Labelled(
            draft.document, draft.sentence, found, draft.examples, draft.problem, values
        )


@dataclass(frozen=True)
class Chain:
    """A model, and perhaps a tagger that finds its mentions."""

    stage: Stage
    tagger: Stage | None = None
    types: Mapping[str, str] = field(default_factory=dict)
    """From the tagger's types to the model's."""
    mention_type: str = ""
    min_probability: float = 0
    """Findings of the model that are less likely are left out."""

    @property
    def stages(self) -> list[Stage]:
        return [self.tagger, self.stage] if self.tagger else [self.stage]

    def on_worker(self) -> "Chain":
        """A cluster worker's copy, with that worker's threads."""
        for stage in self.stages:
            on_worker(stage.model)
        return self

    def label(self, places: Sequence[Place]) -> list[Labelled]:
        if self.tagger is None:
            return self._likely(self.stage.label(places))
        tagged = self.tagger.label(places)
        with_entities = [(each.document, self._with_found(each)) for each in tagged]
        related = self._likely(self.stage.label(with_entities))
        return [
            replace(
                second, found=first.found + second.found, problem=first.problem or second.problem
            )
            for first, second in zip(tagged, related, strict=True)
        ]

    def _likely(self, labelled: list[Labelled]) -> list[Labelled]:
        def is_likely(found: Found) -> bool:
            return found.probability is None or found.probability >= self.min_probability

        return [replace(each, found=tuple(filter(is_likely, each.found))) for each in labelled]

    def _with_found(self, tagged: Labelled) -> Sentence:
        """The sentence with the tagger's findings as its mentions."""
        mentions = tuple(
            replace(
                found.mentions[0],
                type=self.types.get(found.type, found.type),
                mention_type=self.mention_type,
                score=found.score,
                probability=found.probability,
            )
            for found in tagged.found
        )
        # A corpus's list of candidate pairs names its own mentions, and so no longer applies.
        return replace(tagged.sentence, mentions=mentions, pairs=None)
