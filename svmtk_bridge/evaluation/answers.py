"""Gold classes as arrays, against which decision values are decoded and scored by their task."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from svmtk_bridge.arrays import Floats, Indices
from svmtk_bridge.evaluation.ranking import areas, group_ranks
from svmtk_bridge.evaluation.scores import Scores
from svmtk_bridge.examples import Example, Miss
from svmtk_bridge.models import Classes, Model
from svmtk_bridge.models.calibration import calibrate
from svmtk_bridge.models.classes import NEGATIVE, find_classes
from svmtk_bridge.solvers.problem import Targets
from svmtk_bridge.tasks import Task, split_direction, task_of

RANKING_MEASURES = ("auc", "average_precision", "map", "mrr")
MEASURES = ("f1", "macro_f1", "accuracy", *RANKING_MEASURES)

_RATIOS = np.exp(0.8 * np.linspace(-1, 1, 25) * np.abs(np.linspace(-1, 1, 25)))
"""Of predicted to gold positives: from 0.45 to 2.2, and closest together around 1."""
Predicted = NDArray[Any]
"""An answer for each example, as `AnswerKey.decode` gives it."""


@dataclass(frozen=True, eq=False)
class AnswerKey:
    """The right answers to some labelled examples. Each array has an entry for each example."""

    task: type[Task]
    classes: Classes
    labels: Indices
    """The number of the gold class among `classes.positive`, or `NEGATIVE`."""
    sentences: Indices | None = None
    """A number for each sentence, if the task is joint."""
    groups: Indices | None = None
    """The `qid`, if examples are ranked within groups."""
    misses: Sequence[Miss] = ()
    negative_can_win: bool = True
    """False where the classes name a negative one, and training had no example of it."""
    measures: ClassVar[Sequence[str]] = MEASURES
    """Those that tuning can raise."""

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Self:
        """The key of some labelled examples, still without their sentences and misses."""
        classes, labels = find_classes(examples)
        return cls(task_of(examples[0]), classes, labels, groups=group_numbers(examples))

    @property
    def targets(self) -> Targets | None:
        """What the SVMs learn, if it is not each class against all others."""
        return None

    def commonest_answers(self) -> list[Predicted]:
        """Predictions of the commonest class throughout, and of the commonest positive one.

        The second is needed since the negative class has an F of 0.
        """
        commonest = {statistics.mode(self.labels)}
        positives = self.labels[self.labels != NEGATIVE]
        if len(positives):
            commonest.add(statistics.mode(positives))
        return [np.full_like(self.labels, label) for label in commonest]

    def in_users_units(self, model: Model) -> Model:
        """The solved model, scaled back if the SVMs learnt standardised `targets`."""
        return model

    def calibrated(self, model: Model, positions: Indices, values: Floats, measure: str) -> Model:
        """The model with a threshold and probabilities, from these examples' held-out values."""
        key = self.take(positions)
        calibration = calibrate(values, key.labels, negative=self.classes.has_threshold)
        return replace(
            model, threshold=key.best_threshold(values, measure), calibration=calibration
        )

    @property
    def usual_measure(self) -> str:
        """The task's own; but where answers are ranked within groups, MAP in place of F."""
        is_ranking = self.has_rankings and len(self.classes.positive) == 1
        return "map" if is_ranking and self.task.measure == "f1" else self.task.measure

    @property
    def has_rankings(self) -> bool:
        """Whether some group has both right and wrong answers."""
        right = self.labels != NEGATIVE
        return self.groups is not None and bool(set(self.groups[right]) & set(self.groups[~right]))

    def decode(self, values: Floats, threshold: float = 0) -> Predicted:
        """The number of the winning class for each row of decision values."""
        classes = self.classes if self.negative_can_win else Classes(self.classes.positive)
        return classes.decode(values, threshold, self.task, self.sentences)

    def measured(self, values: Floats, predicted: Predicted, measure: str) -> float:
        """One figure of the scores, or 0 where these examples do not define it."""
        return float(getattr(self.scores_for(values, predicted, measure), measure) or 0)

    def scores_for(self, values: Floats, predicted: Predicted, measure: str) -> Scores:
        """The scores, with the ranking measures only if that measure is one of them."""
        scores = self.scores(predicted)
        return self.ranked(scores, values) if measure in RANKING_MEASURES else scores

    def take(self, positions: Indices) -> Self:
        """The key of some of the examples, with their share of the misses."""
        # A miss has no example, so the misses are spread evenly over the positions.
        places = np.linspace(0, len(self.labels) - 1, len(self.misses)).astype(np.intp)
        return replace(
            self,
            labels=self.labels[positions],
            sentences=None if self.sentences is None else self.sentences[positions],
            groups=None if self.groups is None else self.groups[positions],
            misses=list(compress(self.misses, np.isin(places, positions))),
        )

    def scores(self, predicted: Predicted) -> Scores:
        """The scores that need only the predicted classes, and no decision values."""
        negative = self.classes.negative or ""
        names = np.array([*self.classes.positive, negative], dtype=object)
        confusion: Counter[tuple[str, str]] = Counter()
        if self.task.is_joint and self.sentences is not None:
            starts = np.flatnonzero(np.diff(self.sentences)) + 1
            gold, said = np.split(names[self.labels], starts), np.split(names[predicted], starts)
            for true, found in zip(gold, said, strict=True):
                confusion.update(self.task.outcomes(true.tolist(), found.tolist(), negative))
        else:
            # The remainder takes `NEGATIVE` to the last of the names.
            rows, columns = self.labels % len(names), predicted % len(names)
            counts = np.bincount(rows * len(names) + columns)
            for cell in np.flatnonzero(counts).tolist():
                row, column = divmod(cell, len(names))
                for pair in self.task.outcomes([names[row]], [names[column]], negative):
                    confusion[pair] += int(counts[cell])
        skipped = len(self.misses) if self.task.misses_are_examples else 0
        return Scores(confusion, self.classes.negative, tuple(self.misses), skipped=skipped)

    def ranked(self, scores: Scores, values: NDArray[Any]) -> Scores:
        """The scores with the ranking measures: means over the gold classes, each against all.

        Misses rank below all examples. A class without a column has one value for all.
        """
        missed = Counter(split_direction(miss.class_name)[0] for miss in self.misses)
        figures = []
        for label in np.setdiff1d(self.labels, NEGATIVE).tolist():
            name, right = self.classes.positive[label], self.labels == label
            if name != self.classes.negative and not right.all():
                column = values[:, label] if label < values.shape[1] else np.zeros(len(right))
                type_, _ = split_direction(name)
                lost = missed[type_] / scores.types[type_].gold if missed[type_] else 0
                figures.append((1 - lost) * np.array(areas(column, right)))
        if figures:
            auc, average_precision = np.mean(figures, axis=0).tolist()
            scores = replace(scores, auc=auc, average_precision=average_precision)
        if self.groups is not None:
            ranks = group_ranks(values.max(axis=1), self.labels != NEGATIVE, self.groups)
            if ranks:
                mean_average_precision, mean_reciprocal_rank = ranks
                scores = replace(scores, map=mean_average_precision, mrr=mean_reciprocal_rank)
        return scores

    def best_threshold(self, values: Floats, measure: str) -> float:
        """The threshold from which the best score on new examples can be expected."""
        if not (self.classes.has_threshold and NEGATIVE in self.labels):
            return 0
        positives = int(np.count_nonzero(self.labels != NEGATIVE))
        return self._mean_of_good_cuts(values.max(axis=1), positives, values, measure)

    def _mean_of_good_cuts(
        self, contenders: Floats, positives: int, values: Floats, measure: str
    ) -> float:
        """The mean of some cuts through the `contenders`, each weighted by its score.

        The one best cut is largely chance. So a cut that is one standard error behind it still
        has 1/e of its weight. A ranking measure is the same at any cut, so F stands in for it.
        """
        contenders = contenders[np.isfinite(contenders)]
        if not len(contenders):
            return 0
        name = "f1" if measure in RANKING_MEASURES else measure
        cuts = _candidate_cuts(contenders, positives)
        scores = np.array([self.measured(values, self.decode(values, cut), name) for cut in cuts])
        best = scores.max()
        count = len(values) if name == "accuracy" else max(positives, 1)
        standard_error = math.sqrt((best * (1 - best) + 1 / count) / count)
        threshold = float(np.average(cuts, weights=np.exp((scores - best) / standard_error)))
        # Short to print, yet finer than the values, which a small C packs closely.
        digits = max(3, 1 - math.floor(math.log10(np.ptp(contenders) or 1)))
        return round(threshold, digits)


def _candidate_cuts(values: Floats, positives: int) -> list[float]:
    """The thresholds that about so many of the values pass, and 0 or the nearest value to it."""
    highest = np.sort(values)[::-1]
    between = np.append((highest[:-1] + highest[1:]) / 2, highest[-1] - 0.01)
    counts = np.rint(_RATIOS * positives).astype(np.intp)
    # A small C packs all values near -1, and a cut at 0 would pull the mean above them.
    usual = float(np.clip(0, between[-1], highest[0]))
    return sorted({usual, *between[np.clip(counts, 1, len(between)) - 1].tolist()})


def group_numbers(examples: Sequence[Example]) -> Indices | None:
    """The examples' `qid`, if all have one."""
    qids = [example.qid for example in examples]
    return None if None in qids else np.array(qids)
