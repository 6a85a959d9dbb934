"""How a corpus was read. Example files and models store it, so that nobody has to repeat it.

Whatever opens such a file imports this one, so it imports no reader until it needs one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from svmtk_bridge.corpora.source import Source


@dataclass(frozen=True)
class Reading:
    """The options that say where the texts and their parses are. What is not known is empty."""

    format: str = ""
    text: Sequence[str] = field(default_factory=list)
    """The columns that hold the texts."""
    label: str = ""
    group: str = ""
    parser: str = ""
    """The name or folder that loads the parser again."""

    @classmethod
    def of(cls, source: "Source") -> "Reading":
        """The part of a source's options that is worth remembering."""
        from svmtk_bridge.corpora.spacy_parser import name_of

        parser = name_of(source.parser) if source.parser else ""
        return cls(
            source.format, list(source.texts), source.label or "", source.group or "", parser
        )

    def completing(self, source: "Source") -> "Source":
        """The source, with these options wherever it has none of its own."""
        # CoNLL-U input is its own parse, unless the training input was parsed anew too.
        is_parsed = bool(source.parses) or (source.format == "conllu" != self.format)
        if self.parser and not (source.parser or is_parsed):
            source = replace(source, parser=self.parser)
        if not self._has_columns_of(source.format):
            return source
        source = replace(source, text=source.texts or self.text)
        if source.streamed:  # Text that is to be labelled has no classes and no groups.
            return source
        label = self.label if source.label is None else source.label
        group = self.group if source.group is None else source.group
        return replace(source, label=label or None, group=group or None)

    def _has_columns_of(self, format: str) -> bool:
        """Columns keep their meaning within one format, and from one kind of table to another."""
        from svmtk_bridge.corpora.formats import FORMATS

        tables = [name for name, row in FORMATS.items() if row.has_trees and "group" in row.columns]
        return format == self.format or (format in tables and self.format in tables)
