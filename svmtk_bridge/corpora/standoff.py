"""What an annotation file holds before it meets a parse: a text, and spans of its characters."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from svmtk_bridge.corpora.document import Relation, Unplaced

Range = tuple[int, int]
"""From a start up to an end."""

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\r[^\S\r\n]*\r")


@dataclass(frozen=True, slots=True)
class Span:
    """An event or an entity mention: the characters from `start` up to `end`."""

    id: str
    type: str
    start: int
    end: int
    subtype: str = ""
    mention_type: str = ""
    fault: str = ""
    """Why the offsets cannot be trusted, if they cannot."""
    extent: Range | None = None
    """The whole phrase, where the span is only its head."""

    @property
    def whole(self) -> Range:
        start, end = self.extent or (self.start, self.end)
        return min(start, self.start), max(end, self.end)


@dataclass(frozen=True, slots=True)
class Standoff:
    """An annotated document, or one record of a file of sentences."""

    name: str
    place: str
    text: str
    spans: tuple[Span, ...] = ()
    relations: tuple[Relation, ...] = ()
    unplaced: tuple[Unplaced, ...] = ()
    remarks: Mapping[str, int] = field(default_factory=dict)
    body: tuple[Range, ...] | None = None
    """The parts of the text that are meant to be parsed, in order; None for all of it."""
    breaks: tuple[int, ...] = ()
    """Where the markup ends a sentence, as blank lines do."""
    is_record: bool = False
    """Whether the text is one sentence by definition."""
    words: tuple[Range, ...] = ()
    """The tokens, where the corpus gives them."""
    escaped: bool = False
    """Whether the text spells & as `&amp;`, and so on, because the offsets count it that way."""


def outside(offsets: Iterable[int], ranges: Iterable[Range]) -> list[int]:
    """The offsets at which a text can be cut without cutting any of the ranges."""
    ordered = sorted(ranges)
    starts = [start for start, _ in ordered]
    reach = [0, *accumulate((end for _, end in ordered), max)]
    return [offset for offset in offsets if reach[bisect_left(starts, offset)] <= offset]


def paragraphs(standoff: Standoff) -> Iterator[Range]:
    """The stretches to be parsed: no sentence runs from one into the next."""
    text = standoff.text
    if standoff.is_record:
        yield 0, len(text)
        return
    blank_lines = (match.start() for match in _BLANK_LINE.finditer(text))
    mentions = (span.whole for span in standoff.spans if not span.fault)
    cuts = outside(sorted({*standoff.breaks, *blank_lines}), mentions)
    for first, last in [(0, len(text))] if standoff.body is None else standoff.body:
        inner = cuts[bisect_left(cuts, first) : bisect_left(cuts, last)]
        for start, end in pairwise([first, *inner, last]):
            if text[start:end].strip():
                yield start, end
