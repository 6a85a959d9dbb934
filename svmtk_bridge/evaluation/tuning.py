"""Choosing C, the cost factor and the threshold by cross-validation, over shared kernel rows."""

from collections.abc import Iterator, Sequence
from contextvars import Context
from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from svmtk_bridge import progress
from svmtk_bridge.arrays import Floats, Indices
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.evaluation.answers import RANKING_MEASURES, AnswerKey
from svmtk_bridge.solvers.one_against_all import Part, Solutions, Training, decisions, train_each
from svmtk_bridge.solvers.table import Solver
from svmtk_bridge.solvers.training_set import TrainingSet

_FIRST_CS = (1.0, 3.0, 10.0)
_LOWER_C, _HIGHER_C = 0.3, 30.0
"""The fourth C is the lower if the first of those was best, since it needs many more rows."""
_OTHER_COST_FACTOR = 3.0
"""Tried at the best C alone, since the threshold does most of its work."""


@dataclass(frozen=True)
class Trial:
    """A setting, with its best threshold and the score of all held-out decisions together."""

    kernel: str
    c: float
    cost_factor: float
    threshold: float
    score: float


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The values that each example gets from the SVMs of the other folds."""

    values: Floats
    solutions: Sequence[Solutions]
    """Of each fold, for later SVMs to start from."""


def cross_validate(
    solver: Solver,
    data: TrainingSet,
    labels: Indices,
    folds: Indices,
    costs: Sequence[tuple[float, float]],
    start: HeldOut | None = None,
) -> Iterator[HeldOut]:
    """For each pair of C and a cost factor. `folds` has the number of each example's fold."""
    tests = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    rests = (np.setdiff1d(np.arange(len(folds)), test, assume_unique=True) for test in tests)
    parts = [Part(rest, labels[rest]) for rest in rests]
    trainings = [Training(part, *each) for each in costs for part in parts]
    starts = dict(zip(parts, start.solutions, strict=True)) if start else {}
    solved = train_each(solver, data, trainings, starts)
    for c, cost_factor in costs:
        progress.report(f"Cross-validating {data.kernel.spec} at C {c:g}, factor {cost_factor:g}")
        # In an empty context, the solver's own progress does not hide this.
        solutions: list[Solutions] = Context().run(list, islice(solved, len(parts)))
        values = np.empty((len(labels), labels.max() + 1))
        for test, own in zip(tests, solutions, strict=True):
            values[test] = decisions(own, values.shape[1], test)
        yield HeldOut(values, solutions)


def search(
    solver: Solver,
    data: TrainingSet,
    key: AnswerKey,
    folds: Indices,
    measure: str,
    cs: Sequence[float] | None,
    cost_factors: Sequence[float] | None,
) -> tuple[list[Trial], Trial, HeldOut]:
    """All trials of one kernel, and the first of the best with its held-out values."""
    trials: list[Trial] = []
    best: tuple[Trial, HeldOut] | None = None

    def try_each(cs: Sequence[float], factors: Sequence[float]) -> tuple[Trial, HeldOut]:
        nonlocal best
        costs = sorted(set(product(cs, factors)))
        found = cross_validate(solver, data, key.labels, folds, costs, best[1] if best else None)
        for (c, cost_factor), held_out in zip(costs, found, strict=True):
            threshold = key.best_threshold(held_out.values, measure)
            score = measured(key, held_out.values, threshold, measure)
            trials.append(Trial(data.kernel.spec, c, cost_factor, threshold, score))
            if not best or score > best[0].score:
                best = trials[-1], held_out
        assert best
        return best

    factors = cost_factors or [1.0]
    chosen, held_out = try_each(cs or _FIRST_CS, factors)
    if not cs:
        chosen, held_out = try_each([_LOWER_C if chosen.c == _FIRST_CS[0] else _HIGHER_C], factors)
    if not cost_factors:
        chosen, held_out = try_each([chosen.c], [_OTHER_COST_FACTOR])
    return trials, chosen, held_out


def measured(key: AnswerKey, values: Floats, threshold: float, measure: str) -> float:
    scores = key.scores(key.decode(values, threshold))
    score = getattr(key.ranked(scores, values) if measure in RANKING_MEASURES else scores, measure)
    if score is None:
        raise InputError(
            f"{measure} needs groups (qid:) with both right and wrong answers, and there are none; "
            f"choose another {parameter('measure')}"
        )
    return float(score)
