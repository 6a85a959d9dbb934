"""Trained SVMs over one set of support vectors, and their decision values."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from svmtk_bridge import progress
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Example
from svmtk_bridge.kernels import Columns, Kernel, Prepared, as_example
from svmtk_bridge.solvers.problem import Floats
from svmtk_bridge.solvers.rows import fits_single_precision

Items = Iterable[Example | str]

_CHUNK_VALUES = 4_000_000
_CHUNK_EXAMPLES = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Machines:
    """f_k(x) = sum_i coefficients[i, k] * kernel(x, support[i]) - biases[k]."""

    kernel: Kernel
    support: Sequence[Example]
    coefficients: Floats
    biases: Floats

    @cached_property
    def prepared(self) -> Prepared:
        """The support vectors, as the kernel has read them."""
        return self.kernel.prepare(self.support)

    @cached_property
    def _columns(self) -> Columns:
        return self.prepared.columns()

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def decision_function(self, items: Items) -> Floats:
        """The decision values: a row for each item, and a column for each machine."""
        parts = [values for _, values in self.chunks(items)]
        return np.concatenate(parts) if parts else np.empty((0, len(self.biases)))

    def chunks(self, items: Items) -> Iterator[tuple[list[Example], Floats]]:
        """Some examples at a time with their decision values, in memory that does not grow."""
        examples = each_example(items)
        size = min(_CHUNK_EXAMPLES, _CHUNK_VALUES // (len(self.support) + 1) + 1)
        done = 0
        while chunk := list(islice(examples, size)):
            values = self._sums(self.kernel.prepare(chunk)) - self.biases
            if not np.isfinite(values).all():
                raise InputError("a decision value overflows; the model's numbers are too large")
            yield chunk, values
            done += len(chunk)
            progress.report(f"Classified {done:,} examples")

    def _sums(self, queries: Prepared) -> Floats:
        if not self.support:
            return np.zeros((len(queries), len(self.biases)))
        single = fits_single_precision(queries) and fits_single_precision(self.prepared)
        rows = self._columns.rows(queries, dtype=np.float32 if single else np.float64)
        # Not BLAS, whose threads would ignore the kernel's limit and change the last digits.
        sums: Floats = np.einsum("ij,kj->ik", rows, np.ascontiguousarray(self.coefficients.T))
        return sums


def each_example(items: Items) -> Iterator[Example]:
    """The items as examples. A lone string is refused rather than taken letter by letter."""
    if isinstance(items, str | Example):
        raise InputError(
            "expected a list of trees or examples, and found a single item; "
            "put it in a list, or for a file's name, pass read_examples(name)"
        )
    return map(as_example, items)
