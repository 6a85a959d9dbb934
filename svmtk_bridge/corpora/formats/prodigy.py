"""Prodigy's JSON Lines, as `db-out` writes them for its span and relation recipes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.document import Range, Relation
from svmtk_bridge.corpora.offsets import Quote
from svmtk_bridge.corpora.records import Record, read_records
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Standoff


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    for record, own_name in read_records(path, name, source.encoding):
        text, place = record.text("text"), record.place
        if (answer := record.name("answer", "accept")) != "accept":
            remarks = {f"records with the answer {answer}, left out": 1}
            yield Standoff(own_name, remarks=remarks, place=place)
            continue
        annotations = Annotations(f"record {own_name}", source.skip_bad)
        spans = [span for span in record.parts("spans") if span.get("answer") in (None, "accept")]
        annotations.remarks.update("rejected spans" for _ in record.parts("spans")[len(spans) :])
        ids: dict[Range, str] = {}
        mentions = []
        for number, span in enumerate(spans, 1):
            ids.setdefault(_range(span), f"T{number}")
            quote = None if span.get("text") is None else span.text("text")
            mentions.append((f"T{number}", span.name("label"), Quote([_range(span)], quote, place)))
        annotations.add_quotes(mentions, [text])
        for number, item in enumerate(record.parts("relations"), 1):
            head, child = (ids.get(_argument(item, role, spans), "") for role in ("head", "child"))
            relation = Relation(item.name("label"), head, child, id=f"R{number}")
            annotations.add_if_entities(place, relation)
        yield annotations.on(own_name, text, place)


def _range(span: Record) -> Range:
    return span.field("start", int), span.field("end", int)


def _argument(relation: Record, role: str, spans: Sequence[Record]) -> Range:
    """Without its span, an argument is the index of a token, which is the last of its span."""
    if relation.get(f"{role}_span") is not None:
        return _range(relation.part(f"{role}_span"))
    token = relation.field(role, int)
    return next((_range(span) for span in spans if span.get("token_end") == token), (0, 0))
