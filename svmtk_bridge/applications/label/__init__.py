"""A trained model, applied to text that has no annotations."""

from svmtk_bridge.applications.label.chain import Labelled
from svmtk_bridge.applications.label.labeller import Labeller
from svmtk_bridge.applications.label.outputs import label_files
from svmtk_bridge.tasks import Found

__all__ = ["Found", "Labelled", "Labeller", "label_files"]
