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
from svmtk_bridge.arrays import Floats
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.kernels.sums import rounding_error
from svmtk_bridge.native import Part
from svmtk_bridge.solvers import weight_vectors
from svmtk_bridge.solvers.dual import Dual, Mask, spread
from svmtk_bridge.solvers.estimates import Estimate, find_starts
from svmtk_bridge.solvers.memory import GIGABYTE
from svmtk_bridge.solvers.problem import Problem, Solution
from svmtk_bridge.solvers.rows import RowStore
from svmtk_bridge.solvers.working_set import choose, choose_on_estimates, worst

MOST_STEPS = 10_000_000  # As in LIBSVM, and more for a large problem.
_STEPS_PER_ROUND = 200  # For each member. Then it is checked whether single precision will do.
_FEWEST_FOR_ESTIMATES = 8000
_ADVICE = "lower C, or scale the features and normalise the kernel"


@dataclass(frozen=True)
class Inner:
    """What solves the problems on the working set, each to its tolerance."""

    solve: Callable[[NDArray[Any], Sequence[Part], int], None]
    growth: float
    needs: tuple[int, int] = (0, 0)
    """Its own bytes, and those for each value of the matrix."""
    starts_anew: bool = False
    """Whether it needs every support vector in the working set."""


def _smo(gram: NDArray[Any], parts: Sequence[Part], threads: int) -> None:
    most = MOST_STEPS // 10 if gram.dtype == np.float64 else _STEPS_PER_ROUND * len(gram)
    native.smo(gram, parts, most, threads)


SMO = Inner(_smo, growth=0.15)


class _SinglePrecisionError(Exception):
    """The coefficients have grown past what single precision carries."""


def solve_all(
    store: RowStore,
    problems: Sequence[Problem],
    *,
    tolerance: float = 1e-3,
    threads: int | None = None,
    inner: Inner = SMO,
) -> list[Solution]:
    """Solve problems to within `tolerance` of the optimality conditions, on all their examples.

    Where all targets are equal, the solution is that constant, without support vectors.
    """
    if not 0 < tolerance < np.inf:
        raise InputError(f"the tolerance is {tolerance}; give a positive number")
    store.require(inner.needs)
    for problem in problems:
        if problem.epsilon is not None:
            targets, bounds = spread(problem, len(store))
            store.keep_apart(np.where(bounds > 0, targets, np.nan))
    if (
        inner is SMO
        and not native.is_explicit(store.prepared.kernel)
        and not _rows_would_pay(store, problems)
    ):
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
        except _SinglePrecisionError:
            store.require(inner.needs, is_double=True)
            descent.solve(unsolved)
        for dual in duals:
            solutions.append(dual.solution())
            descent.check_precision(solutions[-1].coefficients, store.norms[store.groups], "d")
    return solutions


def _rows_would_pay(store: RowStore, problems: Sequence[Problem]) -> bool:
    """Whole rows cost twice as much as one exact scoring, so they must be shared, and must fit.

    A problem with held-out examples is usually one of several folds or settings.
    """
    size = len(store.slots)
    if size < _FEWEST_FOR_ESTIMATES or len(store.members):
        return True
    is_alone = len(problems) == 1 and len(problems[0].targets) == len(store)
    return not is_alone and size <= 3 * store.limit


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
        if not duals:
            return
        if not self._turns_to_estimates():
            self._solve_on_rows(duals)
        if self._turns_to_estimates():
            self._solve_on_estimates(duals)

    def _turns_to_estimates(self) -> bool:
        return self.inner is SMO and self.store.lacks_rows and self.store.turn_to_estimates()

    def _solve_on_estimates(self, duals: Sequence[Dual]) -> None:
        for done, dual in enumerate(duals):
            stage = weight_vectors.progress_stage(done, len(duals))
            if done % native.PROBLEMS_AT_ONCE == 0:
                batch = duals[done : done + native.PROBLEMS_AT_ONCE]
                find_starts(self.store, batch, self.threads, stage)
            self.store.dismiss_members()
            self.rounds = 0
            estimate = Estimate(self.store, dual)
            is_solved = False
            while not is_solved:
                self._follow_estimates(dual, estimate, stage)
                is_solved = estimate.verify(self.tolerance)

    def _follow_estimates(self, dual: Dual, estimate: Estimate, stage: str) -> None:
        """Run rounds until it is time to score all examples exactly."""
        store, everything = self.store, np.ones(len(self.store.slots), dtype=bool)
        gap = dual.gap()
        while gap > self.tolerance:
            self._count_round([dual], gap)
            progress.report_convergence(f"{stage}, round {self.rounds}", gap, self.tolerance)
            store.admit(choose_on_estimates(store, dual, self.tolerance, estimate.doubt))
            estimate.score_new_members()
            # With some slack among the members, the last violators find little to move.
            least_goal = (0.6 if gap > 2 * self.tolerance else 0.9) * self.tolerance
            part = dual.part(store.members, everything, max(least_goal, 0.1 * gap))
            self.inner.solve(store.gram, [part], self.threads)
            estimate.follow(part)
            self.check_precision(dual.coefficients, store.norms, store.matrix.dtype.char)
            if estimate.has_had_its_share:
                return
            gap = dual.gap()

    def _solve_on_rows(self, duals: Sequence[Dual]) -> None:
        """Stops early if the store turns to estimates."""
        store, everything = self.store, np.ones(len(self.store.slots), dtype=bool)
        self.promised = {}
        starts = np.array([dual.coefficients for dual in duals])
        self.check_precision(starts, store.norms, store.matrix.dtype.char)
        wanted = np.flatnonzero((store.slots >= 0) | starts.any(axis=0))
        if len(wanted) <= store.limit:
            store.admit(wanted)
        for dual, sums in zip(duals, store.sums(starts, everything), strict=True):
            dual.sums[:] = sums
        self._descend(duals, everything, self.tolerance)

    def _descend(self, duals: Sequence[Dual], active: Mask, goal: float) -> None:
        """Only the active variables move, and only their sums follow."""
        store = self.store
        while gaps := {dual: gap for dual in duals if (gap := dual.gap(active)) > goal}:
            if self._turns_to_estimates():
                return
            duals = list(gaps)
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
            self.check_precision(after, store.norms, store.matrix.dtype.char)
            for dual, change in zip(moving, store.sums(after - before, stale), strict=True):
                dual.sums += change

    def _count_round(self, duals: Sequence[Dual], gap: float) -> None:
        store, size = self.store, len(self.store.slots)
        self.rounds += 1
        steps = max(dual.steps for dual in duals)
        if steps > max(MOST_STEPS, 1000 * size) or self.rounds > 2000 * size / store.limit:
            raise InputError(
                f"training does not converge: after {steps:,} steps the optimality conditions are "
                f"violated by {gap:.2g}, and the tolerance is {self.tolerance:g}; {_ADVICE}"
            )

    def _run_round(self, duals: Sequence[Dual], gaps: Sequence[float], active: Mask) -> None:
        store, size = self.store, len(active)
        self._count_round(duals, max(gaps))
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

    def check_precision(self, coefficients: Floats, norms: Floats, dtype: str) -> None:
        if not rounding_error(coefficients, norms, dtype) * norms.max() <= self.tolerance:
            if dtype == "f":
                raise _SinglePrecisionError
            raise InputError(
                f"training cannot converge: with coefficients of {np.abs(coefficients).max():.2g}, "
                f"rounding errors exceed the tolerance of {self.tolerance:g}; {_ADVICE}"
            )
