"""An experiment's documents, their gold classes, and their examples under each recipe."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np

from svmtk_bridge.applications.experiment.dataset import NEGATIVE, Dataset
from svmtk_bridge.applications.experiment.plans import Plan
from svmtk_bridge.conversion import Recipe, convert
from svmtk_bridge.corpora import Document, read_corpus
from svmtk_bridge.errors import InputError, spelling_parameters
from svmtk_bridge.evaluation import Scores
from svmtk_bridge.examples import Example, Miss
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.solvers.problem import Indices
from svmtk_bridge.tasks import TASKS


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

    def labels(self, documents: Sequence[int]) -> Indices:
        """The gold labels of some documents' examples."""
        return self.gold.dataset.labels[self.gold.dataset.positions(documents)]

    def scores(self, documents: Sequence[int], predicted: Indices) -> Scores:
        """Score the labels predicted for the examples of some documents."""
        return self._scores(documents, self.labels(documents), predicted)

    def document_scores(self, documents: Sequence[int], predicted: Indices) -> list[Scores]:
        """The same for each document on its own. Their numbers must ascend."""
        dataset = self.gold.dataset
        positions = dataset.positions(documents)
        starts = np.searchsorted(dataset.documents[positions], documents[1:])
        gold, said = np.split(dataset.labels[positions], starts), np.split(predicted, starts)
        return [self._scores([d], g, s) for d, g, s in zip(documents, gold, said, strict=True)]

    def _scores(self, documents: Sequence[int], gold: Indices, predicted: Indices) -> Scores:
        classes, misses = np.array(self.gold.classes, object), self.gold.misses
        outcomes = TASKS[self.gold.dataset.task].outcomes
        return Scores(
            Counter(
                outcomes(classes[gold].tolist(), classes[predicted].tolist(), classes[NEGATIVE])
            ),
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
            recipe.task,
            tuple(positive),
        )
        return Gold((*positive, recipe.negative), infos, misses, dataset)


def load_corpus(plan: Plan) -> Corpus:
    """Read the corpus, and at once report the plan's mistakes that show only against it."""
    table = plan.source["corpus"]
    parts = {name: _read(plan, name) for name in ("train", "test") if table[name].raw}
    trained = {(document.name, _text(document)) for document in parts["train"]}
    for document in parts.get("test", ()):
        if (document.name, _text(document)) in trained:
            raise table["test"].error(
                f"the document {document.name} is also in corpus.train; "
                f"give each part its own inputs, or its own list in `only`"
            )
    corpus = Corpus(plan, parts)
    _check_folds(plan, len(corpus.train))
    _check_classes(corpus)
    _check_systems(plan, parts["train"][corpus.gold.dataset.documents[0]])
    return corpus


def _read(plan: Plan, part: str) -> list[Document]:
    source, table = dict(getattr(plan.corpus, part)), plan.corpus

    def key(name: str, value: object) -> str:
        spelled = f"corpus.{part}.{name}" if name in source else f"corpus.{name}"
        return spelled if value is None else f"{spelled} = {json.dumps(value)}"

    with plan.source["corpus"][part].blamed(), spelling_parameters(key):
        return read_corpus(
            table.format,
            target=plan.systems[0].settings[0].recipe.target,
            encoding=table.encoding,
            skip_bad=table.skip_bad,
            **source,
        )


def _text(document: Document) -> tuple[str, ...]:
    return tuple(sentence.text for sentence in document.sentences)


def _check_folds(plan: Plan, documents: int) -> None:
    def require(table: str, folds: int) -> None:
        if folds > documents:
            raise plan.source[table]["folds"].error(
                f"{folds} folds need as many documents, and there are {documents} to divide; "
                f"use fewer folds, or divide the corpus into more documents"
            )

    if wanted := plan.cross_validation:
        require("cross_validation", wanted.folds)
        documents -= -(-documents // wanted.folds) if wanted.nested else 0
    if any(len(system.settings) > 1 for system in plan.systems):
        require("tuning", plan.tuning.folds)


def _check_classes(corpus: Corpus) -> None:
    gold, table = corpus.gold, corpus.plan.source["corpus"]
    labels = set(corpus.labels(corpus.train).tolist())
    if len(labels) < 2:
        found = f"only the class {gold.classes[min(labels)]}" if labels else "no example"
        raise table["train"].error(f"found {found}, and training needs two classes; check [recipe]")
    if corpus.test and (corpus.labels(corpus.test) == NEGATIVE).all():
        raise table["test"].error("found no positive example, so there is nothing to score")


def _check_systems(plan: Plan, document: Document) -> None:
    """Try every recipe and kernel on a document that has examples."""

    @cache
    def sample(recipe: Recipe) -> list[Example]:
        table = plan.word_classes.get(recipe.word_classes or "")
        return list(convert([document], recipe, table, labelled=False))

    for system in plan.systems:
        with system.source.blamed():
            for recipe, spec in dict.fromkeys((s.recipe, s.kernel) for s in system.settings):
                _try_kernel(spec, sample(recipe))


def _try_kernel(spec: str, examples: list[Example]) -> None:
    try:
        seen = Kernel(spec, threads=1).prepare(examples).diagonal().any()
    except InputError as error:
        raise InputError(f"the kernel {spec} does not suit the recipe's trees: {error}") from None
    if not seen:
        raise InputError(f"the kernel {spec} is 0 on this recipe's examples; choose another")
