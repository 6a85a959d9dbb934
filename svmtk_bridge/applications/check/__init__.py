"""Finding every problem of a file, by reading it as the other commands would."""

from svmtk_bridge.applications.check.file_kinds import check
from svmtk_bridge.applications.check.report import CheckReport

__all__ = ["CheckReport", "check"]
