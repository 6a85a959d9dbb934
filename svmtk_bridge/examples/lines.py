"""One example as one line of text, in either dialect. The grammar itself lives in the C library."""

from collections.abc import Sequence
from typing import Literal, get_args

from svmtk_bridge import native
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples.example import Example, format_number, written_example
from svmtk_bridge.examples.notes import Notes

Dialect = Literal["plugin", "tk"]
_DIALECTS = get_args(Dialect)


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
    if dialect not in _DIALECTS:
        raise InputError(f"unknown dialect {dialect!r}; choose plugin or tk")
    head = format_head(example.target, example.qid, example.cost)
    line = joined_line(head, example.trees, example.vectors, example.comment, dialect)
    return line.replace("\n", " ").replace("\r", " ")


def format_head(target: float, qid: int | None = None, cost: float | None = None) -> str:
    """What a line begins with."""
    head = ("+" if target > 0 else "") + format_number(target)
    if qid is not None:
        head += f" qid:{qid}"
    if cost is not None:
        head += f" cost:{format_number(cost)}"
    return head


def joined_line(
    head: str, trees: Sequence[str], vectors: Sequence[str], comment: str, dialect: Dialect
) -> str:
    """The line of parts that are known to hold no marker and no line break."""
    # Each of these is empty, or begins with a space.
    forest = f" |BT| {' |BT| '.join(trees)} |ET|" if trees else ""
    first = f" {vectors[0]}" if vectors and vectors[0] else ""
    others = f" |BV| {' |BV| '.join(vectors[1:])}" if len(vectors) > 1 else ""
    remark = f" {comment}" if comment else ""
    if dialect == "tk":
        return f"{head}{forest}{first}{others} |EV|{remark}" if vectors else head + forest
    end = " |EV|" if others or (vectors and not first.strip()) else ""
    tail = f"{forest}{others}{end}{remark}"
    return f"{head}{first} #{tail[1:]}" if tail else head + first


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
    if "#" in "".join(example.vectors):
        raise InputError(f"{example.place or 'an example'}: a vector cannot hold a #")
