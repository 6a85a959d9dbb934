"""An experiment's documents, their gold classes, and their examples under each recipe."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from svmtk_bridge.applications.experiment.dataset import NEGATIVE, Dataset
from svmtk_bridge.applications.experiment.plans import Plan, Source
from svmtk_bridge.conversion import Recipe, convert
from svmtk_bridge.corpora import Document, read_corpus
from svmtk_bridge.errors import InputError
from svmtk_bridge.evaluation import Scores
from svmtk_bridge.examples import Example, Miss
from svmtk_bridge.solvers.problem import Indices


@dataclass(frozen=True, eq=False)
class Gold:
    """What all systems are scored against."""

    classes: tuple[str, ...]
    """By label. The negative class is last, where the label -1 finds it."""
    infos: Sequence[dict[str, str]]
    """Each example's ids and text."""
    misses: Mapping[int, Sequence[Miss]]
    """By the number of their document."""
    dataset: Dataset


@dataclass(eq=False)
class Corpus:
    """The training documents, and after them the test documents."""

    plan: Plan
    parts: dict[str, list[Document]]
    _datasets: dict[Recipe, Dataset] = field(default_factory=dict)

    @cached_property
    def train(self) -> tuple[int, ...]:
        return tuple(range(len(self.parts["train"])))

    @cached_property
    def test(self) -> tuple[int, ...]:
        return tuple(range(len(self.train), sum(map(len, self.parts.values()))))

    @cached_property
    def gold(self) -> Gold:
        recipe = self.plan.systems[0].settings[0].recipe
        gold = self._convert(recipe)
        self._datasets[recipe] = gold.dataset
        return gold

    def dataset(self, recipe: Recipe) -> Dataset:
        """Recipes differ in trees and features only, so all have the examples of `gold`."""
        labels = self.gold.dataset.labels
        if recipe not in self._datasets:
            self._datasets[recipe] = self._convert(recipe).dataset
            assert np.array_equal(self._datasets[recipe].labels, labels)
        return self._datasets[recipe]

    def scores(self, documents: Sequence[int], predicted: Indices) -> Scores:
        """Score the labels predicted for the examples of some documents."""
        dataset = self.gold.dataset
        return self._scores(documents, dataset.labels[dataset.positions(documents)], predicted)

    def document_scores(self, documents: Sequence[int], predicted: Indices) -> list[Scores]:
        """The same for each document on its own. Their numbers must ascend."""
        dataset = self.gold.dataset
        positions = dataset.positions(documents)
        starts = np.searchsorted(dataset.documents[positions], documents[1:])
        gold, said = np.split(dataset.labels[positions], starts), np.split(predicted, starts)
        return [self._scores([d], g, s) for d, g, s in zip(documents, gold, said, strict=True)]

    def _scores(self, documents: Sequence[int], gold: Indices, predicted: Indices) -> Scores:
        classes, misses = self.gold.classes, self.gold.misses
        pairs = Counter(zip(gold.tolist(), predicted.tolist(), strict=True))
        return Scores(
            {(classes[true], classes[said]): count for (true, said), count in pairs.items()},
            classes[NEGATIVE],
            tuple(miss for document in documents for miss in misses.get(document, ())),
        )

    def checksum(self, recipe: Recipe) -> str:
        """Of the examples under a recipe, the classes' names, the split and the misses."""
        misses = [(n, miss.class_name) for n, own in self.gold.misses.items() for miss in own]
        whole = [self.dataset(recipe).checksum, self.gold.classes, len(self.train), misses]
        return hashlib.sha256(ascii(whole).encode()).hexdigest()[:10]

    def _convert(self, recipe: Recipe) -> Gold:
        table = self.plan.word_classes.get(recipe.word_classes or "")
        examples: list[Example] = []
        infos: list[dict[str, str]] = []
        owners: list[int] = []
        misses: dict[int, list[Miss]] = {}
        for documents, numbers in zip(self.parts.values(), (self.train, self.test), strict=False):
            number_of = {each.name: n for each, n in zip(documents, numbers, strict=True)}
            converted = convert(documents, recipe, table)
            own = [example.info for example in converted]
            examples += converted
            infos += own
            owners += [number_of[info["doc"]] for info in own]
            for miss in converted.notes.misses:
                misses.setdefault(number_of[miss.document], []).append(miss)
        positive = sorted({info["class"] for info in infos} - {recipe.negative})
        label_of = {name: label for label, name in enumerate(positive)}
        sentences: dict[tuple[int, str], int] = {}
        places = zip(owners, (info["sent"] for info in infos), strict=True)
        dataset = Dataset(
            [replace(example, target=0, comment="") for example in examples],
            np.array([label_of.get(info["class"], NEGATIVE) for info in infos], np.intp),
            np.array(owners, np.intp),
            np.array([sentences.setdefault(place, len(sentences)) for place in places], np.intp),
        )
        return Gold((*positive, recipe.negative), infos, misses, dataset)


def read_parts(plan: Plan) -> Corpus:
    """Read the corpus, and refuse a test document that is also trained on."""
    sources = {"train": plan.train, "test": plan.test}
    parts = {name: _read(plan, name, source) for name, source in sources.items() if source}
    trained = {(document.name, _text(document)) for document in parts["train"]}
    for document in parts.get("test", ()):
        if (document.name, _text(document)) in trained:
            raise InputError(
                f"{plan.path}: corpus.test: the document {document.name} is also in corpus.train; "
                f"give each part its own inputs, or its own list in `only`"
            )
    return Corpus(plan, parts)


def _read(plan: Plan, name: str, source: Source) -> list[Document]:
    try:
        return read_corpus(
            plan.corpus_format,
            source.inputs,
            parses=source.parses,
            only=source.only,
            target=plan.systems[0].settings[0].recipe.target,
            encoding=plan.encoding,
            skip_bad=plan.skip_bad,
        )
    except InputError as error:
        message = str(error).replace("--skip-bad", "corpus.skip_bad")
        message = message.replace("--encoding", "corpus.encoding")
        for key in ("only", "parses"):
            message = message.replace(f"--{key}", f"corpus.{name}.{key}")
        raise InputError(f"{plan.path}: corpus.{name}: {message}") from None


def _text(document: Document) -> tuple[str, ...]:
    return tuple(sentence.text for sentence in document.sentences)
