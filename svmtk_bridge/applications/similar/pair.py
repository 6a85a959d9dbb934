"""What two examples share: fragments, and the places in their texts that those cover."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from svmtk_bridge import native
from svmtk_bridge.applications.explain.distinct_fragments import apart
from svmtk_bridge.conversion import locate
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples import Example
from svmtk_bridge.examples.escaping import unescape
from svmtk_bridge.examples.example import source_of
from svmtk_bridge.kernels import Fragments, KernelIndex
from svmtk_bridge.quoting import printable

_LISTED = 10
_DEEPEST_INDENT = 30


@dataclass(frozen=True)
class SharedFragment:
    name: str
    value: float
    """Its part of the score."""
    in_query: str
    """The line on which it first occurs there, with its beginning."""
    in_match: str


@dataclass(frozen=True, eq=False)
class MarkedText:
    text: str
    is_marked: NDArray[np.bool_]
    """For each character, whether the other tree has most of the fragments that cover its node."""


@dataclass(frozen=True)
class TreePair:
    """The two examples' trees at one position."""

    query: MarkedText
    match: MarkedText
    shared_count: int
    heaviest: list[SharedFragment]
    """Some of the shared fragments, each in a part of the query that no heavier one covers."""


@dataclass(frozen=True)
class Pair:
    query_title: str
    match_title: str
    kernel: str
    score: float
    trees: list[TreePair]


def compare_pair(index: KernelIndex, query: Example, match: Example, *, idf: bool = True) -> Pair:
    """Find the fragments that two examples share, weighted as a search of `index` weights them."""
    if not index.kernel.uses_fragments:
        raise InputError(
            f"the kernel {index.kernel.spec} has no list of fragments to show; "
            f"give {parameter('kernel', 'fragments')}"
        )
    kernel = index.search_kernel(idf=idf)
    shares = kernel.shares(query, kernel.prepare([match]), [1])
    trees = []
    for position in range(min(len(query.trees), len(match.trees))):
        sides = _Side(query, position, kernel.spec), _Side(match, position, kernel.spec)
        trees.append(_compare_trees(*sides, shares.fragments[position]))
    score = float(kernel.gram([query], [match])[0, 0])
    return Pair(source_of(query), source_of(match), kernel.spec, score, trees)


class _Side:
    """One tree's fragments, and its text: the source, or else an outline of the tree."""

    def __init__(self, example: Example, position: int, spec: str) -> None:
        self.fragments = Fragments(example.trees[position], spec, place=example.place)
        located = locate(example)
        if located:
            self.text, self.starts, self.ends = located.text, located.tree.starts, located.tree.ends
        else:
            self.text, self.starts, self.ends = _outline(example.trees[position])

    def marked(self, shared: NDArray[np.uint64]) -> MarkedText:
        votes = [0] * len(self.starts)
        for occurrence, is_shared in enumerate(np.isin(self.fragments.fingerprints, shared)):
            for node in self.fragments.nodes(occurrence):
                votes[node] += 1 if is_shared else -1
        is_marked = np.zeros(len(self.text), dtype=bool)
        # In pre-order, so that each character follows its innermost node.
        for start, end, vote in zip(self.starts, self.ends, votes, strict=True):
            is_marked[start:end] = vote > 0
        return MarkedText(self.text, is_marked)

    def excerpt(self, occurrence: int) -> str:
        """From the fragment's root to the end of what it covers, or to the end of that line."""
        root = int(self.fragments.roots[occurrence])
        start = self.starts[root]
        end = max(self.ends[node] for node in self.fragments.nodes(occurrence) if node >= root)
        first_line = self.text[start:end].partition("\n")[0]
        number = self.text.count("\n", 0, start) + 1
        return f"line {number}: {first_line.strip()}"


def _compare_trees(query: _Side, match: _Side, values: dict[int, float]) -> TreePair:
    shared = np.intersect1d(query.fragments.fingerprints, match.fragments.fingerprints)
    listing = query.fragments
    fingerprints = {listing.occurrences(each)[0]: each for each in shared.tolist()}

    def rank(occurrence: int) -> tuple[float, int, int]:
        fingerprint = fingerprints[occurrence]
        return values.get(fingerprint, 0.0), len(listing.nodes(occurrence)), fingerprint

    heaviest = []
    for occurrence in islice(apart(listing, sorted(fingerprints, key=rank, reverse=True)), _LISTED):
        value, _, fingerprint = rank(occurrence)
        name = unescape(listing.name(occurrence))
        in_match = match.excerpt(match.fragments.occurrences(fingerprint)[0])
        heaviest.append(SharedFragment(name, value, query.excerpt(occurrence), in_match))
    return TreePair(query.marked(shared), match.marked(shared), len(shared), heaviest)


def _outline(tree: str) -> tuple[str, list[int], list[int]]:
    """A line for each node, indented by its depth; and where each label starts and ends."""
    lines, starts, ends = [], [], []
    depths: list[int] = []
    length = 0
    for label, parent in native.tree_nodes(tree):
        depths.append(depths[parent] + 1 if parent >= 0 else 0)
        indent = "  " * min(depths[-1], _DEEPEST_INDENT)
        key, word = native.split_label(label)
        lines.append(indent + printable(unescape(key if word is None else f"{key} {word}")))
        starts.append(length + len(indent))
        ends.append(length + len(lines[-1]))
        length += len(lines[-1]) + 1
    return "\n".join(lines), starts, ends
