"""A problem's dual, with one variable for each group of equal examples.

Classification and regression both minimise b'Kb / 2 - target'b + tube * sum |b - knee|, with
sum b = 0 and lower <= b <= upper. In classification the target is 0 and the tube 1, and a group's
bounds are the costs of its two classes. At the knee, where these cancel, all its examples are at C.
"""

import numpy as np
from numpy.typing import NDArray

from svmtk_bridge.arrays import Floats, Indices
from svmtk_bridge.errors import InputError
from svmtk_bridge.native import Part
from svmtk_bridge.solvers.problem import Problem, Solution

Mask = NDArray[np.bool_]


class Dual:
    """One problem on its way to a solution. `groups` gives each example's variable."""

    def __init__(self, problem: Problem, groups: Indices) -> None:
        targets, costs = spread(problem, len(groups))
        self.is_regression = problem.epsilon is not None
        self.tube = 1.0 if problem.epsilon is None else problem.epsilon
        self.steps = 0
        self._groups = groups
        self._costs = [costs * (self.is_regression | (targets == sign)) for sign in (1, -1)]
        self.upper = np.bincount(groups, self._costs[0])
        self.lower = -np.bincount(groups, self._costs[1])
        self.knee = self.upper + self.lower
        self.target = np.zeros(len(self.upper))
        self.coefficients = np.zeros(len(self.upper))
        self.sums = np.zeros(len(self.upper))
        if self.is_regression:
            self.target[groups[costs > 0]] = targets[costs > 0]
        if problem.start is not None:
            start = np.bincount(groups, problem.start.coefficients)
            self.coefficients += np.clip(start, self.lower, self.upper)
            self.balance()

    def balance(self) -> None:
        """Make the coefficients sum to 0, by moving the first ones towards 0. The sums go stale."""
        values = self.coefficients
        sign, excess = np.sign(values.sum()), np.abs(values.sum(keepdims=True))
        excess *= excess > 1e-13 * np.abs(values).sum()  # Less is rounding.
        values -= sign * _fill(excess, np.maximum(sign * values, 0), 0)

    def balance_gently(self) -> None:
        """The same for a small excess: the free variables share it, as far as they stay free."""
        values = self.coefficients
        excess = values.sum()
        if excess > 0:
            room = values - np.where(values > self.knee, self.knee, self.lower)
        else:
            room = np.where(values < self.knee, self.knee, self.upper) - values
        room *= (self.lower < values) & (values < self.upper) & (values != self.knee)
        if room.sum() > abs(excess):
            values -= excess / room.sum() * room
        else:
            self.balance()

    def slopes(self, active: Mask | bool = True) -> tuple[Floats, Floats]:
        """What each variable gains for each unit that it rises, and loses for one that it falls."""
        values, rest = self.coefficients, self.target - self.sums
        gain = rest + np.where(values < self.knee, self.tube, -self.tube)
        loss = rest + np.where(values > self.knee, -self.tube, self.tube)
        return (
            np.where(active & (values < self.upper), gain, -np.inf),
            np.where(active & (values > self.lower), loss, np.inf),
        )

    def gap(self, active: Mask | bool = True) -> float:
        """The worst violation of the optimality conditions."""
        gain, loss = self.slopes(active)
        return float(gain.max() - loss.min())

    def violations(self, active: Mask | bool = True) -> Floats:
        """How far each variable is on the wrong side of the margin; infinite for the worst pair."""
        gain, loss = self.slopes(active)
        offset = _offset(gain, loss)
        violations = np.maximum(gain - offset, offset - loss)
        violations[[gain.argmax(), loss.argmin()]] = np.inf
        return violations

    def part(self, members: Indices, active: Mask, tolerance: float) -> Part:
        """The problem on some variables. Those that are not active are held where they are."""
        coefficients = self.coefficients[members]
        may_move = active[members]
        return Part(
            lower=np.where(may_move, self.lower[members], coefficients),
            knee=np.where(may_move, self.knee[members], coefficients),
            upper=np.where(may_move, self.upper[members], coefficients),
            target=self.target[members],
            coefficients=coefficients,
            sums=self.sums[members],
            tube=self.tube,
            tolerance=tolerance,
            is_regression=self.is_regression,
        )

    def offset(self) -> float:
        """What the decisions add to the sums."""
        return _offset(*self.slopes())

    def solution(self) -> Solution:
        """Equal examples take their group's coefficient in turn, so that few have to be kept."""
        rising, falling = self.coefficients, -self.coefficients
        if not self.is_regression:
            rising = np.where(self.coefficients < self.knee, rising - self.lower, self.upper)
            falling = np.where(self.coefficients > self.knee, falling + self.upper, -self.lower)
        coefficients = _fill(rising, self._costs[0], self._groups)
        coefficients -= _fill(falling, self._costs[1], self._groups)
        offset = self.offset()
        return Solution(coefficients, -offset, self.sums[self._groups] + offset)


def _offset(gain: Floats, loss: Floats) -> float:
    """The mean over the free variables, or else the middle of the range that the others leave."""
    ends = np.array([gain.max(), loss.min()])
    free = gain == loss
    return float((gain[free] if free.any() else ends[np.isfinite(ends)]).mean())


def _fill(amounts: Floats, sizes: Floats, groups: Indices | int) -> Floats:
    """Pours each group's amount into its members, one after another."""
    groups = np.broadcast_to(groups, sizes.shape)
    order = np.argsort(groups, kind="stable")
    before = np.empty(len(sizes), np.longdouble)
    before[order] = np.cumsum(sizes[order], dtype=np.longdouble) - sizes[order]
    left = amounts[groups] - (before - before[order[np.searchsorted(groups[order], groups)]])
    is_full = (amounts >= np.bincount(groups, sizes))[groups]
    return np.where(is_full, sizes, np.clip(left, 0, sizes) * (amounts[groups] > 0)).astype(float)


def spread(problem: Problem, size: int) -> tuple[Floats, Floats]:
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
