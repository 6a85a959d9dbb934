"""Texts with several classes: each class is a question of yes or no, with an SVM of its own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from svmtk_bridge.arrays import Floats, Indices
from svmtk_bridge.evaluation.answers import AnswerKey
from svmtk_bridge.evaluation.ranking import areas
from svmtk_bridge.evaluation.scores import Scores
from svmtk_bridge.examples import Example
from svmtk_bridge.examples.example import info_value
from svmtk_bridge.models import Classes, Model
from svmtk_bridge.models.calibration import calibrate_each, class_shifts
from svmtk_bridge.solvers.problem import Targets
from svmtk_bridge.tasks import task_of
from svmtk_bridge.tasks.answers import members

Marks = NDArray[np.bool_]
"""A row for each text, and a column for each class."""


@dataclass(frozen=True, repr=False)
class SetScores(Scores):
    """Precision and recall count single classes. Accuracy counts texts that are all right."""

    texts: int = 0
    right_texts: int = 0
    has_confusions: ClassVar[bool] = False

    @property
    def examples(self) -> int:
        return self.texts

    @property
    def accuracy(self) -> float:
        return self.right_texts / max(1, self.texts + self.skipped)


@dataclass(frozen=True, eq=False)
class SetKey(AnswerKey):
    """A label is the number of a text's set of classes, which is a row of `sets`."""

    sets: Marks = field(default_factory=lambda: np.empty((0, 0), bool))
    measures: ClassVar = ("f1", "macro_f1", "accuracy", "auc", "average_precision")

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Self:
        names = [info_value(example, "class") for example in examples]
        empty = {name for name, each in zip(names, examples, strict=True) if each.target < 0}
        classes = Classes((), min(empty, default=None), several=True)
        return cls.of_names(names, classes, task_of(examples[0]))

    @classmethod
    def of_names(cls, names: Sequence[str], classes: Classes, task: Any) -> Self:
        """The key of some texts' sets. Classes that are new come after the given ones."""
        distinct = sorted(set(names))
        listed = [[] if name == classes.negative else members(name) for name in distinct]
        classes, _ = classes.number([name for each in listed for name in each])
        sets = np.array([[name in each for name in classes.positive] for each in listed], bool)
        numbers = {name: number for number, name in enumerate(distinct)}
        return cls(task, classes, np.array([numbers[name] for name in names], np.intp), sets=sets)

    @property
    def gold(self) -> Marks:
        return self.sets[self.labels]

    @property
    def usual_measure(self) -> str:
        return "f1"

    @property
    def targets(self) -> Targets:
        return Targets(np.where(self.sets, 1.0, -1.0))

    def decode(self, values: Floats, threshold: float = 0) -> Marks:
        return self.classes.marks(values, threshold)

    def commonest_answers(self) -> list[Marks]:
        """The commonest class for every text, then the two commonest, and so on."""
        ranks = np.argsort(np.argsort(-self.gold.sum(axis=0), kind="stable"))
        return [np.broadcast_to(ranks <= last, self.gold.shape) for last in range(len(ranks))]

    def scores(self, predicted: Marks) -> Scores:
        gold, none = self.gold, ""
        confusion: Counter[tuple[str, str]] = Counter()
        for name, true, said in zip(self.classes.positive, gold.T, predicted.T, strict=True):
            confusion[name, name] = int((true & said).sum())
            confusion[name, none] = int((true & ~said).sum())
            confusion[none, name] = int((~true & said).sum())
        misses = [
            replace(m, class_name=name) for m in self.misses for name in members(m.class_name)
        ]
        return SetScores(
            +confusion,
            none,
            tuple(misses),
            skipped=len(self.misses),
            texts=len(gold),
            right_texts=int((gold == predicted).all(axis=1).sum()),
        )

    def ranked(self, scores: Scores, values: NDArray[Any]) -> Scores:
        columns = zip(values.T, self.gold.T, strict=False)
        figures = [areas(column, true) for column, true in columns if 0 < true.sum() < len(true)]
        if not figures:
            return scores
        auc, average_precision = np.mean(figures, axis=0).tolist()
        return replace(scores, auc=auc, average_precision=average_precision)

    def best_threshold(self, values: Floats, measure: str) -> float:
        return self._mean_of_good_cuts(values.ravel(), int(self.gold.sum()), values, measure)

    def calibrated(self, model: Model, positions: Indices, values: Floats, measure: str) -> Model:
        """Each class's bias moves until equal values mean equal probabilities, for all classes.

        One threshold on those values then suits the micro average, and is each class's own.
        """
        key = self.take(positions)
        shifts = class_shifts(values, key.gold)
        calibration = calibrate_each(values + shifts, key.gold)
        threshold = key.best_threshold(values + shifts, measure)
        biases = model.biases - shifts
        return replace(model, biases=biases, threshold=threshold, calibration=calibration)
