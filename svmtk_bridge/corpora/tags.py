"""Entities as a tag for each token: BIO, IOB1, BIOES or BILOU."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from svmtk_bridge.errors import InputError


def has_prefix(tag: str) -> bool:
    return tag[1:2] == "-" and tag[0] in "BILUES" and len(tag) > 2


def tagged_spans(tags: Iterable[str]) -> Iterator[tuple[str, int, int]]:
    """The type, start and end of each entity. A bare type counts as its `I-` tag."""
    name, start = "", 0
    for index, tag in enumerate([*tags, "O"]):
        prefix, own = (tag[0], tag[2:]) if has_prefix(tag) else ("I", tag * (tag not in ("O", "_")))
        if own != name or prefix in "BUS":
            if name:
                yield name, start, index
            name, start = own, index
        if prefix in "LUES" and name:
            yield name, start, index + 1
            name = ""


def spread(tag: str, words: int) -> list[str]:
    """The tag of a multiword token, as one for each of its words."""
    if not has_prefix(tag) or words < 2:
        return [tag] * words
    first, last = {"B": ("B", "I"), "S": ("B", "E"), "U": ("B", "L")}.get(tag[0], ("I", tag[0]))
    return [prefix + tag[1:] for prefix in first + "I" * (words - 2) + last]


def checked_spans(tags: Sequence[Any], length: int, place: str) -> Iterator[tuple[str, int, int]]:
    """As `tagged_spans`, for gold tags, which must be well-formed and one for each token."""
    if len(tags) != length:
        raise InputError(f"{place}: found {len(tags)} tags for {length} tokens; give each one tag")
    for tag in tags:
        if not is_tag(tag):
            raise InputError(f"{place}: found the tag {tag!r:.40}; write O, B-Type, I-Type, ...")
    return tagged_spans(tags)


def is_tag(tag: object) -> bool:
    return tag == "O" or (isinstance(tag, str) and has_prefix(tag))
