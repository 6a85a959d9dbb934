"""The embedded solver: LIBSVM on working sets, over one store of kernel rows.

Problems that share a store advance in step, so that a row is computed once for all of them even
when it cannot be kept. No choice depends on timing or on the number of threads, not even which
rows are kept, so neither changes a result.
"""

from bisect import bisect_right
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from math import ceil

import numpy as np

from svmtk_bridge import progress
from svmtk_bridge.errors import InputError
from svmtk_bridge.kernels import Prepared
from svmtk_bridge.kernels.kernel import usable_cores
from svmtk_bridge.solvers import libsvm
from svmtk_bridge.solvers.memory import DEFAULT_MEMORY_GB, GIGABYTE
from svmtk_bridge.solvers.problem import Floats, Indices, Problem, Solution
from svmtk_bridge.solvers.rows import RowStore
from svmtk_bridge.solvers.working_set import TooManySupportVectorsError, WorkingSet

__all__ = ["DEFAULT_MEMORY_GB", "Problem", "RowStore", "Solution", "solve", "solve_all"]

_BYTES_PER_PROBLEM_AND_EXAMPLE = 64
_SMALLEST_WORKING_SET = 16
_TYPICAL_SUPPORT = 5000
_SHORT_ROW = 4000
_FEWEST_ROWS_AHEAD = 600


def solve(
    prepared: Prepared,
    targets: Floats,
    *,
    upper_bounds: Floats,
    epsilon: float | None = None,
    tolerance: float = 1e-3,
    memory_gb: float = DEFAULT_MEMORY_GB,
    threads: int | None = None,
) -> Solution:
    """Solve one problem: classification of +1 and -1, or regression if `epsilon` is given.

    Where all targets are equal, the solution is that constant, without support vectors.
    """
    problem = Problem(targets, upper_bounds, epsilon=epsilon)
    store = RowStore(prepared, memory_gb)
    return solve_all(store, [problem], tolerance=tolerance, threads=threads)[0]


def solve_all(
    store: RowStore,
    problems: Sequence[Problem],
    *,
    tolerance: float = 1e-3,
    threads: int | None = None,
) -> list[Solution]:
    """Solve problems to within `tolerance` of the optimality conditions, on all their examples."""
    if not 0 < tolerance < np.inf:
        raise InputError(f"the tolerance is {tolerance}; give a positive number")
    bookkeeping = _BYTES_PER_PROBLEM_AND_EXAMPLE * len(problems) * len(store)
    room = store.budget - store.overhead - bookkeeping
    limit = bisect_right(range(1, len(store) + 1), room, key=libsvm.bytes_needed)
    try:
        if limit < min(_SMALLEST_WORKING_SET, len(store)):
            raise TooManySupportVectorsError
        sets = [WorkingSet(problem, len(store), tolerance, limit) for problem in problems]
        matrix = libsvm.ReusedMatrix(limit)
        number = 0
        while unsolved := [each for each in sets if not each.optimal]:
            number += 1
            largest = max(len(each.members) for each in unsolved)
            stage = f"Training, round {number}, on {largest:,} of {len(store):,} examples"
            progress.report(stage, len(sets) - len(unsolved), len(sets) if len(sets) > 1 else None)
            _run_round(store, unsolved, matrix, bookkeeping, threads or usable_cores())
    except TooManySupportVectorsError:
        more = min(len(store), max(2 * limit, _TYPICAL_SUPPORT))
        needed = store.overhead + bookkeeping + libsvm.bytes_needed(more)
        raise InputError(
            f"a memory budget of {store.budget / GIGABYTE:g} GB is too small: it leaves the "
            f"embedded solver room for {limit:,} support vectors, and this problem needs more; "
            f"raise --memory ({ceil(100 * needed / GIGABYTE) / 100:g} GB holds {more:,}), or use "
            f"--solver svmlight"
        ) from None
    return [each.solution() for each in sets]


def _run_round(
    store: RowStore,
    sets: list[WorkingSet],
    matrix: libsvm.ReusedMatrix,
    bookkeeping: int,
    threads: int,
) -> None:
    """`matrix` serves once a single problem is left. Several are solved side by side."""
    needs = [libsvm.bytes_needed(max(len(each.members), matrix.largest)) for each in sets]
    free = store.leave_free(bookkeeping + sum(sorted(needs)[-2:])) - bookkeeping
    # A whole row is wasted on an example that becomes no support vector. So it is computed ahead
    # only if it is short or mostly needed anyway, or on a core that LIBSVM leaves idle.
    if len(sets) > 1 or len(store) < _SHORT_ROW + 3 * len(sets[0].members):
        store.hold(np.unique(np.concatenate([each.likely_support for each in sets])))
    running: dict[Future[libsvm.Fit], int] = {}
    fits = []
    for each, need in zip(sets, needs, strict=True):
        while running and (len(running) >= threads or sum(running.values()) + need > free):
            for done in wait(running, return_when=FIRST_COMPLETED).done:
                del running[done]
        out = matrix.of_size(len(each.members)) if len(sets) == 1 else None
        fits.append(_start(store, each, out))
        running[fits[-1]] = need
    if len(sets) == 1:
        wait(fits if threads == 1 else ())
        store.hold(_rows_ahead(sets[0], len(store)))
    changes = [each.accept(*fit.result()) for each, fit in zip(sets, fits, strict=True)]
    store.hold(np.flatnonzero(np.any(changes, axis=0)))
    store.add_rows(changes, [each.sums for each in sets])
    for each in sets:
        each.advance()


def _rows_ahead(working_set: WorkingSet, width: int) -> Indices:
    """The likeliest support vectors, with as many new rows as take about as long as LIBSVM.

    It spends about the time of one kernel value on each entry of its matrix.
    """
    new = max(_FEWEST_ROWS_AHEAD, len(working_set.members) ** 2 // width)
    return working_set.likely_support[: np.count_nonzero(working_set.coefficients) + new]


def _start(store: RowStore, working_set: WorkingSet, out: Floats | None) -> Future[libsvm.Fit]:
    members = working_set.members
    bounds = working_set.upper_bounds[members]
    problem = Problem(working_set.targets[members], bounds, epsilon=working_set.epsilon)
    # LIBSVM's shrinking sets aside variables at their bounds. Where a third were between them in
    # the last round, as is usual with tree kernels, it costs more than it saves.
    alphas = np.abs(working_set.coefficients[members])
    shrinking = 3 * np.count_nonzero((alphas > 0) & (alphas < bounds)) < len(members)
    gram = store.gram(members, out)
    return libsvm.start(gram, problem, working_set.tolerance, shrinking=bool(shrinking))
