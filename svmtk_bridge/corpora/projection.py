"""Puts a text's annotations on the tokens of its parse."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

from svmtk_bridge.corpora.alignment import skeleton, without_escapes
from svmtk_bridge.corpora.annotations import unplaced_relation
from svmtk_bridge.corpora.document import (
    Document,
    Mention,
    Range,
    Relation,
    Sentence,
    Token,
    Unplaced,
)
from svmtk_bridge.corpora.standoff import Span, Standoff, paragraphs

SKIPPED = "documents skipped"
"""How the remark on such a document begins. Its reason follows in brackets."""


@dataclass(slots=True)
class _Word:
    """A token's place in the text, and in the parse."""

    start: int
    end: int
    sentence: int
    token: int


def project(standoff: Standoff) -> Document:
    """A mention takes every token that it touches, within one sentence."""
    if not standoff.spans:
        return _document(standoff, {}, {})
    words, text = _words(standoff.sentences), without_escapes(standoff.text)
    remarks = Counter(standoff.remarks)
    mentions: list[list[Mention]] = [[] for _ in standoff.sentences]
    homes, reasons = {}, {}
    for span in standoff.spans:
        home = None if span.fault else _mention(span, text, words, remarks)
        if home:
            sentence_number, mention = home
            homes[span.id] = sentence_number
            mentions[sentence_number].append(mention)
        else:
            reasons[span.id] = span.fault or _reason_without_tokens(span, standoff)
    if not standoff.has_events:
        remarks.update(f"mentions without tokens ({reason})" for reason in reasons.values())
    sentences = tuple(
        replace(
            sentence,
            mentions=tuple(sorted(placed, key=lambda mention: (mention.start, mention.end))),
            pairs=_among(standoff.pairs, {mention.id for mention in placed}),
        )
        for sentence, placed in zip(standoff.sentences, mentions, strict=True)
    )
    return _document(replace(standoff, sentences=sentences, remarks=dict(remarks)), homes, reasons)


def skipped(standoff: Standoff, reason: str, detail: str = "") -> Standoff:
    """A document that has no sentences, but whose gold annotations still count."""
    lost = _document(standoff, {}, {span.id: reason for span in standoff.spans} | {"": reason})
    remarks = {**lost.remarks, f"{SKIPPED} ({detail or reason})": 1}
    label = standoff.row.label if standoff.row and not standoff.spans else ""
    unplaced = (Unplaced(lost.name, label, reason),) if label else lost.unplaced
    return Standoff(lost.name, (), (), unplaced, remarks, lost.unplaced_mentions)


def _among(
    pairs: frozenset[frozenset[str]] | None, ids: set[str]
) -> frozenset[frozenset[str]] | None:
    return None if pairs is None else frozenset(pair for pair in pairs if pair <= ids)


def _document(standoff: Standoff, homes: Mapping[str, int], reasons: Mapping[str, str]) -> Document:
    """`homes` has the sentence of each mention that has one, and `reasons` why the rest do not."""
    spans = {span.id: span for span in standoff.spans}
    mentions = [
        Unplaced(span.id, span.type, reasons[span.id], span.subtype)
        for span in standoff.spans
        if span.id in reasons
    ]
    relations, unplaced = [], [*standoff.unplaced, *(mentions if standoff.has_events else ())]
    for relation in _expressed(standoff, homes):
        reason = reasons.get(relation.first) or reasons.get(relation.second)
        if reason:
            unplaced.append(unplaced_relation(relation, reason, spans))
        else:
            relations.append(relation)
    return replace(
        Document(**{field.name: getattr(standoff, field.name) for field in fields(Document)}),
        relations=tuple(relations),
        unplaced=tuple(unplaced),
        unplaced_mentions=(*standoff.unplaced_mentions, *mentions),
    )


def _expressed(standoff: Standoff, homes: Mapping[str, int]) -> Iterator[Relation]:
    """A document-level relation goes to its pairs within a sentence, or else to just one pair."""
    if not standoff.is_document_level:
        yield from standoff.relations
        return
    for _, group in groupby(standoff.relations, lambda relation: relation.id):
        pairs = list(group)
        yield from [r for r in pairs if homes.get(r.first, -1) == homes.get(r.second)] or pairs[:1]


def _words(sentences: Sequence[Sentence]) -> list[_Word]:
    return [
        _Word(start, end, number, index)
        for number, sentence in enumerate(sentences)
        for index, (start, end) in enumerate(sentence.offsets)
        if start < end
    ]


def _touching(words: Sequence[_Word], start: int, end: int) -> Sequence[_Word]:
    first = bisect_right(words, start, key=attrgetter("end"))
    return words[first : bisect_left(words, end, key=attrgetter("start"))]


def _mention(
    span: Span, text: str, words: Sequence[_Word], remarks: Counter[str]
) -> tuple[int, Mention] | None:
    """The index of the span's sentence, and its mention there. None if it touches no token."""
    touched = _touching(words, span.start, span.end)
    if not touched:
        return None
    parts = [list(part) for _, part in groupby(touched, attrgetter("sentence"))]
    if len(parts) > 1:
        remarks["mentions cut by a sentence break, which keep their longest part"] += 1
    longest = max(parts, key=lambda part: part[-1].end - part[0].start)
    first, last = longest[0], longest[-1]
    surplus = text[first.start : span.start] + text[span.end : last.end]
    cuts_a_token = bool(surplus and skeleton(surplus))
    if cuts_a_token:
        remarks["mentions that are part of a token, which take all of it"] += 1
    is_exact = not (span.has_gaps or cuts_a_token or len(parts) > 1)
    details = span.subtype, span.mention_type, (span.start, span.end), is_exact
    return first.sentence, Mention(span.id, span.type, first.token, last.token + 1, *details)


def _reason_without_tokens(span: Span, standoff: Standoff) -> str:
    body = standoff.body
    if body is not None and not any(start <= span.start < end for start, end in body):
        return "outside the document's TEXT"
    return "in text that the parse leaves out"


def with_parse(standoff: Standoff, sentences: Sequence[Sentence]) -> Standoff:
    """Take another parser's sentences, and count the words that they leave out."""
    text, gaps = without_escapes(standoff.text), []
    places = [(start, end) for each in sentences for start, end in each.offsets if start < end]
    for cursor, end in standoff.body or ((0, len(text)),):
        first = bisect_right(places, cursor, key=itemgetter(1))
        for word_start, word_end in places[first : bisect_left(places, end, key=itemgetter(0))]:
            gaps.append(text[cursor:word_start])
            cursor = word_end
        gaps.append(text[cursor:end])
    remarks = dict(standoff.remarks)
    left_out = sum(bool(skeleton(word)) for word in " ".join(gaps).split())
    if left_out:
        remarks["words of the text that the parse leaves out"] = left_out
    if standoff.is_split:
        sentences = list(_recut(sentences, list(paragraphs(standoff)), standoff.text))
    return replace(standoff, sentences=tuple(sentences), remarks=remarks)


def _recut(sentences: Sequence[Sentence], given: Sequence[Range], text: str) -> Iterator[Sentence]:
    """The given sentences, from a parse that cuts elsewhere. A word cut from its head is a root."""
    ends = [end for _, end in given[:-1]]
    pieces = []
    for sentence in sentences:
        first = 0
        for part, run in groupby([bisect_left(ends, end) for _, end in sentence.offsets]):
            last = first + len(list(run))
            pieces.append(_Piece(part, sentence, first, last))
            first = last
    for part, group in groupby(pieces, attrgetter("part")):
        members = list(group)
        tokens: list[Token] = []
        offsets: list[Range] = []
        for piece in members:
            tokens += piece.tokens(len(tokens))
            offsets += piece.sentence.offsets[piece.first : piece.last]
        yield Sentence(
            members[0].sentence.id + (f".{part + 1}" if members[0].first else ""),
            " ".join(text[slice(*given[part])].split()),
            tuple(tokens),
            offsets=tuple(offsets),
        )


class _Piece(NamedTuple):
    """The words of a parsed sentence from `first` up to `last`, which lie in one given sentence."""

    part: int
    sentence: Sentence
    first: int
    last: int

    def tokens(self, start: int) -> Sequence[Token]:
        """Its words, numbered from `start` on."""
        tokens = self.sentence.tokens[self.first : self.last]
        if not start and len(tokens) == len(self.sentence.tokens):
            return tokens
        places: dict[int | None, int] = {
            old: new for new, old in enumerate(range(self.first, self.last), start)
        }
        return [replace(token, head=places.get(token.head)) for token in tokens]
