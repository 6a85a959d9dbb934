"""Kernel values, kept within a memory budget and shared between problems.

The working set's matrix has first call on the budget, and the members' whole rows take the rest.
"""

from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmtk_bridge import native
from svmtk_bridge.arrays import Floats, Indices
from svmtk_bridge.errors import InputError
from svmtk_bridge.kernels import Columns, Prepared
from svmtk_bridge.kernels.sums import Sums, norms_of
from svmtk_bridge.solvers import memory
from svmtk_bridge.solvers.dual import Mask
from svmtk_bridge.solvers.probe import has_close_features

SMALL = 1000
"""So few examples are solved all at once, and in double precision."""

_LARGEST_VALUE = 1e30
_BLOCK_BYTES = 64 * 2**20
_SCRATCH_BYTES = 8 * 2**20
_BYTES_PER_PROBLEM_AND_EXAMPLE = 120
_BYTES_PER_FEATURE = 16
_FEWEST_MEMBERS = 32
_SPARE_CAPACITY = 1.25
_ESTIMATORS_SHARE = 1 / 3
_FEWEST_ROWS = 2000  # Fewer do not pay for the index over all examples.


class RowStore:
    """The kernel matrix of the distinct examples. What does not fit is computed again when needed.

    A store serves one caller at a time. `other_bytes` is what the caller holds besides, and counts
    against the budget.
    """

    def __init__(
        self,
        prepared: Prepared,
        memory_gb: float = memory.DEFAULT_MEMORY_GB,
        *,
        other_bytes: int = 0,
    ) -> None:
        require_moderate(prepared)
        self.prepared = prepared
        self.values_computed = 0
        self.budget = memory.budget_bytes(memory_gb)
        per_problem = _BYTES_PER_PROBLEM_AND_EXAMPLE * len(prepared)
        self.overhead = memory.INTERPRETER_BYTES + other_bytes + prepared.nbytes + 2 * per_problem
        """The bytes that are left neither to rows nor to the working set."""
        self._room = memory.room_beside(self.overhead, self.budget)
        self.problems_at_once = 1 + min(100, self._room // 10 // per_problem)
        self._room -= (self.problems_at_once - 1) * per_problem
        self._needs = 0, 0
        self.is_double = False
        self._may_use_features = native.is_explicit(prepared.kernel)
        self._group(prepared.addresses)

    def __len__(self) -> int:
        return len(self.prepared)

    def keep_apart(self, targets: Floats) -> None:
        """Equal examples share a variable, which in regression can have only one target."""
        known = np.flatnonzero(~np.isnan(targets))
        shared = np.zeros(len(self.slots))
        shared[self.groups[known]] = targets[known]
        if (shared[self.groups[known]] != targets[known]).any():
            self._group(np.arange(len(self)))

    def require(self, needs: tuple[int, int], *, is_double: bool = False) -> None:
        """Leave an inner solver some bytes, and some for each value of the matrix."""
        if (needs, self.is_double or is_double) != (self._needs, self.is_double):
            self._needs, self.is_double = needs, self.is_double or is_double
            self._clear()

    def _group(self, keys: NDArray[Any]) -> None:
        _, first, groups = np.unique(keys, return_index=True, return_inverse=True)
        self.groups: Indices = np.argsort(np.argsort(first))[groups]
        """Each example's place among the distinct ones, by which all else here is numbered."""
        self._distinct = self.prepared.take(np.sort(first))
        self.estimator: native.Handle | None = None
        """Features that give nearly the kernel, if they have taken the place of whole rows."""
        self._estimator_bytes = 0
        self._may_estimate = len(first) > SMALL
        self.norms = norms_of(self._distinct)
        self.is_double |= len(first) <= SMALL
        self._clear()

    def _clear(self) -> None:
        size = len(self._distinct)
        self._dtype = np.dtype(np.float64 if self.is_double else np.float32)
        self._pair_bytes = self._dtype.itemsize + self._needs[1]
        self._member_bytes = 2 * self._distinct.nbytes // size + memory.PAGE_BYTES
        self.limit = min(size, isqrt(self._room // self._pair_bytes) + _FEWEST_MEMBERS)
        while self.limit > _FEWEST_MEMBERS and self._left(self.limit) < 0:
            self.limit -= 1
        self.members: Indices = np.empty(0, np.intp)
        self.slots = np.full(size, -1)
        capacity = 1 if self.estimator else self.limit
        self.matrix = memory.reserve(capacity, capacity, self._dtype, is_dense=False)
        self._addresses = np.zeros(size, np.uintp)
        self._blocks: list[tuple[Indices, NDArray[Any]]] = []
        self._columns: Columns | None = None
        self._features: native.Handle | None = None
        rows = min(size, _FEWEST_ROWS)
        row_bytes = rows * size * self._dtype.itemsize + self._distinct.nbytes
        self.holds_rows = self.estimator is None and self._left(rows) > row_bytes
        """Whether every member so far has its whole row."""

    def _left(self, members: int) -> int:
        taken = self._needs[0] + members * (members * self._pair_bytes + self._member_bytes)
        return self._room - self._estimator_bytes - taken

    @property
    def features_per_example(self) -> float:
        """For a kernel on explicit features, about how many an example has."""
        return self._distinct.nbytes / len(self._distinct) / _BYTES_PER_FEATURE

    def features(self) -> native.Handle | None:
        """The explicit features, if the kernel has them and they fit. Rows take their place."""
        if self._may_use_features and self._features is None:
            distinct = self._distinct
            self._features = native.create_features(distinct.kernel, distinct.addresses, self._room)
            self._may_use_features = self._features is not None
        return self._features

    def give_up_features(self) -> None:
        """Leave their memory to rows from now on."""
        self._features = None
        self._may_use_features = False

    def turn_to_estimates(self) -> bool:
        """Drop all kernel values for an `estimator`, if the kernel has one and it fits."""
        distinct = self._distinct
        if self._may_estimate and has_close_features(distinct):
            self.give_up_features()
            self._clear()
            most_bytes = int(_ESTIMATORS_SHARE * self._room)
            self.estimator = native.create_features(distinct.kernel, distinct.addresses, most_bytes)
            if self.estimator:
                self._estimator_bytes = native.features_bytes(self.estimator)
                self._clear()
        self._may_estimate = False
        return self.estimator is not None

    @property
    def lacks_rows(self) -> bool:
        """Whether most members have no whole row, and no new one will."""
        held = int(np.count_nonzero(self._addresses))
        return not self.holds_rows and 2 * held <= len(self.members)

    def dismiss_members(self) -> None:
        """Empty the working set, for a problem with other support vectors."""
        self.slots[self.members] = -1
        self.members = np.empty(0, np.intp)

    def admit(self, wanted: Indices) -> None:
        """Make these the members, who must be no fewer than before."""
        self.give_up_features()
        if len(wanted) > len(self.matrix):
            self._enlarge_matrix(len(wanted))
        new = np.sort(wanted[self.slots[wanted] < 0])
        gone = np.delete(self.members, self.slots[wanted][self.slots[wanted] >= 0])
        places = np.concatenate([self.slots[gone], np.arange(len(self.members), len(wanted))])
        self._hold(new[self._addresses[new] == 0], len(wanted))
        self.slots[gone], self.slots[new] = -1, places
        self.members = np.resize(self.members, len(wanted))
        self.members[places] = new
        held = new[self._addresses[new] != 0]
        self._place(held, self._addresses[held], self.members)
        missing = new[self._addresses[new] == 0]
        if len(missing):
            self._compute_in_matrix(missing)

    def _compute_in_matrix(self, missing: Indices) -> None:
        """Fill in the values of some members, of which the matrix's symmetry saves up to half.

        These members are the first columns, and a block of them skips the columns before it. Those
        are put right when the earlier blocks are placed, so the last block comes first.
        """
        order = np.concatenate([missing, np.setdiff1d(self.members, missing)])
        column_of_slot = np.argsort(self.slots[order])
        columns = self._distinct.take(order).columns()
        for block in reversed(self._cut(np.arange(len(missing)), len(order), _SCRATCH_BYTES)):
            rows = np.empty((len(block), len(order)), self._dtype)
            queries = columns.examples.addresses[block]
            native.fill_rows(columns.index, queries, rows, int(block[0]), self.prepared.threads)
            self._place(missing[block], native.row_addresses(rows), column_of_slot)
            self.values_computed += len(block) * (len(order) - int(block[0]))

    def _enlarge_matrix(self, members: int) -> None:
        """A snug matrix has fewer pages to clear. One of half the limit can still be copied."""
        capacity = int(_SPARE_CAPACITY * members)
        if capacity > self.limit // 2:
            capacity = self.limit
        gram = self.gram
        self.matrix = memory.reserve(capacity, capacity, self._dtype, is_dense=True)
        self.gram[:] = gram

    @property
    def gram(self) -> NDArray[Any]:
        """The kernel matrix of the members."""
        return self.matrix[: len(self.members), : len(self.members)]

    def _place(self, indices: Indices, rows: native.Addresses, columns: Indices) -> None:
        native.place_rows(self.gram, rows, self.slots[indices], columns, self.prepared.threads)

    def _hold(self, indices: Indices, members: int) -> None:
        """Keep as many whole rows as fit beside the matrix of that many members."""
        size = len(self.slots)
        if self.holds_rows and self._columns is None:
            self._columns = self._distinct.columns()
        if self._columns is None:
            return
        fitting = (self._left(members) - self._columns.nbytes) // (size * self._dtype.itemsize)
        free = fitting - np.count_nonzero(self._addresses)
        self.holds_rows &= bool(free >= len(indices))
        for block in self._cut(indices[: max(free, 0)], size, _BLOCK_BYTES):
            rows = memory.reserve(len(block), size, self._dtype, is_dense=True)
            self._columns.rows(self._distinct.take(block), out=rows)
            self._blocks.append((block, rows))
            self._addresses[block] = native.row_addresses(rows)
            self.values_computed += rows.size
        while self._blocks and np.count_nonzero(self._addresses) > fitting:
            self._addresses[self._blocks.pop()[0]] = 0
        if not self.holds_rows:
            self._columns = self._columns if self._blocks else None

    def sums(self, weights: Floats, active: Mask) -> Floats:
        """weights @ K in the active columns, and 0 in the others.

        Terms are added in double precision and in a fixed order, so threads change no digit.
        """
        sums = np.zeros_like(weights)
        used = weights.any(axis=0)
        held = np.flatnonzero(used & (self._addresses != 0))
        self._add(self._addresses[held], weights[:, held], sums)
        rest = used & (self._addresses == 0)
        is_member = self.slots >= 0
        self._add_from_matrix(np.flatnonzero(rest & is_member), weights, sums)
        self._add_anew(np.flatnonzero(rest & ~is_member), weights, active & is_member, sums)
        self._add_anew(np.flatnonzero(rest), weights, active & ~is_member, sums)
        sums[:, ~active] = 0
        return sums

    def _add_from_matrix(self, terms: Indices, weights: Floats, sums: Floats) -> None:
        inside = np.zeros((len(weights), len(self.members)))
        self._add(native.row_addresses(self.matrix)[self.slots[terms]], weights[:, terms], inside)
        sums[:, self.members] += inside

    def _add_anew(self, terms: Indices, weights: Floats, wanted: Mask, sums: Floats) -> None:
        columns = np.flatnonzero(wanted)
        if len(terms) and len(columns):
            tolerance = 0 if self.is_double else np.inf
            anew = Sums(self._distinct.take(terms).columns(), weights[:, terms], tolerance)
            sums[:, columns] += anew(self._distinct.take(columns)).T
            self.values_computed += len(terms) * len(columns)

    def _add(self, rows: native.Addresses, weights: Floats, sums: Floats) -> None:
        native.add_rows(rows, self.is_double, weights, sums, self.prepared.threads)

    def _cut(self, indices: Indices, width: int, size: int) -> list[Indices]:
        step = size // (width * self._dtype.itemsize) + 1
        return [indices[start : start + step] for start in range(0, len(indices), step)]


def require_moderate(prepared: Prepared) -> None:
    """Refuse kernel values that a solver's single precision could not hold."""
    if not np.abs(prepared.diagonal()).max() < _LARGEST_VALUE:
        raise InputError(
            f"kernel values exceed {_LARGEST_VALUE:g}, which is too large for an SVM solver; "
            f"normalise the kernel (leave out n=0) or lower its decay factors"
        )
