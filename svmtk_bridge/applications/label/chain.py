"""From parsed sentences to findings. Nothing here has a memory, so it can run on any machine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from svmtk_bridge.conversion import Converter, WordClasses, recipe_like, vectors_like
from svmtk_bridge.corpora import Document, Mention, Sentence
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import ExampleFile
from svmtk_bridge.files import StrPath
from svmtk_bridge.models import Model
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
    """All of the model's candidates, with the notes that `draw` and `Explainer` take."""


class Stage:
    """One model, with its recipe."""

    def __init__(
        self, model: Model, word_classes: WordClasses | None, vectors: StrPath | None = None
    ) -> None:
        if (recipe := recipe_like(model.notes)) is None:
            raise InputError(
                "the model has no recipe, so new text cannot be converted for it; train it with "
                "svmtk-bridge train, on a file that convert wrote in the plugin dialect"
            )
        self.model, self.recipe, self.word_classes = model, recipe, word_classes
        self._moved, self.vectors = vectors, vectors_like(model.notes, vectors)
        self._converter = Converter(recipe, word_classes, vectors=self.vectors)

    def __reduce__(self) -> tuple[object, ...]:
        return Stage, (self.model, self.word_classes, self._moved)

    def label(self, places: Sequence[Place]) -> list[Labelled]:
        if self.vectors:
            self.vectors.prefetch(Document(name, (sentence,)) for name, sentence in places)
        files = [self._examples(*place) for place in places]
        predictions = iter(list(self.model.stream(each for file in files for each in file)))
        # A text gets its class even if that is the negative one.
        unsaid = None if self.recipe.rules.finds == "classes" else self.model.classes.negative
        labelled = []
        for (name, sentence), examples in zip(places, files, strict=True):
            decisions = [
                Decision(each.example.info, each.class_name, each.score, each.probability)
                for each in islice(predictions, len(examples))
                if each.class_name != unsaid
            ]
            found = tuple(self.recipe.rules.found(sentence, decisions))
            labelled.append(Labelled(name, sentence, found, examples))
        return labelled

    def _examples(self, name: str, sentence: Sentence) -> ExampleFile:
        (batch,) = self._converter.batches(Document(name, (sentence,)), labelled=False)
        return ExampleFile(batch.examples, batch.notes)


@dataclass(frozen=True)
class Chain:
    """A model, and perhaps a tagger that finds its mentions."""

    stage: Stage
    tagger: Stage | None = None
    types: Mapping[str, str] = field(default_factory=dict)
    """From the tagger's types to the model's."""
    mention_type: str = ""

    @property
    def stages(self) -> list[Stage]:
        return [self.tagger, self.stage] if self.tagger else [self.stage]

    def label(self, places: Sequence[Place]) -> list[Labelled]:
        if self.tagger is None:
            return self.stage.label(places)
        tagged = self.tagger.label(places)
        places = [(each.document, self._with_found(each)) for each in tagged]
        return [
            replace(second, found=first.found + second.found)
            for first, second in zip(tagged, self.stage.label(places), strict=True)
        ]

    def _with_found(self, tagged: Labelled) -> Sentence:
        """A corpus's list of candidate pairs names its own mentions, and so no longer applies."""
        mentions = tuple(map(self._mention, tagged.found))
        return replace(tagged.sentence, mentions=mentions, pairs=None)

    def _mention(self, found: Found) -> Mention:
        name = self.types.get(found.type, found.type)
        mention = replace(found.mentions[0], type=name, mention_type=self.mention_type)
        return replace(mention, score=found.score, probability=found.probability)
