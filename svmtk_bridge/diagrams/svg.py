"""Trees as SVG. It has no script, style sheet or ids, so any number of them can share a page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from svmtk_bridge.diagrams.boxes import ON_THE_PATH, Box
from svmtk_bridge.diagrams.layout import centres
from svmtk_bridge.diagrams.text import Run, markup, signed, visible, wrapped

_FONT = "'DejaVu Sans Mono',Menlo,Consolas,monospace"
_ADVANCE = 0.605
"""The width of a character, in units of the font's size, in the widest of those fonts."""
_MARGIN, _PADDING, _LEADING, _LEVEL_GAP = 14, 7, 4, 26
_LEAST_WIDTH = 560
_LONGEST_LABEL = 48
_INK, _GREY, _DECORATION, _FOR, _AGAINST = "#1f2328", "#6e7781", "#0b6b78", "#116329", "#b42318"
_MARKED = 'fill="#ffe2a8" stroke="#b45309" stroke-width="2"'
_FRAMES = {
    "target": _MARKED,
    "argument": _MARKED,
    "path": 'fill="#e8e2ff" stroke="#6639ba" stroke-width="2"',
    "ordinary": 'fill="#f6f8fa" stroke="#57606a"',
    "decoration": f'fill="#fff" stroke="{_DECORATION}"',
    "pruned": 'fill="#fff" stroke="#9aa4af" stroke-dasharray="3 3"',
}
_PATH_EDGE = 'stroke="#6639ba" stroke-width="2.5"'
_PRUNED_EDGE = 'stroke="#9aa4af" stroke-dasharray="3 3"'
_LEGEND = {
    "target": "target",
    "argument": "argument",
    "path": "path",
    "ordinary": "kept",
    "pruned": "pruned",
}


class _Line(NamedTuple):
    text: str
    size: int
    colour: str
    bold: bool = False
    share: float | None = None

    @property
    def width(self) -> float:
        figure = 0 if self.share is None else len(signed(self.share)) + 1
        return (min(cell_len(visible(self.text)), _LONGEST_LABEL) + figure) * self.size * _ADVANCE


@dataclass
class _Canvas:
    elements: list[str] = field(default_factory=list)
    width: float = _LEAST_WIDTH
    bottom: float = _MARGIN


def format_svg(
    roots: Sequence[Box],
    heading: str = "",
    runs: Sequence[Run] = (),
    shares: Sequence[Sequence[float]] | None = None,
) -> str:
    """The trees one below another, then the sentence. `shares` has a number for each node."""
    canvas = _Canvas()
    for number, root in enumerate(roots):
        _add_tree(canvas, root, shares[number] if shares else None)
    _add_paragraph(canvas, runs, 14, _INK)
    _add_paragraph(canvas, [(f"{word} ", False) for word in heading.split(" ") if word], 11, _GREY)
    _add_legend(canvas, [box for root in roots for box, _ in root.walk()])
    width, height = round(canvas.width + 2 * _MARGIN), round(canvas.bottom + _MARGIN / 2)
    title = "".join(text for text, _ in runs).strip() or heading or "A tree"
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="{_FONT}" role="img">',
            f"<title>{markup(title)}</title>",
            f'<rect width="{width}" height="{height}" fill="#fff"/>',
            *canvas.elements,
            "</svg>\n",
        ]
    )


def _lines(box: Box, shares: Sequence[float] | None) -> list[_Line]:
    def share(of: Box) -> float | None:
        return None if shares is None or of.position is None else shares[of.position]

    colour = _GREY if box.kind == "pruned" else _INK
    lines = [_Line(box.label, 12, colour, share=share(box))]
    if box.word:
        lines.append(_Line(box.word, 13, colour, bold=box.kind != "pruned"))
    if box.argument and box.word:
        lines.append(_Line(box.role, 10, _INK))
    if box.details:
        lines.append(_Line(" ".join(box.details), 10, _DECORATION))
    return lines + [
        _Line(each.label, 10, _DECORATION, share=share(each)) for each in box.decorations
    ]


def _add_tree(canvas: _Canvas, root: Box, shares: Sequence[float] | None) -> None:
    depths = dict(root.walk())
    lines = {box: _lines(box, shares) for box in depths}
    widths = {box: max(line.width for line in lines[box]) + 2 * _PADDING for box in lines}
    heights = {box: sum(line.size + _LEADING for line in lines[box]) + _PADDING for box in lines}
    levels = [0] * (max(depths.values()) + 1)
    for box, depth in depths.items():
        levels[depth] = max(levels[depth], heights[box])
    tops = list(accumulate((level + _LEVEL_GAP for level in levels), initial=canvas.bottom))
    xs = centres(root, widths)
    width = max(xs[box] + widths[box] / 2 for box in depths)
    left = _MARGIN + max(0.0, _LEAST_WIDTH - width) / 2
    for box, depth in depths.items():
        x, start, below = left + xs[box], tops[depth] + heights[box], tops[depth + 1]
        fork = below - _LEVEL_GAP
        # Edges run straight down past taller neighbours, and the path's are drawn last, on top.
        for child in sorted(box.children, key=lambda child: child.kind in ON_THE_PATH):
            canvas.elements.append(
                f'<path d="M{x:.1f} {start:.0f}V{fork:.0f}L{left + xs[child]:.1f} {below:.0f}" '
                f'fill="none" {_edge(box, child)}/>'
            )
    for box, depth in depths.items():
        frame = (left + xs[box] - widths[box] / 2, tops[depth], widths[box], heights[box])
        canvas.elements.append("".join(_box(box, lines[box], *frame)))
    canvas.width = max(canvas.width, width)
    canvas.bottom = tops[-1] - _LEVEL_GAP + _MARGIN


def _edge(parent: Box, child: Box) -> str:
    if "pruned" in (parent.kind, child.kind):
        return _PRUNED_EDGE
    return _PATH_EDGE if {parent.kind, child.kind} <= {*ON_THE_PATH} else 'stroke="#57606a"'


def _box(
    box: Box, lines: Sequence[_Line], x: float, y: float, width: float, height: float
) -> Iterator[str]:
    yield (
        f'<g class="svmtk-{box.kind}"><rect x="{x:.1f}" y="{y:.0f}" width="{width:.1f}" '
        f'height="{height:.0f}" rx="5" {_FRAMES[box.kind]}/>'
    )
    for line in lines:
        y += line.size + _LEADING
        text, whole = visible(line.text), ""
        if cell_len(text) > _LONGEST_LABEL:
            text, whole = (
                set_cell_size(text, _LONGEST_LABEL - 1) + "…",
                f"<title>{markup(text)}</title>",
            )
        weight = ' font-weight="bold"' if line.bold else ""
        yield _text(x + _PADDING, y, line.size, line.colour, whole + markup(text), weight)
        if line.share is not None:
            colour = _GREY
            if line.share > 0:
                colour = _FOR
            elif line.share < 0:
                colour = _AGAINST
            end = ' text-anchor="end"'
            yield _text(x + width - _PADDING, y, line.size, colour, signed(line.share), end)
    yield "</g>"


def _text(x: float, y: float, size: int, colour: str, content: str, more: str = "") -> str:
    return (
        f'<text x="{x:.1f}" y="{y:.0f}" font-size="{size}" fill="{colour}"{more}>{content}</text>'
    )


def _add_paragraph(canvas: _Canvas, runs: Sequence[Run], size: int, colour: str) -> None:
    for line in wrapped(runs, int(canvas.width / (size * _ADVANCE))):
        canvas.bottom += size + _LEADING + 2
        content = "".join(
            f'<tspan fill="#b45309" font-weight="bold">{markup(text)}</tspan>'
            if marked
            else markup(text)
            for text, marked in line
        )
        canvas.elements.append(_text(_MARGIN, canvas.bottom, size, colour, content))
        length = sum(cell_len(visible(text)) for text, _ in line)
        canvas.width = max(canvas.width, length * size * _ADVANCE)


def _add_legend(canvas: _Canvas, boxes: Sequence[Box]) -> None:
    kinds = {box.kind for box in boxes}
    decorated = any(box.decorations or box.details for box in boxes)
    if kinds <= {"ordinary"} and not decorated:
        return
    x, y = float(_MARGIN), canvas.bottom + 22
    for kind, name in _LEGEND.items():
        if kind in kinds:
            canvas.elements += (
                f'<rect x="{x:.1f}" y="{y - 10:.0f}" width="18" height="12" rx="3" '
                f"{_FRAMES[kind]}/>",
                _text(x + 24, y, 11, _INK, name),
            )
            x += 42 + len(name) * 11 * _ADVANCE
    if decorated:
        name = "decorations" if any(box.decorations for box in boxes) else "node features"
        canvas.elements.append(_text(x, y, 11, _DECORATION, name))
    canvas.bottom = y + _PADDING
