"""The trees and vectors of examples, wherever they are stored: their sizes, and what looks odd."""

import re
from collections import defaultdict

from svmtk_bridge import native
from svmtk_bridge.applications.check.report import CheckReport
from svmtk_bridge.examples import Example
from svmtk_bridge.examples.tree_text import unambiguous

_TREE_MEASURES = ("Nodes of a tree", "Depth of a tree", "Children of its widest node")
_FEATURE = re.compile(r"\d+:[-+.\d]")
_NO_LABEL = re.compile(r"\(\s*[()]", re.ASCII)
_TREE = re.compile(r"\([^()]*\(.*\)\s*\)$|\|bt\|")


def _oddities(example: Example) -> dict[str, object]:
    trees, comment = example.trees, example.comment
    return {
        "an empty tree, whose kernel with every tree is 0": not all(trees),
        "words side by side, as in (a b c), are one leaf; for two, write (a (b)(c))": any(
            unambiguous(str(tree)) != tree for tree in trees
        ),
        "a node below the root has no label; write the words ( and ) as -LRB- and -RRB-": any(
            _NO_LABEL.search(tree, tree.find("(") + 1) for tree in trees
        ),
        "a no-break space in a tree is part of a label": any("\xa0" in tree for tree in trees),
        "features after |EV| or # are a comment, and are not read": _FEATURE.match(comment),
        "a tree outside |BT| and |ET| is a comment, and is not read": _TREE.match(comment),
    }


class Structures:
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
        for vector in (each for each in example.vectors if not each.startswith("@")):
            sizes["Features of a vector"].append(vector.count(":"))
        for note, applies in _oddities(example).items():
            if applies:
                notes[note].append(example.place)

    def finish(self) -> None:
        groups = self._places_by_trees
        usual = max(groups, key=lambda count: len(groups[count]), default=0)
        for count, places in groups.items():
            if count != usual:
                found = f"{count or 'no'} tree{'s' * (count != 1)}"
                self._report.notes[f"{found}, where most examples have {usual or 'none'}"] = places
