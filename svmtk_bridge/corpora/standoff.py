"""What an annotation file holds before it meets a parse: a text, and spans of its characters."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from svmtk_bridge.corpora.document import Document, Range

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
    has_gaps: bool = False

    @property
    def whole(self) -> Range:
        start, end = self.extent or (self.start, self.end)
        return min(start, self.start), max(end, self.end)


@dataclass(frozen=True, slots=True)
class Standoff(Document):
    """A document whose mentions are still spans of its text. It has sentences once it is parsed."""

    place: str = ""
    spans: tuple[Span, ...] = ()
    has_events: bool = False
    """Whether the spans are what a model is to find, and not the arguments of relations."""
    pairs: frozenset[frozenset[str]] | None = None
    """The candidates for relations, where the corpus lists them."""
    is_document_level: bool = False
    """Whether relations with one id are one annotation, which any one sentence may express."""
    body: tuple[Range, ...] | None = None
    """The parts of the text that are meant to be parsed, in order; None for all of it."""
    breaks: tuple[int, ...] = ()
    """Where the markup ends a sentence, as blank lines do."""
    is_record: bool = False
    """Whether the text is one sentence by definition, and its name that of its parse."""
    is_split: bool = False
    """Whether each part of the body is a sentence, however a parser would cut the text."""
    words: tuple[Range, ...] = ()
    """The tokens, where the corpus gives them."""
    escaped: bool = False
    """Whether the text spells & as `&amp;`, and so on, because the offsets count it that way."""
    chosen_classes: tuple[str, ...] = ()
    """What an annotator chose for the whole text. Merging its copies settles the row's class."""
    answers: tuple[tuple[str, bool], ...] = ()
    """The classes that an annotator was asked about one by one, each with the yes or no."""
    is_curated: bool = False
    """Whether it is the agreed version of its text, which takes the place of other copies."""


def joined(pieces: Sequence[str], gap: str = " ") -> tuple[str, tuple[Range, ...]]:
    """A text made of words or sentences, and where each of them is."""
    ranges, start = [], 0
    for length in map(len, pieces):
        ranges.append((start, start + length))
        start += length + len(gap)
    return gap.join(pieces), tuple(ranges)


def joined_sentences(
    sentences: Sequence[Sequence[str]],
) -> tuple[str, tuple[Range, ...], tuple[Range, ...]]:
    """A text with a tokenised sentence on each line, and where its words and its sentences are."""
    sentences = [tokens for tokens in sentences if tokens]
    text, body = joined([" ".join(tokens) for tokens in sentences], "\n")
    return text, joined([token for tokens in sentences for token in tokens])[1], body


def outside(offsets: Iterable[int], ranges: Iterable[Range]) -> list[int]:
    """The offsets at which a text can be cut without cutting any of the ranges."""
    ordered = sorted(ranges)
    starts = [start for start, _ in ordered]
    reach = [0, *accumulate((end for _, end in ordered), max)]
    return [offset for offset in offsets if reach[bisect_left(starts, offset)] <= offset]


def paragraphs(standoff: Standoff) -> Iterator[Range]:
    """The stretches to be parsed: no sentence runs from one into the next."""
    text = standoff.text
    if standoff.is_record or standoff.is_split:
        yield from standoff.body or [(0, len(text))]
        return
    blank_lines = (match.start() for match in _BLANK_LINE.finditer(text))
    mentions = (span.whole for span in standoff.spans if not span.fault)
    cuts = outside(sorted({*standoff.breaks, *blank_lines}), mentions)
    body = [(0, len(text))] if standoff.body is None else standoff.body
    for first, last in body:
        inner = cuts[bisect_left(cuts, first) : bisect_left(cuts, last)]
        for start, end in pairwise([first, *inner, last]):
            if text[start:end].strip():
                yield start, end
