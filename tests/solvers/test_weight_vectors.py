"""Sums of `fragments` and `linear` are solved without kernel rows, to the same conditions."""

import random
from functools import cache, partial

import numpy as np
import pytest
from sklearn.svm import SVR

from svmtk_bridge import Example, Kernel, native
from svmtk_bridge.solvers.embedded import solve_all
from svmtk_bridge.solvers.problem import Problem
from svmtk_bridge.solvers.rows import RowStore
from tests.kernels import oracles
from tests.solvers.optimality import as_examples, assert_identical, assert_optimal, store_with_room

SIZE = 2400
SUM = "fragments:depth=1,ancestors=1,siblings=1+0.5*(linear+2*linear@1:n=0)"


@cache
def examples():
    """Small trees and vectors. Some examples are empty, lack parts, or are repeated."""
    rng = random.Random(0)
    label = partial(rng.choice, "abcdefgh")

    def tree():
        return oracles.bracketed(oracles.random_tree(rng, label, rng.randint(2, 5)))

    def vector():
        indices = sorted(rng.sample(range(1, 3000), 3))
        return " ".join(f"{index}:{rng.gauss(0, 1):.3f}" for index in indices)

    made = [Example([tree(), tree()][: 1 + i % 2], [vector(), vector()]) for i in range(SIZE - 50)]
    return [*made, *made[:48], Example(), Example(("(a)",))]


def targets_of(label):
    """A root's label decides, but for the noise, which also parts some repeated examples."""
    wanted = np.array([f"({label} " in "".join(example.trees) for example in examples()])
    return np.where(wanted != (np.random.default_rng(0).random(SIZE) < 0.03), 1.0, -1.0)


@pytest.mark.parametrize("spec", [SUM, "linear:pair=all", "linear:pair=rerank+0*linear"])
def test_optimal_without_rows(spec):
    kernel = Kernel(spec)
    store = RowStore(kernel.prepare(examples()))
    some = np.arange(0, SIZE, 2)
    costs = np.random.default_rng(1).integers(0, 3, SIZE) / 10
    problems = [
        Problem(targets_of("a"), np.full(SIZE, 0.3)),
        Problem(targets_of("b"), costs),
        Problem(targets_of("c")[some], np.full(len(some), 0.1), some),
    ]
    solutions = solve_all(store, problems)
    problems.append(Problem(targets_of("a"), np.full(SIZE, 0.1), start=solutions[0]))
    solutions += solve_all(store, problems[-1:])
    assert store.values_computed == 0
    gram = kernel.gram(examples())
    for problem, solution in zip(problems, solutions, strict=True):
        assert_optimal(gram, problem, solution)


def test_dense_vectors_beside_sparse_ones():
    """Floats from the index 1 on, as a table of vectors gives them, of two lengths or none."""
    points = np.random.default_rng(0).normal(size=(SIZE, 37)).astype(np.float32).astype(float)
    dense = [*as_examples(points[:2000]), *as_examples(points[2000:-2, :20])]
    mixed = [
        Example(sparse.trees, (sparse.vectors[0], each.vectors[0]))
        for sparse, each in zip(examples(), dense, strict=False)
    ]
    mixed += examples()[-2:]
    kernel, problem = Kernel("linear@0+0.5*linear@1"), Problem(targets_of("a"), np.full(SIZE, 0.1))
    store = RowStore(kernel.prepare(mixed))
    [solution] = solve_all(store, [problem])
    assert store.values_computed == 0
    assert_optimal(kernel.gram(mixed), problem, solution)
    assert native.features_bytes(store.features()) < 12 * points.size


def test_regression_agrees_with_libsvm():
    kernel = Kernel(SUM)
    store = RowStore(kernel.prepare(examples()))
    values = targets_of("a") + 5
    [solution] = solve_all(store, [Problem(values, np.full(SIZE, 0.1), epsilon=0.2)])
    assert store.values_computed == 0
    gram = kernel.gram(examples())
    expected = SVR(kernel="precomputed", C=0.1, epsilon=0.2, tol=1e-5).fit(gram, values)
    np.testing.assert_allclose(solution.decisions, expected.predict(gram), atol=0.01)


def test_threads_change_no_digit():
    prepared = Kernel(SUM).prepare(examples())
    problems = [Problem(targets_of(label), np.full(SIZE, 0.1)) for label in "abcdefgha"]
    one, three = (solve_all(RowStore(prepared), problems, threads=count) for count in (1, 3))
    assert_identical(one, three)


def test_one_class_gives_a_constant():
    store = RowStore(Kernel(SUM).prepare(examples()))
    [solution] = solve_all(store, [Problem(np.ones(SIZE), np.ones(SIZE))])
    assert not len(solution.support)
    np.testing.assert_array_equal(solution.decisions, 1)


def test_smo_takes_over_where_the_descent_crawls():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(1200, 3)) * [1, 10, 100]
    problem = Problem(np.sign(points[:, 0] + rng.normal(size=1200)), np.ones(1200))
    store = RowStore(Kernel("linear:n=0").prepare(as_examples(points)))
    [solution] = solve_all(store, [problem])
    assert store.values_computed > 0
    assert_optimal(points @ points.T, problem, solution)


def test_features_keep_to_the_budget():
    prepared = Kernel(SUM).prepare(examples())
    assert store_with_room(prepared, 5_000_000).features() is not None
    assert store_with_room(prepared, 900_000).features() is None


@pytest.mark.parametrize(
    "spec", ["linear+1", "linear*linear", "poly", "sst-bow", "linear+-1*linear"]
)
def test_other_kernels_have_no_explicit_features(spec):
    assert RowStore(Kernel(spec).prepare(examples()[:5])).features() is None
