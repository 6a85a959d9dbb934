"""DyGIE and PURE: tokenised sentences, with spans that count a document's tokens, ends included."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.document import Range, Relation
from svmtk_bridge.corpora.records import Record, read_records
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Standoff, joined_sentences
from svmtk_bridge.corpora.treebank import unescaped
from svmtk_bridge.errors import InputError


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    for record, numbered in read_records(path, name, source.encoding):
        document_name = record.name("doc_key", numbered)
        annotations = Annotations(document_name, source.skip_bad)
        sentences = [
            unescaped(record.named([tokens], "sentences").strings("sentences"))
            for tokens in record.field("sentences", list)
        ]
        text, words, body = joined_sentences(sentences)
        limits = list(pairwise(accumulate(map(len, sentences), initial=0)))
        ids: dict[Range, str] = {}
        for (first, end), item in _items(record, "ner", limits, "start", "end", "label"):
            span, id_ = _span(item, "start", "end"), f"T{len(annotations.spans) + 1}"
            if 0 <= span[0] < len(words) and not first <= span[0] < end:
                problem = f"the entity at token {span[0]} is listed with tokens {first}..{end - 1}"
                annotations.refuse(record.place, f"{problem} (count from the document's start)")
                span = (0, 0)
            annotations.add_words(record.place, id_, item.name("label"), words, *span)
            ids.setdefault(span, id_)
        items = _items(record, "relations", limits, "start1", "end1", "start2", "end2", "label")
        for number, (_, item) in enumerate(items, 1):
            head, tail = (ids.get(_span(item, f"start{n}", f"end{n}"), "") for n in "12")
            relation = Relation(item.name("label"), head, tail, id=f"R{number}")
            annotations.add_if_entities(record.place, relation)
        if record.get("relations") is None and not source.streamed:
            annotations.remarks['records without "relations", read as having none'] += 1
        for _ in record.parts("clusters"):
            annotations.remarks["coreference clusters, not read"] += 1
        for key in ("events", "predicted_ner", "predicted_relations"):
            for _ in _items(record, key, limits):
                annotations.remarks[f'items of "{key}", not read'] += 1
        yield annotations.on(
            document_name, text, record.place, words=words, body=body, is_split=True
        )


def _items(
    record: Record, key: str, limits: list[Range], *names: str
) -> Iterator[tuple[Range, Record]]:
    """Each item, after the tokens of the sentence that it is listed with."""
    lists = [each.value for each in record.parts(key)]
    if lists and (len(lists) != len(limits) or not all(isinstance(x, list) for x in lists)):
        raise InputError(
            f'{record.place}: "{key}" needs a list for each of {len(limits)} sentences'
        )
    for limit, items in zip(limits, lists, strict=False):
        yield from ((limit, record.named(item, *names)) for item in items)


def _span(item: Record, start: str, last: str) -> Range:
    return item.field(start, int), item.field(last, int) + 1
