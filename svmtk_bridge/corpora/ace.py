"""ACE entity and relation mentions: APF 2.0 (ACE-2, 2003), 4.0 (2004) and 5.1.1 (2005)."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from svmtk_bridge.corpora import sgm
from svmtk_bridge.corpora.alignment import skeleton
from svmtk_bridge.corpora.document import Relation
from svmtk_bridge.corpora.faults import Annotations
from svmtk_bridge.corpora.listing import annotation_files, bare_name, beside
from svmtk_bridge.corpora.markup import Element, read_xml
from svmtk_bridge.corpora.standoff import Span, Standoff
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import read_text

ACE_SUFFIXES = (".apf.xml", ".rdc.xml")
_PASSES = ("timex2norm", "adj", "fp2", "fp1")
_SHORT_NAMES = {
    "NAME": "NAM",
    "NOMINAL": "NOM",
    "PRONOUN": "PRO",
    "PERSON": "PER",
    "ORGANIZATION": "ORG",
    "LOCATION": "LOC",
    "FACILITY": "FAC",
}
_QUOTED_IN_COMMENT = re.compile(r'\s*string\s*=\s*"(.*)"\s*', re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Quote:
    """Offsets, and the text that the file says is there, if it says."""

    start: int
    end: int
    text: str | None
    place: str

    def fits(self, text: str) -> bool:
        if not 0 <= self.start < self.end <= len(text):
            return False
        return self.text is None or skeleton(self.text) == skeleton(text[self.start : self.end])

    def is_whole_words(self, text: str) -> bool:
        edges = (text[max(0, edge - 1) : edge + 1] for edge in (self.start, self.end))
        found = text[self.start : self.end]
        return found == found.strip() and not any(edge.isalnum() for edge in edges)


def choose_ace(files: list[Path]) -> list[Path]:
    """Each document once: of ACE 2005's annotation passes, the last."""
    chosen: dict[tuple[str, Path], Path] = {}
    suffixes = (*ACE_SUFFIXES, ".sgm.tmx.rdc.apf.xml", ".sgm.tmx.rdc.xml")
    for file in annotation_files(files, ".sgm", *suffixes):
        folder = file.absolute().parent
        key = bare_name(file.name), folder.parent if folder.name.lower() in _PASSES else folder
        chosen[key] = min(chosen.get(key, file), file, key=_pass_rank)
    return list(chosen.values())


def _pass_rank(file: Path) -> int:
    folder = file.absolute().parent.name.lower()
    return _PASSES.index(folder) if folder in _PASSES else len(_PASSES)


def _has_later_pass(file: Path) -> bool:
    later = _PASSES[: _pass_rank(file) % len(_PASSES)]
    return any((file.absolute().parent.parent / name).is_dir() for name in later)


def read_ace(path: Path, name: str, encoding: str, skip_bad: bool) -> Iterator[Standoff]:
    root, content = read_xml(path, encoding)
    if root.tag != "source_file":
        raise InputError(f"{root.place}: found <{root.tag}>, not APF's <source_file>; check --from")
    source = beside(path, ".sgm")
    mentions = [
        (entity, mention, _quotes(mention, content))
        for entity in root.find_all("entity")
        for mention in entity.find_all("entity_mention")
    ]
    reading = _best_reading(
        read_text(source, encoding, keep_line_ends=True),
        [quote for _, _, quotes in mentions for quote in quotes],
    )
    annotations = Annotations(source.name, skip_bad)
    if _has_later_pass(path):
        annotations.remarks["documents of an annotation pass that is not the last"] = 1
    for entity, mention, quotes in mentions:
        span = _span(entity, mention, quotes, content)
        if misfit := next((quote for quote in quotes if not quote.fits(reading.text)), None):
            expected = misfit.text or f"text at {misfit.start}..{misfit.end - 1}"
            found = reading.text[max(0, misfit.start) : misfit.end]
            annotations.add_misfit(misfit.place, span, expected, found)
        else:
            annotations.add_span(mention.place, span)
    for relation in root.find_all("relation"):
        _add_relation(relation, annotations)
    standoff = annotations.on(reading.text, str(path))
    body = sgm.body(reading, [span.whole for span in standoff.spans if not span.fault])
    yield replace(standoff, name=name, body=body, escaped=reading.escaped)


def _best_reading(source: str, quotes: Sequence[_Quote]) -> sgm.Reading:
    readings = list(sgm.readings(source))
    if len(readings) == 1:
        return readings[0]
    return max(
        readings,
        key=lambda reading: (
            sum(quote.fits(reading.text) for quote in quotes),
            sum(quote.is_whole_words(reading.text) for quote in quotes),
        ),
    )


def _quotes(mention: Element, content: str) -> list[_Quote]:
    """The head and the extent, in that order, as far as they are there and are text."""
    parts = (mention.find("head"), mention.find("extent"))
    elements = (part.find("charseq", "charspan") for part in parts if part)
    return [_quote(element, content) for element in elements if element]


def _quote(element: Element, content: str) -> _Quote:
    start, end = (_offset(element, name, content) for name in ("start", "end"))
    if element.children:
        in_comment = _QUOTED_IN_COMMENT.fullmatch(element.comment)
        text = in_comment[1] if in_comment else None
    else:
        text = content[element.start : element.end].strip() or None
    return _Quote(start, end + (element.tag == "charseq"), text, element.place)


def _offset(element: Element, name: str, content: str) -> int:
    child = element.find(name)
    value = content[child.start : child.end].strip() if child else element.require(name.upper())
    if not re.fullmatch(r"-?[0-9]{1,12}", value):
        raise InputError(f"{element.place}: the {name} is {value[:20]!r}; write a whole number")
    return int(value)


def _span(entity: Element, mention: Element, quotes: Sequence[_Quote], content: str) -> Span:
    child = entity.find("entity_type")
    kind = content[child.start : child.end].strip() if child else entity.require("TYPE")
    mention_type = mention.attributes.get("TYPE", "")
    span = Span(
        mention.require("ID"),
        _SHORT_NAMES.get(kind, kind),
        0,
        0,
        entity.attributes.get("SUBTYPE", ""),
        _SHORT_NAMES.get(mention_type, mention_type),
    )
    if not quotes:
        return replace(span, fault="a mention has no character offsets")
    head, extent = quotes[0], quotes[-1]
    return replace(span, start=head.start, end=head.end, extent=(extent.start, extent.end))


def _add_relation(element: Element, annotations: Annotations) -> None:
    mentions = list(element.find_all("relation_mention"))
    if not mentions:
        annotations.remarks["relations without a mention in the text, such as METONYMY"] += 1
    for mention in mentions:
        arguments: dict[str, list[str]] = {"1": [], "2": []}
        for argument in mention.find_all("rel_mention_arg", "relation_mention_argument"):
            number = argument.require("ROLE", "ARGNUM").lower().removeprefix("arg-")
            if number in arguments:
                arguments[number].append(argument.require("REFID", "ENTITYMENTIONID", "MENTIONID"))
        relation = Relation(
            element.require("TYPE"),
            next(iter(arguments["1"]), ""),
            next(iter(arguments["2"]), ""),
            element.attributes.get("SUBTYPE", ""),
            element.attributes.get("CLASS") == "IMPLICIT",
            mention.attributes.get("ID") or element.require("ID"),
        )
        if len(arguments["1"]) == len(arguments["2"]) == 1:
            annotations.add_relation(mention.place, relation)
        else:
            annotations.refuse(mention.place, f"{relation.id} needs one Arg-1 and one Arg-2")
            annotations.add_unplaced(relation, "it does not have two arguments")
