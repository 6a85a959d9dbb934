"""An explanation as text."""

import textwrap
from collections.abc import Iterator

from rich.text import Text

from svmtk_bridge.applications.draw.terminal import WIDTH, number, sentence_line, tree_lines
from svmtk_bridge.applications.explain import tables
from svmtk_bridge.applications.explain.decision import Decision
from svmtk_bridge.diagrams.text import visible

_INDENT = " " * 11


def format_explanation(decision: Decision) -> Text:
    return Text("\n").join(_lines(decision))


def _lines(decision: Decision) -> Iterator[Text]:
    if heading := tables.heading(decision):
        yield Text(visible(heading), "bold")
    if decision.runs:
        yield sentence_line(decision.runs)
    yield Text(visible(tables.verdict(decision)))
    if len(decision.values) > 1:
        yield from _table(tables.class_values(decision))
    yield from _table(tables.totals(decision))
    yield from _table(tables.features(decision))
    if any(decision.roots):
        yield from (Text(), Text(tables.NODES, "bold"))
    for root, nodes in zip(decision.roots, decision.nodes, strict=True):
        if root:
            yield from tree_lines(root, [node.value for node in nodes])
    yield from _table(tables.words(decision))
    yield from _table(tables.fragments(decision))
    yield from _table(tables.support(decision))


def _table(table: tables.Table) -> Iterator[Text]:
    if table.rows:
        yield from (Text(), Text(visible(table.title), "bold"))
    for row in table.rows:
        yield Text.assemble(number(row.value), "  ", visible(row.text))
        for text in row.below:
            for line in textwrap.wrap(visible(text), WIDTH - len(_INDENT)):
                yield Text(_INDENT + line, "dim")
