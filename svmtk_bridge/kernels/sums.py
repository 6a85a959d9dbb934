"""Weighted sums of kernel values, in single precision where its rounding errors do not matter."""

from threading import Event

import numpy as np
from numpy.typing import DTypeLike, NDArray

from svmtk_bridge import native
from svmtk_bridge.kernels.prepared import Columns, Pace, Prepared

_VALUES_AT_ONCE = 2_000_000
_MOST_FOLDED = 24  # Each sum has a weight for every feature and subtree, which takes memory.
_LARGEST_SINGLE = 1e15  # A norm. Its square is well within the range.


def norms_of(examples: Prepared) -> NDArray[np.float64]:
    """No K(x, y) exceeds the product of the two norms. Small ones may come from terms near 1."""
    return np.sqrt(np.maximum(np.abs(examples.diagonal()), 1))


def rounding_error(
    weights: NDArray[np.float64], norms: NDArray[np.float64], dtype: DTypeLike
) -> float:
    """How far rounding can move sum_i weights[i] * K(x_i, x), for each unit of the norm of x.

    The terms cancel, and their errors do not. Each term is off by some roundings of its greatest
    possible size. These mostly add up as independent errors, but as one where values are equal.
    """
    with np.errstate(over="ignore"):
        sizes = np.abs(weights) * norms
        spread = np.maximum(64 * np.sqrt(np.square(sizes).sum(axis=-1)), sizes.sum(axis=-1) / 4)
    return float(np.finfo(dtype).eps) / 2 * float(spread.max(initial=0))


class Sums:
    """sum_i weights[k, i] * K(columns[i], x) for each k, to within `tolerance`."""

    def __init__(
        self, columns: Columns, weights: NDArray[np.float64], tolerance: float = 1e-3
    ) -> None:
        self._columns = columns
        self._weights = np.ascontiguousarray(weights, np.float64)
        self._folded, threads = None, columns.examples.threads
        if len(weights) <= _MOST_FOLDED:
            self._folded = native.create_weights(columns.index, self._weights, threads)
        most_queries = 4096 if self._folded else _VALUES_AT_ONCE // (len(columns) + 1) + 1
        self._pace = Pace(threads, most_queries)
        norms = norms_of(columns.examples)
        error = rounding_error(self._weights, norms, np.float32)
        self._largest_single = min(tolerance / error, _LARGEST_SINGLE) if error else 0
        if norms.max(initial=0) > _LARGEST_SINGLE:
            self._largest_single = 0

    def __call__(self, queries: Prepared, is_abandoned: Event | None = None) -> NDArray[np.float64]:
        """A row for each query and a column for each k. No row depends on the other queries.

        Once another thread sets `is_abandoned`, the remaining rows are left out.
        """
        queries.require_kernel(self._columns.examples.spec)
        queries.comparable(self._columns.examples)
        sums = np.zeros((len(queries), len(self._weights)))
        is_single = norms_of(queries) <= self._largest_single
        if not self._weights.size:
            return sums
        for single in (True, False):
            indices = np.flatnonzero(is_single == single)
            for part in self._pace.slices(len(indices)):
                if is_abandoned and is_abandoned.is_set():
                    break
                sums[indices[part]] = self._compute(queries.take(indices[part]), single)
        return sums

    def _compute(self, queries: Prepared, single: bool) -> NDArray[np.float64]:
        sums = np.empty((len(queries), len(self._weights)))
        if self._folded:
            index, threads = self._columns.index, self._columns.examples.threads
            native.fill_sums(index, self._folded, queries.addresses, single, sums, threads)
        else:
            rows = self._columns.rows(queries, np.float32 if single else np.float64)
            # Not BLAS, whose threads ignore the kernel's limit and change the last digits.
            sums[:] = np.einsum("ij,kj->ik", rows, self._weights)
        return sums
