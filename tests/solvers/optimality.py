"""Checks of a solution on a matrix that the solver never saw."""

import numpy as np

from svmtk_bridge import Example
from svmtk_bridge.solvers.rows import RowStore


def assert_optimal(gram, problem, solution, tolerance=1.1e-3):
    """The Karush-Kuhn-Tucker conditions of classification."""
    decisions = gram @ solution.coefficients - solution.bias
    np.testing.assert_allclose(solution.decisions, decisions, atol=1e-4)
    columns = slice(None) if problem.columns is None else problem.columns
    alpha = solution.coefficients[columns] * problem.targets
    margins = decisions[columns] * problem.targets
    scale = max(1, alpha.max() / 100)
    assert np.count_nonzero(alpha) == len(solution.support)
    assert ((alpha >= 0) & (alpha <= problem.upper_bounds + 1e-12)).all()
    assert abs(solution.coefficients.sum()) < 1e-8 * scale
    assert margins[alpha < problem.upper_bounds - 1e-9 * scale].min(initial=1) > 1 - tolerance
    assert margins[alpha > 0].max() < 1 + tolerance


def assert_identical(solutions, others):
    for solution, other in zip(solutions, others, strict=True):
        np.testing.assert_array_equal(solution.coefficients, other.coefficients)
        assert solution.bias == other.bias


def store_with_room(prepared, size):
    return RowStore(prepared, (RowStore(prepared).overhead + size) / 1e9)


def as_examples(points):
    rows = (" ".join(f"{k}:{x!r}" for k, x in enumerate(row, 1)) for row in points.tolist())
    return [Example(vectors=(row,)) for row in rows]
