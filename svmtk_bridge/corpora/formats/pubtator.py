"""PubTator: a title and an abstract, mentions of concepts, and relations between the concepts."""

import re
from collections.abc import Iterator
from pathlib import Path

from svmtk_bridge.corpora.annotations import UNREAD, Annotations
from svmtk_bridge.corpora.concepts import Concepts
from svmtk_bridge.corpora.document import Relation
from svmtk_bridge.corpora.offsets import Quote, characters, utf8, utf16
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Span, Standoff
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import read_lines

_PASSAGE = re.compile(r"\s*([^|\s]+)\|([ta])\|(.*)")
_OFFSET = re.compile(r"[0-9]{1,12}")
_NOVELTY = {"novel", "no"}
"""BioRED marks each relation as a new or a known finding. Its relations are undirected."""
_LINES = (
    "between tabs, a mention has ID, start, end, text, type and concept, "
    "and a relation has ID, type and two concepts"
)


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    id_ = ""
    lines: list[tuple[str, str]] = []
    for number, line in read_lines(path, source.encoding):
        passage = _PASSAGE.fullmatch(line)
        if passage and passage[2] == "t":
            if lines:
                yield _document(id_, lines, source)
            id_, lines = passage[1], []
        if not line.strip():
            continue
        if not id_ or re.split(r"[|\s]", line.lstrip(), maxsplit=1)[0] != id_:
            raise InputError(
                f"{path}:{number}: found {line[:60]!r}; a document begins with 'ID|t|Title', "
                "and each of its lines with that ID"
            )
        lines.append((f"{path}:{number}", line))
    if lines:
        yield _document(id_, lines, source)


def _document(id_: str, lines: list[tuple[str, str]], source: Source) -> Standoff:
    """Each of the `lines` comes after its place."""
    annotations = Annotations(id_, source.skip_bad)
    passages = []
    relations: list[tuple[str, Relation]] = []
    mentions: list[tuple[str, str, Quote]] = []
    concepts = Concepts()
    for place, line in lines:
        _, *columns = (column.strip() for column in line.strip().split("\t"))
        passage = _PASSAGE.fullmatch(line)
        if passage:
            passages.append(passage[3])
        elif len(columns) >= 4 and all(map(_OFFSET.fullmatch, columns[:2])):
            start, end, words, kind, concept, *_ = [*columns, ""]
            mention_id = f"T{len(mentions) + 1}"
            mentions.append((mention_id, kind, Quote([(int(start), int(end))], words, place)))
            concepts.add_mention(mention_id, concept)
        elif len(columns) >= 3 and not _OFFSET.fullmatch(columns[0]):
            kind, first, second, *marks = columns
            symmetric = any(mark.casefold() in _NOVELTY for mark in marks)
            relation = Relation(
                kind, first, second, id=f"R{len(relations) + 1}", symmetric=symmetric
            )
            relations.append((place, relation))
        else:
            annotations.refuse_line(place, line, _LINES, _lost(line, place))
    readings = [" ".join(map(str.rstrip, passages)), " ".join(passages)]
    text = annotations.add_quotes(mentions, readings, (characters, utf16, utf8))
    for place, relation in relations:
        concepts.add_relation(annotations, place, relation)
    layout = {"breaks": (len(passages[0].rstrip()),), "is_document_level": True}
    return annotations.on(id_, text, lines[0][0], **layout)


def _lost(line: str, place: str) -> Iterator[Span | Relation]:
    """After the ID, a mention has its start, and a relation its type."""
    for word in line.split()[1:2]:
        if _OFFSET.fullmatch(word):
            yield Span(f"line-{place.rpartition(':')[2]}", "Entity", 0, 0, fault=UNREAD)
        else:
            yield Relation(word, "", "")
