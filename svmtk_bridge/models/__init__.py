"""Trained models, their predictions and their files."""

from svmtk_bridge.models.classes import Classes, find_classes
from svmtk_bridge.models.model import Estimator, Model, Prediction, as_model
from svmtk_bridge.models.predictions import describe, write_predictions

__all__ = [
    "Classes",
    "Estimator",
    "Model",
    "Prediction",
    "as_model",
    "describe",
    "find_classes",
    "write_predictions",
]
