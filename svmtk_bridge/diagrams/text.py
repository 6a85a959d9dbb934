"""Corpus text on its way to a screen, where it must stay text."""

import html
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import TypeVar

from rich.cells import cell_len

from svmtk_bridge.quoting import printable

Run = tuple[str, bool]
"""Some text, and whether it is the target or an argument."""
_Item = TypeVar("_Item")

_NOT_XML = {code: f"\\u{code:x}" for code in (*range(0xD800, 0xE000), 0xFFFE, 0xFFFF)}


def visible(text: str) -> str:
    """The text with each character that would act on a terminal or a page spelt as an escape."""
    return printable(text).translate(_NOT_XML)


def markup(text: str) -> str:
    """Text that is safe in SVG and HTML, as content or as an attribute's value."""
    return html.escape(visible(text))


def signed(value: float) -> str:
    return f"{value or 0:+.4f}"


def runs(text: str, marks: Iterable[_Item]) -> list[tuple[str, _Item]]:
    """A text in stretches whose characters have the same mark, each with that mark."""
    groups = groupby(zip(text, marks, strict=False), itemgetter(1))
    return [("".join(character for character, _ in run), mark) for mark, run in groups]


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
