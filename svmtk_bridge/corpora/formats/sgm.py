"""The source text of an ACE document, counted as its annotations count it.

Offsets leave out the tags and nothing else. Whether a CR counts, and whether `&amp;` counts as
five characters or one, depends on the tool that wrote them; so there are several readings.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, product
from operator import itemgetter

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
            text = "".join(choice)
            if text not in seen:
                seen.add(text)
                offsets = accumulate(map(len, choice))
                yield Reading(text, tuple(zip(offsets, parts[1::2], strict=False)), escaped)


def body(reading: Reading, mentions: Sequence[Range]) -> tuple[Range, ...]:
    """The stretches between tags that are in HEADLINE or TEXT, or that hold a mention."""
    sentence_ends = set()
    steps = []  # Where prose begins, and with -1 where it ends.
    for offset, tag in reading.tags:
        slash, name = _TAG_NAME.findall(tag.upper())[0]
        if name not in _INLINE:
            sentence_ends.add(offset)
        if name in _PROSE:
            steps.append((offset, -1 if slash else 1))
    depths = [0, *accumulate(step for _, step in steps)]
    starts = sorted(start for start, _ in mentions)
    stretches = []
    for start, end in pairwise([0, *outside(sorted(sentence_ends), mentions), len(reading.text)]):
        is_prose = not steps or depths[bisect_right(steps, start, key=itemgetter(0))] > 0
        has_mention = bisect_left(starts, start) < bisect_left(starts, end)
        if is_prose or has_mention:
            stretches.append((start, end))
    return tuple(stretches)
