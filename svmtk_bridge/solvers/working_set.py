"""Which variables the inner solver sees in each round.

This is decomposition (Osuna, Freund and Girosi 1997): solve on a working set with the other
coefficients fixed, score all examples, add the worst violators of the margin, and repeat. Members
stay until the budget has no room for more, and then those furthest from violating make way.
"""

from collections.abc import Sequence

import numpy as np

from svmtk_bridge.arrays import Floats, Indices
from svmtk_bridge.solvers.dual import Dual, Mask
from svmtk_bridge.solvers.rows import SMALL, RowStore

_LEAST_GROWTH = 150


def choose(
    store: RowStore, duals: Sequence[Dual], active: Mask, growth: float, *, with_support: bool
) -> Indices:
    """The next members. A problem adds `growth` violators for each of its support vectors."""
    if len(active) <= min(SMALL, store.limit):
        return np.arange(len(active))
    inside = store.slots >= 0
    scores, new = np.full(len(active), -np.inf), np.zeros(len(active), dtype=bool)
    for dual in duals:
        violations = dual.violations(active)
        support = int(np.count_nonzero(dual.coefficients))
        if not support:  # Nothing ranks the examples yet, so take some of each class.
            for side in map(np.flatnonzero, map(np.isfinite, dual.slopes(active))):
                wanted = min(_LEAST_GROWTH, store.limit // 8)
                if np.count_nonzero(inside[side]) >= wanted // 2:  # Their rows are there already.
                    side = side[inside[side]]
                violations[side[:: len(side) // wanted + 1]] = np.inf
        if with_support:
            violations[dual.coefficients != 0] = np.inf
        outside = np.flatnonzero(~inside & (violations > -np.inf))
        count = int(np.count_nonzero(violations[outside] > 0))
        if store.holds_rows:
            count = min(count, max(_LEAST_GROWTH, int(growth * support)))
        else:  # A round costs all its rows again and a member little, so look further ahead.
            count = max(min(count, support), 2 * support - len(store.members))
        new[worst(outside, violations, count if support else 0)] = True
        scores = np.maximum(scores, violations)
    if len(store.members) + np.count_nonzero(new) > store.limit:
        new[worst(np.flatnonzero(new), scores, len(new))[store.limit // 2 :]] = False
    return worst(np.flatnonzero(inside | new | (scores == np.inf)), scores, store.limit)


def worst(candidates: Indices, violations: Floats, count: int) -> Indices:
    if 0 < count < len(candidates):
        values = violations[candidates]
        candidates = candidates[values >= np.partition(values, -count)[-count]]
    return candidates[np.argsort(-violations[candidates], kind="stable")[:count]]
