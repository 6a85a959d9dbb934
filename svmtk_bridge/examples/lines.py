"""One example as one line of text, in either dialect. The grammar itself lives in the C library."""

from typing import Literal

from svmtk_bridge import native
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples.example import Example, format_number, written_example
from svmtk_bridge.examples.notes import Notes

Dialect = Literal["plugin", "tk"]


def parse_line(line: str, place: str = "", notes: Notes | None = None) -> Example:
    """Check a line of either dialect, trees and vectors included, and split it."""
    return written_example(*native.split_line(line, place), place, notes)


def format_line(example: Example, dialect: Dialect = "plugin") -> str:
    """The line that reads back as `example`.

    The tk dialect has no room for a comment on an example without vectors, and leaves it out.
    """
    _refuse_markers(example)
    if isinstance(example.target, str | None):
        raise InputError(
            f"{example.place or 'an example'}: the target {example.target!r} is no number; "
            f"use -1, 1, 2, ... and name the class by comment='class=NAME'"
        )
    head = [("+" if example.target > 0 else "") + format_number(example.target)]
    if example.qid is not None:
        head.append(f"qid:{example.qid}")
    if example.cost is not None:
        head.append(f"cost:{format_number(example.cost)}")
    forest = [f"|BT| {tree}" for tree in example.trees] + ["|ET|"] * bool(example.trees)
    first = example.vectors[:1]
    rest = [f"|BV| {vector}" for vector in example.vectors[1:]]
    if dialect == "tk":
        ending = ["|EV|", example.comment] if example.vectors else []
        return _join([*head, *forest, *first, *rest, *ending])
    if dialect != "plugin":
        raise InputError(f"unknown dialect {dialect!r}; choose plugin or tk")
    needs_end = rest or (first and not first[0].strip())
    tail = " ".join(filter(None, [*forest, *rest, "|EV|" if needs_end else "", example.comment]))
    return _join([*head, *first, f"#{tail}" if tail else ""])


def _join(parts: list[str]) -> str:
    return " ".join(filter(None, parts)).replace("\n", " ").replace("\r", " ")


def _refuse_markers(example: Example) -> None:
    """Stop text that would move the boundaries between the parts of the line."""
    for text in (*example.trees, *example.vectors, example.comment):
        if "|" in text:
            for marker in ("|BT|", "|ET|", "|BV|", "|EV|", "|STD|"):
                if marker in text:
                    raise InputError(
                        f"{example.place or 'an example'}: the marker {marker} cannot stand inside "
                        f"a tree, a vector or a comment; write | as %7C"
                    )
    if any("#" in vector for vector in example.vectors):
        raise InputError(f"{example.place or 'an example'}: a vector cannot hold a #")
