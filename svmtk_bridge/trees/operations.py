"""The tree engineering of Patwardhan et al. (2012), for one target or for a pair.

Each operation takes a tree and returns one, and they compose in any order.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Literal, get_args

from svmtk_bridge.corpora.document import Sentence
from svmtk_bridge.diagrams.boxes import TARGET
from svmtk_bridge.errors import InputError
from svmtk_bridge.trees import words
from svmtk_bridge.trees.decorations import Decoration, combined
from svmtk_bridge.trees.reshaping import is_merged
from svmtk_bridge.trees.tree import Node, Tree

Marking = Literal["parent", "child", "relabel", "none"]
Pruning = Literal["ancestors-children", "ancestors", "modifiers", "path", "clause", "none"]

ARTIFICIAL_ROOT = "-root-"

_MARKINGS = get_args(Marking)
_PRUNINGS = get_args(Pruning)


def kept_words(sentence: Sentence) -> tuple[list[int], list[list[int]]]:
    """The roots of a sentence's tree, and the children of each word in it.

    Merged words are left out, and so is punctuation that neither heads a word nor is a mention.
    """
    tokens = sentence.tokens
    is_kept = [not (words.is_punctuation(token) or is_merged(token)) for token in tokens]
    for mention in sentence.mentions:
        is_kept[mention.start] |= mention.end == mention.start + 1
    for token in list(compress(tokens, is_kept)):
        while token.head is not None and not is_kept[token.head]:
            is_kept[token.head] = True
            token = tokens[token.head]
    roots: list[int] = []
    children: list[list[int]] = [[] for _ in tokens]
    for index in compress(range(len(tokens)), is_kept):
        head = tokens[index].head
        siblings = roots if head is None else children[head]
        siblings.append(index)
    return roots, children


def grow(sentence: Sentence, node_of: Callable[[int, tuple[Node, ...]], Node], top: Node) -> Tree:
    """The `kept_words` as a tree of `node_of(index, children)`. Several roots hang below `top`."""
    roots, children = kept_words(sentence)
    order = list(roots)
    for index in order:
        order += children[index]
    nodes: dict[int, Node] = {}
    for index in reversed(order):
        nodes[index] = node_of(index, tuple([nodes[child] for child in children[index]]))
    tops = tuple(nodes[index] for index in roots)
    return Tree(tops[0] if len(tops) == 1 else top.with_children(tops), sentence)


def dependency_tree(sentence: Sentence, features: Iterable[str | Decoration] = ()) -> Tree:
    """The parse without punctuation, with each word labelled by its syntactic role.

    Giving `features` here is a faster way to `decorate` the result.

    Parameters
    ----------
    sentence : a parsed sentence of a document.
    features : as for `decorate`.
    """
    leaves_of = combined(features)

    def node_of(index: int, children: tuple[Node, ...]) -> Node:
        token = sentence.tokens[index]
        return Node(words.role_label(token), children, "word", index, leaves_of(token))

    return grow(sentence, node_of, Node(ARTIFICIAL_ROOT, kind="word"))


def decorate(tree: Tree, features: Iterable[str | Decoration]) -> Tree:
    """Give each word a leaf for each of its features, ahead of its dependents.

    A feature is a name such as `lemma` or `misc:KEY`, or a function from a token to labels.

    Parameters
    ----------
    tree : any tree over a sentence.
    features : names, or functions.
    """
    leaves_of = combined(features)

    def change(node: Node) -> Node:
        if node.kind != "word" or node.token is None:
            return node
        leaves = node.decorations + leaves_of(tree.sentence.tokens[node.token])
        return Node(node.label, node.children, "word", node.token, leaves, node.features)

    return tree.rewrite(change)


def mark(tree: Tree, how: Marking = "parent") -> Tree:
    """Point out the target as `-target-`, or a pair as `-arg1-` and `-arg2-`.

    Parameters
    ----------
    tree : a tree whose targets were chosen with `aim`.
    how : "parent" or "child" for a new node above or below the target, "relabel", or "none".
    """
    _require(how, _MARKINGS, "marking")
    if how == "none":
        return tree
    labels = [TARGET] if len(tree.targets) == 1 else ["-arg1-", "-arg2-"]
    if len(tree.targets) != len(labels):
        raise InputError("marking needs one target or two; choose them with tree.aim(index)")
    if len(set(tree.targets)) < len(labels):
        labels = ["-arg12-"]
    for target, label in zip(tree.targets, labels, strict=False):
        tree = tree.replace_word(target, partial(_marked, label, how))
    return tree


def _marked(label: str, how: Marking, node: Node) -> Node:
    if how == "parent":
        return Node(label, (node,), "marker", node.token)
    if how == "child":
        return node.with_children((Node(label, (), "marker", node.token), *node.children))
    return replace(node, label=label)


def prune(tree: Tree, how: Pruning = "ancestors-children") -> Tree:
    """Cut the tree down to the target's context. A pair always keeps the path between the two.

    Parameters
    ----------
    tree : a tree whose targets were chosen with `aim`.
    how : what to keep: "ancestors-children", "ancestors", "modifiers", "path", "clause", or with
        "none" everything.
    """
    _require(how, _PRUNINGS, "pruning")
    if how == "none":
        return tree
    above, branches = tree.paths()
    keep = _bits([*above, *(node for branch in branches for node in branch)])
    top = 0 if how.startswith("ancestors") else len(above) - 1
    if how in ("ancestors-children", "modifiers"):
        for branch in branches:
            keep |= _bits((branch or above)[-1].children)
    elif how == "clause":
        while top and not _starts_clause(tree, above[top]):
            top -= 1
        inside = [above[top]]
        for node in inside:
            inside += [c for c in node.children if _bits([c]) & keep or _in_clause(tree, c)]
        keep |= _bits(inside)
    if top and above[top - 1].kind == "marker":
        top -= 1
    return tree.with_root(_only(above[top], keep))


def _only(root: Node, keep: int) -> Node:
    """`root` without the subtrees that have words, but none of those in `keep`."""
    drop = ~keep
    order = [root]
    for node in order:
        order += [child for child in node.children if child.words & keep and child.words & drop]
    cut: dict[Node, Node] = {}
    for node in reversed(order):
        children = [cut.get(c, c) for c in node.children if not c.words or c.words & keep]
        cut[node] = node.with_children(tuple(children))
    return cut[root]


def _bits(nodes: Iterable[Node]) -> int:
    bits = 0
    for node in nodes:
        if node.token is not None:
            bits |= 1 << node.token
    return bits


def _starts_clause(tree: Tree, node: Node) -> bool:
    return node.token is not None and words.heads_clause(tree.sentence.tokens[node.token])


def _in_clause(tree: Tree, node: Node) -> bool:
    return bool(node.words) and not _starts_clause(tree, node)


def _require(how: str, choices: Sequence[str], what: str) -> None:
    if how not in choices:
        raise InputError(f"unknown {what} {how!r}; choose from {', '.join(choices)}")
