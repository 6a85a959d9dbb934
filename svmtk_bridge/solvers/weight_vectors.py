"""The embedded solver's way for sums of `fragments` and `linear`, which needs no kernel rows.

A round of coordinate descent improves the variables near the margin. Then all examples are scored
afresh, and tested as SMO's solutions are. Where features are few or badly scaled, the descent
crawls. So it gets about the work that rows would cost, and leaves the rest to SMO.
"""

from collections.abc import Sequence

import numpy as np

from svmtk_bridge import native, progress
from svmtk_bridge.solvers.dual import Dual
from svmtk_bridge.solvers.rows import SMALL, RowStore

_FEWEST_SWEEPS = 10  # No problem takes less work than so many steps for each example.
_SWEEPS_PER_ROUND = 10
_FEATURES_PER_ROUND = 500_000_000  # Then Ctrl-C is answered.
_MOST_ROUNDS = 200


def solve(store: RowStore, duals: Sequence[Dual], tolerance: float, threads: int) -> list[Dual]:
    """Solve what it pays to solve in this way. Return the others, with feasible coefficients."""
    size = len(store.slots)
    most_steps = _affordable_steps(store)
    if size <= SMALL or most_steps < _FEWEST_SWEEPS * size or store.features() is None:
        return list(duals)
    for first in range(0, len(duals), native.PROBLEMS_AT_ONCE):
        batch = duals[first : first + native.PROBLEMS_AT_ONCE]
        stage = progress_stage(first, len(duals))
        if not descend(store, store.features(), batch, tolerance, most_steps, threads, stage):
            store.give_up_features()
            return list(duals[first:])
    return []


def progress_stage(done: int, count: int) -> str:
    return f"Training, {done} of {count} done" if count > 1 else "Training"


def _affordable_steps(store: RowStore) -> int:
    """A step reads one example's features, each at about the cost of one stored kernel value."""
    size = len(store.slots)
    times_computed = 1 if store.limit == size else 20
    return int(times_computed * size * size / store.features_per_example)


def descend(
    store: RowStore,
    features: native.Handle,
    duals: Sequence[Dual],
    tolerance: float,
    most_steps: int,
    threads: int,
    stage: str,
) -> bool:
    """Whether all of at most `PROBLEMS_AT_ONCE` problems reached the tolerance on the features."""
    everything = np.arange(len(store.slots))
    active = np.ones(len(everything), dtype=bool)
    round_steps = min(
        most_steps,
        _SWEEPS_PER_ROUND * len(everything),
        int(_FEATURES_PER_ROUND / store.features_per_example) + 1,
    )
    steps = dict.fromkeys(duals, 0)
    for _ in range(_MOST_ROUNDS + most_steps // round_steps):
        coefficients = np.array([dual.coefficients for dual in duals])
        if coefficients.any():
            all_sums = native.feature_sums(features, coefficients, threads)
            for dual, sums in zip(duals, all_sums, strict=True):
                dual.sums[:] = sums
        gaps = {dual: dual.gap() for dual in duals}
        duals = [dual for dual in duals if not gaps[dual] <= tolerance]
        if not duals:
            return True
        progress.report_convergence(stage, max(gaps[dual] for dual in duals), tolerance)
        if any(steps[dual] >= most_steps for dual in duals):
            break
        # While examples that were left out may come back, a loose solution is enough. The gap is
        # up to twice the worst violation, by which the descent stops.
        goals = [max(0.45 * tolerance, gaps[dual] / 100) for dual in duals]
        parts = [
            dual.part(everything, active, goal) for dual, goal in zip(duals, goals, strict=True)
        ]
        offsets = [dual.offset() for dual in duals]
        native.descend_coordinates(features, parts, offsets, round_steps, threads)
        for dual, part in zip(duals, parts, strict=True):
            dual.coefficients[:] = part.coefficients
            dual.balance_gently()
            steps[dual] += part.steps
    return False
