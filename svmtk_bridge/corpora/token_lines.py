"""A file with a token on each line, as sentences of equally wide rows of cells."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from svmtk_bridge.corpora.cells import csv_rows, delimiter_of
from svmtk_bridge.corpora.columns import CLASS_NAMES, TEXT_NAMES, is_number, plain
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.tags import has_prefix, is_tag
from svmtk_bridge.errors import InputError

_DOCUMENT = "-DOCSTART-"
_OPENING = 20
"""The lines that tell whether a file is CSV."""
_SPACES = re.compile(" +")
_TABS = re.compile(r" *\t[ \t]*")
_KEYED_COMMENT = re.compile(r"#\s*[\w.]+( id)?\s*=\s")
_COLUMN_NAMES = re.compile(r"^#\s*global\.columns\s*=(.*)", re.MULTILINE)
_SPREADSHEET_QUOTES = re.compile(r'"((?:[^"]|"")+)"')


@dataclass(slots=True)
class Line:
    path: Path
    number: int
    text: str
    cells: list[str]

    @property
    def place(self) -> str:
        return f"{self.path}:{self.number}"


@dataclass(slots=True)
class Block:
    """The lines of one sentence."""

    document: int
    """The number of -DOCSTART- lines before it."""
    opening: list[Line] = field(default_factory=list)
    """Its first lines that begin with #. They are comments, or else words such as hashtags."""
    lines: list[Line] = field(default_factory=list)


def read_token_lines(path: Path, text: str, source: Source) -> tuple[list[Block], list[str]]:
    """The sentences of a file's text, and a name for each column, which may be empty."""
    sentences = _sentences(path, _with_tabs(path, text))
    _drop_title(sentences)
    header = _take_header(sentences, source)
    lines = [line for sentence in sentences for line in sentence.lines]
    if not lines:
        return [], []
    width = _even_out(lines)
    if len(sentences) == 1 and width > 2:
        sentences = _cut_by_first_column(sentences[0])
    declared = _COLUMN_NAMES.search(text)
    names = header or (declared[1].split() if declared else [])
    return sentences, [*names, *[""] * width][:width]


def _with_tabs(path: Path, text: str) -> str:
    """A file that was saved as CSV, with tabs for its commas or semicolons. Others stay."""
    lines = text.split("\n")
    opening = [f"{line}\n" for line in lines[:_OPENING] if line.strip()]
    delimiter = delimiter_of(opening)
    if not opening or "\t" in text or not all(delimiter in line for line in opening):
        return text
    if all(is_tag(line.split()[-1]) for line in opening):
        return text
    # Each line is split alone, so that a token that is a quote swallows no others.
    rows = (csv_rows(path, [line], delimiter, number) for number, line in enumerate(lines, 1))
    return "\n".join("\t".join(cells) for row in rows for _, cells in row)


def _drop_title(sentences: list[Block]) -> None:
    """A title is a first line without tabs or tags, which stands alone above the others."""
    if len(sentences) < 2 or len(sentences[0].lines) != 1:
        return
    line = sentences[0].lines[0]
    below = {cell for each in sentences[1:] for other in each.lines for cell in other.cells}
    if "\t" not in line.text.strip() and not any(map(is_tag, line.cells)):
        is_row = len(line.cells) > 1 and line.cells[-1] in below
        if not is_row:
            warnings.warn(f"{line.place}: this line is left out as a title", stacklevel=2)
            del sentences[0]


def _cut_by_first_column(whole: Block) -> list[Block]:
    """Without blank lines, the first column may count each sentence's tokens, or name it."""
    firsts = [line.cells[0] for line in whole.lines]
    changes = [0]
    for index, cell in enumerate(firsts):
        if cell and cell != firsts[changes[-1]]:  # A name may stand on the first row alone.
            changes.append(index)
    is_named = len({firsts[index] for index in changes}) == len(changes) <= len(firsts) / 2
    if is_named:
        starts = changes
    elif all(cell.isdecimal() for cell in firsts):
        starts = [index for index, cell in enumerate(firsts) if cell == firsts[0]]
    else:
        return [whole]
    sentences = []
    for start, end in pairwise([*starts, len(firsts)]):
        sentences.append(Block(whole.document, lines=whole.lines[start:end]))
        if is_named:
            for line in sentences[-1].lines:
                line.cells[0] = firsts[start]
    sentences[0].opening = whole.opening
    return sentences


def _sentences(path: Path, text: str) -> list[Block]:
    sentences = [Block(0)]
    for number, raw in enumerate(text.split("\n"), 1):
        line = raw.lstrip("\ufeff")
        last = sentences[-1]
        content = line.lstrip()
        if not content:
            sentences.append(Block(last.document))
        elif content.startswith(_DOCUMENT):
            sentences.append(Block(last.document + 1))
        elif content[0] == "#" and not last.lines:
            last.opening.append(Line(path, number, line, _cells(line)))
        else:
            last.lines.append(Line(path, number, line, _cells(line)))
    return [sentence for sentence in sentences if sentence.lines or sentence.opening]


def _cells(line: str) -> list[str]:
    """Tabs part the cells, or else spaces do. Several in a row count as one."""
    line = line.strip(" \t")
    if "\t" not in line:
        return _SPACES.split(line) if "  " in line else line.split(" ")
    cells = _TABS.split(line)
    return _unquoted(cells) if '"' in line else cells


def _unquoted(cells: list[str]) -> list[str]:
    """A spreadsheet quotes every cell, or those with a quote or a comma. Other quotes are text."""
    matches = [_SPREADSHEET_QUOTES.fullmatch(cell) for cell in cells]
    unquoted = []
    for cell, match in zip(cells, matches, strict=True):
        if match and (all(matches) or '"' in match[1] or "," in match[1]):
            cell = match[1].replace('""', '"')
        unquoted.append(cell)
    return unquoted


def _take_header(sentences: list[Block], source: Source) -> list[str]:
    """Remove the first line if it names the columns, and return those names."""
    if not sentences or not sentences[0].lines:
        return []
    cells = sentences[0].lines[0].cells
    names = {plain(cell) for cell in cells}
    chosen = {plain(each) for each in (*source.texts, source.label) if each and not is_number(each)}
    is_named = names & (CLASS_NAMES | chosen) or any(
        name.endswith(("tag", "tags")) for name in names
    )
    if any(map(is_tag, cells)) or not (is_named and (names & (TEXT_NAMES | chosen))):
        return []
    del sentences[0].lines[0]
    return cells


def _even_out(lines: Sequence[Line]) -> int:
    """Give every line the same number of cells, and return that."""
    widths = Counter(len(line.cells) for line in lines)
    if len(widths) == 1 and min(widths) > 1:
        return min(widths)
    if len(widths) > 1 and all("\t" in line.text for line in lines):
        # Some cells are empty, so each tab counts.
        width = max(line.text.rstrip(" \t").count("\t") + 1 for line in lines)
        for line in lines:
            line.cells = _with_empty_cells(line, width)
            if len(line.cells) != width:
                raise misfit(line)
        return width

    # A line outside all entities has no type, and so no type with a space in it.
    outside = Counter(len(line.cells) for line in lines if "O" in line.cells)
    width = max(2, outside.most_common(1)[0][0] if outside else min(widths))
    for line in lines:
        line.cells = _with_whole_type(line, width)
        if len(line.cells) != width:
            raise misfit(line)
    return width


def _with_empty_cells(line: Line, width: int) -> list[str]:
    """The cells between single tabs. A row with a tag may leave out its last ones."""
    cells = _unquoted([cell.strip(" ") for cell in line.text.rstrip(" \t").split("\t")])
    if any(map(is_tag, cells)):
        cells += [""] * (width - len(cells))
    return cells


def _with_whole_type(line: Line, width: int) -> list[str]:
    """Where spaces part the cells, a type such as `Full Name` has fallen into several."""
    cells = line.cells
    surplus = len(cells) - width
    tagged = [index for index, cell in enumerate(cells[:width]) if has_prefix(cell)]
    if surplus <= 0 or not tagged or "\t" in line.text.strip():
        return cells
    start, end = tagged[-1], tagged[-1] + surplus + 1
    if any(map(is_tag, cells[start + 1 : end])):
        return cells
    return [*cells[:start], " ".join(cells[start:end]), *cells[end:]]


def misfit(line: Line) -> InputError:
    return InputError(
        f"{line.place}: found {' '.join(line.text.split())[:60]!r}; every row needs as many "
        "columns as the others, with a word and a tag such as O or B-Type, all spelt in one way"
    )


def words_among(opening: Sequence[Line], width: int, tags: int, written: set[str]) -> list[Line]:
    """The lines beginning with # that are rows like the others, and no comments."""
    words = []
    for line in opening:
        line.cells = _with_whole_type(line, width)
        if len(line.cells) < width and "\t" in line.text:
            line.cells = _with_empty_cells(line, width)
        if len(line.cells) == width and not _KEYED_COMMENT.match(line.text.lstrip()):
            tag = line.cells[tags]
            if tag in written or is_tag(tag) or not line.text.lstrip("#")[:1].isspace():
                words.append(line)
    return words
