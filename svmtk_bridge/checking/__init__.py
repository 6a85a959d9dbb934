"""Finding every problem of a file, by reading it as the other commands would."""

from svmtk_bridge.checking.kinds import check
from svmtk_bridge.checking.report import CheckReport

__all__ = ["CheckReport", "check"]
