"""SpERT-style JSON: records of tokens, entities and relations, in a list or one to a line."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

from svmtk_bridge.corpora.document import Relation
from svmtk_bridge.corpora.faults import Annotations
from svmtk_bridge.corpora.standoff import Range, Span, Standoff
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import read_text

_Value = TypeVar("_Value")
_SPACE = re.compile(r"\s*")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_TAG = re.compile(r"([BILUES])-(.+)")
_KINDS = {list: "a list", str: "a string", int: "a whole number"}


def choose_spert(files: list[Path]) -> list[Path]:
    """SpERT keeps a list of the types beside the data."""
    return [file for file in files if not file.name.lower().endswith("types.json")] or files


def read_spert(path: Path, name: str, encoding: str, skip_bad: bool) -> Iterator[Standoff]:
    for number, (record, line) in enumerate(_records(path, encoding), 1):
        place = f"{path}:{line}" if line else f"{path}, record {number}"
        tokens = _field(record, "tokens", list, place)
        if not all(isinstance(token, str) and not _NOT_TEXT.search(token) for token in tokens):
            raise InputError(f'{place}: "tokens" holds something that is not text; use strings')
        starts = accumulate((len(token) + 1 for token in tokens), initial=0)
        words = [(start, start + len(token)) for token, start in zip(tokens, starts, strict=False)]
        given_id = json.dumps(record.get("orig_id"), ensure_ascii=False).strip('"')
        own_name = f"{name}-{number}" if given_id in ("null", "") else _text(given_id, place)
        annotations = Annotations(f"record {own_name}", skip_bad)
        _add_entities(record, words, place, annotations)
        _add_relations(record, place, annotations)
        standoff = annotations.on(" ".join(tokens), place)
        yield replace(standoff, name=own_name, is_record=True, words=tuple(words))


def _records(path: Path, encoding: str) -> Iterator[tuple[Any, int | None]]:
    """Each record, with its line unless it is part of a list."""
    text = read_text(path, encoding)
    decoder = json.JSONDecoder()
    line, counted, position = 1, 0, 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        line, counted = line + text.count("\n", counted, space.end()), space.end()
        try:
            value, position = decoder.raw_decode(text, space.end())
        except json.JSONDecodeError as error:
            raise InputError(
                f"{path}:{error.lineno}: not valid JSON at column {error.colno} ({error.msg}); "
                "correct it, or check --from"
            ) from error
        except (RecursionError, ValueError) as error:
            raise InputError(f"{path}:{line}: a value is too deep or too long to read") from error
        if isinstance(value, list):
            yield from ((record, None) for record in value)
        else:
            yield value, line


def _field(item: Any, key: str, kind: type[_Value], place: str) -> _Value:
    value = item.get(key) if isinstance(item, dict) else None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, kind) or isinstance(value, bool):
        found = json.dumps(item if value is None else value)[:60]
        raise InputError(f'{place}: expected "{key}" with {_KINDS[kind]}, but found {found}')
    return value


def _text(value: str, place: str) -> str:
    if _NOT_TEXT.search(value) or not value.strip():
        raise InputError(f"{place}: {json.dumps(value)[:60]} cannot be a name; write some text")
    return value.strip()


def _add_entities(
    record: dict[str, Any], words: Sequence[Range], place: str, annotations: Annotations
) -> None:
    if "tags" in record and "entities" not in record:
        entities = _tagged_entities(_field(record, "tags", list, place), len(words), place)
    else:
        entities = _field(record, "entities", list, place)
    for index, entity in enumerate(entities):
        kind = _text(_field(entity, "type", str, place), place)
        start, end = _field(entity, "start", int, place), _field(entity, "end", int, place)
        if 0 <= start < end <= len(words):
            span = Span(str(index), kind, words[start][0], words[end - 1][1])
        else:
            annotations.refuse(
                place,
                f"entity {index} runs from {start} up to {end}, in {len(words)} tokens "
                '("start" counts from 0, and "end" is one past the last token)',
            )
            span = Span(str(index), kind, 0, 0, fault="a span does not fit the text")
        annotations.add_span(place, span)


def _tagged_entities(tags: Sequence[Any], length: int, place: str) -> list[dict[str, Any]]:
    """Entities from BIO, BILOU or BIOES tags."""
    if len(tags) != length:
        raise InputError(f"{place}: found {len(tags)} tags for {length} tokens; give each one tag")
    entities: list[dict[str, Any]] = []
    open_type = None
    for index, tag in enumerate(tags):
        match = _TAG.fullmatch(tag) if isinstance(tag, str) else None
        if not match and tag != "O":
            raise InputError(f"{place}: found the tag {tag!r:.40}; write O, B-Type, I-Type, ...")
        if match and match[1] in "ILE" and match[2] == open_type:
            entities[-1]["end"] = index + 1
        elif match:
            entities.append({"type": match[2], "start": index, "end": index + 1})
        open_type = match[2] if match and match[1] in "BI" else None
    return entities


def _add_relations(record: dict[str, Any], place: str, annotations: Annotations) -> None:
    if "relations" not in record:
        annotations.remarks['records without "relations", read as having none'] += 1
        return
    for index, item in enumerate(_field(record, "relations", list, place)):
        head, tail = _field(item, "head", int, place), _field(item, "tail", int, place)
        kind = _text(_field(item, "type", str, place), place)
        annotations.add_relation(place, Relation(kind, str(head), str(tail), id=str(index)))
