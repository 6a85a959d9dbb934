"""The rows of a CSV or TSV file as lists of cells. Python's csv module does all the splitting."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import tee
from pathlib import Path
from typing import Any

from svmtk_bridge.errors import InputError
from svmtk_bridge.files import MAX_LINE_LENGTH

Rows = Iterator[tuple[int, list[str]]]
"""Each row's first line, and its cells."""

_QUOTED = re.compile(r'"[^"]*"')


def delimiter_of(lines: Sequence[str]) -> str:
    """The separator that these lines have most evenly, and then most often.

    Where the decimal mark is a comma, spreadsheets part cells with semicolons.
    """
    unquoted = _QUOTED.sub("", "".join(lines)).split("\n")

    def evenness(delimiter: str) -> tuple[int, int]:
        counts = Counter(line.count(delimiter) for line in unquoted if delimiter in line)
        return max(((times, count) for count, times in counts.items()), default=(0, 0))

    # Texts have commas of their own more often than semicolons or tabs.
    return max("\t;," if len(lines) > 1 else ",;\t", key=evenness)


def csv_rows(path: Path, lines: Iterable[str], delimiter: str, start: int = 1) -> Rows:
    """Rows by RFC 4180. `start` is the number of the first line."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    first = start
    try:
        for cells in iter(partial(_next_row, reader), None):
            yield first, cells
            first = start + reader.line_num
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"{path}:{first}: a cell is longer than the limit of {MAX_LINE_LENGTH:,} "
                f"characters, or its closing quote is missing"
            ) from None
        raise InputError(
            f"{path}:{first}: this row's quotes do not pair up ({error}); put the whole cell in "
            f"quotes, and double each quote inside it"
        ) from None


def unquoted_rows(cells: Sequence[str], delimiter: str, width: int) -> list[list[str]]:
    """The other rows of `width` cells that a row would be if its quotes were text, if any.

    A separator with a space after it is punctuation, and speaks against them.
    """
    text = delimiter.join(cells)
    rows = [line.split(delimiter) for line in text.split("\n") if line.strip()]
    if rows == [cells] or f"{delimiter} " in text or any(len(row) != width for row in rows):
        return []
    return rows


def tsv_rows(lines: Iterator[str], width: int) -> Rows:
    """Spreadsheets quote cells as in CSV, but in most corpora a quote is a character like others.

    So quotes count only where they do not join lines or cells that make rows of `width` cells.
    """
    number = 1
    while True:
        line = next(lines, None)
        if line is None:
            return
        cells, length = _literal_cells(line), 1
        if any(cell.startswith('"') for cell in cells):
            lines, ahead = tee(lines)
            quoted, taken = _quoted_row(line, ahead)
            if quoted and _quotes_count(quoted, taken, width):
                cells, length, lines = quoted, len(taken), ahead
            del ahead  # It would hold on to every line that is read from here on.
        yield number, cells
        number += length


def _literal_cells(line: str) -> list[str]:
    return _next_row(csv.reader([line], delimiter="\t", quoting=csv.QUOTE_NONE)) or []


def _quoted_row(first: str, following: Iterator[str]) -> tuple[list[str] | None, list[str]]:
    """The cells of a row as a spreadsheet means them, if it can be one, and its lines."""
    taken = [first]

    def lines() -> Iterator[str]:
        yield first
        for line in following:
            taken.append(line)
            yield line

    try:
        return _next_row(csv.reader(lines(), delimiter="\t", strict=True)), taken
    except csv.Error:
        return None, taken


def _quotes_count(quoted: Sequence[str], lines: Sequence[str], width: int) -> bool:
    first_width = lines[0].count("\t") + 1
    if len(lines) > 1:
        last_width = lines[-1].count("\t") + 1
        return width == 1 or (min(first_width, last_width) < width and len(quoted) >= first_width)
    if len(quoted) == first_width:
        return True
    if width in (first_width, len(quoted)):
        return len(quoted) == width
    return lines[0].rstrip().count("\t") >= width


def _next_row(reader: Any) -> list[str] | None:
    """The csv module has one limit on cells for the whole program, so it is raised only here."""
    limit = csv.field_size_limit(MAX_LINE_LENGTH)
    try:
        return next(reader, None)
    finally:
        csv.field_size_limit(limit)
