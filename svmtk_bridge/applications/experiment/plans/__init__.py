"""What an experiment file asks for, checked in full before any work starts."""

from svmtk_bridge.errors import import_extra

import_extra("pydantic", "experiments")

from svmtk_bridge.applications.experiment.plans.plan import Plan, read_plan  # noqa: E402
from svmtk_bridge.applications.experiment.plans.systems import Setting, System  # noqa: E402

__all__ = ["Plan", "Setting", "System", "read_plan"]
