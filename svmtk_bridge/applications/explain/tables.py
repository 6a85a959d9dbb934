"""The words and numbers of an explanation, which the terminal and the page both lay out."""

from collections.abc import Iterator
from typing import NamedTuple

from svmtk_bridge.applications.explain.parts import Explanation, SupportVector
from svmtk_bridge.diagrams.text import signed
from svmtk_bridge.examples import unescape
from svmtk_bridge.examples.example import source_of, subject_of

NODES = "Tree nodes, each with the fragments that are rooted at it"
_LONGEST_TREE = 300


class Row(NamedTuple):
    value: float
    text: str
    below: str = ""
    """A second line."""
    is_sum: bool = False
    """Whether the row stands for several parts."""


class Table(NamedTuple):
    title: str
    rows: list[Row]


def heading(explanation: Explanation) -> str:
    example = explanation.example
    return ", ".join(filter(None, (subject_of(example), source_of(example))))


def verdict(explanation: Explanation) -> str:
    gold, predicted = explanation.gold, explanation.predicted
    if gold is None:
        return f"Predicted: {predicted}"
    return f"Predicted: {predicted} ({'correct' if gold == predicted else f'gold: {gold}'})"


def class_values(explanation: Explanation) -> Table:
    """The highest values, with those of the gold class and of the class that is explained."""
    ranked = sorted(explanation.values.items(), key=lambda item: -item[1])
    named = (explanation.gold, explanation.class_name)
    shown = [item for at, item in enumerate(ranked) if at < explanation.top or item[0] in named]
    return Table("Decision values", [Row(value, name) for name, value in shown])


def totals(explanation: Explanation) -> Table:
    rows = [Row(explanation.bias, "bias")]
    if explanation.features:
        rows.append(Row(sum(each.value for each in explanation.features), "flat features"))
    if explanation.nodes:
        rows.append(Row(sum(n.value for nodes in explanation.nodes for n in nodes), "tree nodes"))
    if explanation.rest:
        rows.append(Row(explanation.rest, "constants, and vector kernels other than linear"))
    rows.append(Row(explanation.value, "decision value", is_sum=True))
    return Table(f"The value of {explanation.class_name}", rows)


def features(explanation: Explanation) -> Table:
    weighed = [each for each in explanation.features if each.value]
    rows = [Row(each.value, each.name) for each in weighed[: explanation.top]]
    if rows and (others := explanation.features[len(rows) :]):
        text = f"{len(others):,} other{'s' * (len(others) > 1)}"
        rows.append(Row(sum(each.value for each in others), text, is_sum=True))
    return Table("Flat features", rows)


def fragments(explanation: Explanation) -> Table:
    several = len(explanation.nodes) > 1
    rows = [
        Row(each.value, unescape(each.text) + (f"  in tree {each.tree}" if several else ""))
        for each in explanation.fragments
    ]
    size = f" of {explanation.min_nodes} or more nodes" if explanation.min_nodes > 1 else ""
    if explanation.fragments_certain:
        return Table(f"The heaviest fragments{size}", rows)
    return Table(f"Heavy fragments{size} (the search was cut short, and may miss some)", rows)


def support(explanation: Explanation) -> Table:
    rows = list(map(_support_row, explanation.support))
    if rows:
        rows.append(Row(explanation.other_support, "all others", is_sum=True))
    return Table("The heaviest support vectors, for and against", rows)


def _support_row(vector: SupportVector) -> Row:
    trees = " ".join(vector.example.trees)
    if len(trees) > _LONGEST_TREE:
        trees = f"{trees[:_LONGEST_TREE]}…"
    text = ", ".join(filter(None, _support_words(vector)))
    return Row(vector.value, text, vector.sentence or trees)


def _support_words(vector: SupportVector) -> Iterator[str]:
    info = vector.example.info
    yield subject_of(vector.example)
    yield f"class {info['class']}" if "class" in info else ""
    yield f"document {info['doc']}" if "doc" in info else ""
    yield f"coefficient {signed(vector.coefficient)} × kernel {vector.similarity:.4f}"
