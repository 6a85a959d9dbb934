"""brat standoff: the entities and relations of a .ann file, on the .txt file beside it."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from svmtk_bridge.corpora.document import Relation
from svmtk_bridge.corpora.faults import Annotations
from svmtk_bridge.corpora.listing import annotation_files, beside
from svmtk_bridge.corpora.standoff import Range, Span, Standoff
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import read_lines, read_text

_FRAGMENT = r"[0-9]{1,12}\s+[0-9]{1,12}"
_ENTITY = re.compile(rf"(T\S*)\s+(\S+)\s+({_FRAGMENT}(?: *; *{_FRAGMENT})*)(?:\s+(.*))?")
_RELATION = re.compile(r"(R\S*)\s+(\S+)\s+([^\s:]+):(\S+)\s+([^\s:]+):(\S+)")
_EVENT = re.compile(r"(E\S*)\s+[^\s:]+:(\S+).*")
_EQUIVALENCE = re.compile(r"\*\s+(\S+)((?:\s+\S+){2,})")
_IGNORED = re.compile(r"[AMN][0-9]\S*\s.*|#.*")


@dataclass(frozen=True, slots=True)
class _Entity:
    id: str
    type: str
    fragments: Sequence[Range]
    quote: str | None
    place: str

    def found_in(self, text: str) -> str:
        return " ".join(text[start:end] for start, end in self.fragments)

    def fits(self, text: str) -> bool:
        if not all(start < end <= len(text) for start, end in self.fragments):
            return False
        found = "".join(self.found_in(text).split())
        return bool(found) and (self.quote is None or found == "".join(self.quote.split()))


def choose_brat(files: list[Path]) -> list[Path]:
    return annotation_files(files, ".txt", ".ann")


def read_brat(path: Path, name: str, encoding: str, skip_bad: bool) -> Iterator[Standoff]:
    annotations = Annotations(name, skip_bad)
    entities: list[_Entity] = []
    relations: list[tuple[str, Relation]] = []
    triggers: dict[str, str] = {}
    for number, raw in read_lines(path, encoding):
        line, place = raw.strip(), f"{path}:{number}"
        if match := _ENTITY.fullmatch(line):
            entities.append(_entity(match, place))
        elif match := _RELATION.fullmatch(line):
            relations.append((place, _relation(match)))
        elif match := _EVENT.fullmatch(line):
            triggers[match[1]] = match[2]
            annotations.remarks["brat events, which are not read"] += 1
        elif _EQUIVALENCE.fullmatch(line):
            annotations.remarks["brat equivalence sets (*), which are not read"] += 1
        elif line and not _IGNORED.fullmatch(line):
            raise InputError(
                f"{place}: found {line[:60]!r}; an entity is 'T1<tab>Type 0 5<tab>text' "
                "and a relation is 'R1<tab>Type Arg1:T1 Arg2:T2'"
            )
    readings = _readings(beside(path, ".txt"), encoding)
    text = max(readings, key=lambda text: sum(entity.fits(text) for entity in entities))
    arguments = {key for _, relation in relations for key in (relation.first, relation.second)}
    mere_triggers = set(triggers.values()) - arguments
    for entity in entities:
        if entity.id not in mere_triggers:
            _add_entity(entity, text, annotations)
    for place, relation in relations:
        if relation.first in triggers or relation.second in triggers:
            annotations.add_unplaced(relation, "an argument is an event")
        else:
            annotations.add_relation(place, relation)
    yield annotations.on(text, str(path))


def _readings(path: Path, encoding: str) -> list[str]:
    """brat counts a CR and a byte-order mark, but editors add and drop both after annotation."""
    text = read_text(path, encoding, keep_line_ends=True)
    plain = text.replace("\r\n", "\n")
    readings = list(dict.fromkeys([text, plain, plain.replace("\n", "\r\n")]))
    with path.open("rb") as stream:
        if stream.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8:
            readings += [f" {reading}" for reading in readings]
    return readings


def _entity(match: re.Match[str], place: str) -> _Entity:
    offsets = [int(offset) for offset in re.findall("[0-9]+", match[3])]
    fragments = list(zip(offsets[::2], offsets[1::2], strict=True))
    return _Entity(match[1], match[2], fragments, match[4], place)


def _relation(match: re.Match[str]) -> Relation:
    """Arg1 comes first wherever it stands; roles with other names count in the order written."""
    first, second = match[4], match[6]
    if (match[3].lower(), match[5].lower()) == ("arg2", "arg1"):
        first, second = second, first
    return Relation(match[2], first, second, id=match[1])


def _add_entity(entity: _Entity, text: str, annotations: Annotations) -> None:
    start, end = min(start for start, _ in entity.fragments), max(e for _, e in entity.fragments)
    span = Span(entity.id, entity.type, start, end)
    if not entity.fits(text):
        expected = entity.quote or f"text at {start}..{end}"
        annotations.add_misfit(entity.place, span, expected, entity.found_in(text))
        return
    if len(entity.fragments) > 1:
        annotations.remarks["discontinuous mentions, which take the words in their gaps too"] += 1
    annotations.add_span(entity.place, span)
