"""Estimates choose the working set in place of rows, and the solution stays exact."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC, SVR

from benchmarks.budgets import generated
from svmtk_bridge import Example, InputError, Kernel, native
from svmtk_bridge.solvers import embedded, rows
from svmtk_bridge.solvers.embedded import solve_all
from svmtk_bridge.solvers.probe import has_close_features
from svmtk_bridge.solvers.problem import Problem
from svmtk_bridge.solvers.rows import RowStore
from tests.sample_examples import make_examples
from tests.solvers.optimality import as_examples, assert_identical, assert_optimal, store_with_room

SIZE = 2500
SPEC = "ptk+linear"


@pytest.fixture(autouse=True)
def small_problems_too(monkeypatch):
    monkeypatch.setattr(embedded, "_FEWEST_FOR_ESTIMATES", 0)


@pytest.fixture(scope="module")
def examples():
    return make_examples(SIZE, ("a", "b", "c"), noise=0.05)


@pytest.fixture(scope="module")
def gram(examples):
    return Kernel(SPEC).gram(examples)


def problem_of(examples, target=-1):
    signs = np.array([1.0 if example.target == target else -1.0 for example in examples])
    return Problem(signs, np.where(signs > 0, 2.0, 1.0))


@pytest.mark.parametrize("room", [10**9, 8 * 10**6])
def test_wrong_labels_give_the_solution_of_libsvm(room):
    """The small room cannot hold the matrix of the support vectors."""
    examples = list(generated(3000, noise=0.02))
    kernel, problem = Kernel(SPEC), problem_of(examples, target=1)
    store = store_with_room(kernel.prepare(examples), room)
    [solution] = solve_all(store, [problem])
    assert store.estimator
    assert (store.limit < len(solution.support)) == (room < 10**9)
    gram = kernel.gram(examples)
    assert_optimal(gram, problem, solution)
    oracle = SVC(kernel="precomputed", tol=1e-5).fit(gram, problem.targets, problem.upper_bounds)
    np.testing.assert_allclose(solution.decisions, oracle.decision_function(gram), atol=0.01)


def test_threads_change_no_digit(examples, gram):
    problem = problem_of(examples)
    stores = [RowStore(Kernel(SPEC, threads).prepare(examples)) for threads in (1, 3)]
    one, three = (solve_all(store, [problem]) for store in stores)
    assert stores[0].estimator
    assert_identical(one, three)
    assert_optimal(gram, problem, one[0])


@pytest.mark.parametrize("spec", ["sst+0.1*linear", "sst", "ptk:l=1,m=1,tf=0"])
def test_useless_estimates_cost_only_time(examples, spec, monkeypatch):
    kernel, problem = Kernel(spec), problem_of(examples)
    store = RowStore(kernel.prepare(examples))
    assert not has_close_features(store.prepared)
    monkeypatch.setattr(rows, "has_close_features", lambda _: True)
    [solution] = solve_all(store, [problem])
    assert store.estimator
    assert_optimal(kernel.gram(examples), problem, solution)


def test_problems_that_share_rows_keep_them(examples):
    problem, half = problem_of(examples), np.arange(0, SIZE, 2)
    fold = Problem(problem.targets[half], problem.upper_bounds[half], half)
    for problems in [fold], [problem, problem_of(examples, target=1)]:
        store = RowStore(Kernel(SPEC).prepare(examples))
        solve_all(store, problems)
        assert store.holds_rows


def test_a_few_planned_folds_share_a_working_set(examples, gram):
    problem, store = problem_of(examples), RowStore(Kernel(SPEC).prepare(examples))
    solution = None
    for held_out in range(3):
        part = np.flatnonzero(np.arange(SIZE) % 5 != held_out)
        fold = Problem(problem.targets[part], problem.upper_bounds[part], part, start=solution)
        [solution] = solve_all(store, [fold], planned=3)
        assert_optimal(gram, fold, solution)
    assert store.estimator


def test_estimates_take_over_when_the_rows_run_out(examples, gram, monkeypatch):
    monkeypatch.setattr(rows, "_FEWEST_ROWS", 100)
    store = store_with_room(Kernel(SPEC).prepare(examples), 8 * 10**6)
    assert store.holds_rows
    problems = [problem_of(examples, target) for target in (-1, 1, 2)]
    solutions = solve_all(store, problems)
    assert store.estimator
    half = np.arange(0, SIZE, 2)
    signs = problems[0].targets[half]
    problems.append(Problem(signs, np.full(len(half), 0.5), half, start=solutions[0]))
    solutions += solve_all(store, problems[-1:])
    for problem, solution in zip(problems, solutions, strict=True):
        assert_optimal(gram, problem, solution)


def test_regression_agrees_with_libsvm(examples, gram):
    values = np.array([3 * example.target + len(example.trees[0]) / 20 for example in examples])
    store = RowStore(Kernel(SPEC).prepare(examples))
    [solution] = solve_all(store, [Problem(values, np.full(SIZE, 2.0), epsilon=0.3)])
    assert store.estimator
    oracle = SVR(kernel="precomputed", C=2, epsilon=0.3, tol=1e-5).fit(gram, values)
    np.testing.assert_allclose(solution.decisions, oracle.predict(gram), atol=0.01)


def test_an_absent_class_gives_a_constant(examples):
    store = RowStore(Kernel(SPEC).prepare(examples))
    [solution] = solve_all(store, [Problem(np.full(SIZE, -1.0), np.ones(SIZE))])
    assert not len(solution.support)
    np.testing.assert_array_equal(solution.decisions, -1)


def test_a_large_c_turns_to_double_precision():
    random = np.random.default_rng(0)
    points = random.normal(size=(1200, 3))
    examples = [replace(example, trees=("(A a)",)) for example in as_examples(points)]
    problem = Problem(np.sign(points[:, 0] + random.normal(size=1200)), np.full(1200, 1e4))
    store = RowStore(Kernel("ptk+linear:n=0").prepare(examples))
    [solution] = solve_all(store, [problem])
    assert store.estimator
    assert store.is_double
    assert_optimal(1 + points @ points.T, problem, solution)


def test_stops_when_the_steps_lead_nowhere(examples, monkeypatch):
    def go_nowhere(gram, parts, *arguments):
        parts[0].steps = 10**6

    monkeypatch.setattr(embedded.native, "smo", go_nowhere)
    with pytest.raises(InputError, match="does not converge"):
        solve_all(RowStore(Kernel(SPEC).prepare(examples)), [problem_of(examples)])


def test_the_features_of_short_chains_are_the_whole_kernel():
    """All fragments of such trees are paths of at most two edges."""
    chains = [f"({a} ({b} {c}))" for a, b, c in itertools.product("xy", "yz", "vwx")]
    examples = [Example((chain,), ("1:1 5:0.3",)) for chain in chains]
    kernel = Kernel("2*ptk:l=0.7,m=0.3+linear")
    prepared = kernel.prepare(examples)
    features = native.create_features(prepared.kernel, prepared.addresses, 10**6)
    estimated = native.feature_sums(features, np.eye(len(examples)), threads=1)
    np.testing.assert_allclose(estimated, kernel.gram(examples), rtol=1e-12)
