"""Where the boxes of a tree go: parents centred over their children, subtrees packed closely."""

from collections.abc import Mapping

from svmtk_bridge.diagrams.boxes import Box

_GAP = 12.0

_Outline = list[tuple[float, float]]
"""For each level of a subtree, its left and right edge, measured from the root's centre."""


def centres(root: Box, widths: Mapping[Box, float]) -> dict[Box, float]:
    """The horizontal centre of each box, with the leftmost edge at 0."""
    order = [box for box, _ in root.walk()]
    outlines: dict[Box, _Outline] = {}
    offsets: dict[Box, float] = {}
    for box in reversed(order):
        below: _Outline = []
        for child in box.children:
            outline = outlines.pop(child)
            needs = (a[1] + _GAP - b[0] for a, b in zip(below, outline, strict=False))
            offsets[child] = shift = max(needs, default=0.0)
            for level, (left, right) in enumerate(outline):
                if level < len(below):
                    below[level] = (below[level][0], right + shift)
                else:
                    below.append((left + shift, right + shift))
        middle = offsets[box.children[-1]] / 2 if box.children else 0.0
        for child in box.children:
            offsets[child] -= middle
        half = widths[box] / 2
        outlines[box] = [(-half, half), *((left - middle, right - middle) for left, right in below)]
    found = {root: -min(left for left, _ in outlines[root])}
    for box in order:
        found.update((child, found[box] + offsets[child]) for child in box.children)
    return found
