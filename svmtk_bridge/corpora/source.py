"""The input of a run, and how to read it. Every reader gets one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from svmtk_bridge.corpora.listing import Selection
from svmtk_bridge.corpora.spacy_parser import Parser
from svmtk_bridge.files import StrPath


@dataclass(frozen=True)
class Source:
    """It serves one reading, since its selection keeps track of the names that it has met."""

    format: str
    inputs: Sequence[StrPath]
    parses: Sequence[StrPath] = ()
    parser: Parser | None = None
    only: StrPath | None = None
    target: str | None = None
    encoding: str = "utf-8"
    skip_bad: bool = False
    sentence_per_line: bool = False
    streamed: bool = False
    """For labelling: documents come in parts, and those that nobody annotated come too."""
    on_skipped: Callable[[str], None] = lambda problem: None
    """Hears at once of each fault for which a sentence is left out."""
    text: str | Sequence[str] = ()
    """The columns of a table that hold the texts."""
    label: str | None = None
    """The column with the classes, or the key of a CoNLL-U comment."""
    group: str | None = None
    has_several_classes: bool = False
    """Whether a text may have several classes, so that an empty list is a text with none."""

    @property
    def texts(self) -> tuple[str, ...]:
        """The columns or fields that `text` names, if any. The empty string names none."""
        names = [self.text] if isinstance(self.text, str) else self.text
        return tuple(name for name in names if name)

    @property
    def first_text(self) -> str | None:
        return self.texts[0] if self.texts else None

    @cached_property
    def selection(self) -> Selection:
        return Selection(self.only, self.encoding)

    @cached_property
    def memo(self) -> dict[str, Any]:
        """What the reader has worked out once for all the files."""
        return {}
