"""An explanation as text."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence

from rich.text import Text

from svmtk_bridge.applications.draw.terminal import (
    WIDTH,
    number,
    title_lines,
    tree_lines,
)
from svmtk_bridge.applications.explain import listing, tables
from svmtk_bridge.applications.explain.decision import Decision
from svmtk_bridge.applications.explain.fragments import Fragment
from svmtk_bridge.diagrams.boxes import TOO_LARGE
from svmtk_bridge.diagrams.text import visible

_INDENT = " " * 11
_MARKS = {1: ("+", "bold green"), -1: ("-", "bold red"), 0: (" ", "")}


def class_lines(classes: Mapping[str, Sequence[Fragment]]) -> Iterator[Text]:
    names_trees = any(each.tree for listed in classes.values() for each in listed)
    yield Text("The weights of the fragments that speak most for each class")
    for name, listed in classes.items():
        rows = [tables.fragment_row(each, names_trees) for each in listed]
        yield from _table(tables.Table(name, rows))


def decision_lines(decision: Decision) -> Iterator[Text]:
    yield from title_lines(tables.heading(decision), decision.runs)
    yield Text(visible(tables.verdict(decision)))
    if len(decision.values) > 1:
        yield from _table(tables.class_values(decision))
    yield from _table(tables.totals(decision))
    yield from _table(tables.features(decision))
    if decision.located and decision.nodes:
        yield from (Text(), Text(listing.TITLE, "bold"))
        for row in listing.source_rows(decision, decision.located):
            yield from _source_lines(row)
    else:
        yield from _trees(decision)
    yield from _table(tables.words(decision))
    yield from _table(tables.fragments(decision))
    yield from _table(tables.support(decision))


def _trees(decision: Decision) -> Iterator[Text]:
    if any(decision.roots):
        yield from (Text(), Text(tables.NODES, "bold"))
    for root, nodes in zip(decision.roots, decision.nodes, strict=True):
        if root and not root.is_drawable():
            yield Text(TOO_LARGE)
        elif root:
            yield from tree_lines(root, [node.value for node in nodes])


def _source_lines(row: listing.SourceRow) -> Iterator[Text]:
    """The row, and below it the signs of its marks."""
    line = Text.assemble(number(row.value), (f"{row.line or '':>6}  ", "dim"))
    signs = Text(" " * line.cell_len)
    for piece, side in row.pieces:
        sign, style = _MARKS[side]
        text = Text(visible(piece), style)
        line += text
        signs.append(sign * text.cell_len, style)
    for each in (line, signs):
        each.rstrip()
        if each:
            yield each


def _table(table: tables.Table) -> Iterator[Text]:
    if table.rows:
        yield from (Text(), Text(visible(table.title), "bold"))
    for row in table.rows:
        yield Text.assemble(number(row.value), "  ", visible(row.text))
        for text in row.below:
            for line in textwrap.wrap(visible(text), WIDTH - len(_INDENT)):
                yield Text(_INDENT + line, "dim")
