"""A tree as lines of text. Colour only repeats what the words say."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from svmtk_bridge.diagrams.boxes import Box
from svmtk_bridge.diagrams.text import Run, signed, visible, wrapped

WIDTH = 100
_STYLES = {"target": "bold yellow", "argument": "bold yellow", "path": "magenta", "pruned": "dim"}
_DECORATION = "cyan"
_LEAST_ROOM = 40


class Shown:
    """What a terminal shows in colour, and `str` gives as plain text."""

    def lines(self) -> Iterator[Text]:
        raise NotImplementedError

    def __rich__(self) -> Text:
        return Text("\n").join(self.lines())

    def __str__(self) -> str:
        return self.__rich__().plain

    __repr__ = __str__


def title_lines(heading: str, runs: Sequence[Run]) -> Iterator[Text]:
    if heading:
        yield Text(visible(heading), "bold")
    if runs:
        yield _sentence_line(runs)


def _sentence_line(runs: Sequence[Run]) -> Text:
    """The sentence, with brackets around the target or the arguments."""
    line = Text()
    marks = [False, *(marked for _, marked in runs), False]
    for (text, marked), before, after in zip(runs, marks, marks[2:], strict=False):
        word = visible(text.rstrip(" "))
        if marked:
            word = f"{'' if before else '['}{word}{'' if after else ']'}"
        line.append(word, _STYLES["target"] if marked else None)
        line.append(" " if text.endswith(" ") else "")
    line.rstrip()
    return line


def number(value: float) -> Text:
    style = "dim"
    if value > 0:
        style = "green"
    elif value < 0:
        style = "red"
    return Text(f"{signed(value):>9}", style)


def tree_lines(root: Box, shares: Sequence[float] | None = None) -> Iterator[Text]:
    """A line for each node, and its decorations below it. `shares` stand in a column before."""
    stack = [(root, "", "")]
    while stack:
        box, branch, indent = stack.pop()
        yield _column(shares, [box]) + Text(branch, "") + _heading(box)
        stem = indent + ("│  " if box.children else "   ")
        labels = [(f"{_decoration(leaf, shares)}  ", leaf) for leaf in box.decorations]
        for line in wrapped(labels, max(WIDTH - len(stem) - 10 * bool(shares), _LEAST_ROOM)):
            text = Text("".join(visible(label) for label, _ in line).rstrip(), _DECORATION)
            yield _column(shares, [leaf for _, leaf in line]) + Text(stem) + text
        for child in reversed(box.children):
            corner, below = ("└", "   ") if child is box.children[-1] else ("├", "│  ")
            dash = "╌" if "pruned" in (box.kind, child.kind) else "─"
            stack.append((child, f"{indent}{corner}{dash} ", indent + below))


def _column(shares: Sequence[float] | None, boxes: Sequence[Box]) -> Text:
    if shares is None:
        return Text()
    total = sum(shares[box.position] for box in boxes if box.position is not None)
    return Text.assemble(number(total), "  ")


def _decoration(leaf: Box, shares: Sequence[float] | None) -> str:
    if shares is None or leaf.position is None:
        return leaf.label
    return f"{leaf.label} {signed(shares[leaf.position])}"


def _heading(box: Box) -> Text:
    style = _STYLES.get(box.kind, "")
    line = Text()
    line.append(visible(f'{box.label} "{box.word}"' if box.word else box.label), style)
    if box.details:
        line.append(f"  {visible(' '.join(box.details))}", _DECORATION)
    if style:
        line.append(f"  [{box.role}]", style)
    return line
