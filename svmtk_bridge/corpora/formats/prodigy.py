"""Prodigy's JSON Lines, as `db-out` writes them for its recipes of classes, spans and relations."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.classes import NO_CLASS, class_names
from svmtk_bridge.corpora.document import Document, Range, Relation
from svmtk_bridge.corpora.formats.suggestions import (
    Suggestion,
    record_texts,
    suggestions,
)
from svmtk_bridge.corpora.offsets import Quote
from svmtk_bridge.corpora.output import Output, write_lines
from svmtk_bridge.corpora.records import Record, read_records
from svmtk_bridge.corpora.rows import plain_fields, record_layout
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Span, Standoff

_CLASS_VIEWS = ("classification", "choice")
"""In these, spans only highlight words for the annotator."""


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    records = list(read_records(path, name, source.encoding))
    keys = plain_fields(record for record, _ in records)
    for record, record_name in records:
        texts = record_texts(record, source, "text")
        answer = record.name("answer", "accept").casefold()
        classes = _classes(record, answer, source)
        # Labelling answers every record, whatever its annotator thought of it.
        if answer != "accept" and not classes and not source.streamed:
            remarks = {f"records with the answer {answer}, left out": 1}
            yield Standoff(record_name, remarks=remarks, place=record.place)
            continue
        annotations = Annotations(f"record {record_name}", source.skip_bad)
        has_spans = record.get("_view_id") not in _CLASS_VIEWS and not (source.label and classes)
        if answer == "accept" and has_spans:
            _add_spans(record, texts[0], annotations)
        text, layout = record_layout(record, keys, record_name, texts, source)
        yield annotations.on(record_name, text, record.place, **layout, **classes)


def _classes(record: Record, answer: str, source: Source) -> dict[str, Any]:
    """The fields of a Standoff for what the annotator said of the whole text, if anything."""
    if source.label and not source.streamed and answer == "accept":
        key = record.chosen(source.label, "label")
        if key not in ("label", "accept"):
            return {"chosen_classes": class_names(record.get(key), key, record.place)}
    if record.get("accept") is not None:
        if answer != "accept":
            return {}
        # To accept a text without ticking an option says that none of them fits.
        chosen = class_names(record.get("accept"), "accept", record.place)
        return {"chosen_classes": chosen or (NO_CLASS,)}

    # In other views, a label is only the title above the text.
    view = record.get("_view_id")
    is_question = view == "classification" or (view is None and not record.get("spans"))
    if not is_question or answer not in ("accept", "reject"):
        return {}
    asked = class_names(record.get("label"), "label", record.place)
    return {"answers": tuple((name, answer == "accept") for name in asked)} if asked else {}


def _add_spans(record: Record, text: str, annotations: Annotations) -> None:
    spans = _accepted(record, "spans", annotations)
    if record.get("_view_id") == "ner":
        annotations.remarks["yes-or-no records of spans, whose other words count as no entity"] += 1
    ids: dict[Range, str] = {}
    mentions = []
    for number, span in enumerate(spans, 1):
        ids.setdefault(_range(span), f"T{number}")
        written = None if span.get("text") is None else span.text("text")
        quote = Quote([_range(span)], written, record.place)
        mentions.append((f"T{number}", span.name("label"), quote))
    annotations.add_quotes(mentions, [text])
    for number, item in enumerate(_accepted(record, "relations", annotations), 1):
        head, child = (ids.get(_argument(item, role, spans), "") for role in ("head", "child"))
        relation = Relation(item.name("label"), head, child, id=f"R{number}")
        annotations.add_if_entities(record.place, relation)


def _accepted(record: Record, key: str, annotations: Annotations) -> list[Record]:
    """Merged yes-or-no answers stand with each span or relation."""
    accepted = []
    for item in record.parts(key):
        if item.get("answer") in (None, "accept"):
            accepted.append(item)
        else:
            annotations.remarks[f"rejected {key}"] += 1
    return accepted


def _range(span: Record) -> Range:
    return span.field("start", int), span.field("end", int)


def _argument(relation: Record, role: str, spans: Sequence[Record]) -> Range:
    """Without its span, an argument is the index of a token, which is the last of its span."""
    if relation.get(f"{role}_span") is not None:
        return _range(relation.part(f"{role}_span"))
    token = relation.field(role, int)
    for span in spans:
        if span.get("token_end") is not None and span.field("token_end", int) == token:
            return _range(span)
    return 0, 0


def write(output: Output, parts: Iterable[Document]) -> None:
    """Tasks for the views `choice`, `ner_manual` and `relations`. Offsets count characters."""
    write_lines(output, (_task(each, output) for each in suggestions(output, parts)))


def _task(suggestion: Suggestion, output: Output) -> dict[str, Any]:
    task = {**suggestion.fields, "meta": {"id": suggestion.fields["id"]}}
    if output.finds == "classes":
        task["options"] = [{"id": name, "text": name} for name in output.classes]
        task["accept"] = list(suggestion.classes)
        return task

    text = suggestion.text
    words = _words(suggestion)
    task["tokens"] = []
    for number, (start, end) in enumerate(words):
        token = {"text": text[start:end], "start": start, "end": end, "id": number}
        task["tokens"].append(token | {"ws": text[end : end + 1].isspace()})
    spans = {mention.id: _written_span(mention, words) for mention in suggestion.mentions}
    task["spans"] = list(spans.values())
    if output.finds == "relations":
        task["relations"] = []
        for relation in suggestion.relations:
            head, child = spans[relation.first], spans[relation.second]
            ends = {"head": head["token_end"], "child": child["token_end"]}
            arguments = {"head_span": head, "child_span": child}
            task["relations"].append(ends | arguments | {"label": relation.type})
    return task


def _words(suggestion: Suggestion) -> list[Range]:
    """Prodigy needs spans of whole tokens, so a word is cut where a mention ends inside it."""
    cuts = sorted({edge for each in suggestion.mentions for edge in (each.start, each.end)})
    words: list[Range] = []
    for start, end in suggestion.words:
        inner = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
        words += pairwise([start, *inner, end])
    return words


def _written_span(mention: Span, words: Sequence[Range]) -> dict[str, Any]:
    """`token_end` is the span's last token, and not the one after it."""
    first = bisect_right(words, mention.start, key=lambda word: word[1])
    last = bisect_left(words, mention.end, key=lambda word: word[0]) - 1
    return {
        "start": words[first][0],
        "end": words[last][1],
        "token_start": first,
        "token_end": last,
        "label": mention.type,
    }
