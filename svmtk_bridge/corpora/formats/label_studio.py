"""Label Studio's JSON export: tasks, whose annotations hold classes, regions and relations."""

import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.classes import class_names
from svmtk_bridge.corpora.columns import ColumnError, find_column
from svmtk_bridge.corpora.copies import merge_copies
from svmtk_bridge.corpora.document import Relation
from svmtk_bridge.corpora.formats.suggestions import text_fields
from svmtk_bridge.corpora.offsets import Quote, characters, fit, utf16
from svmtk_bridge.corpora.records import Record, read_records
from svmtk_bridge.corpora.rows import plain_fields, record_layout
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Span, Standoff
from svmtk_bridge.errors import InputError, parameter

_SUBMITTED = ("annotations", "completions")
_CLASS_TYPES = ("choices", "taxonomy", "rating")
_ADDRESS = re.compile(r"\s*(?:[a-z][a-z0-9+.-]*://\S+|(?:[\w.~-]*/)+[^/\s]+\.\w{1,5})\s*")
_UPLOAD = re.compile(r"\s*/(?:data/(?:upload|local-files)|storage-data/uploaded)/.*\s*")


@dataclass(frozen=True, slots=True)
class _Task:
    name: str
    data: Record
    versions: list[Record]
    """The annotations that count, one for each annotator."""
    superseded: int

    def results(self) -> Iterator[Record]:
        for version in self.versions:
            yield from version.parts("result")

    def text(self, key: str) -> str:
        """A task may lack one of a project's fields."""
        return self.data.text(key) if isinstance(self.data.get(key), str) else ""


_Marked = list[tuple[_Task, list[Quote]]]
"""Tasks, each with some of its regions."""


@dataclass(frozen=True, slots=True)
class _Project:
    """What an export leaves unsaid: how the project showed its tasks."""

    fields: list[str]
    """The keys of the data that hold the texts."""
    field_of: dict[str, str]
    """The field behind each `to_name`."""
    controls: list[str]
    """The `from_name`s whose results are read."""
    unread_fields: list[str]
    """Other fields with sentences, which the annotators of classes may have seen too."""
    row_keys: list[str]
    """The fields that labelling writes back."""


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    records = list(read_records(path, name, source.encoding))
    if not records:
        return
    # An export has a list of annotations in each task, even if that is empty.
    is_export = any(record.get(key) is not None for record, _ in records for key in _SUBMITTED)
    keys = _SUBMITTED if is_export else ("predictions",)
    tasks = [_task(record, numbered, keys) for record, numbered in records]
    if not (is_export or source.streamed) and any(task.versions for task in tasks):
        warnings.warn(
            f"{path}: this file is for importing, and no export; its predictions are read as "
            f"annotations, though nobody may have checked them",
            stacklevel=2,
        )
    source = replace(source, text=text_fields(tasks[0].data, source))
    project = _project(tasks, str(path), source)
    for task in tasks:
        if source.streamed:
            versions = task.versions or [Record({}, task.data.place)]
            yield merge_copies([_document(task, each, project, source) for each in versions])
        elif task.versions:
            yield from (_document(task, each, project, source) for each in task.versions)
        else:
            remarks = {"tasks without an annotation, left out": 1}
            yield Standoff(task.name, remarks=remarks, place=task.data.place)


def _task(record: Record, numbered: str, keys: Sequence[str]) -> _Task:
    """Take the ground truth if there is one, and else each annotator's last annotation."""
    if record.get("data") is None and record.get("annotation_id") is not None:
        raise InputError(f"{record.place}: JSON-MIN leaves annotations out; export as JSON")
    submitted = record.parts(record.which(*keys))
    submitted = [each for each in submitted if not each.get("was_cancelled")]
    truths = [each for each in submitted if each.get("ground_truth")]
    latest = {}
    for version in sorted(truths or submitted, key=lambda each: str(each.get("updated_at"))):
        # An annotation without its annotator's id stands alone.
        latest[str(version.get("completed_by") or id(version))] = version
    versions = list(latest.values())
    name = record.name("id", numbered)
    return _Task(name, record.part("data"), versions, len(submitted) - len(versions))


def _is_region(result: Record) -> bool:
    return result.name("type") == "labels"


def _is_class(result: Record) -> bool:
    """A choice that has offsets is about one region, and not about the text."""
    return result.name("type") in _CLASS_TYPES and result.part("value").get("start") is None


def _control(result: Record) -> str:
    return result.name("from_name", result.name("type"))


def _targets(result: Record) -> list[str]:
    return [name.strip() for name in result.name("to_name", "text").split(",")]


def _project(tasks: Sequence[_Task], place: str, source: Source) -> _Project:
    controls = _controls([result for task in tasks for result in task.results()], place, source)
    quotes = _quotes_by_target(tasks, controls)
    has_regions = any(quotes.values())

    keys = list(dict.fromkeys(key for task in tasks for key in task.data.value))
    chosen = [keys[find_column(keys, name, "text", place, "field")] for name in source.texts]
    keys = [key for key in keys if any(task.text(key) for task in tasks)]
    if not keys:
        raise InputError(f'{place}: no task has a text in its "data"')
    field_of = {}
    for target, marked in (quotes or {"text": []}).items():
        if marked or not (chosen or has_regions):
            field_of[target] = _shown_field(target, marked, keys, chosen, tasks)
    fields = chosen or [key for key in keys if key in field_of.values()]
    if has_regions or not chosen:
        _refuse_addresses(fields, tasks)
    unread = []
    if not (chosen or has_regions):
        unread = [key for key in keys if key not in fields and _has_sentences(key, tasks)]
    return _Project(fields, field_of, controls, unread, plain_fields(task.data for task in tasks))


def _quotes_by_target(tasks: Sequence[_Task], controls: Sequence[str]) -> dict[str, _Marked]:
    """Each `to_name` of these controls, with its regions. One that only has classes has none."""
    quotes: dict[str, _Marked] = {}
    for task in tasks:
        regions: dict[str, list[Quote]] = {}
        for result in task.results():
            if _control(result) in controls and (_is_region(result) or _is_class(result)):
                for target in _targets(result):
                    quotes.setdefault(target, [])
                    if _is_region(result):
                        regions.setdefault(target, []).append(_quote(result, task))
        for target, marked in regions.items():
            quotes[target].append((task, marked))
    return quotes


def _controls(results: Sequence[Record], place: str, source: Source) -> list[str]:
    """All controls of regions, and the one that gives the classes."""
    regions = list(dict.fromkeys(_control(result) for result in results if _is_region(result)))
    classes = list(dict.fromkeys(_control(result) for result in results if _is_class(result)))
    controls = regions + classes
    if source.label and controls and not source.streamed:
        return [controls[find_column(controls, source.label, "label", place, "control")]]
    if len(classes) > 1 and not regions and not source.streamed:
        raise ColumnError(
            f"{place}: the class could be {' or '.join(map(repr, classes))}; choose one, "
            f"as in {parameter('label', classes[0])}"
        )
    return regions if regions and len(classes) > 1 else controls


def _shown_field(
    target: str,
    marked: _Marked,
    keys: Sequence[str],
    chosen: Sequence[str],
    tasks: Sequence[_Task],
) -> str:
    """The field that a `to_name` showed in every task. The two names need not be the same."""
    if len(keys) == 1:
        return keys[0]

    has_words = any(quote.text for _, quotes in marked for quote in quotes)

    def evidence(key: str) -> tuple[int, ...]:
        """In the order of their weight: the regions' words, the names, and the regions' offsets."""
        quoted = fitting = whole_words = 0
        for task, quotes in marked:
            fits, whole = max(fit(quotes, task.text(key), unit) for unit in (characters, utf16))
            quoted += fits if all(quote.text for quote in quotes) else 0
            fitting += fits
            whole_words += whole
        is_named = key == target, key in chosen, key == "text"
        # Quotes that fit no field were marked in a file that the task only points to.
        is_pointer = _has_addresses(key, tasks) and has_words
        return quoted, *is_named, is_pointer, whole_words, fitting, _has_sentences(key, tasks)

    scores = {key: evidence(key) for key in keys}
    best = [key for key in keys if scores[key] == max(scores.values())]
    if len(best) > 1:
        best = [key for key in best if not _has_addresses(key, tasks)] or best[:1]
    if len(best) > 1:
        raise ColumnError(
            f"{tasks[0].data.place}: the text could be the field {' or '.join(map(repr, best))}; "
            f"choose, as in {parameter('text', best[0])}"
        )
    return best[0]


def _is_address(text: str) -> bool:
    return bool(_ADDRESS.fullmatch(text) or _UPLOAD.fullmatch(text))


def _has_addresses(key: str, tasks: Sequence[_Task]) -> bool:
    return sum(_is_address(task.text(key)) for task in tasks) * 2 > len(tasks)


def _has_sentences(key: str, tasks: Sequence[_Task]) -> bool:
    """Whether a field mostly has several words, unlike an id, a date or an address."""
    texts = (task.text(key) for task in tasks)
    wordy = [text for text in texts if re.search(r"[^\W\d]\W{0,9}\s\W{0,9}[^\W\d]", text)]
    return len(wordy) * 2 >= len(tasks) and not _has_addresses(key, tasks)


def _refuse_addresses(fields: Sequence[str], tasks: Sequence[_Task]) -> None:
    """One text among others may be a bare link, but never the path of an uploaded file."""
    for key in fields:
        is_address = _is_address if _has_addresses(key, tasks) else _UPLOAD.fullmatch
        for task in tasks:
            if is_address(task.text(key)):
                raise InputError(
                    f"{task.data.place}: the field {key!r} holds the address of a page or an "
                    f"uploaded file ({task.text(key)[:80]}), and the export lacks its text; put "
                    f"each file's content in the place of its address"
                )


def _document(task: _Task, version: Record, project: _Project, source: Source) -> Standoff:
    place = task.data.place
    texts = [task.text(key) for key in project.fields]
    text, layout = record_layout(task.data, project.row_keys, task.name, texts, source)
    annotations = Annotations(f"task {task.name}", source.skip_bad)
    if task.superseded and version is task.versions[0]:
        annotations.remarks["further annotations of a task, left out"] += task.superseded
    for key in project.unread_fields:
        annotations.remarks[f"tasks whose field {key} is not read; see {parameter('text')}"] += 1

    regions: dict[str, list[Record]] = {key: [] for key in project.fields}
    classes: list[str] = []
    relations, unread_ids = [], set()
    for result in version.parts("result"):
        is_read = _control(result) in project.controls
        field = project.field_of.get(_targets(result)[0])
        if result.name("type") == "relation":
            relations.append(result)
        elif is_read and _is_region(result) and field in regions:
            regions[field].append(result)
        elif is_read and _is_class(result):
            classes += _classes(result)
        elif _is_region(result) or _is_class(result):
            annotations.remarks[f"results of {_control(result)} that were not asked for"] += 1
            unread_ids.add(result.get("id"))
        else:
            annotations.remarks[f"results of the type {result.name('type')}, not read"] += 1

    for key, (start, _) in zip(project.fields, layout["row"].texts, strict=True):
        _add_regions(regions[key], task, key, start, annotations)
    unread_ids -= annotations.spans.keys()
    wanted = [r for r in relations if unread_ids.isdisjoint((r.get("from_id"), r.get("to_id")))]
    if len(wanted) < len(relations):
        annotations.remarks["relations that were not asked for"] += len(relations) - len(wanted)
    _add_relations(wanted, annotations)
    if not (text.strip() or annotations.spans or source.streamed):
        return Standoff(task.name, remarks={"tasks without a text, left out": 1}, place=place)
    is_curated = bool(version.get("ground_truth"))
    return annotations.on(
        task.name, text, place, chosen_classes=tuple(classes), is_curated=is_curated, **layout
    )


def _classes(result: Record) -> tuple[str, ...]:
    """A taxonomy's class is its path, as in `Animal/Bird`."""
    kind, value = result.name("type"), result.part("value")
    if kind == "taxonomy":
        paths = [value.named([path], kind).strings(kind) for path in value.field(kind, list)]
        return class_names(["/".join(path) for path in paths], kind, result.place)
    return class_names(value.get(kind), kind, result.place)


def _quote(region: Record, task: _Task) -> Quote:
    """Label Studio writes a line break in a quote as a backslash and an n."""
    value = region.part("value")
    written = None if value.get("text") is None else value.text("text")
    if written and not any("\\n" in task.text(key) for key in task.data.value):
        written = written.replace("\\n", "\n")
    return Quote([(value.field("start", int), value.field("end", int))], written, region.place)


def _add_regions(
    results: Sequence[Record], task: _Task, field: str, shift: int, annotations: Annotations
) -> None:
    """Results with one id are one region, to which several controls gave labels."""
    quotes: dict[str, Quote] = {}
    labels: dict[str, list[str]] = {}
    for number, result in enumerate(results, len(annotations.spans) + 1):
        id_ = result.name("id", f"#{number}")
        quotes.setdefault(id_, _quote(result, task))
        labels.setdefault(id_, []).extend(_labels(result.part("value")))
    mentions = []
    for id_, quote in quotes.items():
        first, *further = labels[id_] or ["Entity"]
        mentions.append((id_, first, quote))
        for number, label in enumerate(further, 2):
            span = Span(f"{id_}~{number}", label, 0, 0, fault="a further label of one region")
            annotations.add_span(quote.place, span)
    annotations.add_quotes(mentions, [task.text(field)], shift=shift)


def _add_relations(results: Sequence[Record], annotations: Annotations) -> None:
    for number, result in enumerate(results, 1):
        first, second = result.name("from_id"), result.name("to_id")
        direction = result.name("direction", "right")
        if direction not in ("right", "left", "bi"):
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
