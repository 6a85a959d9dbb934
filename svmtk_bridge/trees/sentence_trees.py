"""Trees of a whole text, with its punctuation. Several sentences hang below one root.

GRCT, LCT and LOCT are those of Croce et al. (2011), and the shallow tree is that of Severyn and
Moschitti (2012). A word with `SHARED` in its MISC column is marked, as in the latter's pairs.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

from svmtk_bridge.corpora.document import CLOSES, OPENS, Sentence, Token
from svmtk_bridge.trees import words
from svmtk_bridge.trees.decorations import Decoration, combined
from svmtk_bridge.trees.operations import ARTIFICIAL_ROOT
from svmtk_bridge.trees.tree import Node, Tree

SHARED = "-shared-"
MARK = "REL"

Nodes = tuple[Node, ...]


def grct(sentence: Sentence, further: Sequence[Decoration] = ()) -> Tree:
    """A relation holds its tagged word and its dependents, in sentence order."""

    def node_of(word: Node, token: Token, before: Nodes, after: Nodes) -> Node:
        tagged = _above(words.pos(token), [token], word)
        return _above(words.role_label(token), [token], *before, tagged, *after)

    return _grow(sentence, further, node_of)


def lct(sentence: Sentence, further: Sequence[Decoration] = ()) -> Tree:
    """A word holds its dependents, then its tag, then its relation."""

    def node_of(word: Node, token: Token, before: Nodes, after: Nodes) -> Node:
        leaves = (_above(label, [token]) for label in (words.pos(token), words.role_label(token)))
        return word.with_children((*before, *after, *leaves))

    return _grow(sentence, further, node_of)


def loct(sentence: Sentence, further: Sequence[Decoration] = ()) -> Tree:
    """Words only."""

    def node_of(word: Node, token: Token, before: Nodes, after: Nodes) -> Node:
        mark = [Node(MARK, kind="phrase")] if SHARED in token.misc else []
        return word.with_children((*before, *after, *mark))

    return _grow(sentence, further, node_of)


def shallow(sentence: Sentence, further: Sequence[Decoration] = ()) -> Tree:
    """A row of base phrases, each over the tags of its words."""
    tokens, leaves = sentence.tokens, _words(sentence, further, words.lemma)
    tops = words.chunk_heads(tokens)
    chunks = []
    tags = words.chunk_tags(tokens, tops)
    for _, group in groupby(range(len(tokens)), tops.__getitem__):
        own = list(group)
        tagged = (_above(words.pos(tokens[i]), [tokens[i]], leaves[i]) for i in own)
        chunks.append(_above(tags[own[0]], [tokens[i] for i in own], *tagged))
    return Tree(Node("S", tuple(chunks), "phrase"), sentence)


def given(sentence: Sentence, further: Sequence[Decoration] = ()) -> Tree:
    """The user's own tree. A shared word marks its parent and its grandparent."""
    stack: list[tuple[str, list[Node], list[Token]]] = [("", [], [])]
    leaves = _words(sentence, further, lambda token: token.form)
    for token, leaf in zip(sentence.tokens, leaves, strict=True):
        stack += [(label, [], []) for label in token.misc.get(OPENS, "").split()]
        stack[-1][1].append(leaf)
        for _, _, near in stack[-2:]:
            near.append(token)
        for _ in range(min(len(token.misc.get(CLOSES, "")), len(stack) - 1)):
            label, children, near = stack.pop()
            stack[-1][1].append(_above(label, near, *children))
    return _joined(sentence, stack[0][1])


def _above(label: str, tokens: Sequence[Token], *children: Node) -> Node:
    is_shared = any(SHARED in token.misc for token in tokens)
    return Node(f"{MARK}-" * is_shared + (label or "X"), children, "phrase")


def _words(
    sentence: Sentence, further: Sequence[Decoration], label: Callable[[Token], str]
) -> list[Node]:
    """A word with a vector is labelled by its tag's initial, so that it can match other words."""
    leaves_of = combined(further)
    nodes = []
    for index, token in enumerate(sentence.tokens):
        has_vector = bool(sentence.vector_ids and sentence.vector_ids[index])
        name = _initial(token) if has_vector else label(token)
        nodes.append(Node(name, (), "word", index, leaves_of(token)))
    return nodes


def _initial(token: Token) -> str:
    return f"::{words.pos(token)[:1].lower()}"


def _grow(
    sentence: Sentence,
    further: Sequence[Decoration],
    node_of: Callable[[Node, Token, Nodes, Nodes], Node],
) -> Tree:
    """`node_of` takes a word, its token, and the dependents on either side of it."""
    heads = [token.head for token in sentence.tokens]
    below = words.dependents(heads)
    nodes = _words(sentence, further, lambda t: words.lemma(t) + _initial(t))
    for index in reversed(words.top_down(heads)):
        before = tuple(nodes[child] for child in below[index] if child < index)
        after = tuple(nodes[child] for child in below[index] if child > index)
        nodes[index] = node_of(nodes[index], sentence.tokens[index], before, after)
    return _joined(sentence, [nodes[index] for index, head in enumerate(heads) if head is None])


def _joined(sentence: Sentence, roots: Sequence[Node]) -> Tree:
    top = Node(ARTIFICIAL_ROOT, tuple(roots), "phrase")
    return Tree(roots[0] if len(roots) == 1 else top, sentence)


def part(sentence: Sentence, start: int, end: int) -> Sentence:
    """Some tokens as a sentence of their own. A word whose head is not among them is a root."""
    places: dict[int | None, int] = {index: index - start for index in range(start, end)}
    tokens = (replace(token, head=places.get(token.head)) for token in sentence.tokens[start:end])
    text = words.text(sentence.tokens[start:end])
    return Sentence(sentence.id, text, tuple(tokens), vector_ids=sentence.vector_ids[start:end])
