"""Puts a text's annotations on the tokens of its parse."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from svmtk_bridge.corpora.alignment import Located, locate, skeleton, without_escapes
from svmtk_bridge.corpora.conllu import Block
from svmtk_bridge.corpora.document import Document, Mention, Unplaced
from svmtk_bridge.corpora.faults import SKIPPED, unplaced_relation
from svmtk_bridge.corpora.standoff import Range, Span, Standoff
from svmtk_bridge.corpora.treebank import sentences_of


def place(standoff: Standoff, blocks: Sequence[Block], task: str) -> Document:
    """A mention takes every token that it touches, within one sentence."""
    body = standoff.body or ((0, len(standoff.text)),)
    located = locate(standoff.text, blocks, f"{standoff.name} ({standoff.place})", body[0][0])
    text = without_escapes(standoff.text)
    remarks = Counter(standoff.remarks)
    mentions: list[list[Mention]] = [[] for _ in blocks]
    reasons = {}
    for span in standoff.spans:
        tokens = [] if span.fault else _tokens_of(span, text, located, remarks)
        if tokens:
            start, end = tokens[0].first, tokens[-1].last
            mention = Mention(span.id, span.type, start, end, span.subtype, span.mention_type)
            mentions[tokens[0].sentence].append(mention)
        else:
            reasons[span.id] = span.fault or _reason_without_tokens(span, standoff)
    if left_out := sum(_words_left_out(text, part, located) for part in body):
        remarks["words of the text that the parse leaves out"] = left_out
    sentences = tuple(
        replace(sentence, mentions=tuple(sorted(own, key=lambda m: (m.start, m.end))))
        for sentence, own in zip(sentences_of(blocks), mentions, strict=True)
    )
    if task == "relations":
        remarks.update(f"mentions without tokens ({reason})" for reason in reasons.values())
    return Document(
        standoff.name,
        sentences,
        tuple(r for r in standoff.relations if r.first not in reasons and r.second not in reasons),
        tuple(_unplaced(standoff, reasons, task)),
        dict(remarks),
    )


def without_parse(standoff: Standoff, reason: str, task: str) -> Document:
    """A document that has no sentences, but whose gold annotations still count."""
    reasons = {span.id: reason for span in standoff.spans}
    remarks = {**standoff.remarks, f"{SKIPPED} ({reason})": 1}
    return Document(standoff.name, (), (), tuple(_unplaced(standoff, reasons, task)), remarks)


def _touching(located: Sequence[Located], start: int, end: int) -> range:
    return range(
        bisect_right(located, start, key=lambda token: token.end),
        bisect_left(located, end, key=lambda token: token.start),
    )


def _words_left_out(text: str, part: Range, located: Sequence[Located]) -> int:
    cursor, end = part
    gaps = []
    for index in _touching(located, cursor, end):
        gaps.append(text[cursor : located[index].start])
        cursor = located[index].end
    return sum(bool(skeleton(word)) for word in " ".join([*gaps, text[cursor:end]]).split())


def _tokens_of(
    span: Span, text: str, located: Sequence[Located], remarks: Counter[str]
) -> list[Located]:
    touched = (located[index] for index in _touching(located, span.start, span.end))
    parts = [list(part) for _, part in groupby(touched, lambda token: token.sentence)]
    if not parts:
        return []
    if len(parts) > 1:
        remarks["mentions cut by a sentence break, which keep their longest part"] += 1
    tokens = max(parts, key=lambda part: part[-1].end - part[0].start)
    if skeleton(text[tokens[0].start : span.start] + text[span.end : tokens[-1].end]):
        remarks["mentions that are part of a token, which take all of it"] += 1
    return tokens


def _reason_without_tokens(span: Span, standoff: Standoff) -> str:
    body = standoff.body
    if body is not None and not any(start <= span.start < end for start, end in body):
        return "outside the document's TEXT"
    return "in text that the parse leaves out"


def _unplaced(standoff: Standoff, reasons: Mapping[str, str], task: str) -> Iterator[Unplaced]:
    yield from standoff.unplaced
    spans = {span.id: span for span in standoff.spans}
    if task == "tokens":
        yield from (Unplaced(key, spans[key].type, reason) for key, reason in reasons.items())
    for relation in standoff.relations:
        if reason := reasons.get(relation.first) or reasons.get(relation.second):
            kinds = (spans[relation.first].mention_type, spans[relation.second].mention_type)
            yield unplaced_relation(relation, reason, kinds)
