"""The examples that problems share, in each form that a solver needs."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from svmtk_bridge import progress
from svmtk_bridge.arrays import Floats, Indices
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Example, Notes
from svmtk_bridge.identity import text_identity
from svmtk_bridge.kernels import Kernel, Prepared
from svmtk_bridge.models import Classes, Model
from svmtk_bridge.models.support import kept_for_model
from svmtk_bridge.solvers.memory import DEFAULT_MEMORY_GB, bytes_of, prepare
from svmtk_bridge.solvers.problem import Solution, Targets
from svmtk_bridge.solvers.rows import RowStore

_PROBE = 20


@dataclass(eq=False)
class TrainingSet:
    """Examples under one kernel, held-out ones too. Each form is made when first asked for."""

    kernel: Kernel
    examples: Sequence[Example]
    memory: float = DEFAULT_MEMORY_GB
    """The budget, in GB."""
    notes: Notes = field(default_factory=Notes)
    tolerance: float = 1e-3
    sentences: Indices | None = None
    """A number for each example's sentence, for solvers that label sequences."""
    weights: Floats | float = 1
    targets: Targets | None = None
    reserved: int = 0
    """The bytes of the budget that the caller needs besides."""
    planned: int | None = None
    """How many SVMs the caller will train, if it knows. Kernel rows pay only for many."""

    def bounds(
        self, targets: Floats, c: float, cost_factor: float = 1, positions: Indices | None = None
    ) -> Floats:
        """C times an example's weight, its `cost`, and the cost factor if it is positive."""
        own = self._costs if positions is None else self._costs[positions]
        bounds: Floats = c * own * np.where(targets > 0, cost_factor, 1)
        return bounds

    @cached_property
    def _costs(self) -> Floats:
        for example in self.examples:
            if example.cost is not None and not 0 <= example.cost < np.inf:
                raise InputError(
                    f"{example.place or 'an example'}: the cost is {example.cost}; give 0 or more"
                )
        costs = np.array([1.0 if each.cost is None else each.cost for each in self.examples])
        return np.asarray(costs * self.weights)

    @cached_property
    def prepared(self) -> Prepared:
        progress.report("Reading trees")
        return prepare(self.kernel, self.examples, self.memory)

    @cached_property
    def rows(self) -> RowStore:
        return RowStore(
            self.prepared, self.memory, other_bytes=bytes_of(self.examples) + self.reserved
        )

    @property
    def values_computed(self) -> int:
        """The kernel values that `rows` has computed so far."""
        return self.rows.values_computed if "rows" in vars(self) else 0

    @cached_property
    def features(self) -> Any:
        """The first vectors as sparse rows, with a column for each index that occurs."""
        from scipy.sparse import csr_matrix

        vectors = [example.vectors[0] for example in self.examples]
        starts = np.cumsum([0, *(vector.count(":") for vector in vectors)])
        numbers = np.fromstring(" ".join(vectors).replace(":", " "), sep=" ")
        _, columns = np.unique(numbers[::2], return_inverse=True)
        return csr_matrix((numbers[1::2].copy(), columns, starts))

    def model(self, solutions: Sequence[Solution], classes: Classes, **rest: Any) -> Model:
        """The model with a solution for each positive class, and the notes that it needs."""
        coefficients = np.column_stack([solution.coefficients for solution in solutions])
        used = np.flatnonzero(coefficients.any(axis=1))
        biases = np.array([solution.bias for solution in solutions])
        stored = self.notes.sentences
        ids = [example.sentence_id for example in self.examples] if stored else []
        support, notes = kept_for_model([self.examples[i] for i in used.tolist()], self.notes)
        seen = frozenset(text_identity(stored[key].text) for key in stored.keys() & ids)
        return Model(
            self.kernel,
            support,
            coefficients[used],
            biases,
            classes,
            notes,
            trained_on=seen,
            **rest,
        )

    def require_substance(self) -> None:
        """Refuse a kernel that cannot see these examples, rather than learn a constant."""
        kernel, examples = self.kernel, self.examples
        sees_first = kernel.prepare(examples[:_PROBE]).diagonal().any()
        is_zero = not (sees_first or self.prepared.diagonal().any())
        has_trees = any(tree.strip() for example in examples for tree in example.trees)
        has_features = any(vector.strip() for example in examples for vector in example.vectors)
        if kernel.uses_trees and not has_trees:
            raise InputError(
                f"the kernel {kernel.spec} compares trees, and no example has one; "
                f"choose a vector kernel, such as linear"
            )
        featureless = f"the kernel {kernel.spec} compares features, and no example has any"
        if not kernel.uses_trees and not has_features:
            raise InputError(f"{featureless}; choose a tree kernel, such as ptk")
        for factor in kernel.factors:
            parts = "trees" if factor.reads_trees else "vectors"
            if not factor.position:
                continue
            most = _most(examples, parts)
            if 0 < most <= factor.position:
                raise InputError(
                    f"the kernel {kernel.spec} has {factor.name}@{factor.position}, and no example "
                    f"has that many {parts}; positions count from 0, so the last is @{most - 1}"
                )
        if is_zero:
            raise InputError(
                f"the kernel {kernel.spec} is 0 on every example; "
                f"choose one for the trees or vectors that the examples have"
            )
        if kernel.uses_vectors and not has_features:
            warnings.warn(f"{featureless}, so only the trees count", stacklevel=4)


def require_positive(name: str, value: object) -> float:
    """A setting such as C as a number, or an error that calls it `name`."""
    if not isinstance(value, int | float | np.integer | np.floating) or not 0 < value < np.inf:
        raise InputError(f"{name} is {value!r}; give a positive number")
    return float(value)


def _most(examples: Sequence[Example], parts: str) -> int:
    return max(len(getattr(example, parts)) for example in examples)
