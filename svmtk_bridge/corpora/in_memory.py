"""Documents from Python's own objects: spaCy Docs, and records of a text and its annotations."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.document import Document, Relation, Row, Sentence
from svmtk_bridge.corpora.offsets import Quote, characters
from svmtk_bridge.corpora.parsing import parsed
from svmtk_bridge.corpora.projection import project
from svmtk_bridge.corpora.records import Record
from svmtk_bridge.corpora.spacy_parser import Parser, sentence_of
from svmtk_bridge.corpora.standoff import Standoff, joined
from svmtk_bridge.errors import InputError, parameter

_KEYS = ("text", "name", "spans", "relations", "label", "group")


def make_documents(
    items: Iterable[Any], parser: Parser | None = None, *, mentions_known: bool = True
) -> list[Document]:
    """A document for each text, spaCy Doc, or record.

    A record is a mapping with a `text`, which may be a Doc, and any of these:

        name       by default 1, 2, ...
        spans      (start, end, type) in characters, or mappings with those keys and perhaps `id`
        relations  (head, tail, type) by the spans' ids or positions, or mappings, also `symmetric`
        label      the class of the whole text; for a pair, `text` is a tuple of two texts
        group      within which pairs are ranked

    A Doc or Span keeps its tokens and any parse, and without `spans` its entities are the mentions.
    The rest is parsed by `parser`, with `mentions_known` as for `read_corpus`.
    """
    items = [items] if isinstance(items, str | Mapping) or is_spacy(items) else items
    standoffs = [_standoff(item, number) for number, item in enumerate(items, 1)]
    lacking = [at for at, each in enumerate(standoffs) if each.text.strip() and not each.sentences]
    if lacking and parser is None:
        raise InputError(
            f"{standoffs[lacking[0]].place}: has no dependency parse; name a spaCy model, as in "
            f"{parameter('parser', 'en_core_web_md')}"
        )
    if lacking and parser is not None:
        done = parsed([standoffs[at] for at in lacking], parser, mentions_known)
        for at, standoff in zip(lacking, done, strict=True):
            standoffs[at] = standoff
    return list(map(project, standoffs))


def is_spacy(value: Any) -> bool:
    """Whether it is a Doc or a Span, without importing spaCy."""
    return hasattr(value, "has_annotation") or hasattr(value, "as_doc")


def is_parsed(value: Any) -> bool:
    return is_spacy(value) and bool(value.doc.has_annotation("DEP"))


def _standoff(item: Any, number: int) -> Standoff:
    fields, place = dict(item) if isinstance(item, Mapping) else {"text": item}, f"item {number}"
    for key in sorted(fields.keys() - {*_KEYS}, key=str):
        raise InputError(f"{place}: found the key {key!r}; a record has {', '.join(_KEYS)}")
    given: Any = fields.pop("text", None)
    parts = given if isinstance(given, tuple) and given else [given]
    texts = [part.text if is_spacy(part) else part for part in parts]
    text, ranges = joined([Record({"text": each}, place).text("text") for each in texts], "\n\n")
    # Each Doc or Span, with what its offsets lack of those in the whole text.
    docs = [
        (part, start - getattr(part, "start_char", 0))
        for part, (start, _) in zip(parts, ranges, strict=True)
        if is_spacy(part)
    ]
    entities = [(e.start_char + by, e.end_char + by, e.label_) for d, by in docs for e in d.ents]
    # A class may be a number of NumPy's, and the spans an array.
    plain = {key: v.tolist() if hasattr(v, "tolist") else v for key, v in fields.items()}
    record = Record({"spans": entities, **plain}, place)
    label, group = (record.name(key) if key in fields else "" for key in ("label", "group"))
    name, row = record.name("name", str(number)), Row(texts=ranges, label=label, group=group)
    annotations = Annotations(place, skip_bad=None)
    mentions = []
    for index, span in enumerate(record.parts("spans", "start", "end", "type")):
        quote = Quote([(span.field("start", int), span.field("end", int))], None, place)
        mentions.append(
            (span.name("id", str(index)), span.name(span.which("type", "label")), quote)
        )
    annotations.add_quotes(mentions, [text], [characters])
    for index, each in enumerate(record.parts("relations", "head", "tail", "type")):
        kind, ids = each.name(each.which("type", "label")), (each.name("head"), each.name("tail"))
        symmetric = bool(each.get("symmetric"))
        annotations.add_relation(place, Relation(kind, *ids, id=str(index), symmetric=symmetric))
    if len(docs) < len(parts):
        return annotations.on(name, text, place, row=row)
    if not all(map(is_parsed, parts)):
        words = tuple((w.idx + by, w.idx + by + len(w)) for doc, by in docs for w in doc)
        return annotations.on(name, text, place, row=row, words=words)
    own = enumerate((each for doc, by in docs for each in _sentences(doc, by) if each.tokens), 1)
    sentences = tuple(replace(each, id=f"{name}-{number}") for number, each in own)
    return annotations.on(name, text, place, row=row, sentences=sentences)


def _sentences(part: Any, shift: int) -> Iterator[Sentence]:
    """A Span may begin or end within a sentence."""
    whole = part[:]
    origins = range(shift, shift + whole.end_char)
    starts = [word.i for word in whole if word.is_sent_start or word.i == whole.start]
    return (sentence_of(whole.doc[a:b], origins) for a, b in pairwise([*starts, whole.end]))
