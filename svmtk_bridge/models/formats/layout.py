"""The layout that the models of SVM-light and of SVM-light-TK share.

A version line; header lines of the form `value # comment`, read by position; then one example
line for each support vector, with alpha * y as its target.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Self

import numpy as np

from svmtk_bridge.errors import InputError, parameter, read_each
from svmtk_bridge.examples import Example, parse_line
from svmtk_bridge.examples.file import FOREST
from svmtk_bridge.examples.notes import Notes
from svmtk_bridge.examples.references import own_table
from svmtk_bridge.files import StrPath, read_lines
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.models.classes import Classes
from svmtk_bridge.models.contents import Contents
from svmtk_bridge.vectors.table import tables_of_file

SIGNS = Classes(("1",), "-1", named=False, by_sign=True)
VERSION_PREFIX = "SVM-light Version "
STOCK_KERNELS = ("linear", "poly", "rbf", "sigmoid")
"""In the order of `-t`."""
STOCK_KEYS = {"linear": "", "poly": "dsr", "rbf": "g", "sigmoid": "sr"}


class ModelReader:
    """Takes a model file's lines in order, after the `first`. Blank lines are passed over."""

    def __init__(
        self, path: StrPath, encoding: str | None, threads: int | None = None, rer: bool = False
    ) -> None:
        self.path, self.threads, self.rer = path, threads, rer
        self.place = f"{path}:1"
        self.comment = ""
        self._has_line_end = True
        self._file = read_lines(path, encoding, keep_line_ends=True, unbroken=FOREST)
        self.lines = self._filled_lines()
        """The remaining lines. Each sets `place`."""
        self.first = next(self.lines, "")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        del self.lines, self._file  # Closes the file, though a traceback may keep the reader.

    def _filled_lines(self) -> Iterator[str]:
        name = str(self.path)
        for number, line in self._file:
            stripped = line.strip()
            if stripped:
                self.place, self._has_line_end = f"{name}:{number}", line.endswith("\n")
                yield stripped

    def _next(self, what: str) -> str:
        if (line := next(self.lines, None)) is None:
            raise InputError(f"{self.place}: the model is cut short; {what} should follow")
        return line

    def refuse_rer(self, what: str) -> None:
        if self.rer:
            raise InputError(f"{self.place}: this is {what}; leave out {parameter('rer', True)}")

    def text(self, what: str) -> str:
        value, mark, self.comment = self._next(what).partition("#")
        if not mark:
            raise self.damaged(f"{what} and a # comment", value)
        return value.strip()

    def real(self, what: str) -> float:
        text = self.text(what)
        try:
            value = math.nan if "_" in text else float(text)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.damaged(f"a finite number as {what}", text)
        return value

    def integer(self, what: str) -> int:
        value = self.real(what)
        if not value.is_integer():
            raise self.damaged(f"a whole number as {what}", str(value))
        return int(value)

    def damaged(self, expected: str, found: str) -> InputError:
        return InputError(
            f"{self.place}: expected {expected}, and found {found[:40]!r}; the model is damaged"
        )

    def contents(
        self,
        kernel: Kernel,
        training: dict[str, str],
        *,
        built_in: bool,
        parse: Callable[[str, str], Example] = parse_line,
    ) -> Contents:
        """The rest of the file, from the highest feature index on."""
        self.integer("the highest feature index")
        self.integer("the number of training documents")
        count = self.integer("the number of support vectors plus 1") - 1
        bias = self.real("the threshold b")
        lines = read_each(lambda line: parse(line, self.place), self._support_lines(count))
        if not self._has_line_end:  # The only sign: most beginnings of a line are valid lines.
            raise InputError(
                f"{self.place}: the last line has no line end, so the model may be cut short; "
                f"copy it again, or add the line end if the model is whole"
            )
        notes = Notes(tables=tables_of_file(self.path))
        support = [replace(e, target=math.copysign(1, e.target), notes=notes) for e in lines]
        # A kernel that reads no vector of the table works without it.
        with suppress(InputError):
            notes.tables = own_table(support, notes)
        return Contents(
            kernel,
            list(map(first_vector_only, support)) if built_in else support,
            np.array([line.target for line in lines], dtype=np.float64).reshape(-1, 1),
            np.array([bias]),
            SIGNS,
            notes,
            training=training,
            built_in=built_in,
        )

    def _support_lines(self, count: int) -> Iterator[str]:
        for number in range(1, count + 1):
            yield self._next(f"support vector {number:,} of {count:,}")
        surplus = next(self.lines, None)
        if surplus is not None:
            raise self.damaged(f"the end of the file after {count:,} support vectors", surplus)


def weighted(model: Contents, column: int) -> list[Example]:
    """The examples whose coefficient in one SVM is not 0, with it as their target."""
    return [
        replace(example, target=float(coefficient), qid=None, cost=None)
        for example, coefficient in zip(model.support, model.coefficients[:, column], strict=True)
        if coefficient
    ]


def highest_index(vectors: Iterable[str]) -> int:
    """Indices increase within a vector, so only the last pair of each is read. `@ID` has none."""
    pairs = (pair for vector in vectors for pair in vector.rsplit(maxsplit=1)[-1:])
    return max((int(pair.partition(":")[0]) for pair in pairs if pair[0] != "@"), default=0)


def count_lines(features: int, documents: int, support: int, bias: float) -> Iterator[str]:
    """The last four lines of the header."""
    yield f"{features} # highest feature index "
    yield f"{documents} # number of training documents "
    yield f"{support + 1} # number of support vectors plus 1 "
    yield f"{float(bias)!r} # threshold b, each following line is a SV (starting with alpha*y)"


def first_vector_only(example: Example) -> Example:
    """An example as the kernels `-t 0` to `-t 3` see it: no trees, and always one vector."""
    return replace(example, trees=(), vectors=example.vectors[:1] or ("",))
