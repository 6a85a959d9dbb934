"""An explanation as text."""

import textwrap
from collections.abc import Iterator

from rich.text import Text

from svmtk_bridge.applications.draw.terminal import WIDTH, number, sentence_line, tree_lines
from svmtk_bridge.applications.explain import tables
from svmtk_bridge.applications.explain.parts import Explanation
from svmtk_bridge.diagrams.text import visible

_INDENT = " " * 11


def format_explanation(explanation: Explanation) -> Text:
    return Text("\n").join(_lines(explanation))


def _lines(explanation: Explanation) -> Iterator[Text]:
    if heading := tables.heading(explanation):
        yield Text(visible(heading), "bold")
    if explanation.runs:
        yield sentence_line(explanation.runs)
    yield Text(visible(tables.verdict(explanation)))
    if len(explanation.values) > 1:
        yield from _table(tables.class_values(explanation))
    yield from _table(tables.totals(explanation))
    yield from _table(tables.features(explanation))
    if any(explanation.roots):
        yield from (Text(), Text(tables.NODES, "bold"))
    for root, nodes in zip(explanation.roots, explanation.nodes, strict=True):
        if root:
            yield from tree_lines(root, [node.value for node in nodes])
    yield from _table(tables.fragments(explanation))
    yield from _table(tables.support(explanation))


def _table(table: tables.Table) -> Iterator[Text]:
    if table.rows:
        yield from (Text(), Text(visible(table.title), "bold"))
    for row in table.rows:
        yield Text.assemble(number(row.value), "  ", visible(row.text))
        for line in textwrap.wrap(visible(row.below), WIDTH - len(_INDENT)):
            yield Text(_INDENT + line, "dim")
