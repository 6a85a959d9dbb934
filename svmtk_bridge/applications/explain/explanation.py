"""A decision that can show itself."""

from typing import TYPE_CHECKING

from svmtk_bridge.applications.explain.decision import Decision
from svmtk_bridge.applications.explain.page import format_snippet

if TYPE_CHECKING:
    from rich.text import Text


class Explanation(Decision):
    """The decision value of one class: `bias`, all `features`, all `nodes` and `rest` add up to it.

    `str` gives it as text, and a notebook shows it as HTML.
    """

    def __rich__(self) -> "Text":
        from svmtk_bridge.applications.explain.terminal import format_explanation  # imports rich

        return format_explanation(self)

    def __str__(self) -> str:
        return self.__rich__().plain

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return format_snippet(self)
