"""Many trees as arrays, so that one step of a fragment is taken in all of them at once."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from svmtk_bridge import native
from svmtk_bridge.arrays import Indices


class Steps(NamedTuple):
    """Moves from some nodes to others."""

    origins: Indices
    """Positions in the array of nodes that the moves began at."""
    nodes: Indices
    gaps: Indices
    """How many siblings each move skips."""


class Forest:
    """Nodes are numbered in pre-order, tree after tree. Labels are numbered by `names`."""

    def __init__(self, trees: Iterable[str]) -> None:
        self.names: dict[str, int] = {}
        labels: list[int] = []
        parents: list[int] = []
        sizes = []
        for tree in trees:
            nodes, first = native.tree_nodes(tree), len(labels)
            keys = (native.split_label(label)[0] for label, _ in nodes)
            labels += [self.names.setdefault(key, len(self.names)) for key in keys]
            parents += [parent + first if parent >= 0 else -1 for _, parent in nodes]
            sizes.append(len(nodes))
        self.labels = np.array(labels, np.intp)
        self.parents = np.array(parents, np.intp)
        self.owners = np.repeat(np.arange(len(sizes)), sizes)
        """The tree of each node."""
        self._by_parent = np.argsort(self.parents, kind="stable")
        self._slots = np.argsort(self._by_parent)
        self._first = np.searchsorted(self.parents[self._by_parent], np.arange(len(labels) + 1))
        self.child_counts = np.diff(self._first)
        self._by_label = np.argsort(self.labels, kind="stable")
        self._label_starts = np.cumsum([0, *np.bincount(self.labels)])
        _, family, counts = np.unique(
            self.parents * len(self.names) + self.labels, return_inverse=True, return_counts=True
        )
        self.twins = np.where(self.parents < 0, 1, counts[family])
        """For each node, how many children of its parent have its label."""
        self.most_twins = np.zeros(len(self.names), np.intp)
        np.maximum.at(self.most_twins, self.labels, self.twins)

    def with_label(self, label: int) -> Indices:
        return self._by_label[self._label_starts[label] : self._label_starts[label + 1]]

    def children(self, node: int) -> Indices:
        return self._by_parent[self._first[node] : self._first[node + 1]]

    def steps(self, nodes: Indices, rise: int) -> Steps:
        """To each child if `rise` is 0; else, `rise - 1` levels up, to each later sibling."""
        for _ in range(rise - 1):
            nodes = self.parents[nodes]
        starts = self._slots[nodes] + 1 if rise else self._first[nodes]
        counts = self._first[(self.parents[nodes] if rise else nodes) + 1] - starts
        origins = np.repeat(np.arange(len(nodes)), counts)
        along = np.arange(len(origins)) - (np.cumsum(counts) - counts)[origins]
        return Steps(origins, self._by_parent[starts[origins] + along], along * bool(rise))
