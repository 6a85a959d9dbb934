"""TimeML events, in the layouts of TimeBank 1.2, the TempEval tasks and inline ISO-TimeML."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from svmtk_bridge.corpora.document import Document, Range
from svmtk_bridge.corpora.listing import distinct, has_suffix
from svmtk_bridge.corpora.markup import Element, read_xml, scraped
from svmtk_bridge.corpora.output import Output, by_file, new_file
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Span, Standoff
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.files import replacing_files, write_text

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    root = read_xml(path, source.encoding)
    events = list(root.find_all("EVENT"))
    worded = {event.attributes.get("eid") for event in events if event.text.strip()}
    _check(root, events, bool(worded))
    ids: Counter[str] = Counter()
    spans = []
    for event in events:
        given = event.attributes.get("eid")
        fault = "" if event.text.strip() else "the event has no text"
        # In ISO-TimeML, an empty EVENT with the id of another is a further instance of it.
        if not (fault and given and given in worded):
            kind = event.attributes.get("class", "").strip() or "EVENT"
            spans.append(
                Span(distinct(given or "e", ids), kind, event.start, event.end, fault=fault)
            )
    remarks = Counter(
        "MAKEINSTANCE tags of events that are not in the text"
        for tag in root.find_all("MAKEINSTANCE")
        if not ids.keys() & {tag.attributes.get(key) for key in ("eventID", "eventid", "eid")}
    )
    body: list[Range] = []
    for element in root.find_all("TEXT"):
        if not body or element.start >= body[-1][1]:
            body.append((element.start, element.end))
    units = root.find_all("s", "S", "p", "P", "turn", "TURN")
    yield Standoff(
        name,
        remarks=remarks,
        text=root.content,
        place=str(path),
        spans=tuple(spans),
        has_events=True,
        body=tuple(body) or None,
        breaks=tuple(edge for unit in units for edge in (unit.start, unit.end)),
    )


def _check(root: Element, events: list[Element], has_words: bool) -> None:
    is_timeml = root.tag.casefold() in ("timeml", "tempeval")
    points = not is_timeml or any(e.children or "target" in e.attributes for e in events)
    if root.find("token_anchor") or (events and not has_words and (points or len(events) > 1)):
        raise InputError(
            f"{root.place}: found <{root.tag}> with stand-off events, which enclose no words; "
            "export it as inline TimeML"
        )
    if not is_timeml and not root.find("EVENT", "TEXT"):
        raise InputError(
            f"{root.place}: found <{root.tag}>, not <TimeML>; check {parameter('format')}"
        )
    misspelt = root.find("event", "Event")
    if misspelt:
        raise InputError(f"{misspelt.place}: found <{misspelt.tag}>; TimeML spells it <EVENT>")


def salvage(text: str) -> Iterable[Span]:
    events = enumerate(fields for _, fields in scraped(text, "EVENT", "Event", "event"))
    kinds = {event.get("eid", f"#{at}"): event.get("class", "EVENT") for at, event in events}
    return [Span(id_, kind, 0, 0) for id_, kind in kinds.items()]


def write(output: Output, parts: Iterable[Document]) -> None:
    """A folder with a file for each document, or one `.tml` file for a single document."""
    if not has_suffix(output.path, ".tml"):
        with replacing_files(output.path) as scratch:
            for stem, name, its_parts in by_file(parts):
                with new_file(scratch / f"{stem}.tml") as stream:
                    stream.writelines(_document(name, its_parts, output.typed))
        return
    with write_text(output.path) as stream:
        for number, (_, name, its_parts) in enumerate(by_file(parts)):
            if number:
                raise InputError(
                    f"{output.path}: a TimeML file holds one document, and {name} is a second; "
                    f"name a folder, with {parameter('to', 'timeml')}"
                )
            stream.writelines(_document(name, its_parts, output.typed))


def _document(name: str, parts: Iterable[Document], typed: bool) -> Iterator[str]:
    from xml.sax.saxutils import escape, quoteattr  # Slow to import.

    yield '<?xml version="1.0" encoding="UTF-8"?>\n<TimeML>\n'
    yield f"<DOCID>{escape(_legal(name))}</DOCID>\n<TEXT>"
    numbers = count(1)
    for part in parts:
        text, at = _legal(part.text), 0
        for sentence, mention in ((s, m) for s in part.sentences for m in s.mentions):
            start, end = sentence.characters(mention)
            if start >= at:  # Else a second word of one written token, which has its tag already.
                kind = f" class={quoteattr(_legal(mention.type))}" if typed else ""
                yield f'{escape(text[at:start])}<EVENT eid="e{next(numbers)}"{kind}>'
                yield f"{escape(text[start:end])}</EVENT>"
                at = end
        yield escape(text[at:])
    yield "</TEXT>\n</TimeML>\n"


def _legal(text: str) -> str:
    """XML has no way to write most control characters."""
    return _NOT_XML.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)
