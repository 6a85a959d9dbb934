"""Tables: CSV, TSV and JSON Lines. A row holds a text or two, and a class."""

import json
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from statistics import mode
from typing import Any

from svmtk_bridge.corpora.cells import Rows, csv_rows, delimiter_of, tsv_rows, unquoted_rows
from svmtk_bridge.corpora.classes import NO_CLASS, class_names, label_of, with_list_read
from svmtk_bridge.corpora.columns import find_column, plain
from svmtk_bridge.corpora.document import Row
from svmtk_bridge.corpora.formats.ptb import text_or_tree_document
from svmtk_bridge.corpora.header import find_header, sought_names, text_columns
from svmtk_bridge.corpora.records import Record, records_in
from svmtk_bridge.corpora.rows import bad_row, empty_row
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Standoff
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import read_lines
from svmtk_bridge.structures import is_structure_parser

_OPENING = 20
"""The rows in which the header is sought."""
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*')
_JSON_LIST = re.compile(r"\s*\[\s*(\{|$)")
_NUMBER = re.compile(r"[-+]?\d*\.?\d+")
_PRODIGY_KEYS = frozenset({"_input_hash", "_task_hash", "_view_id", "_session_id"})


@dataclass(frozen=True, slots=True)
class _Columns:
    """The indices of the columns that are read."""

    texts: list[int]
    label: int | None
    group: int | None


def read(path: Path, name: str, source: Source, delimiter: str | None = None) -> Iterator[Standoff]:
    """A CSV file's separator is found. A TSV file has a tab as its `delimiter`."""
    lines = (line for _, line in read_lines(path, source.encoding, keep_line_ends=True))
    opening = list(islice(lines, _OPENING))
    first = next((line for line in opening if line.strip()), "")
    declared = _SEPARATOR_LINE.fullmatch(first)  # Excel reads such a line.
    if declared:
        opening[opening.index(first)] = "\n"
        delimiter = declared[1]

    typical = _typical_lines(opening, source)
    # A TSV file that is written again as CSV gets commas.
    written_with = "," if source.format == "tsv" else ""
    if delimiter is None or (not declared and _is_header_without_tabs(typical, source)):
        delimiter = delimiter_of(typical)
    if delimiter == "\t":
        width = mode([line.count("\t") + 1 for line in typical] or [1])
        rows = tsv_rows(chain(opening, lines), width)
    else:
        rows = csv_rows(path, chain(opening, lines), delimiter)
    return _documents(path, name, rows, source, written_with or delimiter)


def _typical_lines(opening: Sequence[str], source: Source) -> list[str]:
    """The lines that show the separator and the width: the header, or else all of them."""
    names = sought_names(source)
    for line in opening:
        if names and names <= {plain(cell) for cell in re.split('[,;\t"]', line)}:
            return [line]
    return [line for line in opening if line.strip()]


def _is_header_without_tabs(lines: Sequence[str], source: Source) -> bool:
    """Whether a file that is named TSV was saved again with commas or semicolons."""
    if len(lines) != 1 or "\t" in lines[0]:
        return False
    return plain(lines[0]) not in sought_names(source)


def _documents(
    path: Path, name: str, rows: Rows, source: Source, delimiter: str
) -> Iterator[Standoff]:
    rows = ((line, cells) for line, cells in rows if any(map(str.strip, cells)))
    opening = list(islice(rows, _OPENING))
    if not opening:
        return
    index = find_header([cells for _, cells in opening], source)
    if index is None:
        width = mode(len(cells) for _, cells in opening)
        columns = _columns([""] * width, f"{path}:{opening[0][0]}", source)
        header = [f"column{number}" for number in range(1, width + 1)]
    else:
        line, header = opening[index]
        del opening[: index + 1]
        columns = _columns(header, f"{path}:{line}", source)
        if index:
            warnings.warn(f"{path}:{line}: the rows above this header are left out", stacklevel=2)
        elif not sought_names(source):
            warnings.warn(f"{path}:{line}: this row is taken as the header", stacklevel=2)

    width = len(header)
    rows = chain(opening, rows)
    labels: list[str] = []
    if columns.label is not None:
        whole = list(rows)
        labels = [cells[columns.label] for _, cells in whole if len(cells) > columns.label]
        rows, source = iter(whole), _knowing_lists(source, labels)
    known = set(map(_kind_of_label, labels)) - {""}
    for number, (line, cells) in enumerate(rows, 1):
        row_name, place = f"{name}-{number}", f"{path}:{line}"
        row = Row(tuple(header), tuple([*cells, *[""] * width][:width]), delimiter=delimiter)
        surplus = max((n for n, cell in enumerate(cells[width:], 1) if cell.strip()), default=0)
        if surplus:
            row = replace(row, label=_shifted_class(cells, columns, surplus))
            others = "others" if index is None else "header"
            problem = (
                f"the row has {len(cells)} cells and the {others} {width}; "
                f"a cell with the separator needs quotes"
            )
            yield bad_row(row_name, row, place, problem, source)
        elif _is_joined(unquoted_rows(cells, delimiter, width), columns, known):
            problem = (
                "two quotes join what look like separate rows or cells; a cell that begins with a "
                "quote of its own needs quotes around it, and each one inside doubled"
            )
            yield bad_row(row_name, row, place, problem, source)
        else:
            yield _document(row_name, row, columns, place, source)


def _is_joined(unquoted: Sequence[Sequence[str]], columns: _Columns, known: set[str]) -> bool:
    """Whether a row, read without its quotes, gives rows that all have a class of the table."""
    if columns.label is None or not unquoted:
        return False
    return all(_kind_of_label(cells[columns.label]) in known for cells in unquoted)


def _kind_of_label(cell: str) -> str:
    """All numbers are of one kind, since a value need not recur."""
    return _NUMBER.sub("0", cell.strip())


def _knowing_lists(source: Source, labels: Iterable[object]) -> Source:
    """If any of these cells lists several classes, every text may have several."""
    lists = map(with_list_read, labels)
    if any(isinstance(each, list) and len(each) > 1 for each in lists):
        return replace(source, has_several_classes=True)
    return source


def _shifted_class(cells: Sequence[str], columns: _Columns, surplus: int) -> str:
    """The class of a row whose text fell into several cells, unless it stands between texts."""
    if columns.label is None:
        return ""
    if columns.label < min(columns.texts):
        return cells[columns.label].strip()
    if columns.label > max(columns.texts):
        return cells[columns.label + surplus].strip()
    return ""


def read_jsonl(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    records: Iterable[tuple[str, Any]] = _json_values(path, source.encoding)
    if not source.streamed:
        records, key = list(records), plain(source.label or "label")
        objects = (value for _, value in records if isinstance(value, dict))
        labels = (cell for each in objects for name, cell in each.items() if plain(name) == key)
        source = _knowing_lists(source, labels)
    text_keys: list[str] = []  # To label, a record may lack a text that earlier ones had.
    for number, (place, value) in enumerate(records, 1):
        if not isinstance(value, dict):
            problem = "the line is not one JSON object"
            yield bad_row(f"{name}-{number}", Row(), place, problem, source)
            continue
        if "label" in value and not (source.label or source.streamed):
            if number > 1:
                raise InputError(f"{place}: has a label, unlike the first line; give all one")
            source = replace(source, label="label")
        value |= {key: None for key in text_keys if plain(key) not in map(plain, value)}
        row = Row(tuple(value), tuple(value.values()))
        columns = _columns(row.header, place, source)
        if source.streamed:
            text_keys = [row.header[index] for index in columns.texts]
        yield _document(f"{name}-{number}", row, columns, place, source)


def _json_values(path: Path, encoding: str) -> Iterator[tuple[str, Any]]:
    """Each line's place and value, or None if it is no JSON. The file may also be one list."""
    lines = read_lines(path, encoding)
    is_first = True
    for line, text in lines:
        if not text.strip():
            continue
        if is_first and _JSON_LIST.match(text):
            whole = "\n" * (line - 1) + "\n".join([text, *(rest for _, rest in lines)])
            yield from ((record.place, record.value) for record, _ in records_in(whole, path, ""))
            return
        is_first, value = False, None
        with suppress(ValueError, RecursionError):
            value = json.loads(text)
        yield f"{path}:{line}", value


def _columns(header: Sequence[str], place: str, source: Source) -> _Columns:
    """Labelling needs no class."""
    texts = [find_column(header, name, "text", place) for name in text_columns(source)]
    label = group = None
    if not source.streamed and (source.label or "label" in map(plain, header)):
        label = find_column(header, source.label or "label", "label", place)
    if label in texts:
        choice = source.label or "label"
        raise InputError(f"{place}: the column {choice!r} cannot be both a text and the class")
    if source.group:
        group = find_column(header, source.group, "group", place)
    return _Columns(texts, label, group)


def _document(name: str, row: Row, columns: _Columns, place: str, source: Source) -> Standoff:
    is_source = is_structure_parser(source.parser)
    values = {index: _text(row, index, place, is_source=is_source) for index in columns.texts}
    row = replace(row, text_columns=tuple(columns.texts))
    if source.streamed and not all(values.values()):
        return empty_row(name, row, place, len(columns.texts))
    if columns.group is not None:
        values[columns.group] = _text(row, columns.group, place)
        row = replace(row, group=values[columns.group].strip())
    if not source.streamed:
        _refuse_prodigys_answers(row, columns, place)
    if columns.label is not None:
        cell = with_list_read(row.cells[columns.label])
        if cell == [] and source.has_several_classes:
            cell = NO_CLASS
        values[columns.label] = label_of(class_names(cell, row.header[columns.label], place), place)
        row = replace(row, label=values[columns.label])
    for index, value in values.items():
        if not value:
            problem = f"the column {row.header[index]!r} is empty"
            if index == columns.label and source.has_several_classes:
                problem += f", and a text without any class needs [] or {NO_CLASS}"
            return bad_row(name, row, place, problem, source)
    texts = [values[index] for index in columns.texts]
    return text_or_tree_document(name, row, place, texts, source)


def _refuse_prodigys_answers(row: Row, columns: _Columns, place: str) -> None:
    """In Prodigy's records the label is a question, and the answer may be no."""
    if _PRODIGY_KEYS.isdisjoint(row.header) or "answer" not in row.header:
        return
    index = row.header.index("answer")
    if index != columns.label and row.cells[index] in ("reject", "ignore"):
        raise InputError(
            f"{place}: this record of Prodigy's has the answer {row.cells[index]}, so its label "
            f"is not its class, and a table has no way to say that"
        )


def _text(row: Row, index: int, place: str, *, is_source: bool = False) -> str:
    key, value = row.header[index], row.cells[index]
    if isinstance(value, list) and len(value) < 2:
        value = value[0] if value else None
    if value is None or not str(value).strip():
        return ""
    record = Record({key: value}, place)
    if isinstance(value, list | str):
        return record.text(key, is_source=is_source)
    return record.name(key)
