"""A tree as it is drawn: a box for each node, with the node's decorations inside it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from svmtk_bridge import native
from svmtk_bridge.conversion.anatomy import Anatomy, Kind, Part
from svmtk_bridge.examples import unescape
from svmtk_bridge.trees.operations import ARTIFICIAL_ROOT, TARGET
from svmtk_bridge.trees.tree import Tree

ON_THE_PATH = ("target", "argument", "path")
_MARKERS = {"-arg1-": "1", "-arg2-": "2", "-arg12-": "12"}
_ARGUMENT_FEATURE, _WORD_FEATURE = 1, 2
_SURFACE = "surface="


@dataclass(eq=False, repr=False, slots=True)
class Box:
    """A node with all below it. Its text is plain, not escaped."""

    label: str
    word: str = ""
    kind: Kind = "ordinary"
    features: tuple[str, ...] = ()
    token: int | None = None
    argument: str = ""
    """`1`, `2` or `12` for an argument."""
    position: int | None = None
    """In the pre-order of the example's tree. A pruned word has none."""
    decorations: list["Box"] = field(default_factory=list)
    children: list["Box"] = field(default_factory=list)

    @property
    def role(self) -> str:
        """The kind in words."""
        return f"{self.kind} {' and '.join(self.argument)}".strip()

    @property
    def details(self) -> list[str]:
        """The features that the word and the role do not show already."""
        shown = (_ARGUMENT_FEATURE, _WORD_FEATURE) if self.word else ()
        return [each for at, each in enumerate(self.features) if each and at not in shown]

    def walk(self) -> Iterator[tuple["Box", int]]:
        """The boxes in pre-order, each with its depth. Decorations are not among them."""
        stack = [(self, 0)]
        while stack:
            box, depth = stack.pop()
            yield box, depth
            stack += [(child, depth + 1) for child in reversed(box.children)]


def boxes_of_tree(tree: Tree) -> Box:
    rows = []
    for position, (node, parent) in enumerate(tree.preorder()):
        box = Box(node.label, features=node.features, token=node.token, position=position)
        if node.kind == "decoration":
            box.kind = "decoration"
        elif node.token is not None:
            box.word = tree.sentence.tokens[node.token].form if node.kind == "word" else ""
            numbers = [str(n) for n, token in enumerate(tree.targets, 1) if token == node.token]
            if numbers and len(tree.targets) == 1:
                box.kind = "target"
            elif numbers:
                box.kind, box.argument = "argument", "".join(numbers)
        rows.append((box, parent))
    return _assembled(rows)


def boxes_of_text(tree: str, place: str = "") -> Box | None:
    """Any bracketed tree, with the roles that its labels give away. None if it is empty."""
    nodes = native.tree_nodes(tree, place)
    parents = Counter(parent for _, parent in nodes)
    rows = [(_box_of_label(label, at), parent) for at, (label, parent) in enumerate(nodes)]
    for position, (box, parent) in enumerate(rows[1:], 1):
        above, is_leaf = rows[parent][0], position not in parents
        if is_leaf and "=" in box.label[1:-1] and not box.features:
            box.kind = "decoration"
            if box.label.startswith(_SURFACE):
                above.word = box.label.removeprefix(_SURFACE)
        elif is_leaf and _is_marker(box):
            above.kind, above.argument = box.kind, box.argument
    for box, parent in rows[1:]:
        above = rows[parent][0]
        if _is_marker(above) and parents[parent] == 1 and box.kind == "ordinary":
            box.kind, box.argument = above.kind, above.argument
    return _assembled(rows) if rows else None


def _is_marker(box: Box) -> bool:
    return box.label == TARGET or box.label in _MARKERS


def _box_of_label(text: str, position: int) -> Box:
    label, *features = map(unescape, text.split(";") if text.count(";") >= 2 else [text])
    box = Box(label, features=tuple(features), position=position)
    box.word = features[_WORD_FEATURE] if len(features) > _WORD_FEATURE else ""
    argument = features[_ARGUMENT_FEATURE] if features else _MARKERS.get(label, "")
    if argument in _MARKERS.values():
        box.kind, box.argument = "argument", argument
    elif label == TARGET:
        box.kind = "target"
    return box


def _assembled(rows: Sequence[tuple[Box, int]]) -> Box:
    """Link the boxes, and mark the path: down to a target, or between two arguments."""
    parents = {parent for _, parent in rows}
    below = [{box.role} if box.kind in ON_THE_PATH else set() for box, _ in rows]
    for position, (box, parent) in enumerate(rows[1:], 1):
        is_leaf = box.kind == "decoration" and position not in parents
        (rows[parent][0].decorations if is_leaf else rows[parent][0].children).append(box)
    joined = set()
    for position in range(len(rows) - 1, -1, -1):
        box, parent = rows[position]
        if below[position] and position not in joined and box.kind == "ordinary":
            box.kind = "path"
        if parent >= 0:
            below[parent] |= below[position]
            if len(below[position]) > 1 or "argument 1 and 2" in below[position]:
                joined.add(parent)
    return rows[0][0]


def with_pruned(root: Box, anatomy: Anatomy) -> Box:
    """Put the words that the recipe cut back where they were, and return the new root."""
    kept = {box.token: box for box, _ in root.walk() if box.word or box.label == ARTIFICIAL_ROOT}
    top = next(iter(kept.values()), None)
    boxes = [kept.get(part.token) or _pruned(part) for part in anatomy.whole]
    hook = None
    for box, part in zip(boxes[1:], anatomy.whole[1:], strict=True):
        if box.kind == "pruned":
            _insert(boxes[part.parent], box, part)
        elif box is top:
            hook = part
    if hook is None:
        return root
    # A user's operation may have lifted the top word over others that it kept.
    above = hook.parent
    while above >= 0 and not _all_pruned(above, boxes, anatomy.whole):
        above = anatomy.whole[above].parent
    if above < 0:
        return root
    _insert(boxes[above], root, hook)
    return boxes[0]


def _all_pruned(position: int, boxes: Sequence[Box], parts: Sequence[Part]) -> bool:
    """Whether a word and all its ancestors were cut."""
    while position >= 0 and boxes[position].kind == "pruned":
        position = parts[position].parent
    return position < 0


def _pruned(part: Part) -> Box:
    return Box(part.label, part.word, "pruned", token=part.token)


def _insert(parent: Box, box: Box, part: Part) -> None:
    """Keep the children in the order of the sentence."""
    earlier = [
        at
        for at, child in enumerate(parent.children, 1)
        if child.token == parent.token or (child.token or 0) < (part.token or 0)
    ]
    parent.children.insert(max(earlier, default=0), box)
