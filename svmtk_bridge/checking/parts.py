"""The trees and vectors of examples, wherever they are stored: their sizes, and what looks odd."""

import re
from collections import defaultdict

from svmtk_bridge import native
from svmtk_bridge.checking.report import CheckReport
from svmtk_bridge.examples import Example
from svmtk_bridge.kernels import as_example

_TREE_MEASURES = ("Nodes of a tree", "Depth of a tree", "Children of its widest node")
_FEATURE = re.compile(r"\d+:[-+.\d]")


class Parts:
    """Takes valid examples one by one. `finish` adds what only the whole file can tell."""

    def __init__(self, report: CheckReport) -> None:
        self._report = report
        self._places_by_trees: dict[int, list[str]] = defaultdict(list)

    def add(self, example: Example) -> None:
        sizes, notes = self._report.sizes, self._report.notes
        self._places_by_trees[len(example.trees)].append(example.place)
        for tree in example.trees:
            for measure, value in zip(_TREE_MEASURES, native.tree_size(tree), strict=True):
                sizes[measure].append(value)
        for vector in example.vectors:
            sizes["Features of a vector"].append(vector.count(":"))
        if not all(example.trees):
            notes["an empty tree, whose kernel with every tree is 0"].append(example.place)
        if any(as_example(tree).trees != (tree,) for tree in example.trees):
            note = "words side by side, as in (a b c), are one leaf; for two, write (a (b)(c))"
            notes[note].append(example.place)
        if _FEATURE.match(example.comment):
            note = "the comment begins like a feature; features after |EV| or # are not read"
            notes[note].append(example.place)

    def finish(self) -> None:
        groups = self._places_by_trees
        usual = max(groups, key=lambda count: len(groups[count]), default=0)
        for count, places in groups.items():
            if count != usual:
                found = f"{count or 'no'} tree{'s' * (count != 1)}"
                self._report.notes[f"{found}, where most examples have {usual or 'none'}"] = places
