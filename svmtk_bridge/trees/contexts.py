"""A short cut to the default tree of every word at once, which builds no nodes."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from svmtk_bridge.corpora.document import Sentence, Token
from svmtk_bridge.diagrams.boxes import TARGET
from svmtk_bridge.examples.escaping import escape_each, escaped
from svmtk_bridge.trees import words
from svmtk_bridge.trees.decorations import Decoration, Single
from svmtk_bridge.trees.operations import ARTIFICIAL_ROOT, kept_words


def context_texts(sentence: Sentence, decorations: Sequence[Decoration]) -> dict[int, str]:
    """For each word of a sentence's `dependency_tree`, `str(mark(prune(tree.aim(word))))`.

    All words below a node share the text of its ancestors, so that is written once.
    """
    tokens = sentence.tokens
    columns = [_leaf_texts(decoration, tokens) for decoration in decorations]
    labels = map(_opening, map(words.role_label, tokens))
    openings = list(map("".join, zip(labels, *columns, strict=True)))

    roots, children = kept_words(sentence)
    above_roots = (_opening(ARTIFICIAL_ROOT), ")") if len(roots) > 1 else ("", "")
    waiting = [(root, *above_roots) for root in roots]
    texts = {}
    for word, before, after in waiting:
        opening = openings[word]
        if children[word]:
            above, closing, subtree = before + opening, after + ")", opening
            for child in children[word]:
                waiting.append((child, above, closing))
                subtree += openings[child].rstrip(" ") + ")"
        else:
            subtree = opening.rstrip(" ")
        texts[word] = f"{before}({TARGET} {subtree})){after}"
    return texts


def _leaf_texts(decoration: Decoration, tokens: Sequence[Token]) -> Iterable[str]:
    """The leaves that one decoration gives each word."""
    if isinstance(decoration, Single):
        name, values = escaped(decoration.name), escape_each(list(map(decoration.value_of, tokens)))
        return [f"({name}={value})" if value else "" for value in values]
    return [_leaves(*decoration(token)) for token in tokens]


@lru_cache(maxsize=1024)
def _opening(label: str) -> str:
    return f"({escaped(label)} "


@lru_cache(maxsize=1 << 12)
def _leaves(*labels: str) -> str:
    return "".join([f"({escaped(label)})" for label in labels])
