"""ACE entity and relation mentions: APF 2.0 (ACE-2, 2003), 4.0 (2004) and 5.1.1 (2005)."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

from svmtk_bridge.corpora.alignment import skeleton
from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.document import Relation
from svmtk_bridge.corpora.formats import sgm
from svmtk_bridge.corpora.listing import annotation_files, bare_name, beside
from svmtk_bridge.corpora.markup import Element, read_xml, scraped
from svmtk_bridge.corpora.offsets import Quote, characters, fit, utf16
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Span, Standoff
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.files import read_text

SUFFIXES = (".apf.xml", ".rdc.xml")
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


def choose(files: list[Path]) -> list[Path]:
    """Each document once: of ACE 2005's annotation passes, the last."""
    chosen: dict[tuple[str, Path], Path] = {}
    suffixes = (*SUFFIXES, ".sgm.tmx.rdc.apf.xml", ".sgm.tmx.rdc.xml")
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


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    root = read_xml(path, source.encoding)
    if root.tag != "source_file":
        raise InputError(
            f"{root.place}: found <{root.tag}>, not APF's <source_file>; "
            f"check {parameter('format')}"
        )
    text_file = beside(path, ".sgm")
    mentions = [
        (entity, mention, _quotes(mention))
        for entity in root.find_all("entity")
        for mention in entity.find_all("entity_mention")
    ]
    reading, offsets = _best_reading(
        read_text(text_file, source.encoding, keep_line_ends=True),
        [quote for _, _, quotes in mentions for quote in quotes],
    )
    annotations = Annotations(text_file.name, source.skip_bad)
    if _has_later_pass(path):
        annotations.remarks["documents of an annotation pass that is not the last"] = 1
    for entity, mention, given in mentions:
        quotes = [quote.counted(offsets) for quote in given]
        span = _span(entity, mention, quotes)
        misfits = [quote for quote in quotes if not quote.fits(reading.text, skeleton)]
        if misfits:
            annotations.add_misfit(span, misfits[0], reading.text)
        else:
            annotations.add_span(mention.place, span)
    for relation in root.find_all("relation"):
        _add_relation(relation, annotations)
    standoff = annotations.on(name, reading.text, str(path), escaped=reading.escaped)
    body = sgm.body(reading, [span.whole for span in standoff.spans if not span.fault])
    yield replace(standoff, body=body)


def salvage(text: str) -> Iterator[Span | Relation]:
    """A mention has the types of the entity or the relation whose tag came last."""
    owner: dict[str, str] = {}
    for tag, fields in scraped(text, "entity", "entity_mention", "relation", "relation_mention"):
        id_, kind, subtype = fields.get("ID", ""), owner.get("TYPE", ""), owner.get("SUBTYPE", "")
        if tag == "entity_mention":
            yield Span(id_, kind, 0, 0, subtype)
        elif tag == "relation_mention":
            yield Relation(kind, "", "", subtype, owner.get("CLASS") == "IMPLICIT", id_)
        else:
            owner = fields


def _best_reading(source: str, quotes: Sequence[Quote]) -> tuple[sgm.Reading, Sequence[int]]:
    reading, unit = max(
        product(sgm.readings(source), (characters,) if source.isascii() else (characters, utf16)),
        key=lambda choice: fit(quotes, choice[0].text, choice[1], skeleton),
    )
    return reading, unit(reading.text)


def _quotes(mention: Element) -> list[Quote]:
    """The head and the extent, in that order, as far as they are there and are text."""
    parts = (mention.find("head"), mention.find("extent"))
    elements = (part.find("charseq", "charspan") for part in parts if part)
    return [_quote(element) for element in elements if element]


def _quote(element: Element) -> Quote:
    """Early versions write the offsets as children, and the text in a comment."""
    start = element.whole_number("START", element.text_of("start") or None)
    end = element.whole_number("END", element.text_of("end") or None)
    if element.children:
        in_comment = _QUOTED_IN_COMMENT.fullmatch(element.comment)
        text = in_comment[1] if in_comment else None
    else:
        text = element.text.strip() or None
    return Quote([(start, end + (element.tag == "charseq"))], text, element.place)


def _span(entity: Element, mention: Element, quotes: Sequence[Quote]) -> Span:
    kind = entity.text_of("entity_type").strip() or entity.require("TYPE")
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
    start, end = quotes[0].fragments[0]
    return replace(span, start=start, end=end, extent=quotes[-1].fragments[0])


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
