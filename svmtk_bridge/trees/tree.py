"""Immutable trees over a sentence's words. Operations share the nodes that they leave alone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from svmtk_bridge.corpora.document import Sentence
from svmtk_bridge.diagrams.boxes import Box, assembled
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples.escaping import escaped

NodeKind = Literal["word", "marker", "decoration", "phrase"]


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Node:
    """A node with all below it. Labels are plain text; `str` gives the escaped, bracketed form.

    >>> str(Node("nsubj", (Node("det"),), decorations=("lemma=(a)",)))
    '(nsubj (lemma=%28a%29)(det))'

    Parameters
    ----------
    label : plain text.
    children : the nodes below it.
    kind : "word", "marker", "phrase", or for a node of your own "decoration".
    token : for a word or its marker, the index in the sentence.
    decorations : the labels of leaves that stand ahead of the children.
    features : what follows the label, for the relation kernels.
    """

    label: str
    children: tuple["Node", ...] = ()
    kind: NodeKind = "decoration"
    token: int | None = None
    """For a word or its marker, the index in the sentence. The artificial root has none."""
    decorations: tuple[str, ...] = ()
    """The labels of leaves that stand ahead of the children."""
    features: tuple[str, ...] = ()
    """What follows the label, between semicolons, for the relation kernels."""
    words: int = field(init=False)
    """Bit i is set if the word i is this node or lies below it."""

    def __post_init__(self) -> None:
        words = 1 << self.token if self.kind == "word" and self.token is not None else 0
        for child in self.children:
            words |= child.words
        object.__setattr__(self, "words", words)

    def __str__(self) -> str:
        return self.text()

    def text(self, sentence: Sentence | None = None) -> str:
        """Given the sentence, a word with a vector has `|WORD@ID` after its label."""
        vector_ids = sentence.vector_ids if sentence else ()
        parts = []
        stack: list[Node | None] = [self]
        while stack:
            node = stack.pop()
            if node is None:
                parts.append(")")
                continue
            start = _opening(node.label, node.features, node.decorations, not node.children)
            index = node.token if vector_ids and node.kind == "word" else None
            if sentence and index is not None and vector_ids[index]:
                label, gap, leaves = start.partition(" ")
                word = escaped(sentence.tokens[index].form)
                start = f"{label}|{word}@{vector_ids[index]}{gap}{leaves}"
            parts.append(start)
            stack.append(None)
            stack += node.children[::-1]
        return "".join(parts)

    def __repr__(self) -> str:
        return f"<Node {self}>"

    def with_children(self, children: tuple["Node", ...]) -> "Node":
        return Node(self.label, children, self.kind, self.token, self.decorations, self.features)


@lru_cache(maxsize=1 << 14)
def _opening(label: str, features: tuple[str, ...], leaves: tuple[str, ...], is_last: bool) -> str:
    """A node's text up to its first child. `is_last` says that it has none."""
    if not (label or features) or not all(leaves):
        raise InputError("a tree node needs a label, and found an empty one")
    gap = "" if is_last and not leaves else " "
    name = ";".join(map(escaped, (label, *features)))
    return f"({name}{gap}({')('.join(map(escaped, leaves))})" if leaves else f"({name}{gap}"


@dataclass(frozen=True, slots=True)
class Tree:
    """A tree, its sentence, and the indices of the target word or of a relation's two arguments.

    Parameters
    ----------
    root : the top node.
    sentence : the parsed sentence.
    targets : the index of the target word, or those of a pair's two heads.
    """

    root: Node
    sentence: Sentence = field(repr=False)
    targets: tuple[int, ...] = ()

    def __str__(self) -> str:
        return self.root.text(self.sentence)

    def _repr_svg_(self) -> str:
        """How a notebook shows it."""
        from svmtk_bridge.diagrams.svg import format_svg

        return format_svg([boxes_of_tree(self)], runs=target_runs(self))

    def aim(self, *targets: int) -> "Tree":
        """The same tree, about these words."""
        return Tree(self.root, self.sentence, targets)

    def with_root(self, root: Node) -> "Tree":
        return Tree(root, self.sentence, self.targets)

    def path_to(self, token: int) -> list[Node]:
        """The nodes from the root down to a word."""
        bit = 1 << token if token >= 0 else 0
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
        """Each node in the order written, decorations too, with its parent's position or -1."""
        stack = [(self.root, -1)]
        position = 0
        while stack:
            node, parent = stack.pop()
            yield node, parent
            below = (*map(Node, node.decorations), *node.children)
            stack.extend((child, position) for child in reversed(below))
            position += 1

    def rewrite(self, change: Callable[[Node], Node | None]) -> "Tree":
        """Replace each node by `change(node)`, children first. None removes it and all below it."""
        order = [self.root]
        for node in order:
            order += node.children
        changed: dict[Node, Node | None] = {}
        for node in reversed(order):
            children = tuple([new for old in node.children if (new := changed[old])])
            same = children == node.children
            changed[node] = change(node if same else node.with_children(children))
        if (root := changed[self.root]) is None:
            raise InputError(f"sentence {self.sentence.id}: an operation removed the tree's root")
        return self.with_root(root)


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
    return assembled(rows)


def sentence_runs(sentence: Sentence, spans: Sequence[tuple[int, int]]) -> list[tuple[str, bool]]:
    """The words of a sentence, each with the space after it and whether a span has it."""
    return [
        (
            token.form + ("" if token.misc.get("SpaceAfter") == "No" else " "),
            any(start <= index < end for start, end in spans),
        )
        for index, token in enumerate(sentence.tokens)
    ]


def target_runs(tree: Tree) -> list[tuple[str, bool]]:
    return sentence_runs(tree.sentence, [(token, token + 1) for token in tree.targets])
