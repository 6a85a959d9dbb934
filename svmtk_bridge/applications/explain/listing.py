"""A source text in rows, with what each gives to a decision, and the heaviest fragments marked."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from svmtk_bridge.applications.explain.decision import Decision
from svmtk_bridge.corpora.document import Range
from svmtk_bridge.diagrams.text import runs
from svmtk_bridge.structures import Located

TITLE = "The source: what each line gives, and the heaviest fragments for and against"
_LONGEST_ROW = 80
_MOST_ROWS = 60


@dataclass(frozen=True, slots=True)
class SourceRow:
    """A line, a part of a long line, or a stand-in for the lines that are left out."""

    value: float
    """The shares of the nodes that begin in it."""
    line: int | None
    """From 1. None for a stand-in."""
    pieces: Sequence[tuple[str, int]]
    """Each text with 1 if it is marked for the class, -1 if against it, and else 0."""


def source_rows(decision: Decision, located: Located) -> Iterator[SourceRow]:
    """The rows' values add up to the nodes'. Of a long text, only the weightiest rows are shown."""
    ranges = list(_row_ranges(located))
    starts = [start for start, _ in ranges]
    node_rows = [bisect_right(starts, start) - 1 for start in located.tree.starts]
    values = np.bincount(node_rows, [node.value for node in decision.nodes[0]], len(ranges))

    marks = np.zeros(len(located.text))
    for fragment in decision.fragments:
        for start, end in fragment.spans:
            marks[start:end] += fragment.value
    is_unmarked = np.array([not marks[start:end].any() for start, end in ranges])
    shown = set(np.lexsort((-np.abs(values), is_unmarked))[:_MOST_ROWS].tolist())

    for is_shown, rows in groupby(range(len(ranges)), lambda row: row in shown):
        if not is_shown:
            yield SourceRow(float(values[list(rows)].sum()), None, [("…", 0)])
            continue
        for row in rows:
            start, end = ranges[row]
            sides = np.sign(marks[start:end]).astype(int).tolist()
            pieces = [
                (text.replace("\t", "    "), side)
                for text, side in runs(located.text[start:end], sides)
            ]
            yield SourceRow(float(values[row]), located.line_of(start), pieces)


def _row_ranges(located: Located) -> Iterator[Range]:
    ends = [*located.line_starts[1:], len(located.text)]
    for line_start, line_end in zip(located.line_starts, ends, strict=True):
        if line_start == len(located.text) > 0:
            return
        end = line_start + len(located.text[line_start:line_end].rstrip())
        for start in range(line_start, max(end, line_start + 1), _LONGEST_ROW):
            yield start, min(start + _LONGEST_ROW, end)
