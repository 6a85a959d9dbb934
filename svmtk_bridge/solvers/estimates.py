"""The embedded solver's way for sums with `ptk`, in which estimates take the place of rows.

A tree's labels and short paths give nearly all of the partial tree kernel, and they are explicit
features. So a weight vector ranks all examples in the time of a few rows. The working set follows
that ranking, and is solved on its exact matrix. Only then are the other examples scored exactly,
and those sums alone can end the training. So a poor estimate costs time, and nothing else.
"""

from collections.abc import Sequence

import numpy as np

from svmtk_bridge import native, progress
from svmtk_bridge.arrays import Floats
from svmtk_bridge.solvers import safeguards, weight_vectors
from svmtk_bridge.solvers.dual import Dual, Mask
from svmtk_bridge.solvers.rows import RowStore
from svmtk_bridge.solvers.working_set import choose_on_estimates, worst

# All these numbers change only the speed.
_START_SWEEPS = 6
_START_TOLERANCE = 0.2
_NEAR_MARGIN = 0.03
_FIRST_DOUBT = 0.1
_DOUBT_PER_ERROR = 3
_FEWEST_ERRORS = 20
_SHARE_SCORED_FIRST = 1 / 8

# Work is counted in kernel values, and not in seconds, so that it is the same in every run.
_STEP_WORK_PER_MEMBER = 0.2
_ROUND_WORK_PER_MOVED = 1000
_ROUND_WORK_PER_EXAMPLE = 20


def solve(store: RowStore, duals: Sequence[Dual], tolerance: float, threads: int) -> None:
    """Solve the problems in turn, on a store that has an `estimator`."""
    for done, dual in enumerate(duals):
        stage = weight_vectors.progress_stage(done, len(duals))
        if done % native.PROBLEMS_AT_ONCE == 0:
            _find_starts(store, duals[done : done + native.PROBLEMS_AT_ONCE], threads, stage)
        support_slots = store.slots[dual.coefficients != 0]
        if np.count_nonzero(support_slots >= 0) <= len(store.members) / 3:
            store.dismiss_members()
        _Descent(store, dual, tolerance).solve(stage)


def _find_starts(store: RowStore, duals: Sequence[Dual], threads: int, stage: str) -> None:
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


class _Descent:
    """Keeps a dual's sums exact for the store's members, and estimated for the other examples."""

    def __init__(self, store: RowStore, dual: Dual, tolerance: float) -> None:
        self.store = store
        self.dual = dual
        self.tolerance = tolerance
        self.everything = np.ones(len(dual.sums), dtype=bool)
        self.scored = np.zeros(len(dual.sums))
        """The coefficients when all examples were last scored exactly."""
        self.scored_sums = np.zeros(len(dual.sums))
        self.has_exact_sum = np.zeros_like(self.everything)
        self.doubt = _FIRST_DOUBT
        """How far an estimated sum may well be from the exact one."""
        self.rounds = 0

    def solve(self, stage: str) -> None:
        self.dual.sums[:] = self._estimated_sums(self.dual.coefficients)
        self._follow_estimates(stage)
        while not self._is_optimal():
            self.doubt = 0
            self._follow_estimates(stage)

    def _follow_estimates(self, stage: str) -> None:
        """Rounds may chase the estimates' errors, so they get only the work of an exact scoring."""
        store, dual = self.store, self.dual
        work = 0.0
        gap = dual.gap()
        while gap > self.tolerance:
            self.rounds += 1
            safeguards.check_progress(store, self.rounds, dual.steps, gap, self.tolerance)
            progress.report_convergence(f"{stage}, round {self.rounds}", gap, self.tolerance)
            values_before = store.values_computed
            self._admit_violators()
            steps = self._solve_on_members(gap)
            members, size = len(store.members), len(store.slots)
            work += _STEP_WORK_PER_MEMBER * steps * members
            moved = np.count_nonzero(dual.coefficients != self.scored)
            work += store.values_computed - values_before
            work += _ROUND_WORK_PER_MOVED * moved + _ROUND_WORK_PER_EXAMPLE * size
            if work >= moved * (size - members):
                return
            gap = dual.gap()

    def _admit_violators(self) -> None:
        """New members get their exact sums, which show how good the estimates are."""
        store, dual = self.store, self.dual
        store.admit(choose_on_estimates(store, dual, self.tolerance, self.doubt))
        is_new = (store.slots >= 0) & ~self.has_exact_sum
        self.has_exact_sum = store.slots >= 0
        exact = self._exact_sums(is_new)
        # An example's value with itself is estimated worst, and says nothing of the others.
        errors = (exact - dual.sums)[is_new & (dual.coefficients == self.scored)]
        if len(errors) >= _FEWEST_ERRORS:
            self.doubt = _DOUBT_PER_ERROR * float(np.sqrt(np.mean(errors**2)))
        dual.sums[is_new] = exact[is_new]

    def _solve_on_members(self, gap: float) -> int:
        """Returns the number of steps."""
        store, dual = self.store, self.dual
        # Slack among the members leaves the last few violators little to move.
        least_goal = 0.6 * self.tolerance
        if gap <= 2 * self.tolerance:
            least_goal = 0.9 * self.tolerance
        part = dual.part(store.members, self.everything, max(least_goal, 0.1 * gap))
        safeguards.smo_round(store.gram, [part], threads=1)
        before = dual.coefficients.copy()
        dual.coefficients[store.members] = part.coefficients
        dual.steps += part.steps
        safeguards.check_precision(dual.coefficients, store.norms, self.tolerance, store.is_double)
        dual.sums += self._estimated_sums(dual.coefficients - before)
        dual.sums[store.members] = part.sums
        return part.steps

    def _is_optimal(self) -> bool:
        """Whether the exact sums of all examples are within the tolerance.

        If the estimates are, the likeliest violators are scored first. Should there be one among
        them, the coefficients have to change again, and the others' sums would be wasted.
        """
        dual = self.dual
        is_first = np.zeros_like(self.everything)
        if dual.gap() <= self.tolerance:
            is_first = self.store.slots >= 0
            others = np.flatnonzero(~is_first)
            count = int(_SHARE_SCORED_FIRST * len(others))
            is_first[worst(others, dual.violations(), count)] = True
            dual.sums[is_first] = self._exact_sums(is_first)[is_first]
            if dual.gap(is_first) > self.tolerance:
                return False
        dual.sums[~is_first] = self._exact_sums(~is_first)[~is_first]
        self.scored = dual.coefficients.copy()
        self.scored_sums = dual.sums.copy()
        return dual.gap() <= self.tolerance

    def _estimated_sums(self, weights: Floats) -> Floats:
        store = self.store
        return native.feature_sums(store.estimator, weights[None], store.prepared.threads).ravel()

    def _exact_sums(self, wanted: Mask) -> Floats:
        change = self.dual.coefficients - self.scored
        return self.scored_sums + self.store.sums(change[None], wanted).ravel()
