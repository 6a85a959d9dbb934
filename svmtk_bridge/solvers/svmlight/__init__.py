"""Stock SVM-light as the host of the kernel plugin: building it, running it, and its models."""

from svmtk_bridge.models.formats.svmlight import HostModel, read_model, write_model
from svmtk_bridge.solvers.svmlight.programs import find_program
from svmtk_bridge.solvers.svmlight.training import HostSolution, learn

__all__ = [
    "HostModel",
    "HostSolution",
    "find_program",
    "learn",
    "read_model",
    "write_model",
]
