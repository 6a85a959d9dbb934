"""Examples in the C library's memory, and rows of the kernel matrix over them."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from svmtk_bridge import native, progress
from svmtk_bridge.examples.references import Projections, require_one_projection

# The longest that one call into C should take, so that Ctrl-C is answered.
_SECONDS_PER_CALL = 0.25

# A call computes its rows from one column on, so a narrow band wastes little below the diagonal,
# and is mirrored within the cache.
_SQUARE_ROWS_PER_THREAD = 120

_PRECISIONS = (np.dtype(np.float64), np.dtype(np.float32))


@dataclass(frozen=True, eq=False, repr=False)
class Prepared:
    """Examples that are parsed and normalised for one kernel. See `Kernel.prepare`."""

    spec: str
    threads: int
    kernel: native.Handle
    addresses: native.Addresses
    owners: tuple[native.Handle, ...]
    projections: Projections = field(default_factory=dict)
    """The one that made the word vectors, or none."""

    def __len__(self) -> int:
        return len(self.addresses)

    @property
    def nbytes(self) -> int:
        ordered = np.sort(self.addresses)  # Equal examples share their memory.
        return native.examples_bytes(ordered[np.diff(ordered, prepend=np.uintp(0)) > 0])

    def take(self, indices: ArrayLike) -> "Prepared":
        """Some of the examples, without copying them."""
        return replace(self, addresses=self.addresses[np.asarray(indices, np.intp).ravel()])

    def diagonal(self) -> NDArray[np.float64]:
        """K(x, x) for each example."""
        return native.diagonal(self.addresses)

    def columns(self) -> "Columns":
        """Lay the examples out for the row engine."""
        return Columns(self, native.create_index(self.kernel, self.addresses, self.threads))

    def comparable(self, other: "Prepared") -> "Prepared":
        """These examples, if their word vectors lie in one space with those of the other."""
        require_one_projection({**self.projections, **other.projections})
        return self

    def require_kernel(self, spec: str) -> None:
        if spec != self.spec:
            raise ValueError(f"these examples were prepared for {self.spec!r}, not for {spec!r}")


@dataclass(frozen=True, eq=False, repr=False)
class Columns:
    """The columns of a kernel matrix."""

    examples: Prepared
    index: native.Handle

    def __len__(self) -> int:
        return len(self.examples)

    @property
    def nbytes(self) -> int:
        return native.index_bytes(self.index)

    def rows(
        self, queries: Prepared, dtype: DTypeLike = np.float64, out: NDArray[Any] | None = None
    ) -> NDArray[Any]:
        """A row for each query. A float32 result is computed in single precision, where safe."""
        queries.require_kernel(self.examples.spec)
        queries.comparable(self.examples)
        shape = (len(queries), len(self))
        out = np.empty(shape, dtype) if out is None else out
        if out.shape != shape or out.dtype not in _PRECISIONS:
            raise ValueError(f"rows need a float32 or float64 array of shape {shape}")
        if not out.flags.c_contiguous:
            raise ValueError("rows need a C-contiguous array")
        self._fill(queries, out, is_square=False)
        return out

    def square(self) -> NDArray[np.float64]:
        """The columns against themselves: exactly symmetric, from about half of the work."""
        out = np.empty((len(self), len(self)))
        self._fill(self.examples, out, is_square=True)
        return out

    def _fill(self, queries: Prepared, out: NDArray[Any], *, is_square: bool) -> None:
        threads = self.examples.threads
        most = _SQUARE_ROWS_PER_THREAD * threads if is_square else 2048
        for part in Pace(threads, most).slices(len(queries)):
            first_column = part.start if is_square else 0
            native.fill_rows(self.index, queries.addresses[part], out[part], first_column, threads)
            if is_square:
                _mirror(out, part.start, part.stop)
                progress.report("Computing the kernel", part.stop, len(queries))


class Pace:
    """How many queries to give C at once, to judge by how long the last ones took."""

    def __init__(self, threads: int, most: int) -> None:
        self._threads, self._most = threads, most
        self._step = min(8 * threads, most)

    def slices(self, count: int) -> Iterator[slice]:
        """The caller works on each before it asks for the next."""
        start = 0
        while start < count:
            end, began = min(start + self._step, count), time.monotonic()
            yield slice(start, end)
            fitting = int((end - start) * _SECONDS_PER_CALL / (time.monotonic() - began + 1e-9))
            self._step = max(self._threads, min(fitting, 8 * self._step, self._most))
            start = end


def _mirror(matrix: NDArray[Any], start: int, end: int) -> None:
    """Copy these rows' part below the diagonal from above it."""
    matrix[start:end, :start] = matrix[:start, start:end].T
    corner = matrix[start:end, start:end]
    np.copyto(corner, corner.T.copy(), where=np.tri(end - start, k=-1, dtype=bool))
