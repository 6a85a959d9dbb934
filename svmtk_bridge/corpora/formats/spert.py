"""SpERT-style JSON: records of tokens, entities and relations, in a list or one to a line."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.document import Document, Mention, Relation, Sentence
from svmtk_bridge.corpora.listing import has_suffix
from svmtk_bridge.corpora.output import Output, by_sentence, write_lines
from svmtk_bridge.corpora.records import Record, read_records
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Standoff, joined
from svmtk_bridge.corpora.tags import checked_spans, spelling_of
from svmtk_bridge.files import plain_name

_TYPES = "types.json"


def choose(files: list[Path]) -> list[Path]:
    """SpERT keeps a list of the types beside the data."""
    return [file for file in files if not has_suffix(file, _TYPES)] or files


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    symmetric = set(_symmetric_types(path, source.encoding))
    records = list(read_records(path, name, source.encoding))
    standard = spelling_of(record.get("tags") for record, _ in records)
    for record, numbered in records:
        text, words = joined(record.strings("tokens"))
        record_name, place = record.name("orig_id", numbered), record.place
        annotations = Annotations(f"record {record_name}", source.skip_bad)
        for index, (kind, start, end) in enumerate(_entities(record, len(words), standard)):
            annotations.add_words(place, str(index), kind, words, start, end)
        if record.get("relations") is None and not source.streamed:
            annotations.remarks['records without "relations", read as having none'] += 1
        for index, item in enumerate(record.parts("relations")):
            head, tail = (str(item.field(key, int)) for key in ("head", "tail"))
            kind = item.name("type")
            both_ways = kind in symmetric or item.get("symmetric") is True
            annotations.add_relation(
                place, Relation(kind, head, tail, id=str(index), symmetric=both_ways)
            )
        yield annotations.on(record_name, text, place, is_record=True, words=words)


def _symmetric_types(path: Path, encoding: str) -> Iterator[str]:
    """By the lists of types in the file's folder: those that begin as its name does, or all."""
    lists = [f for f in sorted(path.parent.glob("[!.]*")) if has_suffix(f, _TYPES) and f != path]
    stems = (plain_name(file).name[: -len(_TYPES)].rstrip("_-.") for file in lists)
    matching = [file for file, stem in zip(lists, stems, strict=True) if path.name.startswith(stem)]
    for file in matching or lists:
        for record, _ in read_records(file, "", encoding):
            types = record.get("relations")
            if not isinstance(types, dict):
                continue
            for kind, details in types.items():
                if Record(details, record.place).get("symmetric") is True:
                    yield kind


def _entities(
    record: Record, length: int, standard: dict[str, str]
) -> Iterable[tuple[str, int, int]]:
    if record.get("tags") is not None and record.get("entities") is None:
        return checked_spans(record.field("tags", list), length, record.place, standard)
    return (
        (entity.name("type"), entity.field("start", int), entity.field("end", int))
        for entity in record.parts("entities", required=True)
    )


def write(output: Output, parts: Iterable[Document]) -> None:
    """A record for each sentence."""
    records = (
        _record(part, sentence, relations)
        for part in parts
        for sentence, relations in by_sentence(part)
    )
    write_lines(output, records)


def _record(part: Document, sentence: Sentence, relations: Sequence[Relation]) -> dict[str, Any]:
    entities = [_entity(part, sentence, mention) for mention in sentence.mentions]
    index = {mention.id: number for number, mention in enumerate(sentence.mentions)}
    return {
        "document": part.name,
        "orig_id": sentence.id,
        "text": sentence.text,
        "tokens": [token.form for token in sentence.tokens],
        "entities": entities,
        "relations": [
            {
                "type": relation.type,
                "head": index[relation.first],
                "tail": index[relation.second],
                "head_text": entities[index[relation.first]]["text"],
                "tail_text": entities[index[relation.second]]["text"],
                **({"symmetric": True} if relation.symmetric else {}),
                **_score(relation),
            }
            for relation in relations
        ],
    }


def _entity(part: Document, sentence: Sentence, mention: Mention) -> dict[str, Any]:
    tokens = sentence.tokens[mention.start : mention.end]
    return {
        "id": mention.id,
        "type": mention.type,
        "start": mention.start,
        "end": mention.end,
        "text": "".join(t.form + " " * (t.misc.get("SpaceAfter") != "No") for t in tokens).strip(),
        "characters": [part.offset + edge for edge in sentence.characters(mention)],
        **_score(mention),
    }


def _score(found: Mention | Relation) -> dict[str, float]:
    figures = {"score": found.score, "probability": found.probability}
    return {key: round(value, 6) for key, value in figures.items() if value is not None}
