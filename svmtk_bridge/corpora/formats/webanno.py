"""WebAnno TSV 3, as INCEpTION and WebAnno export it: a token a line, and columns for each layer."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.columns import ColumnError, find_column, plain
from svmtk_bridge.corpora.document import Relation
from svmtk_bridge.corpora.listing import find_files, nothing_in
from svmtk_bridge.corpora.offsets import utf16
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Span, Standoff, joined
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.files import read_lines

_FIRST_COLUMN = 3
"""The layers' columns follow a token's id, its offsets and its text."""
_LAYER = re.compile(r"#T_(SP|CH|RL)=(.*)")
_UNIT = re.compile(r"[0-9]+-[0-9]+(\.[0-9]+)?\t([0-9]{1,12})-([0-9]{1,12})\t")
_STACKED = re.compile(r"(?:\\.|[^|])+")
_VALUE = re.compile(r"((?:\\.|.)*?)(?:\[([0-9]+)\])?")
_SOURCE = re.compile(r"([0-9]+-[0-9]+(?:\.[0-9]+)?)(?:\[([0-9]+)_([0-9]+)\])?")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_GRAMMAR = re.compile(r".*\.dkpro\.core\.api\.(lexmorph|segmentation|syntax|transform|pdf)\..*")
"""The built-in layers for parts of speech, lemmas, dependencies and the like."""
_TYPE_FEATURES = ("value", "label")


@dataclass(frozen=True, slots=True)
class _Layer:
    kind: str
    """SP for spans, CH for chains, or RL for relations."""
    name: str
    features: dict[int, str]
    """By their columns."""
    columns: range

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    def plain_columns(self) -> list[int]:
        """Those that may hold a type: no link, no link's target, and no id in a knowledge base."""
        columns = []
        for column, name in self.features.items():
            is_target = self.features.get(column - 1, "").startswith("ROLE_")
            if not (is_target or name.startswith(("ROLE_", "BT_")) or name == "identifier"):
                columns.append(column)
        return columns


@dataclass(frozen=True, slots=True)
class _Unit:
    """A token or a part of one. Its offsets count UTF-16 units until it is placed in our text."""

    place: str
    cells: list[str]
    start: int
    end: int

    @property
    def id(self) -> str:
        return self.cells[0]


@dataclass(slots=True)
class _Sentence:
    lines: list[str] = field(default_factory=list)
    units: list[_Unit] = field(default_factory=list)


def choose(files: list[Path]) -> list[Path]:
    """A project's export also has each document as it was before the annotators corrected it."""
    worked_on = []
    for file in files:
        is_source = file.parent.name == "source" and (file.parent.parent / "annotation").is_dir()
        if not (is_source or file.name.startswith("INITIAL_CAS")):
            worked_on.append(file)
    return worked_on or files


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    layers, sentences = _scan(path, source.encoding)
    texts = [_unescaped("\n".join(sentence.lines)) for sentence in sentences]
    text, body = joined(texts, "\n")
    units: list[_Unit] = []
    for sentence, sentence_text, (start, _) in zip(sentences, texts, body, strict=True):
        units += _placed(sentence.units, sentence_text, start)

    annotations = Annotations(name, source.skip_bad)
    type_columns = _type_columns(layers, str(path), source)
    mentions = _Mentions(annotations)
    read_spans = [each for each in layers if each.kind == "SP" and each.name in type_columns]
    for layer in read_spans:
        mentions.add_layer(layer, type_columns[layer.name], units)
    for layer in layers:
        bases = _bases(layer, layers, read_spans)
        if bases and layer.name in type_columns:
            _add_relations(layer, type_columns[layer.name], bases, units, mentions, annotations)
        elif layer not in read_spans:
            _count_unread(layer, units, annotations)

    is_curated = name.endswith("CURATION_USER") or path.absolute().parent.parent.name == "curation"
    yield annotations.on(name, text, str(path), body=body, is_split=True, is_curated=is_curated)


def _scan(path: Path, encoding: str) -> tuple[list[_Layer], list[_Sentence]]:
    layers: list[_Layer] = []
    sentences: list[_Sentence] = []
    width = _FIRST_COLUMN
    has_format = False
    for number, line in read_lines(path, encoding):
        place = f"{path}:{number}"
        if not line.strip():
            continue
        if not has_format and not line.startswith("#FORMAT=WebAnno TSV 3"):
            raise InputError(
                f"{place}: found {line[:60]!r}, not #FORMAT=WebAnno TSV 3; export in that format"
            )
        has_format = True
        declared, unit = _LAYER.fullmatch(line.strip()), _UNIT.match(line)
        if declared:
            layer_name, *features = declared[2].split("|")
            # A layer without features still takes a column.
            columns = range(width, width + max(1, len(features)))
            named = {column: each for column, each in enumerate(features, width) if each}
            layers.append(_Layer(declared[1], layer_name, named, columns))
            width = columns.stop
        elif line.startswith("#Text="):
            if not sentences or sentences[-1].units:
                sentences.append(_Sentence())
            sentences[-1].lines.append(line.removeprefix("#Text=").rstrip("\t"))
        elif unit and sentences:
            cells = [cell.strip(" ") for cell in line.rstrip(" \t").split("\t")]
            # A file without layers may still have a column of placeholders.
            if len(cells) < width or any(cell != "_" for cell in cells[width:]):
                raise InputError(f"{place}: found {len(cells)} columns, and the header has {width}")
            sentences[-1].units.append(_Unit(place, cells, int(unit[2]), int(unit[3])))
        elif not line.startswith("#"):
            raise InputError(
                f"{place}: found {line[:60]!r}; after a #Text= line, each token has an id such as "
                f"1-2, offsets such as 4-9, and its text, with tabs between them"
            )
    if not has_format:
        raise nothing_in([path])
    return layers, sentences


def _unescaped(text: str) -> str:
    """Versions before 3.2 write UTF-16 units as Java does."""

    def character(match: re.Match[str]) -> str:
        if len(match[1]) > 1:
            return chr(int(match[1][1:], 16))
        return _CONTROLS.get(match[1], match[1])

    units = _ESCAPE.sub(character, text).encode("utf-16-le", "surrogatepass")
    return units.decode("utf-16-le", "replace")


def _placed(units: Sequence[_Unit], text: str, shift: int) -> Iterator[_Unit]:
    """A sentence's units, with offsets in the document's characters. It begins at `shift`."""
    offsets = utf16(text)
    token_start = cursor = 0
    for unit in units:
        relative = unit.start - units[0].start
        stated = offsets[relative] if 0 <= relative < len(offsets) else len(text)
        is_part = "." in unit.id
        earliest = token_start if is_part else cursor
        # Some writers escape the token, and some pad the sentence, so that its offsets are off.
        forms = unit.cells[2], _unescaped(unit.cells[2])
        found = [(stated, form) for form in forms if text.startswith(form, stated)]
        found += [(text.find(form, earliest), form) for form in forms]
        found = [(start, form) for start, form in found if start >= earliest]
        # Only a part of a token may be empty, for an annotation without width.
        if not found or not (unit.cells[2] or is_part):
            raise InputError(
                f"{unit.place}: the token {unit.cells[2][:40]!r} is not in its sentence's #Text= "
                f"line; export the file again, and do not edit it"
            )
        start, form = found[0]
        if not is_part:
            token_start, cursor = start, start + len(form)
        yield replace(unit, start=shift + start, end=shift + start + len(form))


def _type_columns(layers: Sequence[_Layer], place: str, source: Source) -> dict[str, int | None]:
    """The layers to read, by name, each with the column of its types if it has one."""
    label = source.label
    chosen = []
    choices = label.split(",") if label else []
    for choice in choices:
        try:
            chosen.append(_chosen(layers, choice, place))
        except ColumnError:
            # A file leaves out the layers that it has no annotations of.
            if choice not in source.memo:
                source.memo[choice] = _chosen_in_another_file(choice, source)
            if source.memo[choice]:
                chosen.append(source.memo[choice])
            elif not source.streamed:
                raise
    columns: dict[str, int | None] = {}
    for kind in ("SP", "RL"):
        usual = [(layer, None) for layer in layers if not _GRAMMAR.fullmatch(layer.name)]
        for layer, column in [each for each in chosen if each[0].kind == kind] or usual:
            if layer.kind == kind and layer in layers:
                columns[layer.name] = column or _usual_column(layer, place, label)
    return columns


def _chosen(layers: Sequence[_Layer], choice: str, place: str) -> tuple[_Layer, int | None]:
    """A layer by its name, or a feature by its name or by its column's number."""
    for layer in layers:
        if plain(choice) in (plain(layer.name), plain(layer.short_name)):
            return layer, None
    names = ["id", "offsets", "token"]
    for layer in layers:
        names += [layer.features.get(column, layer.short_name) for column in layer.columns]
    column = find_column(names, choice.strip(), "label", place)
    for layer in layers:
        if column in layer.columns and layer.kind != "CH":
            return layer, column
    raise ColumnError(f"{place}: column {column + 1} belongs to no layer of spans or relations")


def _chosen_in_another_file(choice: str, source: Source) -> tuple[_Layer, int | None] | None:
    for file in find_files(source.inputs, (".tsv",)):
        with suppress(InputError):
            return _chosen(_scan(file, source.encoding)[0], choice, str(file))
    return None


def _usual_column(layer: _Layer, place: str, label: str | None) -> int | None:
    columns = layer.plain_columns()
    columns = [c for c in columns if plain(layer.features[c]) in _TYPE_FEATURES] or columns
    if len(columns) > 1:
        names = [layer.features[column] for column in columns]
        example = f"{label},{names[0]}" if label else names[0]
        raise ColumnError(
            f"{place}: the types of the layer {layer.short_name} could be its feature "
            f"{' or '.join(names)}; choose one, as in {parameter('label', example)}"
        )
    return columns[0] if columns else None


def _values(cell: str) -> list[tuple[str, str]]:
    """A cell's stacked annotations: each one's value, and its number if it needs one."""
    if cell == "_":
        return []
    values = []
    for written in _STACKED.findall(cell):
        match = _VALUE.fullmatch(written)
        assert match, "the pattern matches any text"
        value = "" if match[1] in ("*", "_") else _unescaped(match[1]).strip()
        values.append((value, match[2] or ""))
    return values


def _annotations_at(unit: _Unit, layer: _Layer, column: int | None) -> list[tuple[str, str]]:
    """The type and number of each annotation. Without a value, its type is the layer's name."""
    values = _values(unit.cells[column]) if column else []
    if not values:
        # Another feature, or the layer's placeholder, may still show that there is one.
        others = [c for c in layer.columns if c in layer.plain_columns() or c == layer.columns[0]]
        stacks = (_values(unit.cells[other]) for other in others)
        values = [("", number) for _, number in max(stacks, key=len)]
    return [(value or layer.short_name, number) for value, number in values]


class _Mentions:
    """The spans of a document, as relations refer to them: by a token, and maybe a number."""

    def __init__(self, annotations: Annotations) -> None:
        self._annotations = annotations
        self._at: dict[tuple[str, str], dict[str, str]] = {}
        """For a layer's name and a unit's id, the id of the span with each number."""

    def add_layer(self, layer: _Layer, column: int | None, units: Sequence[_Unit]) -> None:
        spans = self._annotations.spans
        numbered: dict[str, str] = {}
        links = [c for c, name in layer.features.items() if name.startswith("ROLE_")]
        for unit in units:
            for type_, number in _annotations_at(unit, layer, column):
                if number in numbered:
                    id_ = numbered[number]
                    start, end = min(spans[id_].start, unit.start), max(spans[id_].end, unit.end)
                    spans[id_] = replace(spans[id_], start=start, end=end)
                else:
                    id_ = f"T{len(spans) + 1}"
                    self._annotations.add_span(unit.place, Span(id_, type_, unit.start, unit.end))
                    if any(re.search("[0-9]-[0-9]", unit.cells[link + 1]) for link in links):
                        self._annotations.remarks["mentions whose links (slots) are not read"] += 1
                if number:
                    numbered[number] = id_
                self._at.setdefault((layer.name, unit.id), {})[number] = id_

    def find(self, layers: Sequence[_Layer], unit: str, number: str) -> str:
        """The id of the span. If there is no such one, it is the reference, for the message."""
        stacked: dict[str, str] = {}
        for layer in layers:
            stacked |= self._at.get((layer.name, unit), {})
        if number in stacked:
            return stacked[number]
        if not number and len(stacked) == 1:
            return next(iter(stacked.values()))
        return f"{unit}[{number}]" if number else unit


def _bases(layer: _Layer, layers: Sequence[_Layer], read_spans: list[_Layer]) -> list[_Layer]:
    """Of the span layers that are read, those whose mentions a relation layer joins."""
    if layer.kind != "RL":
        return []
    base = layer.features.get(layer.columns[-1], "").removeprefix("BT_")
    if any(other.name == base for other in layers):
        return [other for other in read_spans if other.name == base]
    return read_spans


def _add_relations(
    layer: _Layer,
    column: int | None,
    bases: Sequence[_Layer],
    units: Sequence[_Unit],
    mentions: _Mentions,
    annotations: Annotations,
) -> None:
    """A relation stands in the row of its target, and its last column names its source."""
    count = 0
    for unit in units:
        cell = unit.cells[layer.columns[-1]]
        sources = [] if cell == "_" else cell.split("|")
        types = [value for value, _ in _values(unit.cells[column])] if column else []
        if types and len(types) != len(sources):
            raise InputError(f"{unit.place}: found {len(types)} relations, {len(sources)} sources")
        for written, type_ in zip(sources, types or [""] * len(sources), strict=True):
            source = _SOURCE.fullmatch(written)
            if not source:
                raise InputError(
                    f"{unit.place}: a relation's source is {written[:40]!r}; write 1-2"
                )
            # The number 0 stands for a span that needs none.
            first = mentions.find(bases, source[1], (source[2] or "").lstrip("0"))
            second = mentions.find(bases, unit.id, (source[3] or "").lstrip("0"))
            count += 1
            id_ = f"{layer.short_name}{count}"
            relation = Relation(type_ or layer.short_name, first, second, id=id_)
            annotations.add_relation(unit.place, relation)


def _count_unread(layer: _Layer, units: Sequence[_Unit], annotations: Annotations) -> None:
    found = set()
    for unit in units:
        for index, (_, number) in enumerate(_annotations_at(unit, layer, None)):
            if layer.kind == "CH":
                # A chain's members share its number, and differ in their links.
                found.add(f"{number} {unit.cells[layer.columns[-1]]}")
            else:
                found.add(number or f"{unit.id} {index}")
    if found:
        annotations.remarks[f"annotations of the layer {layer.short_name}, not read"] += len(found)
