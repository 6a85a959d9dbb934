"""What a parser is given: a paragraph or a sentence, with the limits on how it may be cut."""

import html
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise

from svmtk_bridge.corpora.document import Range, Sentence
from svmtk_bridge.corpora.offsets import graphemes
from svmtk_bridge.corpora.standoff import Standoff, outside, paragraphs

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
    origins: Sequence[int] = ()
    """Each character's offset in the document's text."""


def passages_of(standoff: Standoff) -> Iterator[Passage]:
    """The parts of an annotated text, in which no mention can be cut or be part of a token."""
    if standoff.sentences and standoff.sentences[0].lines:
        yield from map(_of_tokens, standoff.sentences)
        return
    text = standoff.text
    if standoff.escaped:
        text = _ESCAPE.sub(lambda m: html.unescape(m[0]).ljust(len(m[0]), _FILLER), text)
    spans = [span for span in standoff.spans if not span.fault]
    wholes = sorted(span.whole for span in spans)
    edges = sorted(edge for span in spans for edge in (span.start, span.end))
    is_sentence = standoff.is_record or standoff.is_split
    for paragraph in paragraphs(standoff):
        pieces = [paragraph] if is_sentence else _pieces(text, paragraph, wholes)
        for start, end in pieces:
            tidy, kept = _tidied(text, start, end)
            if tidy:
                words = _moved(_starting_in(standoff.words, start, end), kept)
                inner_edges = edges[bisect_left(edges, start) : bisect_left(edges, end)]
                yield Passage(
                    tidy,
                    is_sentence,
                    tuple(word for word in (_trimmed(tidy, *each) for each in words) if word),
                    _moved(_starting_in(wholes, start, end), kept),
                    tuple(bisect_left(kept, edge) for edge in inner_edges),
                    kept,
                )


def composed(passage: Passage) -> Passage:
    """With accents as parsers know them (NFC). Its `origins` count in the given passage's text."""
    text = passage.text
    cuts = sorted({*graphemes(text), *passage.token_edges, *chain(*passage.words)})
    pieces = [
        (start, min(unicodedata.normalize("NFC", text[start:end]), text[start:end], key=len))
        for start, end in pairwise(cuts)
    ]
    kept = [at for start, piece in pieces for at in range(start, start + len(piece))]
    return Passage(
        "".join(piece for _, piece in pieces),
        passage.is_sentence,
        _moved(passage.words, kept),
        _moved(passage.unbroken, kept),
        tuple(bisect_left(kept, edge) for edge in passage.token_edges),
        [*kept, len(text)],
    )


def respelled(sentence: Sentence, parsed: Passage, given: Passage) -> Sentence:
    """A sentence of the `composed` passage, in the spelling and at the offsets of the given one."""
    kept, origins = parsed.origins, given.origins
    ranges = [(start, kept[bisect_left(kept, end)]) for start, end in sentence.offsets]
    tokens = list(sentence.tokens)
    for index, (start, end) in enumerate(ranges):
        if tokens[index].form != given.text[start:end]:
            lemma = unicodedata.normalize("NFD", tokens[index].lemma)
            tokens[index] = replace(tokens[index], form=given.text[start:end], lemma=lemma)
    offsets = tuple((origins[start], origins[end - 1] + 1) for start, end in ranges)
    text = given.text[ranges[0][0] : ranges[-1][1]]
    return Sentence(sentence.id, text, tuple(tokens), offsets=offsets)


def _of_tokens(sentence: Sentence) -> Passage:
    """The words of a treebank need not be in its text, as French "de le" is written "du"."""
    text, words = "", []
    for token in sentence.tokens:
        words.append((len(text), len(text) + len(token.form)))
        text += token.form + " " * (token.misc.get("SpaceAfter") != "No")
    return Passage(text[: words[-1][1]], True, tuple(words), origins=range(len(text)))


def _moved(ranges: Iterable[Range], kept: Sequence[int]) -> tuple[Range, ...]:
    return tuple((bisect_left(kept, start), bisect_left(kept, end)) for start, end in ranges)


def _trimmed(text: str, start: int, end: int) -> Range | None:
    word = text[start:end]
    start += len(word) - len(word.lstrip())
    return (start, start + len(word.strip())) if word.strip() else None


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


def _tidied(text: str, start: int, end: int) -> tuple[str, list[int]]:
    """A stretch with one space for each run of white space, and where its characters were."""
    kept: list[int] = []
    for at in range(start, end):
        repeated_space = text[at].isspace() and (not kept or text[kept[-1]].isspace())
        if text[at] != _FILLER and not repeated_space:
            kept.append(at)
    return " ".join("".join(text[at] for at in kept).split()), kept
