"""Immutable trees over a sentence's words. Operations share the nodes that they leave alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from svmtk_bridge.corpora.document import Sentence
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples.escaping import escape

NodeKind = Literal["word", "marker", "decoration"]

_SMALL = 2000
_escape = lru_cache(maxsize=1 << 16)(escape)


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Node:
    """A node with all below it. Labels are plain text; `text` is the escaped, bracketed form.

    >>> Node("nsubj", (Node("lemma=(a)"),), kind="word", token=0).text
    '(nsubj (lemma=%28a%29))'
    """

    label: str
    children: tuple["Node", ...] = ()
    kind: NodeKind = "decoration"
    token: int | None = None
    """For a word or its marker, the index in the sentence. The artificial root has none."""
    features: tuple[str, ...] = ()
    """What follows the label, between semicolons, for the relation kernels."""
    words: int = field(init=False)
    """Bit i is set if the word i is this node or lies below it."""
    _written: str = field(init=False)
    """The text of a small subtree, so that the trees that share it write it once; or else ""."""

    def __post_init__(self) -> None:
        words = 1 << self.token if self.kind == "word" and self.token is not None else 0
        parts = [self._opening()]
        for child in self.children:
            words |= child.words
            parts.append(child._written)
        written = "".join(parts) + ")" if all(parts) else ""
        object.__setattr__(self, "words", words)
        object.__setattr__(self, "_written", written if len(written) <= _SMALL else "")

    def _opening(self) -> str:
        label = _escape(self.label)
        if self.features:
            label = ";".join([label, *map(_escape, self.features)])
        if not label:
            raise InputError("a tree node needs a label, and found an empty one")
        return f"({label} " if self.children else f"({label}"

    @property
    def text(self) -> str:
        parts = []
        stack: list[Node | None] = [self]
        while stack:
            if (node := stack.pop()) is None:
                parts.append(")")
            elif node._written:
                parts.append(node._written)
            else:
                parts.append(node._opening())
                stack += (None, *reversed(node.children))
        return "".join(parts)

    def __repr__(self) -> str:
        return f"<Node {self.text}>"

    def with_children(self, children: tuple["Node", ...]) -> "Node":
        return Node(self.label, children, self.kind, self.token, self.features)


@dataclass(frozen=True, slots=True)
class Tree:
    """A tree, its sentence, and the indices of the target word or of a relation's two arguments."""

    root: Node
    sentence: Sentence = field(repr=False)
    targets: tuple[int, ...] = ()

    def __str__(self) -> str:
        return self.root.text

    def aim(self, *targets: int) -> "Tree":
        """The same tree, about these words."""
        return Tree(self.root, self.sentence, targets)

    def with_root(self, root: Node) -> "Tree":
        return Tree(root, self.sentence, self.targets)

    def path_to(self, token: int) -> list[Node]:
        """The nodes from the root down to a word."""
        bit = 1 << token
        node = self.root
        if not node.words & bit:
            raise InputError(f"sentence {self.sentence.id}: word {token + 1} is not in the tree")
        path = [node]
        while node.token != token or node.kind != "word":
            for child in node.children:
                if child.words & bit:
                    node = child
                    break
            path.append(node)
        return path

    def paths(self) -> tuple[list[Node], list[list[Node]]]:
        """The nodes down to the targets' lowest common ancestor, and from below it to each."""
        if not self.targets:
            raise InputError("the tree has no target yet; choose one with tree.aim(index)")
        first, *others = paths = [self.path_to(target) for target in self.targets]
        shared = len(first)
        for path in others:
            shared = min(shared, sum(a is b for a, b in zip(first, path, strict=False)))
        return first[:shared], [path[shared:] for path in paths]

    def replace_word(self, token: int, change: Callable[[Node], Node]) -> "Tree":
        """Replace the node of one word by `change(node)`."""
        *ancestors, old = self.path_to(token)
        new = change(old)
        for parent in reversed(ancestors):
            children = tuple([new if child is old else child for child in parent.children])
            old, new = parent, parent.with_children(children)
        return self.with_root(new)

    def preorder(self) -> Iterator[tuple[Node, int]]:
        """Each node in the order written, with its parent's position in that order, or -1."""
        stack = [(self.root, -1)]
        position = 0
        while stack:
            node, parent = stack.pop()
            yield node, parent
            stack.extend((child, position) for child in reversed(node.children))
            position += 1

    def rewrite(
        self, change: Callable[[Node], Node | None], enter: Callable[[Node], object] | None = None
    ) -> "Tree":
        """Replace each node by `change(node)`, children first. None removes it and all below it.

        Subtrees for whose top `enter` is false stay as they are.
        """
        order = [self.root]
        for node in order:
            order.extend(filter(enter, node.children))
        changed: dict[Node, Node | None] = {}
        for node in reversed(order):
            children = tuple([new for old in node.children if (new := changed.get(old, old))])
            same = children == node.children
            changed[node] = change(node if same else node.with_children(children))
        if (root := changed[self.root]) is None:
            raise InputError(f"sentence {self.sentence.id}: an operation removed the tree's root")
        return self.with_root(root)
