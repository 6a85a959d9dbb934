"""Examples' trees as pictures, for the terminal, SVG files and notebooks."""

from svmtk_bridge.drawing.drawings import Drawing, draw

__all__ = ["Drawing", "draw"]
