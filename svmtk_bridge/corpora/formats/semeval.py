"""SemEval-2010 Task 8: a numbered sentence with two marked entities, then its relation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.document import Relation
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Span, Standoff
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.files import read_lines

_SENTENCE = re.compile(r"([0-9]+)\s+(.*)")
_ENTITY_TAG = re.compile(r"<(/?e[12])>")
_LABEL = re.compile(r"([^\s()]+)\s*\(\s*(e[12])\s*,\s*(?!\2)(e[12])\s*\)")
_COMMENT = re.compile(r"comment\s*(:|$)", re.IGNORECASE)
_TYPE = re.compile(r"[^\s()]+")
OTHER = "Other"
_NEGATIVE = ("other", "no_relation")
_ENTITY_TYPE = "ENTITY"


@dataclass(slots=True)
class _Record:
    number: str
    marked_text: str
    place: str
    label: str = ""
    label_place: str = ""


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    records = _records(path, source.encoding)
    labels = (_LABEL.fullmatch(record.label) for record in records)
    directed = {label[1] for label in labels if label}
    is_labelled = any(record.label for record in records)
    for record in records:
        annotations = Annotations(f"example {record.number}", source.skip_bad)
        text = _add_entities(record, annotations)
        if is_labelled:
            _add_relation(record, directed, annotations)
        else:
            annotations.remarks["sentences of a file without labels, read as unrelated"] += 1
        yield annotations.on(record.number, text, record.place, is_record=True)


def _records(path: Path, encoding: str) -> list[_Record]:
    records: list[_Record] = []
    for number, raw in read_lines(path, encoding):
        line, place = raw.strip(), f"{path}:{number}"
        sentence = _SENTENCE.fullmatch(line)
        if sentence:
            text = sentence[2]
            if text[0] in '"“' and text[-1] in '"”':
                text = text[1:-1]
            records.append(_Record(sentence[1], text, place))
        elif not line or (records and _COMMENT.match(line)):
            continue
        elif records and not records[-1].label:
            records[-1].label, records[-1].label_place = line, place
        else:
            raise InputError(
                f"{place}: expected a number, a tab and a sentence with <e1> and <e2>, "
                f"but found {line[:60]!r}; correct the line, or check {parameter('format')}"
            )
    return records


def _add_entities(record: _Record, annotations: Annotations) -> str:
    """Returns the sentence without its tags."""
    parts = _ENTITY_TAG.split(record.marked_text)
    offsets: dict[str, list[int]] = {"e1": [], "/e1": [], "e2": [], "/e2": []}
    length = 0
    for piece, tag in zip(parts[::2], parts[1::2], strict=False):
        length += len(piece)
        offsets[tag].append(length)
    text = "".join(parts[::2])
    for entity in ("e1", "e2"):
        starts, ends = offsets[entity], offsets[f"/{entity}"]
        if len(starts) == len(ends) == 1 and text[starts[0] : ends[0]].strip():
            span = Span(entity, _ENTITY_TYPE, starts[0], ends[0])
        else:
            problem = f"example {record.number} needs one <{entity}>...</{entity}> with text in it"
            annotations.refuse(record.place, problem)
            span = Span(entity, _ENTITY_TYPE, 0, 0, fault="an entity is not marked")
        annotations.add_span(record.place, span)
    return text


def _add_relation(record: _Record, directed: set[str], annotations: Annotations) -> None:
    label = _LABEL.fullmatch(record.label)
    if record.label.casefold() in _NEGATIVE:
        relation = Relation(OTHER, "e1", "e2", id=record.number)
    elif label:
        relation = Relation(label[1], label[2], label[3], id=record.number)
    elif directed and record.label not in directed and _TYPE.fullmatch(record.label):
        annotations.remarks[f"labels that never have a direction: {record.label}"] += 1
        relation = Relation(record.label, "e1", "e2", id=record.number, symmetric=True)
    else:
        found = repr(record.label[:60]) if record.label else "none"
        raise InputError(
            f"{record.label_place or record.place}: example {record.number} needs a label, but "
            f"found {found}; write Type(e1,e2), Type(e2,e1) or Other on the line after its sentence"
        )
    annotations.add_relation(record.place, relation)
