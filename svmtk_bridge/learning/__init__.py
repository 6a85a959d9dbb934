"""From examples to a model, and from a model to predictions.

`embedded` is the solver's own interface, `exchange` leads to SVM-light's model files, and
`estimators`, which alone imports scikit-learn at once, has the scikit-learn classes.
"""

from svmtk_bridge.learning.classes import Classes, find_classes, split_direction
from svmtk_bridge.learning.model import Model, Prediction
from svmtk_bridge.learning.predictions import describe, write_predictions
from svmtk_bridge.learning.training import default_kernel, train

__all__ = [
    "Classes",
    "Model",
    "Prediction",
    "default_kernel",
    "describe",
    "find_classes",
    "split_direction",
    "train",
    "write_predictions",
]
