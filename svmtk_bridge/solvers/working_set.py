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
_GROWTH_ON_ESTIMATES = 0.25


def choose(
    store: RowStore,
    duals: Sequence[Dual],
    active: Mask,
    growth: float,
    *,
    with_support: bool = False,
    least_violation: float = 0,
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
        count = int(np.count_nonzero(violations[outside] > least_violation))
        if store.holds_rows or store.estimator:
            count = min(count, max(_LEAST_GROWTH, int(growth * support)))
        else:  # A round costs all its rows again and a member little, so look further ahead.
            count = max(min(count, support), 2 * support - len(store.members))
        new[worst(outside, violations, count if support else 0)] = True
        scores = np.maximum(scores, violations)
    if len(store.members) + np.count_nonzero(new) > store.limit:
        new[worst(np.flatnonzero(new), scores, len(new))[store.limit // 2 :]] = False
    return worst(np.flatnonzero(inside | new | (scores == np.inf)), scores, store.limit)


def choose_on_estimates(store: RowStore, dual: Dual, tolerance: float, doubt: float) -> Indices:
    """The support vectors and the worst violators, where a violation may be off by `doubt`.

    No rows are lost with a member here, so idle ones make way at once, and the set stays small.
    """
    is_wanted = dual.coefficients != 0
    support = int(np.count_nonzero(is_wanted))
    growth = max(_LEAST_GROWTH, int(_GROWTH_ON_ESTIMATES * support))
    least = tolerance / 2
    if not support or support + growth > store.limit:
        everything = np.ones(len(is_wanted), dtype=bool)
        return choose(store, [dual], everything, _GROWTH_ON_ESTIMATES, least_violation=least)
    violations = dual.violations()
    suspects = np.flatnonzero(~is_wanted & (violations > least - doubt))
    if len(suspects) > 2 * support:
        # On so full a margin, nearly every member becomes a support vector, needed or not.
        suspects = suspects[violations[suspects] > least]
    is_wanted[worst(suspects, violations, growth)] = True
    idle = store.members[~is_wanted[store.members]]
    spare_places = max(len(store.members) - int(np.count_nonzero(is_wanted)), 0)
    is_wanted[worst(idle, violations, spare_places)] = True
    return np.flatnonzero(is_wanted)


def worst(candidates: Indices, violations: Floats, count: int) -> Indices:
    if 0 < count < len(candidates):
        values = violations[candidates]
        candidates = candidates[values >= np.partition(values, -count)[-count]]
    return candidates[np.argsort(-violations[candidates], kind="stable")[:count]]
