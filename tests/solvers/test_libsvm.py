"""The embedded solver against LIBSVM, on its own and in the same rounds."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC, SVR

from svmtk_bridge import InputError, Kernel
from svmtk_bridge.solvers import embedded, libsvm, safeguards
from svmtk_bridge.solvers.problem import Problem
from svmtk_bridge.solvers.rows import RowStore
from tests.sample_examples import make_examples
from tests.solvers.optimality import as_examples, assert_optimal, store_with_room

# The kernel, C, the examples, and how many of them are distinct.
CASES = {
    "plain": ("ptk+linear", 1, 1500, 1500),
    "duplicates with conflicting labels": ("ptk+linear", 2, 600, 90),
    "many duplicates": ("sst+linear", 1, 2000, 1200),
    "tiny C": ("ptk", 1e-4, 400, 400),
    "huge C": ("ptk+linear", 1e4, 150, 150),
    "all examples equal": ("ptk", 1, 50, 1),
    "not normalised": ("sst:n=0,l=1", 0.1, 400, 400),
}


def make_case(name, epsilon):
    spec, c, size, distinct = CASES[name]
    random = np.random.default_rng(len(name))
    pool = make_examples(distinct, noise=0.2)
    examples = [pool[i % distinct] for i in range(size)]
    y = np.array([example.target for example in examples], dtype=float)
    y *= np.where(random.random(size) < 0.15, -1, 1)
    if epsilon is not None:
        y += random.normal(size=size) / 4
    return Kernel(spec), examples, Problem(y, c * random.uniform(0.5, 2, size), epsilon=epsilon)


def objective(gram, problem, coefficients):
    tube = (problem.epsilon or 0) * np.abs(coefficients).sum()
    return coefficients @ gram @ coefficients / 2 - problem.targets @ coefficients + tube


@pytest.mark.parametrize("epsilon", [None, 0.2])
@pytest.mark.parametrize("name", CASES)
def test_one_objective_and_the_same_decisions(name, epsilon, recwarn):
    kernel, examples, problem = make_case(name, epsilon)
    gram, prepared = kernel.gram(examples), kernel.prepare(examples)
    oracle = SVC() if epsilon is None else SVR(epsilon=epsilon)
    oracle.set_params(kernel="precomputed", tol=1e-5)
    oracle.fit(gram, problem.targets, problem.upper_bounds)
    best = np.bincount(oracle.support_, oracle.dual_coef_[0], len(gram))
    for solver in embedded, libsvm:
        [solution] = solver.solve_all(RowStore(prepared), [problem])
        assert objective(gram, problem, solution.coefficients) == pytest.approx(
            objective(gram, problem, best), rel=1e-4
        )
        np.testing.assert_allclose(solution.decisions, gram @ best + oracle.intercept_, atol=0.01)
        assert (np.abs(solution.coefficients) <= problem.upper_bounds).all()
        if epsilon is None:
            assert_optimal(gram, problem, solution)
    assert name == "huge C" or not any("LIBSVM" in str(each.message) for each in recwarn)


def test_regression_merges_equal_examples_with_equal_targets():
    kernel, examples, problem = make_case("duplicates with conflicting labels", 0.1)
    problem = replace(problem, targets=np.resize(problem.targets[:90], len(examples)))
    store, gram = RowStore(kernel.prepare(examples)), kernel.gram(examples)
    [solution] = embedded.solve_all(store, [problem])
    oracle = SVR(kernel="precomputed", tol=1e-5).fit(gram, problem.targets, problem.upper_bounds)
    np.testing.assert_allclose(
        gram @ solution.coefficients - solution.bias, oracle.predict(gram), atol=0.01
    )
    assert store.values_computed <= 90**2


@pytest.mark.parametrize("size", [300, 1500])
def test_both_find_a_stationary_point_of_an_indefinite_kernel(size):
    """There are many, so they need not find the same."""
    kernel, examples = Kernel("sigmoid:s=2,r=-1,n=0"), make_examples(size, noise=0.2)
    gram = kernel.gram(examples)
    assert np.linalg.eigvalsh(gram[:300, :300]).min() < -1
    problem = Problem(np.array([example.target for example in examples], float), np.ones(size))
    for solver in embedded, libsvm:
        assert_optimal(
            gram, problem, *solver.solve_all(RowStore(kernel.prepare(examples)), [problem])
        )


def test_where_libsvm_stops_short_the_embedded_solver_takes_over(monkeypatch):
    monkeypatch.setattr(safeguards, "MOST_STEPS", 10**5)
    random = np.random.default_rng(0)
    points = random.normal(size=(100, 3))
    problem = Problem(np.sign(points[:, 0] + random.normal(size=100)), np.full(100, 1e8))
    store = RowStore(Kernel("linear:n=0").prepare(as_examples(points)))
    with pytest.warns(UserWarning, match="LIBSVM stopped short"):
        assert_optimal(points @ points.T, problem, *libsvm.solve_all(store, [problem]))


def test_a_budget_below_its_floor_is_refused_and_the_advice_works():
    kernel, examples, problem = make_case("plain", None)
    store = store_with_room(kernel.prepare(examples), libsvm.LIBSVM.needs[0] + 18 * 10**6)
    with pytest.raises(InputError, match=r"too small.*support vectors.*solver=.embedded"):
        libsvm.solve_all(store, [problem])
    assert_optimal(kernel.gram(examples), problem, *embedded.solve_all(store, [problem]))


def test_a_failure_inside_libsvm_reaches_the_caller(monkeypatch):
    def fail(*arguments):
        raise MemoryError(threading.current_thread().name)

    monkeypatch.setattr(libsvm, "_fit", fail)
    kernel, examples, problem = make_case("tiny C", None)
    with pytest.raises(MemoryError, match="libsvm"):
        libsvm.solve_all(RowStore(kernel.prepare(examples)), [problem])
