"""What the fragments of an example's trees give to a decision, under the model's PTK."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svmtk_bridge.applications.explain.forest import Forest
from svmtk_bridge.applications.explain.fragment_search import Search, Shape
from svmtk_bridge.arrays import Floats, Indices
from svmtk_bridge.corpora.document import Range
from svmtk_bridge.examples import Example
from svmtk_bridge.kernels import Factor, Kernel


def has_fragments(factor: Factor) -> bool:
    """Other pairings compare differences of trees, in which a fragment has no weight of its own."""
    return factor.name in ("ptk", "uptk") and factor.keys["pair"] in ("position", "all")


@dataclass(frozen=True, slots=True)
class Fragment:
    """A part of a tree, in brackets, and what all its occurrences in one of the trees give."""

    text: str
    value: float
    tree: int
    spans: Sequence[Range] = ()
    """Its characters in the source text of a program or of markup."""
    lines: Sequence[int] = ()
    """The lines of that text on which it occurs, from 1."""


@dataclass(frozen=True)
class _Opposite:
    """The support vectors' trees that one of the example's trees is compared with."""

    forest: Forest
    owners: Indices
    scales: Floats


class FragmentFinder:
    """Reads the support vectors once for one factor of the kernel, for any number of examples."""

    def __init__(self, factor: Factor, support: Sequence[Example], threads: int | None) -> None:
        self._factor, self._support = factor, support
        keys = factor.keys | {"n": "0", "pair": "position"}
        self._alone = Kernel(f"{factor.name}:{','.join(map('='.join, keys.items()))}", threads)
        self._opposites: dict[int | None, _Opposite] = {}

    def heaviest(
        self, example: Example, weights: Floats, top: int, min_nodes: int
    ) -> tuple[list[Fragment], bool]:
        """The `top` of each tree, and whether they are sure to be the heaviest."""
        found, certain = [], True
        for position, tree in enumerate(example.trees):
            if self._factor.position not in (None, position):
                continue
            ours, opposite = Forest([tree]), self._opposite(position)
            scaled = weights[opposite.owners] * opposite.scales * self._scales([tree])[0]
            search = Search(self._factor, ours, opposite.forest, min_nodes)
            shapes, is_certain = search.heaviest(scaled, top)
            names = list(ours.names)
            found += [Fragment(_text(shape, names), value, position) for shape, value in shapes]
            certain &= is_certain
        return found, certain

    def _opposite(self, position: int) -> _Opposite:
        key = None if self._factor.keys["pair"] == "all" else position
        if key not in self._opposites:
            trees = [
                (owner, tree)
                for owner, example in enumerate(self._support)
                for at, tree in enumerate(example.trees)
                if key in (None, at)
            ]
            texts = [tree for _, tree in trees]
            owners = np.array([owner for owner, _ in trees], np.intp)
            self._opposites[key] = _Opposite(Forest(texts), owners, self._scales(texts))
        return self._opposites[key]

    def _scales(self, trees: Sequence[str]) -> Floats:
        if self._factor.keys["n"] == "0":
            return np.ones(len(trees))
        squares = self._alone.prepare(Example((tree,)) for tree in trees).diagonal()
        return 1 / np.sqrt(np.where(squares > 0, squares, 1))


def _text(shape: Shape, names: Sequence[str]) -> str:
    depths = [depth for depth, _ in shape]
    return "".join(
        f"({names[label]}" + (" " if after > depth else ")" * (depth - after + 1))
        for (depth, label), after in zip(shape, [*depths[1:], 0], strict=True)
    )
