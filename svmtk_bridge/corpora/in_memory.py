"""Documents from Python's own objects: spaCy Docs, and records of a text and its annotations."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.classes import NO_CLASS, class_names, label_of
from svmtk_bridge.corpora.document import Document, Relation, Row, Sentence
from svmtk_bridge.corpora.offsets import Quote, characters
from svmtk_bridge.corpora.origin import Origin, parse_documents, with_origin
from svmtk_bridge.corpora.projection import project
from svmtk_bridge.corpora.reading import Reading
from svmtk_bridge.corpora.records import Record
from svmtk_bridge.corpora.spacy_parser import Parser, name_of, sentence_of
from svmtk_bridge.corpora.standoff import Standoff, joined
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.structures import is_structure_parser

_KEYS = ("text", "name", "spans", "relations", "label", "group")


def make_documents(items: Iterable[Any], parser: Parser | None = None) -> list[Document]:
    """Make a document of each text, spaCy Doc, or record.

    A Doc or Span keeps its tokens and any parse. Without `spans`, its entities are the mentions.
    A record is a mapping with a `text`, which may be a Doc or a pair of texts, and any of:

        name       by default 1, 2, ...
        spans      (start, end, type) in characters, or mappings with those keys and perhaps `id`
        relations  (head, tail, type) by the spans' ids or positions, or mappings, also `symmetric`
        label      its class, a list of its classes, or its number
        group      within which pairs are ranked

    Parameters
    ----------
    items : the texts, Docs or records, or a single one.
    parser : a spaCy pipeline, or its name, for the texts that have no parse.
    """
    is_single = isinstance(items, str | Mapping) or is_spacy(items)
    items = [items] if is_single else list(items)
    is_source = is_structure_parser(parser)
    standoffs = [_standoff(item, number, is_source) for number, item in enumerate(items, 1)]
    reading = Reading(parser=name_of(parser) if parser else "")
    unparsed = [each for each in standoffs if _needs_parse(each)]
    parsed: Iterator[Document] = iter(())
    if unparsed:
        if parser is None:
            raise InputError(
                f"{unparsed[0].place}: has no dependency parse; name a spaCy model, as in "
                f"{parameter('parser', 'en_core_web_md')}"
            )
        has_relations = any(each.relations for each in standoffs)
        parsed = parse_documents(unparsed, parser, has_relations, reading)
    # A recogniser makes mistakes. Entities that are right in every Doc are the annotation itself.
    are_gold = any(each.spans for each in standoffs) and all(
        map(_entities_are_mentions, items, standoffs)
    )
    documents = []
    for item, standoff in zip(items, standoffs, strict=True):
        if _needs_parse(standoff):
            documents.append(next(parsed))
        else:
            gives_spans = isinstance(item, Mapping) and "spans" in item
            origin = Origin(reading, has_gold_entity_tags=are_gold or not gives_spans)
            documents.append(with_origin(project(standoff), origin))
    return documents


def _needs_parse(standoff: Standoff) -> bool:
    return bool(standoff.text.strip()) and not standoff.sentences


def _entities_are_mentions(item: Any, standoff: Standoff) -> bool:
    """Whether the entities of a Doc are exactly its gold mentions."""
    text = item["text"] if isinstance(item, Mapping) else item
    if not is_spacy(text):
        return True
    shift = getattr(text, "start_char", 0)
    entities = {(each.start_char - shift, each.end_char - shift) for each in text.ents}
    return entities == {(span.start, span.end) for span in standoff.spans}


def is_spacy(value: Any) -> bool:
    """Whether it is a Doc or a Span, without importing spaCy."""
    return hasattr(value, "has_annotation") or hasattr(value, "as_doc")


def is_parsed(value: Any) -> bool:
    return is_spacy(value) and bool(value.doc.has_annotation("DEP"))


def _standoff(item: Any, number: int, is_source: bool) -> Standoff:
    place = f"item {number}"
    fields = dict(item) if isinstance(item, Mapping) else {"text": item}
    unknown = [key for key in fields if key not in _KEYS]
    if unknown:
        raise InputError(f"{place}: found the key {unknown[0]!r}; a record has {', '.join(_KEYS)}")
    given: Any = fields.pop("text", None)
    parts = given if isinstance(given, tuple) and given else [given]
    texts = [part.text if is_spacy(part) else part for part in parts]
    texts = [Record({"text": each}, place).text("text", is_source=is_source) for each in texts]
    text, ranges = joined(texts, "\n\n")
    # Each Doc or Span, with the shift from its offsets to those in the whole text.
    docs = [
        (part, start - getattr(part, "start_char", 0))
        for part, (start, _) in zip(parts, ranges, strict=True)
        if is_spacy(part)
    ]
    entities = [
        (entity.start_char + shift, entity.end_char + shift, entity.label_)
        for doc, shift in docs
        for entity in doc.ents
    ]
    # A class may be a number of NumPy's, and the spans an array.
    plain = {key: v.tolist() if hasattr(v, "tolist") else v for key, v in fields.items()}
    record = Record({"spans": entities, **plain}, place)
    name = record.name("name", str(number))
    group = record.name("group") if "group" in plain else ""
    label = _label(plain["label"], place) if "label" in plain else ""
    row = Row(texts=ranges, label=label, group=group)
    standoff = _annotations(record, text).on(name, text, place, row=row)
    if len(docs) < len(parts):
        return standoff
    if not all(map(is_parsed, parts)):
        words = [(w.idx + shift, w.idx + shift + len(w)) for doc, shift in docs for w in doc]
        return replace(standoff, words=tuple(words))
    sentences = [each for doc, shift in docs for each in _sentences(doc, shift) if each.tokens]
    named = (replace(each, id=f"{name}-{number}") for number, each in enumerate(sentences, 1))
    return replace(standoff, sentences=tuple(named))


def _label(value: Any, place: str) -> str:
    """An empty list says that the text has none of the classes."""
    if isinstance(value, list | tuple | set):
        return label_of(class_names(list(value), "label", place), place) or NO_CLASS
    label = label_of(class_names(value, "label", place), place)
    if not label:
        raise InputError(f"{place}: found the label {value!r}; give a class")
    return label


def _annotations(record: Record, text: str) -> Annotations:
    annotations = Annotations(record.place, skip_bad=None)
    mentions = []
    for index, span in enumerate(record.parts("spans", "start", "end", "type")):
        quote = Quote([(span.field("start", int), span.field("end", int))], None, record.place)
        kind = span.name(span.which("type", "label"))
        mentions.append((span.name("id", str(index)), kind, quote))
    annotations.add_quotes(mentions, [text], [characters])
    for index, each in enumerate(record.parts("relations", "head", "tail", "type")):
        kind = each.name(each.which("type", "label"))
        ids = each.name("head"), each.name("tail")
        relation = Relation(kind, *ids, id=str(index), symmetric=bool(each.get("symmetric")))
        annotations.add_relation(record.place, relation)
    return annotations


def _sentences(part: Any, shift: int) -> Iterator[Sentence]:
    """A Span may begin or end within a sentence."""
    whole = part[:]
    origins = range(shift, shift + whole.end_char)
    starts = [word.i for word in whole if word.is_sent_start or word.i == whole.start]
    return (sentence_of(whole.doc[a:b], origins) for a, b in pairwise([*starts, whole.end]))
