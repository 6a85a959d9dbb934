"""Why a model decided as it did: a decision value, split into parts that add up."""

from svmtk_bridge.applications.explain.error_page import write_error_page
from svmtk_bridge.applications.explain.explainer import Explainer
from svmtk_bridge.applications.explain.explanation import Explanation

__all__ = ["Explainer", "Explanation", "write_error_page"]
