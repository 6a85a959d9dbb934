"""Which examples LIBSVM sees in each round.

This is chunking (Vapnik 1982; Osuna, Freund and Girosi 1997): solve on a working set, score all
examples, keep the support vectors, add the worst violators of the margin, and repeat. When nothing
outside the set violates, its solution is that of the whole problem.

It ends because every round but the last adds an example or tightens the tolerance for good, and an
example can be dropped only `_MOST_DROPS` times.
"""

import numpy as np

from svmtk_bridge.errors import InputError
from svmtk_bridge.solvers.problem import Floats, Indices, Problem, Solution

_FIRST_SIZE = 600
_GROWTH = 0.6
_LEAST_GROWTH = 400
_NEAR_MARGIN = 0.12
_LOOSE_TOLERANCE = 0.1
_FEW_VIOLATORS = 0.25  # Per support vector. Once these are added, one more round often ends it.
_MOST_DROPS = 3
_NEARLY_ALL = 0.7  # A set this large costs half of the whole problem, which needs no further round.


class TooManySupportVectorsError(Exception):
    """The working set would have to grow past its limit."""


class WorkingSet:
    """One problem on its way to a solution. All arrays run over the examples of the row store."""

    def __init__(self, problem: Problem, size: int, tolerance: float, limit: int) -> None:
        self.targets, self.upper_bounds = _spread(problem, size)
        self.epsilon = problem.epsilon
        self.coefficients = np.zeros(size)
        self.sums = np.zeros(size)
        """The decision values, without the bias."""
        self.bias = 0.0
        self._limit = limit
        self._final_tolerance = tolerance
        self._drops = np.zeros(size, dtype=np.int8)
        self._training = self.upper_bounds > 0
        values = np.unique(self.targets[self._training])
        self.optimal = len(values) == 1
        if self.optimal:
            self.bias = -float(values[0])
        self._unit = 1.0 if self.epsilon is None else float(self.targets[self._training].std())
        """What "near the margin" and "loose" are measured in."""
        self.members = self._ordered(self._first_members(problem.seed))
        self.likely_support = self.members
        """The members whose whole rows will probably be needed, the likeliest first."""
        self._choose_tolerance(np.inf)

    def solution(self) -> Solution:
        return Solution(self.coefficients, self.bias, self.sums - self.bias)

    def accept(self, coefficients: Floats, bias: float) -> Floats:
        """Take the solution on the members. Returns the change, which `sums` must follow."""
        earlier = self.coefficients
        self.coefficients = np.zeros_like(earlier)
        self.coefficients[self.members] = coefficients
        self.bias = bias
        return self.coefficients - earlier

    def advance(self) -> None:
        """Find the solution optimal, or choose the next members."""
        violations = self._violations()
        inside = np.zeros(len(violations), dtype=bool)
        inside[self.members] = True
        violators = np.flatnonzero(~inside & (violations > self._final_tolerance))
        if not len(violators) and self.tolerance == self._final_tolerance:
            self.optimal = True
            return
        support = self.coefficients != 0
        kept = support | (inside & (self._drops >= _MOST_DROPS))
        room = self._limit - int(kept.sum())
        if room < min(len(violators), self._limit // 50 + 1):
            raise TooManySupportVectorsError
        growth = min(room, max(_LEAST_GROWTH, int(_GROWTH * support.sum())))
        added = _worst(violators, violations, growth)
        kept[added] = True
        closing = len(added) == len(violators)
        near = ~kept & (violations > -_NEAR_MARGIN * self._unit) & (inside | closing)
        kept[_worst(np.flatnonzero(near), violations, min(growth, room - len(added)))] = True
        if _NEARLY_ALL * self._training.sum() <= kept.sum() and self._training.sum() <= self._limit:
            kept = self._training
        self._drops += inside & ~kept
        self.members = self._ordered(np.flatnonzero(kept))
        self.likely_support = np.concatenate([np.flatnonzero(support), added])
        nearly_done = len(violators) < _FEW_VIOLATORS * support.sum()
        if nearly_done or self.tolerance == self._final_tolerance:
            self._choose_tolerance(0)
        else:
            # LIBSVM would ignore new members whose violations are within its tolerance.
            self._choose_tolerance(violations[added].max(initial=0) / 4)

    def _violations(self) -> Floats:
        """How far each example is on the wrong side of the margin, or outside the tube."""
        decisions = self.sums - self.bias
        if self.epsilon is None:
            violations = 1 - self.targets * decisions
        else:
            violations = np.abs(decisions - self.targets) - self.epsilon
        return np.where(self._training, violations, -np.inf)

    def _choose_tolerance(self, at_most: float) -> None:
        """Loose while the set still grows, since its solution then only ranks the examples."""
        is_whole = len(self.members) == self._training.sum()
        loose = 0 if is_whole else min(at_most, _LOOSE_TOLERANCE * self._unit)
        self.tolerance: float = max(self._final_tolerance, float(loose))

    def _first_members(self, seed: Indices | None) -> Indices:
        """A sample with as many of each class as there are, and the seed."""
        training = np.flatnonzero(self._training)
        if len(training) <= min(2 * _FIRST_SIZE, self._limit):
            return training
        groups = [training]
        if self.epsilon is None:
            groups = [training[self.targets[training] == sign] for sign in (-1, 1)]
        seed = training[:0] if seed is None else np.intersect1d(seed, training)
        size = min(self._limit // 2, max(len(groups), _FIRST_SIZE - len(seed))) // len(groups)
        random = np.random.RandomState(0)  # NumPy keeps this generator's stream in every release.
        sample = [random.permutation(group)[:size] for group in groups]
        return np.unique(np.concatenate([*sample, seed[: self._limit - size * len(groups)]]))

    def _ordered(self, members: Indices) -> Indices:
        """By class, as LIBSVM orders them, so that it reads the matrix from left to right."""
        if self.epsilon is not None:
            return members
        return members[np.argsort(self.targets[members], kind="stable")]


def _worst(candidates: Indices, violations: Floats, count: int) -> Indices:
    return candidates[np.argsort(-violations[candidates], kind="stable")[:count]]


def _spread(problem: Problem, size: int) -> tuple[Floats, Floats]:
    """The checked targets and bounds of all the store's examples; held-out ones have bound 0."""
    columns = slice(None) if problem.columns is None else problem.columns
    targets, bounds = np.zeros(size), np.zeros(size)
    targets[columns], bounds[columns] = problem.targets, problem.upper_bounds
    if not (np.isfinite(bounds).all() and (bounds >= 0).all()):
        raise InputError("C, costs and weights must be finite and not negative")
    if not bounds.any():
        raise InputError("there is nothing to train on: every example's cost or weight is zero")
    if problem.epsilon is None:
        if not (np.abs(targets[bounds > 0]) == 1).all():
            raise InputError("the targets of a two-class problem must be +1 or -1")
    elif not (np.isfinite(targets).all() and 0 <= problem.epsilon < np.inf):
        raise InputError("regression needs finite targets and an epsilon of 0 or more")
    return targets, bounds
