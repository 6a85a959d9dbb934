"""Several SVMs on the same examples, by either solver."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from svmtk_bridge import progress
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Example
from svmtk_bridge.kernels import Kernel, Prepared
from svmtk_bridge.models.machines import Machines
from svmtk_bridge.solvers.embedded import Problem, RowStore, solve_all
from svmtk_bridge.solvers.memory import bytes_of, left_for_host
from svmtk_bridge.solvers.problem import Floats

Solver = Literal["libsvm", "svmlight"]

_POSITION = re.compile(r"([a-z][a-z-]*)\s*@\s*(\d+)")


def fit_machines(
    kernel: Kernel,
    examples: Sequence[Example],
    targets: Sequence[Floats],
    *,
    c: float,
    cost_factor: float = 1,
    weights: Floats | None = None,
    epsilon: float | None = None,
    tolerance: float = 1e-3,
    solver: str,
    threads: int | None,
    memory: float,
) -> Machines:
    """Train a machine for each array of targets.

    An example's bound is `c` times its weight, its `cost`, and `cost_factor` if it is positive.
    """
    if solver not in get_args(Solver):
        raise InputError(f"unknown solver {solver!r}; choose {' or '.join(get_args(Solver))}")
    for name, value in ("C", c), ("the cost factor", cost_factor), ("the memory budget", memory):
        if not 0 < value < np.inf:
            raise InputError(f"{name} is {value}; give a positive number")
    costs = _costs(examples) * (1 if weights is None else weights)
    progress.report("Reading trees")
    prepared = kernel.prepare(examples)
    _require_substance(kernel, examples, prepared)
    if solver == "libsvm":
        store = RowStore(prepared, memory, other_bytes=bytes_of(examples))
        problems = [
            Problem(y, c * costs * np.where(y > 0, cost_factor, 1), epsilon=epsilon)
            for y in targets
        ]
        solutions = solve_all(store, problems, tolerance=tolerance, threads=threads)
        coefficients = np.column_stack([solution.coefficients for solution in solutions])
        biases = np.array([solution.bias for solution in solutions])
    else:
        from svmtk_bridge.solvers import svmlight

        used = np.flatnonzero(costs).tolist()
        coefficients, biases = np.zeros((len(examples), len(targets))), np.zeros(len(targets))
        for k, y in enumerate(targets):
            progress.report("Training with SVM-light", k, len(targets))
            solved = svmlight.learn(
                [replace(examples[i], target=float(y[i]), cost=float(costs[i])) for i in used],
                kernel.spec,
                c=c,
                cost_factor=cost_factor,
                epsilon=epsilon,
                threads=threads,
                memory_gb=left_for_host(memory, examples, prepared),
            )
            coefficients[used, k], biases[k] = solved.coefficients, solved.bias
    support = np.flatnonzero(coefficients.any(axis=1)).tolist()
    return Machines(kernel, [examples[i] for i in support], coefficients[support], biases)


def _costs(examples: Sequence[Example]) -> Floats:
    for example in examples:
        if example.cost is not None and not 0 <= example.cost < np.inf:
            raise InputError(
                f"{example.place or 'an example'}: the cost is {example.cost}; give 0 or more"
            )
    return np.array([1.0 if example.cost is None else example.cost for example in examples])


def _require_substance(kernel: Kernel, examples: Sequence[Example], prepared: Prepared) -> None:
    """Refuse a kernel that cannot see these examples, rather than learn a constant."""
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
    for name, position in _POSITION.findall(kernel.spec):
        parts = "trees" if Kernel(name).uses_trees else "vectors"
        if 0 < (most := max(len(getattr(e, parts)) for e in examples)) <= int(position):
            raise InputError(
                f"the kernel {kernel.spec} has {name}@{position}, and no example has that many "
                f"{parts}; positions count from 0, so the last is @{most - 1}"
            )
    if not prepared.diagonal().any():
        raise InputError(
            f"the kernel {kernel.spec} is 0 on every example; "
            f"choose one for the trees or vectors that the examples have"
        )
    if kernel.uses_vectors and not has_features:
        warnings.warn(f"{featureless}, so only the trees count", stacklevel=4)
