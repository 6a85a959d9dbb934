"""Documents that are one example each: a text or two, with a class."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.document import Row, Unplaced
from svmtk_bridge.corpora.records import Record
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Standoff, joined


def row_document(name: str, row: Row, place: str, texts: Sequence[str]) -> Standoff:
    text, ranges = joined(texts, "\n\n")
    label, group = (unicodedata.normalize("NFC", each) for each in (row.label, row.group))
    row = replace(row, texts=ranges, label=label, group=group)
    return Standoff(name, text=text, row=row, place=place, body=ranges)


def empty_row(name: str, row: Row, place: str, count: int = 1) -> Standoff:
    """A row to label that lacks one of its `count` texts. It is written back without findings."""
    return row_document(name, row, place, [""] * count)


def plain_fields(records: Iterable[Record]) -> list[str]:
    """The fields of a file's records that hold a single value, except a tool's hidden ones."""
    keys: dict[str, None] = {}
    for record in records:
        if not isinstance(record.value, dict):
            continue
        for key, value in record.value.items():
            if not isinstance(value, list | dict) and not key.startswith("_"):
                keys[key] = None
    return list(keys)


def record_layout(
    fields: Record, keys: Sequence[str], name: str, texts: Sequence[str], source: Source
) -> tuple[str, dict[str, Any]]:
    """For a record of an annotation tool: its whole text, and the fields of its Standoff.

    Parameters
    ----------
    fields : The record, or the part of it that has the texts.
    keys : The fields that its row keeps beside its name. All rows of a file have the same.
    name : The record's name.
    texts : Its text, or several.
    source : It may name the field of the group.
    """
    cells = {"id": name} | {key: fields.value.get(key) for key in keys}
    group = ""
    if source.group:
        group = unicodedata.normalize("NFC", fields.name(fields.chosen(source.group, "group")))
    text, ranges = joined(texts, "\n\n")
    row = Row(tuple(cells), tuple(cells.values()), texts=ranges, group=group)
    return text, {"row": row, "body": ranges if len(texts) > 1 else None}


def bad_row(name: str, row: Row, place: str, problem: str, source: Source) -> Standoff:
    """Refuse a row, or with `skip_bad` count it, and its class as a miss."""
    Annotations(name, source.skip_bad).refuse(place, problem)
    source.on_skipped(f"{place}: {problem}")
    return lost_row(name, row, place, problem)


def lost_row(name: str, row: Row, place: str, problem: str) -> Standoff:
    """Count a row that gives no example, and its class as a miss."""
    label = unicodedata.normalize("NFC", row.label)
    lost = (Unplaced(name, label, "its row is faulty"),) if label else ()
    return Standoff(name, unplaced=lost, remarks={f"rows skipped ({problem})": 1}, place=place)
