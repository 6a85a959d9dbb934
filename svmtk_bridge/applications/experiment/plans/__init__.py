"""What an experiment file asks for, checked in full before any work starts."""

from svmtk_bridge.applications.experiment.plans.plan import (
    CrossValidation,
    Curve,
    Plan,
    Setting,
    Source,
    System,
)
from svmtk_bridge.applications.experiment.plans.reading import read_plan

__all__ = ["CrossValidation", "Curve", "Plan", "Setting", "Source", "System", "read_plan"]
