"""The lines that SVM-light-TK prints about a training run and about a test.

The estimates are those of Joachims, "Estimating the Generalization Performance of an SVM
Efficiently", ICML 2000.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from svmtk_bridge.arrays import Floats
from svmtk_bridge.solvers.problem import Problem, Solution


@dataclass(frozen=True)
class Lengths:
    """The examples' lengths in the kernel's feature space."""

    norms: Floats
    """sqrt K(x, x)."""
    radii: Floats
    """The distances from the example without features."""


@dataclass
class Outcomes:
    """Running counts of two-class decisions. The ratios are percentages."""

    total: int = 0
    correct: int = 0
    hits: int = 0
    predicted: int = 0
    gold: int = 0

    def add(self, targets: Floats, decisions: Floats) -> None:
        gold, predicted = targets > 0, decisions > 0
        self.total += len(gold)
        self.correct += int((gold == predicted).sum())
        self.hits += int((gold & predicted).sum())
        self.predicted += int(predicted.sum())
        self.gold += int(gold.sum())

    @property
    def accuracy(self) -> float:
        return _percent(self.correct, self.total)

    @property
    def precision(self) -> float:
        return _percent(self.hits, self.predicted)

    @property
    def recall(self) -> float:
        return _percent(self.hits, self.gold)

    @property
    def f1(self) -> float:
        return _percent(2 * self.hits, self.predicted + self.gold)


def training_lines(
    problem: Problem,
    solution: Solution,
    lengths: Lengths,
    *,
    rho: float,
    tolerance: float,
    seconds: float,
) -> Iterator[str]:
    """From "Optimization finished" to the xi-alpha estimates."""
    alphas = np.abs(solution.coefficients)
    support = alphas > 0
    bounded = alphas >= problem.upper_bounds * (1 - 1e-12)
    if problem.epsilon is None:
        shortfalls = 1 - problem.targets * solution.decisions
        errors = f"{np.count_nonzero(shortfalls >= 1)} misclassified, "
    else:
        shortfalls = np.abs(problem.targets - solution.decisions) - problem.epsilon
        errors = ""
    violation = max(shortfalls[~bounded].max(initial=0), (-shortfalls[support]).max(initial=0))
    squared_norm = max(0, float(solution.coefficients @ (solution.decisions + solution.bias)))

    yield f"Optimization finished ({errors}maxdiff={violation:.5f})."
    yield f"Runtime in cpu-seconds: {seconds:.2f}"
    yield f"Number of SV: {support.sum()} (including {(support & bounded).sum()} at upper bound)"
    yield f"L1 loss: loss={shortfalls[shortfalls > tolerance].sum():.5f}"
    yield f"Norm of weight vector: |w|={math.sqrt(squared_norm):.5f}"
    yield f"Norm of longest example vector: |x|={lengths.norms.max():.5f}"
    if problem.epsilon is None:
        dimension = squared_norm * lengths.radii[support].max(initial=0) ** 2 + 1
        yield f"Estimated VCdim of classifier: VCdim<={dimension:.5f}"
        doubtful = rho * alphas * lengths.radii.max() ** 2 + np.maximum(shortfalls, 0) >= 1
        yield from _xi_alpha_lines(problem.targets, np.where(doubtful, -1.0, 1.0), rho)


def _xi_alpha_lines(targets: Floats, flips: Floats, rho: float) -> Iterator[str]:
    outcomes = Outcomes()
    outcomes.add(targets, targets * flips)
    settings = f"(rho={rho:.2f},depth=0)"
    yield "Computing XiAlpha-estimates...done"
    yield f"XiAlpha-estimate of the error: error<={100 - outcomes.accuracy:.2f}% {settings}"
    yield f"XiAlpha-estimate of the recall: recall=>{outcomes.recall:.2f}% {settings}"
    yield f"XiAlpha-estimate of the precision: precision=>{outcomes.precision:.2f}% {settings}"


def accuracy_lines(outcomes: Outcomes) -> Iterator[str]:
    """Accuracy, precision, recall and F1."""
    yield (
        f"Accuracy on test set: {outcomes.accuracy:.2f}% ({outcomes.correct} correct, "
        f"{outcomes.total - outcomes.correct} incorrect, {outcomes.total} total)"
    )
    yield f"Precision/recall on test set: {outcomes.precision:.2f}%/{outcomes.recall:.2f}%"
    yield f"F1-measure on test set: {outcomes.f1:.2f}%"


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else math.nan
