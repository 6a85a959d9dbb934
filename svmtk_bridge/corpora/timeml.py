"""TimeML events, in the layouts of TimeBank 1.2 and the TempEval tasks."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from svmtk_bridge.corpora.markup import read_xml
from svmtk_bridge.corpora.standoff import Span, Standoff
from svmtk_bridge.corpora.treebank import distinct
from svmtk_bridge.errors import InputError


def read_timeml(path: Path, name: str, encoding: str, skip_bad: bool) -> Iterator[Standoff]:
    root, text = read_xml(path, encoding)
    if root.tag.casefold() not in ("timeml", "tempeval") and not root.find("EVENT", "TEXT"):
        raise InputError(f"{root.place}: found <{root.tag}>, not <TimeML>; check --from")
    if misspelt := root.find("event", "Event"):
        raise InputError(f"{misspelt.place}: found <{misspelt.tag}>; TimeML spells it <EVENT>")
    ids: Counter[str] = Counter()
    spans = []
    for event in root.find_all("EVENT"):
        event_id = distinct(event.attributes.get("eid", "e"), ids)
        event_class = event.attributes.get("class", "").strip() or "EVENT"
        fault = "" if text[event.start : event.end].strip() else "the event has no text"
        spans.append(Span(event_id, event_class, event.start, event.end, fault=fault))
    remarks: Counter[str] = Counter()
    for instance in root.find_all("MAKEINSTANCE"):
        if instance.attributes.get("eventID") not in ids:
            remarks["MAKEINSTANCE tags of events that are not in the text"] += 1
    body: list[tuple[int, int]] = []
    for element in root.find_all("TEXT"):
        if not body or element.start >= body[-1][1]:
            body.append((element.start, element.end))
    units = root.find_all("s", "S", "p", "P", "turn", "TURN")
    breaks = tuple(edge for unit in units for edge in (unit.start, unit.end))
    yield Standoff(
        name,
        str(path),
        text,
        tuple(spans),
        remarks=remarks,
        body=tuple(body) or None,
        breaks=breaks,
    )
