"""The layout that the models of SVM-light and of SVM-light-TK share.

A version line; header lines of the form `value # comment`, read by position; then one example
line for each support vector, with alpha * y as its target.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from svmtk_bridge.errors import InputError, read_each
from svmtk_bridge.examples import Example
from svmtk_bridge.files import StrPath, read_lines

VERSION_PREFIX = "SVM-light Version "
STOCK_KERNELS = ("linear", "poly", "rbf", "sigmoid")
"""In the order of `-t`."""
STOCK_KEYS = {"linear": "", "poly": "dsr", "rbf": "g", "sigmoid": "sr"}


@dataclass(frozen=True)
class Expansion:
    """f(x) = sum of coefficients[i] * K(support[i], x) - bias."""

    support: list[Example]
    coefficients: NDArray[np.float64]
    bias: float


class ModelReader:
    """Takes a model file's lines in order. Blank lines are passed over."""

    def __init__(self, path: StrPath, encoding: str) -> None:
        self.path = path
        self.place = str(path)
        self.comment = ""
        self._has_line_end = True
        lines = read_lines(path, encoding, keep_line_ends=True)
        self._lines = (entry for entry in lines if entry[1].strip())

    def _next(self, what: str) -> str:
        number, line = next(self._lines, (0, ""))
        if not number:
            raise InputError(f"{self.place}: the model is cut short; {what} should follow")
        self.place = f"{self.path}:{number}"
        self._has_line_end = line.endswith("\n")
        return line.strip()

    def version(self) -> str:
        line = self._next(f"the line '{VERSION_PREFIX}…'")
        if line.startswith("svmtk-bridge model"):
            raise InputError(f"{self.place}: a model of train; apply it with svmtk-bridge predict")
        if not line.startswith(VERSION_PREFIX):
            raise InputError(
                f"{self.place}: expected a model, which begins '{VERSION_PREFIX}…', and found "
                f"{line[:40]!r}; the example file comes first and the model second"
            )
        return line.removeprefix(VERSION_PREFIX)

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

    def expansion(self, parse: Callable[[str, str], Example]) -> Expansion:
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
        return Expansion(
            [replace(line, target=math.copysign(1, line.target)) for line in lines],
            np.array([line.target for line in lines], dtype=np.float64),
            bias,
        )

    def _support_lines(self, count: int) -> Iterator[str]:
        for number in range(1, count + 1):
            yield self._next(f"support vector {number:,} of {count:,}")
        for number, line in self._lines:
            self.place = f"{self.path}:{number}"
            raise self.damaged(f"the end of the file after {count:,} support vectors", line)


def weighted(support: Sequence[Example], coefficients: Iterable[float]) -> list[Example]:
    """The examples whose coefficient is not 0, with it as their target."""
    return [
        replace(example, target=float(coefficient), qid=None, cost=None)
        for example, coefficient in zip(support, coefficients, strict=True)
        if coefficient
    ]


def highest_index(vectors: Iterable[str]) -> int:
    """Indices increase within a vector, so only the last pair of each is read."""
    pairs = (pair for vector in vectors for pair in vector.rsplit(maxsplit=1)[-1:])
    return max((int(pair.partition(":")[0]) for pair in pairs), default=0)


def count_lines(features: int, documents: int, support: int, bias: float) -> Iterator[str]:
    """The last four lines of the header."""
    yield f"{features} # highest feature index "
    yield f"{documents} # number of training documents "
    yield f"{support + 1} # number of support vectors plus 1 "
    yield f"{float(bias)!r} # threshold b, each following line is a SV (starting with alpha*y)"


def first_vector_only(example: Example) -> Example:
    """An example as the kernels `-t 0` to `-t 3` see it: no trees, and always one vector."""
    return replace(example, trees=(), vectors=example.vectors[:1] or ("",))
