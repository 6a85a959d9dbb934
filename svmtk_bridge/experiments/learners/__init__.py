"""Running a job, wherever it was sent."""

from svmtk_bridge.experiments.learners.bench import Bench

__all__ = ["Bench"]
