"""The source text of an ACE document, counted as its annotations count it.

Offsets leave out the tags and nothing else. Whether a CR counts, and whether `&amp;` counts as
five characters or one, depends on the tool that wrote them; so there are several readings.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, product

from svmtk_bridge.corpora.document import Range
from svmtk_bridge.corpora.standoff import outside

_TAG = re.compile(r"(<[^>]*>)")
_TAG_NAME = re.compile(r"<(/?)\s*([\w-]*)")
_PROSE = frozenset({"TEXT", "HEADLINE"})
_INLINE = frozenset({"", "TIME", "TIMEX2", "OVERLAP", "FOREIGN", "UNCLEAR", "B_ENAMEX", "E_ENAMEX"})


@dataclass(frozen=True, slots=True)
class Reading:
    text: str
    tags: tuple[tuple[int, str], ...]
    """Each tag, after its offset."""
    escaped: bool


def readings(source: str) -> Iterator[Reading]:
    """The usual reading first. Readings that would give the same text are left out."""
    from xml.sax.saxutils import unescape  # It brings urllib, which slows every command's start.

    after_last_tag = source.rfind(">") + 1
    parts = _TAG.split(source[:after_last_tag])
    parts[-1] += source[after_last_tag:]
    seen = set()
    for escaped, line_end in product((True, False), ("\n", "\r\n")):
        pieces = [piece.replace("\r\n", "\n").replace("\n", line_end) for piece in parts[::2]]
        for choice in (parts[::2], pieces):
            if not escaped:
                choice = [unescape(piece, {"&quot;": '"', "&apos;": "'"}) for piece in choice]
            if (text := "".join(choice)) not in seen:
                seen.add(text)
                offsets = accumulate(map(len, choice))
                yield Reading(text, tuple(zip(offsets, parts[1::2], strict=False)), escaped)


def body(reading: Reading, mentions: Sequence[Range]) -> tuple[Range, ...]:
    """The stretches between tags that are in HEADLINE or TEXT, or that hold a mention."""
    cuts = outside(
        sorted({offset for offset, tag in reading.tags if _ends_sentence(tag)}), mentions
    )
    depth: Counter[int] = Counter()
    for offset, tag in reading.tags:
        closing, name = _name(tag)
        if name in _PROSE:
            depth[offset] += -1 if closing else 1
    changes = sorted(depth.items(), reverse=True)
    starts = sorted((start for start, _ in mentions), reverse=True)
    stretches = []
    start, level = 0, 0 if depth else 1
    for end in [*cuts, len(reading.text)]:
        while changes and changes[-1][0] <= start:
            level += changes.pop()[1]
        wanted = level > 0
        while starts and starts[-1] < end:
            starts.pop()
            wanted = True
        if wanted:
            stretches.append((start, end))
        start = end
    return tuple(stretches)


def _name(tag: str) -> tuple[bool, str]:
    match = _TAG_NAME.match(tag)
    assert match
    return bool(match[1]), match[2].upper()


def _ends_sentence(tag: str) -> bool:
    return _name(tag)[1] not in _INLINE
