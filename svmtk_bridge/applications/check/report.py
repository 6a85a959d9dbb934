"""What a check finds, and its text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import median_low

from svmtk_bridge.errors import InputError, problems_of


@dataclass
class CheckReport:
    """The problems of one file, and a summary of the rest of it."""

    path: str
    kind: str = "an unknown kind of file"
    problems: list[str] = field(default_factory=list)
    """What another command would refuse. Each begins with the file and the line."""
    notes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """What is valid but may not be meant, and the places where it occurs."""
    facts: dict[str, int | str] = field(default_factory=dict)
    classes: Counter[str] = field(default_factory=Counter)
    counted: str = "examples"
    """What `classes` counts."""
    sizes: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list), repr=False)
    """For each measure, such as the nodes of a tree, all its values."""

    def __str__(self) -> str:
        return "\n".join(map(_printable, self._lines()))

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Record an InputError of the block, and go on after it."""
        try:
            yield
        except InputError as error:
            self.problems += problems_of(error)

    def _lines(self) -> Iterator[str]:
        yield from self.problems
        for note, places in self.notes.items():
            more = f" (and {len(places) - 1:,} more)" if len(places) > 1 else ""
            yield f"{places[0]}{more}: note: {note}"
        count = len(self.problems)
        yield f"{self.path}: {self.kind}, with {count or 'no'} problem{'s' * (count != 1)}"
        yield from _table([[name, _cell(value)] for name, value in self.facts.items()], str.ljust)
        if self.classes:
            rows = [[name, _cell(count)] for name, count in self.classes.most_common()]
            yield from _table([["Class", self.counted], *rows], str.rjust)
        if self.sizes:
            rows = [
                [name, *(_cell(measure(values)) for measure in (min, median_low, max))]
                for name, values in self.sizes.items()
            ]
            yield from _table([["Size", "least", "median", "most"], *rows], str.rjust)


def _cell(value: int | str) -> str:
    return f"{value:,}" if isinstance(value, int) else value


def _table(rows: list[list[str]], align: Callable[[str, int], str]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    if rows:
        yield ""
    for name, *cells in rows:
        yield "  ".join(["", name.ljust(widths[0]), *map(align, cells, widths[1:])]).rstrip()


def _printable(line: str) -> str:
    """A file's control characters and odd spaces are shown, and do not reach the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
