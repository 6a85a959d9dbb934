"""What a parser is given: a paragraph or a sentence, with the limits on how it may be cut."""

import html
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from svmtk_bridge.corpora.standoff import Range, Standoff, outside, paragraphs
from svmtk_bridge.files import StrPath, read_lines

PASSAGE_LENGTH = 20_000
"""A longer paragraph is parsed in pieces, because a parser's memory grows with its input."""

_ESCAPE = re.compile(r"&(?:amp|lt|gt|quot|apos);")
_SENTENCE_END = re.compile(r"[.!?][\"'”’)]*\s|[。！？]")
_FILLER = "\0"


@dataclass(frozen=True, slots=True)
class Passage:
    """A text on one line. Ranges count its characters."""

    text: str
    is_sentence: bool = False
    words: tuple[Range, ...] = ()
    """The tokens, if they are given."""
    unbroken: tuple[Range, ...] = ()
    """No sentence ends inside one of these."""
    token_edges: tuple[int, ...] = ()
    """A token begins or ends at each of these."""


def passage_of_words(forms: Sequence[str], spaces_after: Sequence[bool]) -> Passage:
    """A sentence whose tokens are given."""
    pieces = [form + " " * space for form, space in zip(forms, spaces_after, strict=True)]
    starts = accumulate(map(len, pieces), initial=0)
    words = tuple((start, start + len(form)) for form, start in zip(forms, starts, strict=False))
    return Passage("".join(pieces), is_sentence=True, words=words)


def passages_of_text(text: str) -> Iterator[Passage]:
    """The paragraphs of a plain text, which blank lines separate."""
    return passages_of(Standoff("", "", text))


def read_passages(
    path: StrPath, encoding: str = "utf-8", *, sentence_per_line: bool = False
) -> Iterator[Passage]:
    """Stream the paragraphs, or the lines, of a plain text file."""
    lines: list[str] = []
    for _, line in read_lines(path, encoding):
        if not line.strip():
            yield from passages_of_text("\n".join(lines))
            lines = []
        elif sentence_per_line:
            yield Passage(" ".join(line.split()), is_sentence=True)
        else:
            lines.append(line)
    yield from passages_of_text("\n".join(lines))


def passages_of(standoff: Standoff, *, split_tokens: bool = False) -> Iterator[Passage]:
    """The parts of an annotated text. With `split_tokens`, no mention is part of a token."""
    text = standoff.text
    if standoff.words:
        forms = [" ".join(text[start:end].split()) for start, end in standoff.words]
        forms = [form for form in forms if form]
        yield passage_of_words(forms, [True] * len(forms))
        return
    if standoff.escaped:
        text = _ESCAPE.sub(lambda m: html.unescape(m[0]).ljust(len(m[0]), _FILLER), text)
    spans = [span for span in standoff.spans if not span.fault]
    wholes = sorted(span.whole for span in spans)
    edges = sorted(edge for span in spans if split_tokens for edge in (span.start, span.end))
    for paragraph in paragraphs(standoff):
        pieces = [paragraph] if standoff.is_record else _pieces(text, paragraph, wholes)
        for start, end in pieces:
            own_edges = edges[bisect_left(edges, start) : bisect_left(edges, end)]
            own_wholes = _starting_in(wholes, start, end)
            passage = _tidied(text, (start, end), own_wholes, own_edges, standoff.is_record)
            if passage.text:
                yield passage


def _starting_in(ranges: Sequence[Range], start: int, end: int) -> Sequence[Range]:
    return ranges[bisect_left(ranges, (start,)) : bisect_left(ranges, (end,))]


def _pieces(text: str, paragraph: Range, wholes: Sequence[Range]) -> Iterator[Range]:
    start, end = paragraph
    while end - start > PASSAGE_LENGTH:
        limit = start + PASSAGE_LENGTH
        mentions = _starting_in(wholes, start, limit)
        sentence_ends = (match.end() for match in _SENTENCE_END.finditer(text, start, limit))
        spaces = (at for at in range(start + 1, limit) if text[at].isspace())
        cuts = outside(sentence_ends, mentions) or outside(spaces, mentions)
        cut = cuts[-1] if cuts else min(end, max([limit, *(last for _, last in mentions)]))
        yield start, cut
        start = cut
    yield start, end


def _tidied(
    text: str, piece: Range, wholes: Iterable[Range], edges: Iterable[int], is_sentence: bool
) -> Passage:
    """Make each run of white space one space, and move the offsets along."""
    kept: list[int] = []
    for at in range(*piece):
        repeated_space = text[at].isspace() and (not kept or text[kept[-1]].isspace())
        if text[at] != _FILLER and not repeated_space:
            kept.append(at)
    return Passage(
        " ".join("".join(text[at] for at in kept).split()),
        is_sentence,
        unbroken=tuple((bisect_left(kept, start), bisect_left(kept, end)) for start, end in wholes),
        token_edges=tuple(bisect_left(kept, edge) for edge in edges),
    )
