"""The words that a recipe cut from a tree, drawn where they were."""

from collections.abc import Sequence

from svmtk_bridge.diagrams.boxes import Box
from svmtk_bridge.trees.operations import ARTIFICIAL_ROOT
from svmtk_bridge.trees.tree import Tree


def with_pruned(root: Box, whole: Tree) -> Box:
    """Put the other words of the whole tree back, and return the new root."""
    kept = {box.token: box for box, _ in root.walk() if box.word or box.label == ARTIFICIAL_ROOT}
    top = next(iter(kept.values()), None)
    boxes: dict[int, Box] = {}
    parents: list[int] = []
    hook = None
    for position, (node, parent) in enumerate(whole.preorder()):
        parents.append(parent)
        if node.kind != "word":
            continue
        word = "" if node.token is None else whole.sentence.tokens[node.token].form
        box = kept.get(node.token) or Box(node.label, word, "pruned", token=node.token)
        boxes[position] = box
        if parent in boxes and box.kind == "pruned":
            _insert(boxes[parent], box, node.token)
        elif parent in boxes and box is top:
            hook = position
    if hook is None:
        return root
    # A user's operation may have lifted the top word over others that it kept.
    above = parents[hook]
    while above >= 0 and not _all_pruned(above, boxes, parents):
        above = parents[above]
    if above < 0:
        return root
    _insert(boxes[above], root, boxes[hook].token)
    return boxes[0]


def _all_pruned(position: int, boxes: dict[int, Box], parents: Sequence[int]) -> bool:
    """Whether a word and all its ancestors were cut."""
    while position in boxes and boxes[position].kind == "pruned":
        position = parents[position]
    return position < 0


def _insert(parent: Box, box: Box, token: int | None) -> None:
    """Keep the children in the order of the sentence."""
    earlier = [
        at
        for at, child in enumerate(parent.children, 1)
        if child.token == parent.token or (child.token or 0) < (token or 0)
    ]
    parent.children.insert(max(earlier, default=0), box)
