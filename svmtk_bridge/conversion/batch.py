"""Some examples, part by part. A file is written from the parts, without making any `Example`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import repeat

from svmtk_bridge.examples import Dialect, ExampleFile, Notes
from svmtk_bridge.examples.example import written_example
from svmtk_bridge.examples.lines import format_head, joined_line


@dataclass
class Batch:
    """Each list has an entry for each example. All users' text in them is escaped."""

    notes: Notes
    trees: list[tuple[str, ...]] = field(default_factory=list)
    vectors: list[tuple[str, ...]] = field(default_factory=list)
    targets: list[float] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    qids: list[int | None] = field(default_factory=list)

    def examples(self) -> ExampleFile:
        parts = zip(self.trees, self.vectors, self.targets, self.comments, self.qids, strict=True)
        return ExampleFile([written_example(*each, notes=self.notes) for each in parts], self.notes)

    def lines(self, dialect: Dialect) -> Iterator[str]:
        heads = map(cache(format_head), self.targets, self.qids)
        return map(joined_line, heads, self.trees, self.vectors, self.comments, repeat(dialect))
