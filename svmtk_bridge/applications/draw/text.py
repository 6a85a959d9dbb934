"""Corpus text on its way to a screen, where it must stay text."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from rich.cells import cell_len

from svmtk_bridge.corpora.document import Sentence

Run = tuple[str, bool]
"""Some text, and whether it is the target or an argument."""
_Item = TypeVar("_Item")

# Controls, line separators, overrides of the writing direction, and what XML cannot hold.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """The text with each character that would act on a terminal or a page spelt as an escape."""
    return _UNSEEN.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def markup(text: str) -> str:
    """Text that is safe in SVG and HTML, as content or as an attribute's value."""
    return html.escape(visible(text))


def signed(value: float) -> str:
    return f"{value or 0:+.4f}"


def sentence_runs(sentence: Sentence, spans: Sequence[tuple[int, int]]) -> list[Run]:
    """The words of a sentence, each with the space after it."""
    return [
        (
            token.form + ("" if token.misc.get("SpaceAfter") == "No" else " "),
            any(start <= index < end for start, end in spans),
        )
        for index, token in enumerate(sentence.tokens)
    ]


def wrapped(items: Iterable[tuple[str, _Item]], width: int) -> Iterator[list[tuple[str, _Item]]]:
    """Lines of at most `width` columns, unless a single item is wider."""
    line: list[tuple[str, _Item]] = []
    used = 0
    for item in items:
        size = cell_len(visible(item[0]))
        if line and used + size > width:
            yield line
            line, used = [], 0
        line.append(item)
        used += size
    if line:
        yield line
