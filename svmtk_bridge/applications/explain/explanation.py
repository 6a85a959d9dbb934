"""A decision that can show itself."""

from collections.abc import Iterator

from rich.text import Text

from svmtk_bridge.applications.draw.terminal import Shown
from svmtk_bridge.applications.explain.decision import Decision
from svmtk_bridge.applications.explain.page import format_snippet
from svmtk_bridge.applications.explain.terminal import decision_lines


class Explanation(Decision, Shown):
    """The decision value of one class: `bias`, all `features`, all `nodes` and `rest` add up to it.

    `str` gives it as text, and a notebook shows it as HTML.
    """

    def lines(self) -> Iterator[Text]:
        return decision_lines(self)

    def _repr_html_(self) -> str:
        return format_snippet(self)
