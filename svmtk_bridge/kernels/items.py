"""What may be handed to a kernel: an `Example`, or a bracketed tree as parsers print it."""

import re

from svmtk_bridge.examples import Example

Item = Example | str

_SEVERAL_BARE_WORDS = re.compile(r"(?:[^\s(]\s+|\))[^\s()]+\s+[^\s()]", re.ASCII)
_LABEL_OR_WORD = re.compile(r"(\(\s*[^\s()]*)|[^\s()]+", re.ASCII)
_LINE_BREAK = re.compile(r"\s*[\r\n]\s*", re.ASCII)


def as_example(item: Item) -> Example:
    """An item as an example.

    In a string, as for NLTK, `(NP the dog)` has two leaves. In an example file, as for
    SVM-light-TK, it has the one leaf `the dog`. So here such words get brackets of their own.
    """
    if isinstance(item, Example):
        return item
    if not isinstance(item, str):
        raise TypeError(
            f"expected an Example or a bracketed tree as a string, but found {type(item).__name__}"
        )
    tree = _LINE_BREAK.sub(" ", item) if "\n" in item or "\r" in item else str(item)
    if tree.lstrip().startswith("(") and _SEVERAL_BARE_WORDS.search(tree):
        tree = _LABEL_OR_WORD.sub(lambda match: match[1] or f"({match[0]})", tree)
    return Example(trees=(tree,))
