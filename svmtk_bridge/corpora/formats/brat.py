"""brat standoff: the entities and relations of a .ann file, on the .txt file beside it."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations, count
from pathlib import Path
from typing import NamedTuple, TextIO

from svmtk_bridge.corpora.annotations import UNREAD, Annotations
from svmtk_bridge.corpora.document import Document, Relation
from svmtk_bridge.corpora.listing import annotation_files, beside
from svmtk_bridge.corpora.offsets import Quote
from svmtk_bridge.corpora.output import Output, by_file, by_sentence, new_file
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Span, Standoff
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.files import open_bytes, read_lines, read_text, replacing_files

_FRAGMENT = r"[0-9]{1,12}\s+[0-9]{1,12}"
_ENTITY = re.compile(rf"(T\S*)\s+(\S+)\s+({_FRAGMENT}(?: *; *{_FRAGMENT})*)(?:\s+(.*))?")
_RELATION = re.compile(r"(R\S*)\s+(\S+)\s+([^\s:]+):(\S+)\s+([^\s:]+):(\S+)")
_EVENT = re.compile(r"(E\S*)\s+[^\s:]+:(\S+).*")
_EQUIVALENCE = re.compile(r"\*\s+(\S+)((?:\s+\S+){2,})")
_IGNORED = re.compile(r"[AMN][0-9]\S*\s.*|#.*")
_ANNOTATION = re.compile(r"^([TR][0-9]\S*|\*(?=\t))\s+(\S+)", re.MULTILINE)
_SYMMETRIC = re.compile(r"^[ \t]*([^\s#]+)[ \t].*<REL-TYPE>:\S*symmetric", re.MULTILINE)
_LINE = re.compile(r"\S(?:[^\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]*\S)?")
_ID = re.compile(r"T[0-9]+")
_LARGEST_SET = 1000
_LINES = "an entity is 'T1<tab>Type 0 5<tab>text' and a relation is 'R1<tab>Type Arg1:T1 Arg2:T2'"


class _Set(NamedTuple):
    """Mentions that a `*` line calls equivalent."""

    place: str
    kind: str
    ids: list[str]


def choose(files: list[Path]) -> list[Path]:
    return annotation_files(files, ".txt", ".ann")


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    annotations = Annotations(name, source.skip_bad)
    readings = _readings(beside(path, ".txt"), source.encoding)
    entities: list[tuple[str, str, Quote]] = []
    relations: list[tuple[str, Relation]] = []
    sets: list[_Set] = []
    triggers: dict[str, str] = {}
    symmetric = _symmetric_types(path, source.encoding)
    for place, line in _lines(path, source.encoding, readings[0]):
        if match := _ENTITY.fullmatch(line):
            entities.append((match[1], match[2], _quote(match, place)))
        elif match := _RELATION.fullmatch(line):
            relations.append((place, _relation(match, match[2] in symmetric)))
        elif match := _EVENT.fullmatch(line):
            triggers[match[1]] = match[2]
            annotations.remarks["brat events, which are not read"] += 1
        elif match := _EQUIVALENCE.fullmatch(line):
            sets = _merged(sets, _Set(place, match[1], match[2].split()))
        elif not _IGNORED.fullmatch(line):
            annotations.refuse_line(place, line, _LINES, salvage(line))
    relations += [(place, each) for place, kind, ids in sets for each in _pairs(kind, ids)]
    arguments = {key for _, relation in relations for key in (relation.first, relation.second)}
    mere_triggers = set(triggers.values()) - arguments
    entities = [(id_, kind, quote) for id_, kind, quote in entities if id_ not in mere_triggers]
    text = annotations.add_quotes(entities, readings)
    for place, relation in relations:
        if relation.first in triggers or relation.second in triggers:
            annotations.add_unplaced(relation, "an argument is an event")
        else:
            annotations.add_relation(place, relation)
    yield annotations.on(name, text, str(path))


def _lines(path: Path, encoding: str, text: str) -> Iterator[tuple[str, str]]:
    """Each line with its place. Some tools keep a line break inside a quote; it is joined up."""
    place, held, lacking = "", "", 0
    for number, raw in read_lines(path, encoding):
        line = raw.strip()
        if not line:
            continue
        if 0 < len(line) <= lacking and line in text and not _ANNOTATION.match(line):
            held, lacking = f"{held} {line}", lacking - len(line) - 1
            continue
        if held:
            yield place, held
        place, held, lacking = f"{path}:{number}", line, 0
        match = _ENTITY.fullmatch(line)
        if match:
            length = sum(end - start for start, end in _quote(match, place).fragments)
            lacking = length - len(match[4] or "")
    if held:
        yield place, held


def _readings(path: Path, encoding: str) -> list[str]:
    """brat counts a CR and a byte-order mark, but editors add and drop both after annotation."""
    text = read_text(path, encoding, keep_line_ends=True)
    plain = text.replace("\r\n", "\n")
    readings = list(dict.fromkeys([text, plain, plain.replace("\n", "\r\n")]))
    with open_bytes(path) as stream:
        if stream.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8:
            readings += [f" {reading}" for reading in readings]
    return readings


def _symmetric_types(path: Path, encoding: str) -> set[str]:
    """Those that the nearest annotation.conf calls so, in the file's folder or the two above."""
    for folder in path.absolute().parents[:3]:
        configuration = folder / "annotation.conf"
        if configuration.is_file():
            return set(_SYMMETRIC.findall(read_text(configuration, encoding)))
    return set()


def _quote(match: re.Match[str], place: str) -> Quote:
    offsets = [int(offset) for offset in re.findall("[0-9]+", match[3])]
    return Quote(list(zip(offsets[::2], offsets[1::2], strict=True)), match[4], place)


def _relation(match: re.Match[str], symmetric: bool) -> Relation:
    """Arg1 comes first wherever it stands; roles with other names count in the order written."""
    first, second = match[4], match[6]
    if (match[3].lower(), match[5].lower()) == ("arg2", "arg1"):
        first, second = second, first
    return Relation(match[2], first, second, id=match[1], symmetric=symmetric)


def _merged(sets: list[_Set], new: _Set) -> list[_Set]:
    """Equivalence is transitive, so sets of one type that share a member are one."""
    linked = [each for each in sets if each.kind == new.kind and set(each.ids) & set(new.ids)]
    ids = list(dict.fromkeys(id_ for each in (*linked, new) for id_ in each.ids))
    if len(ids) > _LARGEST_SET:
        raise InputError(
            f"{new.place}: the set has more than the limit of {_LARGEST_SET:,} members"
        )
    return [*(each for each in sets if each not in linked), new._replace(ids=ids)]


def _pairs(kind: str, ids: Iterable[str]) -> Iterator[Relation]:
    for first, second in combinations(ids, 2):
        yield Relation(kind, first, second, id=f"*{first}-{second}", symmetric=True)


def salvage(text: str) -> Iterator[Span | Relation]:
    for line in text.splitlines():
        equivalence, match = _EQUIVALENCE.fullmatch(line.strip()), _ANNOTATION.match(line)
        if equivalence:
            pairs = _pairs(equivalence[1], equivalence[2].split()[:_LARGEST_SET])
            yield from (replace(pair, first="", second="") for pair in pairs)
        elif match and line[0] == "T":
            yield Span(match[1], match[2], 0, 0, fault=UNREAD)
        elif match:
            yield Relation(match[2], "", "", id=match[1], symmetric=line[0] == "*")


def write(output: Output, parts: Iterable[Document]) -> None:
    """A folder with a `.txt` and a `.ann` file for each document."""
    if output.path.suffix.lower() in (".ann", ".txt"):
        raise InputError(
            f"{output.path}: brat needs two files a document; name a folder, "
            f"with {parameter('to', 'brat')}"
        )
    with replacing_files(output.path) as scratch:
        for stem, _, its_parts in by_file(parts):
            with (
                new_file(scratch / f"{stem}.txt") as text,
                new_file(scratch / f"{stem}.ann") as ann,
            ):
                ann.writelines(_annotations(its_parts, text))


def _annotations(parts: Iterable[Document], stream: TextIO) -> Iterator[str]:
    entities, relations, text = count(1), count(1), ""
    for part in parts:
        text = part.text
        stream.write(text)
        mentions = [mention for sentence in part.sentences for mention in sentence.mentions]
        keeps_ids = all(_ID.fullmatch(mention.id) for mention in mentions)
        ids = {each.id: each.id if keeps_ids else f"T{next(entities)}" for each in mentions}
        equivalent = _equivalent(part.relations)
        for sentence, its_relations in by_sentence(part):
            for mention in sentence.mentions:
                place = _place(text, *sentence.characters(mention), part.offset)
                yield f"{ids[mention.id]}\t{_word(mention.type)} {place}\n"
            for relation in its_relations:
                kind = _word(relation.type)
                first, second = ids[relation.first], ids[relation.second]
                if relation in equivalent:
                    yield f"*\t{kind} {first} {second}\n"
                else:
                    yield f"R{next(relations)}\t{kind} Arg1:{first} Arg2:{second}\n"
    stream.write("" if text.endswith("\n") else "\n")


def _place(text: str, start: int, end: int, shift: int) -> str:
    """brat has no line break inside a span, so each line of a mention is a fragment."""
    lines = [line.span() for line in _LINE.finditer(text, start, end)] or [(start, end)]
    edges = ";".join(f"{shift + first} {shift + last}" for first, last in lines)
    return f"{edges}\t{' '.join(text[first:last].strip() for first, last in lines)}"


def _equivalent(relations: Iterable[Relation]) -> set[Relation]:
    """The symmetric relations that `*` lines can hold without implying any other."""
    symmetric = [relation for relation in relations if relation.symmetric]
    linked: dict[tuple[str, str], set[str]] = defaultdict(set)
    for relation in symmetric:
        for id_ in (relation.first, relation.second):
            linked[relation.type, id_] |= {relation.first, relation.second}

    def is_closed(relation: Relation) -> bool:
        members = linked[relation.type, relation.first]
        return all(linked[relation.type, id_] == members for id_ in members)

    return set(filter(is_closed, symmetric))


def _word(name: str) -> str:
    return "_".join(name.split()) or "Entity"
