"""A trained model, applied to text that has no annotations."""

from svmtk_bridge.applications.label.labeller import Labeller
from svmtk_bridge.applications.label.pieces import Found, Labelled
from svmtk_bridge.applications.label.running import label_files

__all__ = ["Found", "Labelled", "Labeller", "label_files"]
