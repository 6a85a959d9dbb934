"""Entities as a tag for each token: BIO, IOB1, BIOES, BILOU, BMES, or bare types."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from svmtk_bridge.errors import InputError

UNTYPED = "Entity"
"""The type of entities whose tags name none."""
_PREFIXES = "BILUESM"
_OUTSIDE = ("O", "o", "_", "-", "")
_PREFIXED = re.compile(rf"(?P<part>[{_PREFIXES}])[-_](?P<type>.+)", re.IGNORECASE)
_SUFFIXED = re.compile(rf"(?P<type>.+)[-_](?P<part>[{_PREFIXES}])")
_STACKED = re.compile(rf"[|;,][{_PREFIXES}]-")


def has_prefix(tag: str) -> bool:
    return tag[1:2] == "-" and tag[0] in _PREFIXES and len(tag) > 2


def is_tag(tag: object) -> bool:
    return tag == "O" or (isinstance(tag, str) and has_prefix(tag))


def tagged_spans(tags: Iterable[str]) -> Iterator[tuple[str, int, int]]:
    """The type, start and end of each entity. A bare type counts as its `I-` tag."""
    open_type, start = "", 0
    for index, tag in enumerate([*tags, "O"]):
        if tag == "O" and not open_type:
            continue
        if has_prefix(tag):
            prefix, type_ = tag[0], tag[2:]
        else:
            prefix, type_ = "I", "" if tag in ("O", "_") else tag
        if type_ != open_type or prefix in "BUS":
            if open_type:
                yield open_type, start, index
            open_type, start = type_, index
        if prefix in "LUES" and open_type:
            yield open_type, start, index + 1
            open_type = ""


def spread(tag: str, words: int) -> list[str]:
    """The tag of a multiword token, as one for each of its words."""
    if not has_prefix(tag) or words < 2:
        return [tag] * words
    first, last = {"B": ("B", "I"), "S": ("B", "E"), "U": ("B", "L")}.get(tag[0], ("I", tag[0]))
    return [prefix + tag[1:] for prefix in first + "I" * (words - 2) + last]


def standard_tags(written: Iterable[str]) -> dict[str, str]:
    """For the tags of one column, their spelling as `O`, `B-Type` and so on.

    All must be spelt in one way. One that fits no way, or not that of the others, is left out.
    """
    tags = set(written)
    standard = {tag: "O" for tag in tags if tag in _OUTSIDE}
    tags -= standard.keys()

    letters = {tag.upper() for tag in tags}
    if letters <= {*_PREFIXES} and letters & {"B", "I"}:
        return standard | {tag: f"{tag.upper()}-{UNTYPED}" for tag in tags}
    for pattern in (_PREFIXED, _SUFFIXED):
        matches = [match for match in map(pattern.fullmatch, tags) if match]
        # A bare type may look like a tag, as `e-mail` does, but not like a beginning or an inside.
        if any(match["part"] in "BIbi" for match in matches) or len(matches) == len(tags):
            for match in matches:
                if not _STACKED.search(match[0]):
                    standard[match[0]] = f"{match['part'].upper()}-{match['type']}"
            if "0" in tags:  # A zero is often typed for the letter.
                standard["0"] = "O"
            return standard
    return standard | {tag: f"I-{tag}" for tag in tags if any(map(str.isalpha, tag))}


def checked_spans(
    tags: Sequence[Any], length: int, place: str, standard: Mapping[str, str]
) -> Iterator[tuple[str, int, int]]:
    """The entities of a record, which needs one tag for each token, all of them in `standard`."""
    if len(tags) != length:
        raise InputError(f"{place}: found {len(tags)} tags for {length} tokens; give each one tag")
    for tag in tags:
        if not isinstance(tag, str) or tag not in standard:
            raise InputError(f"{place}: found the tag {tag!r:.40}; write O, B-Type, I-Type, ...")
    return tagged_spans(standard[tag] for tag in tags)


def spelling_of(tag_lists: Iterable[Any]) -> dict[str, str]:
    """`standard_tags` for the lists of tags in all records of a file."""
    written = {
        tag for tags in tag_lists if isinstance(tags, list) for tag in tags if isinstance(tag, str)
    }
    standard = standard_tags(written)
    if not looks_like_entities(standard):
        return {}
    return standard


def looks_like_entities(standard: Mapping[str, str]) -> bool:
    """Bare types with no word outside them are more likely parts of speech."""
    is_bare = all(tag == f"I-{written}" for written, tag in standard.items() if tag != "O")
    return not is_bare or "O" in standard or "o" in standard
