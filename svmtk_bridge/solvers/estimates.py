"""Estimated sums, which choose a working set without kernel rows.

A tree's labels and short paths give nearly all of the partial tree kernel, and they are explicit
features. So a weight vector ranks all examples in the time of a few rows. The working set follows
that ranking, and is solved on its exact matrix. Only then are the other examples scored exactly,
and those sums alone can end the training. So a poor estimate costs time, and nothing else.
"""

from collections.abc import Sequence

import numpy as np

from svmtk_bridge import native
from svmtk_bridge.arrays import Floats
from svmtk_bridge.native import Part
from svmtk_bridge.solvers import weight_vectors
from svmtk_bridge.solvers.dual import Dual, Mask
from svmtk_bridge.solvers.rows import RowStore
from svmtk_bridge.solvers.working_set import worst

_START_SWEEPS = 6
_START_TOLERANCE = 0.2
_NEAR_MARGIN = 0.03
_FIRST_DOUBT = 0.1
_DOUBT_PER_ERROR = 3
_FEWEST_ERRORS = 20
_FIRST_SHARE = 1 / 8

# Work is counted in kernel values.
_STEP_WORK_PER_MEMBER = 0.2
_ROUND_WORK_PER_PAIR = 0.25
_ROUND_WORK_PER_EXAMPLE = 20


def find_starts(store: RowStore, duals: Sequence[Dual], threads: int, stage: str) -> None:
    """Move the coefficients to a rough solution for the features alone. The sums go stale.

    Where many examples lie on the margin, there are many solutions. Coordinate descent then finds
    one with several times the support vectors that SMO needs, so its result is not used.
    """
    given = [dual.coefficients.copy() for dual in duals]
    steps = _START_SWEEPS * len(store.slots)
    weight_vectors.descend(store, store.estimator, duals, _START_TOLERANCE, steps, threads, stage)
    for dual, coefficients in zip(duals, given, strict=True):
        is_support = dual.coefficients != 0
        is_near = dual.violations()[~is_support] > -_NEAR_MARGIN
        if np.count_nonzero(is_near) > np.count_nonzero(is_support):
            dual.coefficients[:] = coefficients


class Estimate:
    """Keeps a dual's sums exact for the store's members, and estimated for the other examples."""

    def __init__(self, store: RowStore, dual: Dual) -> None:
        self._store = store
        self._dual = dual
        self._scored = np.zeros_like(dual.coefficients)
        """The coefficients when all examples were last scored exactly."""
        self._scored_sums = np.zeros_like(dual.sums)
        self._was_member = np.zeros(len(dual.sums), dtype=bool)
        self._work = 0.0
        """Of the rounds since then."""
        self.doubt = _FIRST_DOUBT
        """How far an estimated sum may well be from the exact one."""
        dual.sums[:] = self._estimated_sums(dual.coefficients)

    def score_new_members(self) -> None:
        """Give them their exact sums, and learn from them how good the estimates are."""
        dual = self._dual
        is_member = self._store.slots >= 0
        is_new = is_member & ~self._was_member
        self._was_member = is_member
        exact = self._exact_sums(is_new)
        # An example's value with itself is estimated worst, and says nothing of the others.
        errors = (exact - dual.sums)[is_new & (dual.coefficients == self._scored)]
        if len(errors) >= _FEWEST_ERRORS:
            self.doubt = _DOUBT_PER_ERROR * float(np.sqrt(np.mean(errors**2)))
        dual.sums[is_new] = exact[is_new]

    def follow(self, part: Part) -> None:
        """Take over the solution of the members' problem."""
        dual, members = self._dual, self._store.members
        before = dual.coefficients.copy()
        dual.coefficients[members] = part.coefficients
        dual.steps += part.steps
        dual.sums += self._estimated_sums(dual.coefficients - before)
        dual.sums[members] = part.sums
        self._work += _STEP_WORK_PER_MEMBER * part.steps * len(members)
        self._work += _ROUND_WORK_PER_PAIR * len(members) ** 2
        self._work += _ROUND_WORK_PER_EXAMPLE * len(dual.sums)

    @property
    def has_had_its_share(self) -> bool:
        """Rounds may chase the estimates' errors, so they get as much work as a scoring takes."""
        moved = np.count_nonzero(self._dual.coefficients != self._scored)
        return bool(self._work >= moved * np.count_nonzero(~self._was_member))

    def verify(self, tolerance: float) -> bool:
        """Whether the exact sums of all examples are within the tolerance.

        If the estimates are, the likeliest violators are scored first. Should there be one among
        them, the coefficients have to change again, and the others' sums would be wasted.
        """
        dual = self._dual
        is_first = np.ones(len(dual.sums), dtype=bool)
        if dual.gap() <= tolerance:
            others = np.flatnonzero(~self._was_member)
            is_first = self._was_member.copy()
            is_first[worst(others, dual.violations(), int(_FIRST_SHARE * len(others)))] = True
        dual.sums[is_first] = self._exact_sums(is_first)[is_first]
        self._work = 0
        self.doubt = 0
        if not is_first.all() and dual.gap(is_first) > tolerance:
            return False
        dual.sums[~is_first] = self._exact_sums(~is_first)[~is_first]
        self._scored = dual.coefficients.copy()
        self._scored_sums = dual.sums.copy()
        return dual.gap() <= tolerance

    def _estimated_sums(self, weights: Floats) -> Floats:
        store = self._store
        return native.feature_sums(store.estimator, weights[None], store.prepared.threads).ravel()

    def _exact_sums(self, wanted: Mask) -> Floats:
        change = self._dual.coefficients - self._scored
        return self._scored_sums + self._store.sums(change[None], wanted).ravel()
