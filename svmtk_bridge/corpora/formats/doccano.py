"""doccano's JSON Lines export of spans, with or without relations."""

from collections.abc import Iterator
from pathlib import Path

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.document import Relation
from svmtk_bridge.corpora.offsets import Quote, Unit, characters, fit, graphemes, utf16
from svmtk_bridge.corpora.records import Record, read_records
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Standoff

_Mentions = list[tuple[str, str, Quote]]


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    records = list(read_records(path, name, source.encoding))
    texts = [record.text(record.which("text", "data")) for record, _ in records]
    mentions = [_mentions(record) for record, _ in records]
    unit, *rivals = _best_units(texts, mentions)
    seen = set()
    for (record, numbered), text, own in zip(records, texts, mentions, strict=True):
        own_name = record.name("id", numbered)
        annotations = Annotations(f"record {own_name}", source.skip_bad)
        annotations.add_quotes(own, [text], [unit])
        if any(_moved(own, text, rival) != _moved(own, text, unit) for rival in rivals):
            annotations.remarks[f"texts whose offsets are ambiguous, read as {unit.__name__}"] += 1
        if text in seen:
            annotations.remarks["records that repeat an earlier text, all kept"] += 1
        seen.add(text)
        for number, item in enumerate(record.parts("relations"), 1):
            ids = item.name("from_id"), item.name("to_id")
            relation = Relation(item.name("type"), *ids, id=item.name("id", f"R{number}"))
            annotations.add_relation(record.place, relation)
        yield annotations.on(own_name, text, record.place)


def _mentions(record: Record) -> _Mentions:
    key = record.which("entities", "label", "labels", "annotations")
    items = record.parts(key, "start_offset", "end_offset", "label", required=True)
    ranges = [(item.field("start_offset", int), item.field("end_offset", int)) for item in items]
    return [
        (item.name("id", f"T{number}"), item.name("label"), Quote([own], None, record.place))
        for number, (item, own) in enumerate(zip(items, ranges, strict=True), 1)
    ]


def _best_units(texts: list[str], mentions: list[_Mentions]) -> list[Unit]:
    """A project has one unit, which its export neither names nor shows by quoting the spans.

    These are the units by which the most spans are whole words, doccano's default first.
    """
    quotes = [[quote for _, _, quote in own] for own in mentions]
    telling = [(q, t) for q, t in zip(quotes, texts, strict=True) if not t.isascii() or "\r" in t]
    units: tuple[Unit, ...] = (utf16, characters, graphemes)
    scores = [sum(_score(own, text, unit) for own, text in telling) for unit in units]
    return [unit for unit, score in zip(units, scores, strict=True) if score == max(scores)]


def _score(quotes: list[Quote], text: str, unit: Unit) -> int:
    offsets, boundaries = unit(text), set(graphemes(text))
    uncut = [
        quote for quote in quotes if boundaries.issuperset(quote.counted(offsets).fragments[0])
    ]
    return sum(fit(uncut, text, unit))


def _moved(mentions: _Mentions, text: str, unit: Unit) -> list[Quote]:
    offsets = unit(text)
    return [quote.counted(offsets) for _, _, quote in mentions]
