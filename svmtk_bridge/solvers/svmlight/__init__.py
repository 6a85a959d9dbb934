"""Stock SVM-light as the host of the kernel plugin: building it, and training with it."""

from svmtk_bridge.solvers.svmlight.programs import find_program
from svmtk_bridge.solvers.svmlight.training import learn, solve

__all__ = ["find_program", "learn", "solve"]
