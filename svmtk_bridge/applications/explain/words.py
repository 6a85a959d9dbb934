"""The training words with which a kernel on word vectors matched an example's words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from svmtk_bridge import native
from svmtk_bridge.arrays import Floats, Indices
from svmtk_bridge.examples import Example, unescape


@dataclass(frozen=True, slots=True)
class Match:
    """A word of the support vectors, in the `count` places where it was matched."""

    word: str
    similarity: float
    """From 0 to 1: the mean over those places, each weighed by the size of what it gives."""
    value: float
    count: int


@dataclass(frozen=True, slots=True)
class WordShare:
    """The part of a node's share that comes from pairs of words, by training word."""

    tree: int
    node: int
    """Its position in the tree, in pre-order."""
    word: str
    value: float
    matches: Sequence[Match]
    """The heaviest of each sign. With `others`, they add up to `value`."""
    others: float


def is_word(label: str) -> bool:
    return label.startswith("LEX##") or bool(native.split_label(label)[1])


def word_of(label: str) -> str:
    key, word = native.split_label(label)
    return unescape(word or key.removeprefix("LEX##"))


def _words(example: Example) -> Iterator[tuple[int, int, str]]:
    for position, tree in enumerate(example.trees):
        for node, (label, _) in enumerate(native.tree_nodes(tree)):
            yield position, node, word_of(label)


def heaviest_of_each_sign(values: Floats, top: int) -> Indices:
    """As many for the class as against it, or a cost factor would hide one side."""
    order = np.argsort(-np.abs(values), kind="stable")
    return np.concatenate([order[sign * values[order] > 0][: (top + 1) // 2] for sign in (1, -1)])


class WordMatcher:
    """Reads the support vectors' words once, for any number of examples."""

    def __init__(self, support: Sequence[Example]) -> None:
        numbers: dict[str, int] = {}
        words = [[numbers.setdefault(w, len(numbers)) for *_, w in _words(e)] for e in support]
        self._vocabulary = list(numbers)
        self._numbers = np.array([number for each in words for number in each], np.intp)
        self._starts = np.cumsum([0, *map(len, words)])

    def shares(self, example: Example, pairs: NDArray[np.void], top: int) -> list[WordShare]:
        """From `Shares.word_matches`, the heaviest word first."""
        places = list(_words(example))
        found = []
        for node in np.unique(pairs["node"]):
            its_pairs = pairs[pairs["node"] == node]
            matches = self._heaviest(its_pairs, top)
            value = float(its_pairs["value"].sum())
            found.append(
                WordShare(*places[node], value, matches, value - sum(m.value for m in matches))
            )
        return sorted(found, key=lambda share: -abs(share.value))

    def _heaviest(self, pairs: NDArray[np.void], top: int) -> list[Match]:
        words = self._numbers[self._starts[pairs["other"]] + pairs["other_node"]]
        sizes = np.abs(pairs["value"])
        values, totals, weighed, counts = (
            np.bincount(words, weights).astype(float)
            for weights in (pairs["value"], sizes, sizes * pairs["similarity"], None)
        )
        return [
            Match(
                self._vocabulary[i], float(weighed[i] / totals[i]), float(values[i]), int(counts[i])
            )
            for i in heaviest_of_each_sign(values, top)
        ]
