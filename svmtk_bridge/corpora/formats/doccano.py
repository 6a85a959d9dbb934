"""doccano's JSON Lines: classes of texts, or spans with or without relations."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.classes import class_names
from svmtk_bridge.corpora.copies import merge_copies
from svmtk_bridge.corpora.document import Document, Relation
from svmtk_bridge.corpora.formats.suggestions import (
    Suggestion,
    record_texts,
    suggestions,
)
from svmtk_bridge.corpora.offsets import Quote, Unit, characters, fit, graphemes, utf16
from svmtk_bridge.corpora.output import Output, write_lines
from svmtk_bridge.corpora.records import Record, read_records
from svmtk_bridge.corpora.rows import plain_fields, record_layout
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Standoff

_Mentions = list[tuple[str, str, Quote]]
_ANNOTATION_KEYS = ("entities", "label", "labels", "annotations", "cats")


class _Version(NamedTuple):
    """What one annotator made of a record."""

    user: object
    mentions: _Mentions
    classes: tuple[str, ...]


class _Entry(NamedTuple):
    record: Record
    name: str
    texts: list[str]
    versions: list[_Version]


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    entries = []
    for record, numbered in read_records(path, name, source.encoding):
        texts = record_texts(record, source, "text", "data")
        versions = [_version(items, record.place) for items in _by_annotator(record, source)]
        entries.append(_Entry(record, record.name("id", numbered), texts, versions))
    units = _best_units(entries)
    keys = plain_fields(entry.record for entry in entries)
    for entry in entries:
        copies = [_document(entry, version, keys, units, source) for version in entry.versions]
        if source.streamed:
            yield merge_copies(copies)
        else:
            yield from copies


def _by_annotator(record: Record, source: Source) -> list[list[Record]]:
    """Each annotator's spans and classes. Early releases wrote all annotators into one record."""
    if source.label and not source.streamed:
        key = record.chosen(source.label, "label")
        if not isinstance(record.get(key), list):
            return [[Record(record.get(key), record.place)]]
        keys = [key]
    else:
        key = record.which(*_ANNOTATION_KEYS)
        record.field(key, list)
        # Projects for intents have classes under "cats", beside the spans.
        keys = list(dict.fromkeys([key, "cats"]))
    annotators: dict[str, list[Record]] = {}
    for key in keys:
        for item in record.parts(key, "start_offset", "end_offset", "label"):
            annotators.setdefault(str(item.get("user")), []).append(item)
    return list(annotators.values()) or [[]]


def _version(items: list[Record], place: str) -> _Version:
    """An item with offsets is a span, and any other a class."""
    mentions: _Mentions = []
    classes = []
    for item in items:
        if item.get(item.which("start_offset", "end_offset")) is not None:
            offsets = item.field("start_offset", int), item.field("end_offset", int)
            id_ = item.name("id", f"T{len(mentions) + 1}")
            mentions.append((id_, item.name("label"), Quote([offsets], None, place)))
        else:
            classes.append(item.name("label") if isinstance(item.value, dict) else item.value)
    user = items[0].get("user") if items else None
    return _Version(user, mentions, class_names(classes, "label", place))


def _document(
    entry: _Entry, version: _Version, keys: list[str], units: list[Unit], source: Source
) -> Standoff:
    record, name, texts, _ = entry
    unit, *rivals = units
    annotations = Annotations(f"record {name}", source.skip_bad)
    annotations.add_quotes(version.mentions, texts[:1], [unit])
    if not _has_one_count(texts[0]):
        placed = _moved(version.mentions, texts[0], unit)
        if any(_moved(version.mentions, texts[0], rival) != placed for rival in rivals):
            annotations.remarks[f"texts whose offsets are ambiguous, read as {unit.__name__}"] += 1

    # A record's relations belong to the annotator of their spans.
    if version.mentions or not source.label:
        for number, item in enumerate(record.parts("relations"), 1):
            if version.user is None or item.get("user") in (None, version.user):
                ids = item.name("from_id"), item.name("to_id")
                relation = Relation(item.name("type"), *ids, id=item.name("id", f"R{number}"))
                annotations.add_relation(record.place, relation)
    text, layout = record_layout(record, keys, name, texts, source)
    return annotations.on(name, text, record.place, chosen_classes=version.classes, **layout)


def _has_one_count(text: str) -> bool:
    """Whether all units count alike in this text."""
    return text.isascii() and "\r" not in text


def _best_units(entries: list[_Entry]) -> list[Unit]:
    """A project has one unit, which its export neither names nor shows by quoting the spans.

    These are the units by which the most spans are whole words, doccano's default first.
    """
    scores: dict[Unit, int] = {utf16: 0, characters: 0, graphemes: 0}
    for entry in entries:
        quotes = [quote for version in entry.versions for _, _, quote in version.mentions]
        if quotes and not _has_one_count(entry.texts[0]):
            for unit in scores:
                scores[unit] += _score(quotes, entry.texts[0], unit)
    return [unit for unit, score in scores.items() if score == max(scores.values())]


def _score(quotes: list[Quote], text: str, unit: Unit) -> int:
    offsets, boundaries = unit(text), set(graphemes(text))
    uncut = [
        quote for quote in quotes if boundaries.issuperset(quote.counted(offsets).fragments[0])
    ]
    return sum(fit(uncut, text, unit))


def _moved(mentions: _Mentions, text: str, unit: Unit) -> list[Quote]:
    offsets = unit(text)
    return [quote.counted(offsets) for _, _, quote in mentions]


def write(output: Output, parts: Iterable[Document]) -> None:
    """JSON Lines for doccano to import. Offsets count UTF-16 units, as its projects do at first."""
    records = (_written(each, output.finds) for each in suggestions(output, parts))
    write_lines(output, records)


def _written(suggestion: Suggestion, finds: str) -> dict[str, Any]:
    """Each kind of project has a layout of its own."""
    if finds == "classes":
        return {**suggestion.fields, "label": list(suggestion.classes)}
    offsets = utf16(suggestion.text)
    spans = [
        [bisect_left(offsets, mention.start), bisect_left(offsets, mention.end), mention.type]
        for mention in suggestion.mentions
    ]
    if finds == "entities":
        return {**suggestion.fields, "label": spans}
    entities = [
        {"id": number, "label": label, "start_offset": start, "end_offset": end}
        for number, (start, end, label) in enumerate(spans)
    ]
    numbers = {mention.id: number for number, mention in enumerate(suggestion.mentions)}
    relations = [
        {"from_id": numbers[each.first], "to_id": numbers[each.second], "type": each.type}
        for each in suggestion.relations
    ]
    return {**suggestion.fields, "entities": entities, "relations": relations}
