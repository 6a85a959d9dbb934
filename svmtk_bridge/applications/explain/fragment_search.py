"""The heaviest of a tree's exponentially many fragments, by branch and bound.

The PTK (Moschitti 2006) is a sum over the pairs of places, one in each tree, where a fragment
occurs. A pair weighs mu for each inner node of the fragment, mu * lambda^2 for each of its leaves,
and lambda for each child that it skips on either side.

Fragments are grown node by node in pre-order, so each is met once. The last node of an occurrence
fixes all that can be added to it, so occurrences that end at one node are added up.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from math import prod

import numpy as np

from svmtk_bridge.applications.explain.forest import Forest
from svmtk_bridge.arrays import Floats, Indices
from svmtk_bridge.kernels import Factor

MAX_WORK = 60_000_000
"""In array elements: about a second."""
_WORK_OF_A_CALL = 4_000

Shape = tuple[tuple[int, int], ...]
"""The depth and the label of each node of a fragment, in pre-order."""


@dataclass(frozen=True, eq=False)
class _Growing:
    shape: Shape
    ours: Indices
    theirs: Indices
    weights: Floats
    """By the last node on our side and on theirs, without the weight of that node itself."""


class Search:
    """The fragments of the one tree in `ours`, against the weighted trees of `theirs`."""

    def __init__(self, factor: Factor, ours: Forest, theirs: Forest, min_nodes: int) -> None:
        self._ours, self._theirs = ours, theirs
        self._lambda, self._mu = float(factor.keys["l"]), float(factor.keys["m"])
        self._base = self._mu * self._lambda * self._lambda
        self._terminal_factor = float(factor.keys["tf"])
        self._cap = int(factor.keys["cap"])
        self._least_size = max(min_nodes, 2 if factor.name == "uptk" else 1)
        self._their_labels = np.array([theirs.names.get(name, -1) for name in ours.names], np.intp)
        self._work = 0
        self._find_gains()

    def heaviest(self, weights: Floats, top: int) -> tuple[list[tuple[Shape, float]], bool]:
        """The `top` fragments by absolute value, and whether no other can weigh more."""
        best: list[tuple[float, int, Shape, float]] = []
        waiting: list[tuple[float, int, _Growing]] = []
        order = count()
        grown = self._single_nodes(weights)
        while True:
            for each in grown:
                ended = self._ended(each)
                value = float(ended.sum())
                if value and len(each.shape) >= self._least_size:
                    push = heapq.heappush if len(best) < top else heapq.heappushpop
                    push(best, (abs(value), -next(order), each.shape, value))
                bound = self._bound(each)
                if bound > (best[0][0] if len(best) == top else 0):
                    heapq.heappush(waiting, (-bound, next(order), each))
            certain = not waiting or (len(best) == top and -waiting[0][0] <= best[0][0])
            if certain or self._work > MAX_WORK:
                found = [(shape, value) for _, _, shape, value in sorted(best, reverse=True)]
                return found, certain and self._work <= MAX_WORK
            grown = self._extensions(_merged(heapq.heappop(waiting)[2]))

    def _single_nodes(self, weights: Floats) -> Iterator[_Growing]:
        for label in np.flatnonzero(self._their_labels >= 0).tolist():
            ours = self._ours.with_label(label)
            theirs = self._theirs.with_label(self._their_labels[label])
            theirs = theirs[weights[self._theirs.owners[theirs]] != 0]
            if len(theirs) and self._affords(len(ours) * len(theirs)):
                row = weights[self._theirs.owners[theirs]]
                yield _Growing(((0, label),), ours, theirs, np.tile(row, (len(ours), 1)))

    def _extensions(self, old: _Growing) -> Iterator[_Growing]:
        depth = old.shape[-1][0]
        ended = self._ended(old)
        for rise in range(depth + 1):
            if self._cap and _siblings(old.shape, depth + 1 - rise) >= self._cap:
                continue
            ours = self._ours.steps(old.ours, rise)
            if not len(ours.nodes):
                continue
            theirs = self._theirs.steps(old.theirs, rise)
            self._affords(len(ours.nodes) + len(theirs.nodes))
            our_labels = self._ours.labels[ours.nodes]
            their_labels = self._theirs.labels[theirs.nodes]
            weights = ended if rise else old.weights * self._mu
            for label in dict.fromkeys(our_labels.tolist()):
                i = np.flatnonzero(our_labels == label)
                j = np.flatnonzero(their_labels == self._their_labels[label])
                if len(j) and self._affords(len(i) * len(j)):
                    decay = np.outer(self._lambda ** ours.gaps[i], self._lambda ** theirs.gaps[j])
                    yield _Growing(
                        (*old.shape, (depth + 1 - rise, label)),
                        ours.nodes[i],
                        theirs.nodes[j],
                        weights[ours.origins[i]][:, theirs.origins[j]] * decay,
                    )

    def _affords(self, elements: int) -> bool:
        self._work += elements + _WORK_OF_A_CALL
        return self._work <= MAX_WORK

    def _ended(self, fragment: _Growing) -> Floats:
        """The weights with the last node as a leaf of the fragment."""
        weights: Floats = fragment.weights * self._base
        if self._terminal_factor != 1:
            inner = np.outer(
                self._ours.child_counts[fragment.ours], self._theirs.child_counts[fragment.theirs]
            )
            weights[inner == 0] *= self._terminal_factor
        return weights

    def _bound(self, fragment: _Growing) -> float:
        """No larger fragment that begins like this one has a greater absolute value."""
        gains = np.array([self._gain(n, fragment.shape[-1][0]) for n in fragment.ours.tolist()])
        self._work += 100 * len(gains) * (fragment.shape[-1][0] + 1)
        if not gains.any():
            return 0
        if not np.isfinite(gains).all():
            return np.inf
        sides = (np.maximum(sign * fragment.weights, 0).sum(axis=1) for sign in (1, -1))
        return max(float(side @ gains) for side in sides)

    def _gain(self, node: int, depth: int) -> float:
        """The most that ending this node and adding to the fragment can multiply its weight by."""
        later = []
        above = node
        for _ in range(depth):
            later.append(self._after[above])
            above = self._parents[above]
        sideways = _best_product(later)
        return max(self._leaf * sideways, self._below[node] * max(1, sideways))

    def _find_gains(self) -> None:
        """For each of our nodes, bounds on what its children and its later siblings can give.

        A step to a label multiplies the number of occurrences by at most the number of children
        with that label, on our side times on theirs.
        """
        ours, theirs = self._ours, self._theirs
        self._parents: list[int] = ours.parents.tolist()
        self._leaf = self._base * max(1, self._terminal_factor)
        self._below = [0.0] * len(self._parents)
        self._after = [0.0] * len(self._parents)
        widest = ours.child_counts.max(initial=0) + theirs.child_counts.max(initial=0)
        with np.errstate(over="ignore"):
            skipping = min(float(np.float64(max(1, self._lambda)) ** widest), 1e300)
        their_twins = np.append(theirs.most_twins, 0)[self._their_labels[ours.labels]]
        ways: list[int] = (ours.twins * their_twins).tolist()
        for node in reversed(range(len(self._parents))):
            later = 0.0
            for child in reversed(ours.children(node).tolist()):
                self._after[child] = later
                if ways[child]:
                    gain = skipping * ways[child] * max(self._leaf, self._below[child])
                    later = _best_product([later, gain])
            self._below[node] = self._mu * later


def _best_product(options: Sequence[float]) -> float:
    """The greatest product of one or more of the options."""
    large = [option for option in options if option > 1]
    return prod(large) if large else max(options, default=0.0)


def _siblings(shape: Shape, depth: int) -> int:
    """How many children the last node above `depth` has."""
    found = 0
    for level, _ in reversed(shape):
        if level < depth:
            break
        found += level == depth
    return found


def _merged(fragment: _Growing) -> _Growing:
    """The same with each last node once."""
    weights, sides = fragment.weights, []
    for axis, nodes in enumerate((fragment.ours, fragment.theirs)):
        order = np.argsort(nodes, kind="stable")
        starts = np.flatnonzero(np.diff(nodes[order], prepend=-1))
        weights = np.add.reduceat(weights.take(order, axis), starts, axis)
        sides.append(nodes[order[starts]])
    return _Growing(fragment.shape, sides[0], sides[1], weights)
