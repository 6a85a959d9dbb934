"""Running a job, wherever it was sent."""

from svmtk_bridge.applications.experiment.learners.bench import Bench

__all__ = ["Bench"]
