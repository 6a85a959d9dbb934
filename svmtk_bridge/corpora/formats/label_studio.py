"""Label Studio's JSON export: tasks, whose annotations hold labelled regions and relations."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.document import Relation
from svmtk_bridge.corpora.offsets import Quote
from svmtk_bridge.corpora.records import Record, read_records
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Span, Standoff
from svmtk_bridge.errors import InputError


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    for task, numbered in read_records(path, name, source.encoding):
        if task.get("data") is None and task.get("annotation_id") is not None:
            raise InputError(f"{task.place}: JSON-MIN leaves annotations out; export as JSON")
        own_name, texts = task.name("id", numbered), _texts(task.part("data"))
        annotations = Annotations(f"task {own_name}", source.skip_bad)
        versions = task.parts(task.which("annotations", "completions"))
        versions = [each for each in versions if not each.get("was_cancelled")]
        if not versions and not source.streamed:
            remarks = {"tasks without an annotation, left out": 1}
            yield Standoff(own_name, remarks=remarks, place=task.place)
            continue
        versions.sort(key=lambda one: (bool(one.get("ground_truth")), str(one.get("updated_at"))))
        annotations.remarks.update("further annotations of a task, left out" for _ in versions[1:])
        results = versions[-1].parts("result") if versions else []
        text = _add_regions(results, texts, annotations)
        _add_relations([each for each in results if each.get("type") == "relation"], annotations)
        yield annotations.on(own_name, text, task.place)


def _texts(data: Record) -> list[str]:
    """The export does not say which field was shown. The regions decide, and else this order."""
    keys = [key for key, value in data.value.items() if isinstance(value, str)]
    keys.sort(key=lambda key: (key != "text", -len(data.value[key])))
    return [data.text(key) for key in keys or ["text"]]


def _add_regions(results: Sequence[Record], texts: list[str], annotations: Annotations) -> str:
    regions: dict[str, tuple[list[str], Quote]] = {}
    for number, result in enumerate(results, 1):
        if (kind := result.name("type")) == "labels":
            value = result.part("value")
            quote = None if value.get("text") is None else value.text("text")
            if quote and not any("\\n" in text for text in texts):
                quote = quote.replace("\\n", "\n")
            fragments = [(value.field("start", int), value.field("end", int))]
            own: tuple[list[str], Quote] = [], Quote(fragments, quote, result.place)
            regions.setdefault(result.name("id", f"#{number}"), own)[0].extend(_labels(value))
        elif kind != "relation":
            annotations.remarks[f"results of the type {kind}, not read"] += 1
    mentions = [(id_, (*labels, "Entity")[0], quote) for id_, (labels, quote) in regions.items()]
    for id_, (labels, region) in regions.items():
        for number, label in enumerate(labels[1:], 2):
            span = Span(f"{id_}~{number}", label, 0, 0, fault="a further label of one region")
            annotations.add_span(region.place, span)
    return annotations.add_quotes(mentions, texts)


def _add_relations(results: Sequence[Record], annotations: Annotations) -> None:
    for number, result in enumerate(results, 1):
        first, second = result.name("from_id"), result.name("to_id")
        if (direction := result.name("direction", "right")) not in ("right", "left", "bi"):
            raise InputError(
                f"{result.place}: the direction {direction!r} is not right, left or bi"
            )
        if direction == "left":
            first, second = second, first
        for label in _labels(result) or ["relation"]:
            relation = Relation(label, first, second, id=f"R{number}", symmetric=direction == "bi")
            annotations.add_relation(result.place, relation)


def _labels(record: Record) -> list[str]:
    labels = record.strings("labels") if record.get("labels") else []
    return [label.strip() for label in labels if label.strip()]
