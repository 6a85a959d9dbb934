"""Kernel rows in single precision, kept within a memory budget and shared between problems."""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.typing import NDArray

from svmtk_bridge.errors import InputError
from svmtk_bridge.kernels import Prepared
from svmtk_bridge.solvers.memory import DEFAULT_MEMORY_GB, GIGABYTE, INTERPRETER_BYTES
from svmtk_bridge.solvers.problem import Floats, Indices

__all__ = ["DEFAULT_MEMORY_GB", "GIGABYTE", "RowStore", "fits_single_precision"]

_SLAB_BYTES = 40 * 2**20  # Large enough that the allocator gives a freed slab back to the system.
_SCRATCH_BYTES = 16 * 2**20
_LARGEST_VALUE = 1e30
# NumPy calls on fewer values, or on more threads, mostly wait for the interpreter's lock.
_SHORTEST_CALL = 4000
_MOST_NUMPY_THREADS = 4

Rows = NDArray[np.float32]


class RowStore:
    """The rows K(x_i, all examples). One that does not fit is computed again when it is needed.

    A store serves one caller at a time. `other_bytes` is what the caller holds besides, and counts
    against the budget.
    """

    def __init__(
        self, prepared: Prepared, memory_gb: float = DEFAULT_MEMORY_GB, *, other_bytes: int = 0
    ) -> None:
        if not 0 < memory_gb < np.inf:
            raise InputError(f"the memory budget is {memory_gb}; give a positive number of GB")
        if not fits_single_precision(prepared):
            raise InputError(
                f"kernel values exceed {_LARGEST_VALUE:g}, which is too large for an SVM solver; "
                f"normalise the kernel (leave out n=0) or lower its decay factors"
            )
        self._prepared = prepared
        self._columns = prepared.columns()
        self.budget = int(min(memory_gb * GIGABYTE, sys.maxsize))
        self.overhead = (
            INTERPRETER_BYTES
            + other_bytes
            + prepared.nbytes
            + 2 * self._columns.nbytes
            + 2 * _SCRATCH_BYTES
        )
        """The bytes that are left neither to rows nor to the solver."""
        self.values_computed = 0
        self._slab_rows = _rows_in(_SLAB_BYTES, len(self))
        self._slabs: list[Rows] = []
        self._slots = np.full(len(self), -1)  # By example.
        self._owners = np.full(len(self), -1)  # By slot.
        self._capacity = 0

    def __len__(self) -> int:
        return len(self._prepared)

    def leave_free(self, size: int) -> int:
        """Give up rows until `size` bytes of the budget are free. Returns the bytes left free."""
        room = self.budget - self.overhead
        slab_bytes = 4 * len(self) * self._slab_rows
        slabs = max(0, room - size) // slab_bytes
        self._capacity = min(len(self), slabs * self._slab_rows)
        self._evict(np.arange(self._capacity, len(self)))
        del self._slabs[slabs:]
        return room - 4 * len(self) * self._capacity

    def hold(self, indices: Indices) -> None:
        """Compute and keep as many of these distinct rows as fit, at the expense of others."""
        missing = indices[self._slots[indices] < 0]
        owners = self._owners[: self._capacity]
        free = np.flatnonzero(owners < 0)
        unwanted = np.flatnonzero((owners >= 0) & ~np.isin(owners, indices))
        slots = np.sort(np.concatenate([free, unwanted])[: len(missing)])
        self._evict(slots)
        slab_starts = np.flatnonzero(np.diff(slots // self._slab_rows)) + 1
        for part in np.split(np.arange(len(slots)), slab_starts) if len(slots) else ():
            self._fill(slots[part], missing[part])

    def gram(self, members: Indices, out: Floats | None = None) -> Floats:
        """The kernel matrix of some examples. Rows that are not held are computed only that far.

        Their last bits can then differ from those of whole rows, which are summed in another order.
        """
        gram = np.empty((len(members), len(members))) if out is None else out
        slots = self._slots[members]

        def gather(positions: Indices) -> None:
            for position, slot in zip(positions.tolist(), slots[positions].tolist(), strict=True):
                gram[position] = self._row(slot).take(members)

        threads = self._numpy_threads(len(members))
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(gather, np.array_split(np.flatnonzero(slots >= 0), threads)))
        missing = np.flatnonzero(slots < 0)
        if len(missing):
            columns = self._prepared.take(members).columns()
            for block in _blocks(missing, len(members)):
                gram[block] = columns.rows(self._prepared.take(members[block]), dtype=np.float32)
            self.values_computed += len(missing) * len(members)
        return gram

    def add_rows(self, weights: list[Floats], sums: list[Floats]) -> None:
        """sums[p] += sum_i weights[p][i] * row i, for all p in one pass over the rows.

        Terms are added in double precision and in the order of i, so that the sums depend neither
        on which rows are held nor on a BLAS library's threads.
        """
        table = np.column_stack(weights)
        threads = self._numpy_threads(len(self) // 5)
        edges = np.linspace(0, len(self), threads + 1, dtype=int).tolist()
        with ThreadPoolExecutor(threads) as pool:
            for block in _blocks(np.flatnonzero(table.any(axis=1)), len(self)):
                add = partial(_add, self._rows(block), table[block].tolist(), sums)
                list(pool.map(add, map(slice, edges, edges[1:])))

    def _numpy_threads(self, values: int) -> int:
        return min(self._prepared.threads, _MOST_NUMPY_THREADS, values // _SHORTEST_CALL + 1)

    def _rows(self, indices: Indices) -> list[Rows]:
        slots = self._slots[indices]
        computed = iter(self._compute(indices[slots < 0]) if slots.min() < 0 else ())
        return [self._row(slot) if slot >= 0 else next(computed) for slot in slots.tolist()]

    def _row(self, slot: int) -> Rows:
        row: Rows = self._slabs[slot // self._slab_rows][slot % self._slab_rows]
        return row

    def _compute(self, indices: Indices, out: Rows | None = None) -> Rows:
        self.values_computed += len(indices) * len(self)
        rows = self._columns.rows(self._prepared.take(indices), dtype=np.float32, out=out)
        return np.asarray(rows, dtype=np.float32)

    def _fill(self, slots: Indices, indices: Indices) -> None:
        """Compute rows into ascending slots of one slab."""
        number, first = divmod(int(slots[0]), self._slab_rows)
        while len(self._slabs) <= number:
            self._slabs.append(np.empty((self._slab_rows, len(self)), dtype=np.float32))
        slab = self._slabs[number]
        if slots[-1] - slots[0] == len(slots) - 1:
            self._compute(indices, out=slab[first : first + len(slots)])
        else:
            for block in _blocks(np.arange(len(slots)), len(self)):
                slab[slots[block] % self._slab_rows] = self._compute(indices[block])
        self._slots[indices] = slots
        self._owners[slots] = indices

    def _evict(self, slots: Indices) -> None:
        owners = self._owners[slots]
        self._slots[owners[owners >= 0]] = -1
        self._owners[slots] = -1


def _add(rows: list[Rows], table: list[list[float]], sums: list[Floats], part: slice) -> None:
    totals = [total[part] for total in sums]
    term = np.empty_like(totals[0])
    for row, weights in zip(rows, table, strict=True):
        for weight, total in zip(weights, totals, strict=True):
            if weight:
                term[:] = row[part]
                term *= weight
                total += term


def _rows_in(size: int, width: int) -> int:
    return min(width, size // (4 * width) + 1)


def _blocks(indices: Indices, width: int) -> Iterator[Indices]:
    step = _rows_in(_SCRATCH_BYTES, width)
    return (indices[start : start + step] for start in range(0, len(indices), step))


def fits_single_precision(prepared: Prepared) -> bool:
    """Whether no kernel value can overflow, since none is above the largest on the diagonal."""
    return bool(np.abs(prepared.diagonal()).max() < _LARGEST_VALUE)
