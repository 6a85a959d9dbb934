"""The two readings of bare words side by side in a bracketed tree.

In Python, as for NLTK, `(NP the dog)` has two leaves. In a file, as for SVM-light-TK, it has the
one leaf `the dog`. `(NP (the)(dog))` has two in both.
"""

import re

_SEVERAL_BARE_WORDS = re.compile(r"(?:[^\s(]\s+|\))[^\s()]+\s+[^\s()]", re.ASCII)
_LABEL_OR_WORD = re.compile(r"(\(\s*[^\s()]*)|[^\s()]+", re.ASCII)
_LINE_BREAK = re.compile(r"\s*[\r\n]\s*", re.ASCII)


class FileTree(str):
    """A tree from a file, which keeps the file's reading wherever it is passed."""

    __slots__ = ()


def unambiguous(tree: str) -> str:
    """A tree from Python as a file must spell it: on one line, with brackets around such words."""
    if type(tree) is FileTree or (tree.count(" ") == tree.count(" (") and tree.isprintable()):
        return tree
    tree = _LINE_BREAK.sub(" ", tree) if "\n" in tree or "\r" in tree else str(tree)
    if tree.lstrip().startswith("(") and _SEVERAL_BARE_WORDS.search(tree):
        return _LABEL_OR_WORD.sub(lambda match: match[1] or f"({match[0]})", tree)
    return tree
