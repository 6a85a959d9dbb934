"""A trained model, applied to text that has no annotations."""

from svmtk_bridge.labelling.labeller import Labeller
from svmtk_bridge.labelling.pieces import Found, Labelled
from svmtk_bridge.labelling.running import label_files

__all__ = ["Found", "Labelled", "Labeller", "label_files"]
