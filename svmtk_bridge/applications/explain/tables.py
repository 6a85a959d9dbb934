"""The words and numbers of a decision, which the terminal and the page both lay out."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from svmtk_bridge import native
from svmtk_bridge.applications.explain.decision import Decision, Feature, SupportVector
from svmtk_bridge.applications.explain.fragments import Fragment
from svmtk_bridge.applications.explain.words import WordShare, is_word, word_of
from svmtk_bridge.diagrams.text import signed
from svmtk_bridge.examples import Example, unescape
from svmtk_bridge.examples.example import source_of, subject_of
from svmtk_bridge.quoting import counted, shortened

NODES = "Tree nodes, each with the fragments that are rooted at it"
_shortened = partial(shortened, length=300)
_MATCHES_SHOWN = 3
_LINES_SHOWN = 5
_VECTOR_ID = re.compile(r"@[0-9a-f]{16}\b")


class Row(NamedTuple):
    value: float
    text: str
    below: Sequence[str] = ()
    """Further lines."""
    is_sum: bool = False
    """Whether the row stands for several parts."""


class Table(NamedTuple):
    title: str
    rows: list[Row]


def heading(decision: Decision) -> str:
    example = decision.example
    return ", ".join(filter(None, (subject_of(example), source_of(example))))


def leaves(example: Example) -> str:
    """What stands for a missing sentence: the first tree's words with vectors, or its leaves."""
    nodes = next(filter(None, map(native.tree_nodes, example.trees)), [])
    parents = {parent for _, parent in nodes}
    labels = [label for label, _ in nodes if is_word(label)]
    labels = labels or [label for at, (label, _) in enumerate(nodes) if at not in parents]
    return _shortened(" ".join(map(word_of, labels)))


def verdict(decision: Decision) -> str:
    gold, predicted = decision.gold, decision.predicted
    text = f"Predicted: {predicted}"
    if gold is not None:
        text += " (correct)" if gold == predicted else f" (gold: {gold})"
    if decision.probability is not None:
        text += f", with probability {decision.probability:.2f}"
    return text + (f"; the threshold is {decision.threshold:g}" if decision.threshold else "")


def class_values(decision: Decision) -> Table:
    """The highest values, with those of the gold class and of the class that is explained."""
    ranked = sorted(decision.values.items(), key=lambda item: -item[1])
    named = (decision.gold, decision.class_name)
    shown = [item for at, item in enumerate(ranked) if at < decision.top or item[0] in named]
    return Table("Decision values", [Row(value, name) for name, value in shown])


def totals(decision: Decision) -> Table:
    rows = [Row(decision.bias, "bias")]
    if decision.features:
        rows.append(Row(sum(each.value for each in decision.features), "flat features"))
    if decision.nodes:
        rows.append(Row(sum(n.value for nodes in decision.nodes for n in nodes), "tree nodes"))
    if decision.rest:
        rows.append(Row(decision.rest, "constants, and vector kernels other than linear"))
    rows.append(Row(decision.value, "decision value", is_sum=True))
    return Table(f"The value of {decision.class_name}", rows)


def features(decision: Decision) -> Table:
    weighed = [each for each in decision.features if each.value]
    rows = [Row(each.value, each.name) for each in weighed[: decision.top]]
    return Table("Flat features", _with_others(rows, decision.features))


def words(decision: Decision) -> Table:
    rows = [Row(each.value, each.word, _matches(each)) for each in decision.words[: decision.top]]
    title = "Words, and the training words that they match: similarity and value"
    return Table(title, _with_others(rows, decision.words))


def _matches(share: WordShare) -> list[str]:
    def side(name: str, sign: int) -> str:
        matches = [each for each in share.matches if sign * each.value > 0][:_MATCHES_SHOWN]
        listed = (f"{m.word} ({m.similarity:.2f}, {signed(m.value)})" for m in matches)
        return f"{name}: {', '.join(listed)}" if matches else ""

    return list(filter(None, (side("for", 1), side("against", -1))))


def _with_others(rows: list[Row], parts: Sequence[Feature | WordShare]) -> list[Row]:
    """The rows of the first parts, and one for all the others."""
    others = [each.value for each in parts[len(rows) :]]
    if rows and others:
        return [*rows, Row(sum(others), counted(len(others), "other"), is_sum=True)]
    return rows


def fragments(decision: Decision) -> Table:
    several = len(decision.nodes) > 1
    rows = [fragment_row(each, several) for each in decision.fragments]
    size = f" of {decision.min_nodes} or more nodes" if decision.min_nodes > 1 else ""
    if decision.fragments_certain:
        return Table(f"The heaviest fragments{size}", rows)
    return Table(f"Heavy fragments{size} (the search was cut short, and may miss some)", rows)


def fragment_row(fragment: Fragment, names_tree: bool) -> Row:
    text = _shortened(unescape(fragment.text))
    if names_tree:
        text += f"  in tree {fragment.tree}"
    if fragment.lines:
        text += "  in line " if len(fragment.lines) == 1 else "  in lines "
        text += ", ".join(map(str, fragment.lines[:_LINES_SHOWN]))
        text += ", …" * (len(fragment.lines) > _LINES_SHOWN)
    return Row(fragment.value, text)


def support(decision: Decision) -> Table:
    rows = [_support_row(each, bool(decision.located)) for each in decision.support]
    if rows:
        rows.append(Row(decision.other_support, "all others", is_sum=True))
    return Table("The heaviest support vectors, for and against", rows)


def _support_row(vector: SupportVector, is_source: bool) -> Row:
    quote = vector.sentence
    if is_source:  # A program is too long to quote, and all their trees begin alike.
        quote = _shortened(" ".join(quote.split()))
    elif not quote:
        quote = _shortened(_VECTOR_ID.sub("", " ".join(vector.example.trees)))
    text = ", ".join(filter(None, _support_words(vector)))
    return Row(vector.value, text, [quote] if quote else [])


def _support_words(vector: SupportVector) -> Iterator[str]:
    info = vector.example.info
    yield subject_of(vector.example)
    yield f"class {info['class']}" if "class" in info else ""
    yield f"document {info['doc']}" if "doc" in info else ""
    yield f"coefficient {signed(vector.coefficient)} × kernel {vector.similarity:.4f}"
