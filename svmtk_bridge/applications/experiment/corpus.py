"""An experiment's documents, their gold classes, and their examples under each recipe."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import chain, count

import numpy as np

from svmtk_bridge.applications.experiment.dataset import Dataset
from svmtk_bridge.applications.experiment.plans import Plan
from svmtk_bridge.applications.experiment.splits import Splits, make_splits
from svmtk_bridge.arrays import Indices
from svmtk_bridge.conversion import Conversion, Recipe
from svmtk_bridge.corpora import Document
from svmtk_bridge.corpora.corpus import documents_of, read_annotations
from svmtk_bridge.errors import InputError
from svmtk_bridge.evaluation.answers import AnswerKey, group_numbers
from svmtk_bridge.evaluation.keys import KEYS
from svmtk_bridge.evaluation.ties import Ties, find_ties
from svmtk_bridge.examples import Example, ExampleFile, Miss
from svmtk_bridge.identity import text_identity
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.models import Classes
from svmtk_bridge.models.classes import NEGATIVE
from svmtk_bridge.tasks import Task


@dataclass(frozen=True, eq=False)
class Gold:
    """What all systems are scored against."""

    classes: Classes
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
    splits: Splits = field(init=False)
    _datasets: dict[Recipe, Dataset] = field(default_factory=dict)
    _fitted: dict[Recipe, Conversion] = field(default_factory=dict)

    @cached_property
    def train(self) -> tuple[int, ...]:
        return tuple(range(len(self.parts["train"])))

    @cached_property
    def test(self) -> tuple[int, ...]:
        return tuple(range(len(self.train), sum(map(len, self.parts.values()))))

    @property
    def task(self) -> type[Task]:
        return type(self.plan.systems[0].settings[0].recipe.rules)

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

    def key(self, documents: Sequence[int]) -> AnswerKey:
        """What the examples of some documents are scored against."""
        return self._key(documents, self.gold.dataset.positions(documents))

    @cached_property
    def test_keys(self) -> list[tuple[list[int], AnswerKey]]:
        """For each test document, its rows among the test examples, and its key."""
        dataset = self.gold.dataset
        positions = dataset.positions(self.test)
        rows_of: dict[int, list[int]] = {document: [] for document in self.test}
        for row, document in enumerate(dataset.ties.documents[positions].tolist()):
            rows_of[document].append(row)
        return [(rows, self._key([each], positions[rows])) for each, rows in rows_of.items()]

    def _key(self, documents: Sequence[int], positions: Indices) -> AnswerKey:
        gold, dataset = self.gold, self.gold.dataset
        return AnswerKey(
            self.task,
            gold.classes,
            dataset.labels[positions],
            dataset.sentences[positions],
            None if self._groups is None else self._groups[positions],
            [miss for document in documents for miss in gold.misses.get(document, ())],
            self._trains_on_negatives,
        )

    @cached_property
    def _trains_on_negatives(self) -> bool:
        return NEGATIVE in self.labels(self.train)

    @cached_property
    def _groups(self) -> Indices | None:
        return group_numbers(self.gold.dataset.examples)

    def checksum(self, recipe: Recipe) -> str:
        """Of the examples under a recipe, the classes' names, the split and the misses."""
        misses = [(n, miss.class_name) for n, lost in self.gold.misses.items() for miss in lost]
        whole = [self.dataset(recipe).checksum, self.gold.classes.names, len(self.train), misses]
        return hashlib.sha256(ascii(whole).encode()).hexdigest()[:10]

    def converted(self, recipe: Recipe, part: str) -> ExampleFile:
        if part == "train":
            return self._training(recipe).examples()
        return self.examples(self.parts[part], recipe)

    def examples(
        self, documents: Sequence[Document], recipe: Recipe, labelled: bool = True
    ) -> ExampleFile:
        """What a recipe leaves open is learnt from the training part."""
        converter = self._training(recipe).converter
        return Conversion.like(converter, documents, labelled=labelled).examples()

    def _training(self, recipe: Recipe) -> Conversion:
        if recipe not in self._fitted:
            table = self.plan.word_classes.get(recipe.word_classes or "")
            self._fitted[recipe] = Conversion.fit(self.parts["train"], recipe, table)
            if self._fitted[recipe].converter.recipe.classes in KEYS:
                raise self.plan.source["corpus"].error(
                    "an experiment needs one class for each text; for several, or for numbers, "
                    "use convert, train and evaluate"
                )
        return self._fitted[recipe]

    def _convert(self, recipe: Recipe) -> Gold:
        examples: list[Example] = []
        owners: list[int] = []
        misses: dict[int, list[Miss]] = {}
        numbers = count()
        for part, documents in self.parts.items():
            number_of = {document.name: next(numbers) for document in documents}
            converted = self.converted(recipe, part)
            examples += converted
            owners += [number_of[example.sentence_id.document] for example in converted]
            for miss in converted.notes.misses:
                misses.setdefault(number_of[miss.document], []).append(miss)
        infos = [example.info for example in examples]
        if not all(example.target for example in examples):
            raise self.plan.source["corpus"].error("some texts have no class; set corpus.label")
        negative = recipe.rules.negative(list(chain(*self.parts.values())))
        classes, labels = Classes((), negative).number([info["class"] for info in infos])
        sentences: dict[tuple[int, str], int] = {}
        places = zip(owners, (info["sent"] for info in infos), strict=True)
        dataset = Dataset(
            [replace(example, target=0, comment="") for example in examples],
            labels,
            self._ties(examples, labels, np.array(owners, np.intp)),
            np.array([sentences.setdefault(place, len(sentences)) for place in places], np.intp),
        )
        return Gold(classes, infos, misses, dataset)

    def _ties(self, examples: Sequence[Example], labels: Indices, documents: Indices) -> Ties:
        """The test part is scored as it was published, so its texts stay in training."""
        is_training = documents < len(self.train)
        ties = find_ties(examples, np.where(is_training, labels, NEGATIVE), documents.tolist())
        return replace(ties, documents=documents, texts=np.where(is_training, ties.texts, -1))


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
    _check_classes(corpus)
    ties = corpus.gold.dataset.ties
    originals = dict(zip(ties.documents.tolist(), ties.originals.tolist(), strict=True))
    corpus.splits = make_splits(plan, parts["train"], originals)
    _check_systems(corpus, parts["train"][corpus.gold.dataset.ties.documents[0]])
    return corpus


def _read(plan: Plan, part: str) -> list[Document]:
    recipe = plan.systems[0].settings[0].recipe
    with plan.corpus.reading(part, plan.source, recipe.target) as source:
        documents = documents_of(read_annotations(source), source, recipe.rules.mention_role)
        # The rows of a group become one document, wherever they stand.
        by_name: dict[str, list[Document]] = {}
        for document in recipe.rules.arranged(documents):
            by_name.setdefault(document.name, []).append(document)
        return list(recipe.rules.arranged(list(chain(*by_name.values()))))


def _text(document: Document) -> str:
    return text_identity("".join(sentence.text for sentence in document.sentences))


def _check_classes(corpus: Corpus) -> None:
    gold, table = corpus.gold, corpus.plan.source["corpus"]
    labels = set(corpus.labels(corpus.train).tolist())
    if len(labels) < 2:
        found = f"only the class {gold.classes.names[min(labels)]}" if labels else "no example"
        raise table["train"].error(f"found {found}, and training needs two classes; check [recipe]")
    if corpus.plan.measure in ("map", "mrr") and NEGATIVE not in labels:
        raise table["train"].error("found no wrong answer; name its class in recipe.negative")
    if corpus.test and (corpus.labels(corpus.test) == NEGATIVE).all():
        raise table["test"].error("found no positive example, so there is nothing to score")


def _check_systems(corpus: Corpus, document: Document) -> None:
    """Try every recipe and kernel on a document that has examples."""

    @cache
    def sample(recipe: Recipe) -> list[Example]:
        return list(corpus.examples([document], recipe, labelled=False))

    for system in corpus.plan.systems:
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
