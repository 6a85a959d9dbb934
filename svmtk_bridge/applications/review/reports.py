"""Doubts and texts to label, as a table or as a list to read."""

from collections.abc import Iterator, Sequence

from svmtk_bridge.applications.review.doubts import NEIGHBOURS, Doubt, Neighbour
from svmtk_bridge.applications.review.next_texts import NextText
from svmtk_bridge.applications.table_files import write_table
from svmtk_bridge.files import StrPath
from svmtk_bridge.quoting import shortened

_LONGEST_CELL = 30_000  # Excel has room for 32,767 characters.
_LONGEST_LINE = 300


def write_doubts(path: StrPath, doubts: Sequence[Doubt]) -> None:
    """Write a table with a row for each doubt, whole or not at all.

    Parameters
    ----------
    path : a `.csv` or `.tsv` file.
    doubts : from `find_doubts`.
    """
    keys = list(dict.fromkeys(key for doubt in doubts for key in doubt.source))
    word_columns = ["words", "suggested_words"] if any(each.words for each in doubts) else []
    neighbour_columns = ["example", "label", *word_columns[:1], "text", "similarity"]
    columns = ["example", "label", "suggested", "margin", "probability", *word_columns, "text"]
    header = [*columns, *keys]
    for rank in range(1, NEIGHBOURS + 1):
        header += [f"nearest{rank}_{name}" for name in neighbour_columns]
    rows = []
    for doubt in doubts:
        cells = _cells(doubt, columns) + [doubt.source.get(key, "") for key in keys]
        for neighbour in doubt.nearest:
            cells += _cells(neighbour, neighbour_columns)
        rows.append(cells + [""] * (len(header) - len(cells)))
    write_table(path, header, rows)


def _cells(record: Doubt | Neighbour, columns: Sequence[str]) -> list[object]:
    cells = []
    for name in columns:
        value = getattr(record, name)
        if isinstance(value, float):
            value = round(value, 4)
        elif isinstance(value, str):
            value = shortened(value, _LONGEST_CELL)
        cells.append(value)
    return cells


def doubt_lines(doubts: Sequence[Doubt]) -> Iterator[str]:
    for rank, doubt in enumerate(doubts, 1):
        ids = (f"{key} {value}" for key, value in doubt.source.items() if key != "place")
        if rank > 1:
            yield ""
        yield f"{rank}. {_one_line(doubt.text)}"
        yield f"   {', '.join([f'example {doubt.example}', *ids])}"
        yield f"   labelled   {_claim(doubt.label, doubt.words)}"
        suggestion = _claim(doubt.suggested, doubt.suggested_words)
        yield f"   suggested  {suggestion}, by a margin of {doubt.margin:.2f}"
        for other in doubt.nearest:
            claim = _claim(other.label, other.words)
            yield f"   like       {claim}, example {other.example}: {_one_line(other.text)}"


def next_lines(texts: Sequence[NextText]) -> Iterator[str]:
    for rank, each in enumerate(texts, 1):
        yield f"{rank}. {_one_line(each.text)}"
        yield f"   {each.name}, margin {each.margin:.2f}"
        for found in each.found:
            words = " | ".join(found.texts) if found.mentions else ""
            yield f"   suggested  {_claim(found.type, words)}"


def _claim(name: str, words: str) -> str:
    return f"{name} [{_one_line(words)}]" if words else name


def _one_line(text: str) -> str:
    return shortened(" ".join(text.split()), _LONGEST_LINE)
