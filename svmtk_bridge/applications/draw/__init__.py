"""Examples' trees as pictures, for the terminal, SVG files and notebooks."""

from svmtk_bridge.applications.draw.drawings import Drawing, draw

__all__ = ["Drawing", "draw"]
