"""The embedded solver: SMO on working sets, over one store of kernel rows.

Problems that share a store advance in step on one working set, so that a kernel value is computed
once for all of them. No choice depends on timing or on the number of threads. Kernels on explicit
features go to `weight_vectors` first. Where rows would not be shared, or do not fit, `estimates`
take their place if the kernel allows, and the problems are solved one after another.
"""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmtk_bridge import native, progress
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.native import Part
from svmtk_bridge.solvers import estimates, safeguards, weight_vectors
from svmtk_bridge.solvers.dual import Dual, Mask, spread
from svmtk_bridge.solvers.memory import GIGABYTE
from svmtk_bridge.solvers.problem import Problem, Solution
from svmtk_bridge.solvers.rows import RowStore
from svmtk_bridge.solvers.working_set import choose, worst

_FEWEST_FOR_ESTIMATES = 8000  # Examples.
_MOST_ON_ESTIMATES = 5  # Problems, where rows would fit.


@dataclass(frozen=True)
class Inner:
    """What solves the problems on the working set, each to its tolerance."""

    solve: Callable[[NDArray[Any], Sequence[Part], int], None]
    growth: float
    needs: tuple[int, int] = (0, 0)
    """Its own bytes, and those for each value of the matrix."""
    starts_anew: bool = False
    """Whether it needs every support vector in the working set."""


SMO = Inner(safeguards.smo_round, growth=0.15)


def solve_all(
    store: RowStore,
    problems: Sequence[Problem],
    *,
    tolerance: float = 1e-3,
    threads: int | None = None,
    inner: Inner = SMO,
    planned: int | None = None,
) -> list[Solution]:
    """Solve problems to within `tolerance` of the optimality conditions, on all their examples.

    Where all targets are equal, the solution is that constant, without support vectors.
    `planned` counts the problems that the store is to serve in all, if that is known.
    """
    if not 0 < tolerance < np.inf:
        raise InputError(f"the tolerance is {tolerance}; give a positive number")
    store.require(inner.needs)
    for problem in problems:
        if problem.epsilon is not None:
            targets, bounds = spread(problem, len(store))
            store.keep_apart(np.where(bounds > 0, targets, np.nan))
    if inner is SMO and _rows_would_be_wasted(store, problems, planned):
        store.turn_to_estimates()
    solutions = []
    for first in range(0, len(problems), store.problems_at_once):
        duals = [Dual(p, store.groups) for p in problems[first : first + store.problems_at_once]]
        descent = _Descent(store, inner, tolerance, threads or store.prepared.threads)
        unsolved = duals
        if inner is SMO:
            unsolved = weight_vectors.solve(store, duals, tolerance, descent.threads)
        try:
            descent.solve(unsolved)
        except safeguards.SinglePrecisionError:
            store.require(inner.needs, is_double=True)
            descent.solve(unsolved)
        for dual in duals:
            solutions.append(dual.solution())
            coefficients, norms = solutions[-1].coefficients, store.norms[store.groups]
            safeguards.check_precision(coefficients, norms, tolerance, is_double=True)
    return solutions


def _rows_would_be_wasted(
    store: RowStore, problems: Sequence[Problem], planned: int | None
) -> bool:
    """Whole rows cost as much as several problems on estimates, so they must be shared, and fit.

    A problem with held-out examples is usually one of several folds or settings, which share them.
    """
    size = len(store.slots)
    is_explicit = native.is_explicit(store.prepared.kernel)
    if is_explicit or size < _FEWEST_FOR_ESTIMATES or len(store.members):
        return False
    is_alone = len(problems) == 1 and len(problems[0].targets) == len(store)
    are_few = planned is not None and planned <= _MOST_ON_ESTIMATES
    return is_alone or are_few or size > 3 * store.limit


@dataclass
class _Descent:
    store: RowStore
    inner: Inner
    tolerance: float
    threads: int
    rounds: int = 0
    violation: float = np.inf
    """The largest gap when all examples were last scored."""
    promised: dict[Dual, float] = field(default_factory=dict)
    """The gaps to which the last round solved on its working set."""

    def solve(self, duals: Sequence[Dual]) -> None:
        if duals and not self._turns_to_estimates():
            self._solve_on_rows(duals)
            duals = [dual for dual in duals if dual.gap() > self.tolerance]
        if duals:
            estimates.solve(self.store, duals, self.tolerance, self.threads)

    def _turns_to_estimates(self) -> bool:
        return self.inner is SMO and self.store.lacks_rows and self.store.turn_to_estimates()

    def _solve_on_rows(self, duals: Sequence[Dual]) -> None:
        """Stops early if the store turns to estimates."""
        store, everything = self.store, np.ones(len(self.store.slots), dtype=bool)
        self.promised = {}
        starts = np.array([dual.coefficients for dual in duals])
        safeguards.check_precision(starts, store.norms, self.tolerance, store.is_double)
        wanted = np.flatnonzero((store.slots >= 0) | starts.any(axis=0))
        if len(wanted) <= store.limit:
            store.admit(wanted)
        for dual, sums in zip(duals, store.sums(starts, everything), strict=True):
            dual.sums[:] = sums
        self._descend(duals, everything, self.tolerance)

    def _descend(self, duals: Sequence[Dual], active: Mask, goal: float) -> None:
        """Only the active variables move, and only their sums follow."""
        store = self.store
        while True:
            gaps = {dual: dual.gap(active) for dual in duals}
            duals = [dual for dual in duals if gaps[dual] > goal]
            if not duals or self._turns_to_estimates():
                return
            if active.all():
                self.violation = max(gaps.values())
            is_crowded = len(store.members) == store.limit < len(active)
            moving = duals[:1] if is_crowded else duals
            before = np.array([dual.coefficients for dual in moving])
            stale = active
            if is_crowded and not self.inner.starts_anew and active.sum() > 6 * store.limit:
                # Shrinking: the examples far from the margin are scored once for many rounds.
                near = np.zeros_like(active)
                violations = moving[0].violations(active)
                near[worst(np.flatnonzero(active), violations, 3 * store.limit)] = True
                self._descend(moving, near, max(goal, gaps[moving[0]] / 30))
                stale = active & ~near
            else:
                self._run_round(moving, [gaps[dual] for dual in moving], active)
            after = np.array([dual.coefficients for dual in moving])
            safeguards.check_precision(after, store.norms, self.tolerance, store.is_double)
            for dual, change in zip(moving, store.sums(after - before, stale), strict=True):
                dual.sums += change

    def _run_round(self, duals: Sequence[Dual], gaps: Sequence[float], active: Mask) -> None:
        store, size = self.store, len(active)
        self.rounds += 1
        steps = max(dual.steps for dual in duals)
        safeguards.check_progress(store, self.rounds, steps, max(gaps), self.tolerance)
        if self.inner.starts_anew:
            self._check_restarts(duals)
        wanted = choose(
            store, duals, active, self.inner.growth, with_support=self.inner.starts_anew
        )
        progress.report_convergence(
            f"Training, round {self.rounds}", self.violation, self.tolerance
        )
        store.admit(wanted)
        # Loose while the set still grows, since its solution then only ranks the examples.
        share = 0.0
        if len(wanted) != size:
            share = 0.1 if store.holds_rows else 0.01
        self.promised = {
            dual: max(self.tolerance, share * gap) for dual, gap in zip(duals, gaps, strict=True)
        }
        parts = [dual.part(store.members, active, 0.9 * self.promised[dual]) for dual in duals]
        self.inner.solve(store.gram, parts, self.threads)
        for dual, part in zip(duals, parts, strict=True):
            dual.coefficients[store.members] = part.coefficients
            dual.steps += part.steps

    def _check_restarts(self, duals: Sequence[Dual]) -> None:
        store = self.store
        if any(dual.gap(store.slots >= 0) > self.promised.get(dual, np.inf) for dual in duals):
            message = "LIBSVM stopped short of the optimum, so the embedded solver took over"
            warnings.warn(message, stacklevel=2)
            self.inner = SMO
        elif store.limit < len(store.slots) and any(
            np.count_nonzero(dual.coefficients) > 0.9 * store.limit for dual in duals
        ):
            raise InputError(
                f"a memory budget of {store.budget / GIGABYTE:g} GB is too small: it leaves LIBSVM "
                f"room for {store.limit:,} support vectors, and this problem needs more; raise "
                f"{parameter('memory')}, or use {parameter('solver', 'embedded')}"
            )
