"""Trained models, their predictions and their files."""

from svmtk_bridge.models.classes import Classes, find_classes, split_direction
from svmtk_bridge.models.model import Model, Prediction
from svmtk_bridge.models.predictions import describe, write_predictions

__all__ = [
    "Classes",
    "Model",
    "Prediction",
    "describe",
    "find_classes",
    "split_direction",
    "write_predictions",
]
