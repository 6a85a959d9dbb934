import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC, SVR

from svmtk_bridge import Example, InputError, Kernel
from svmtk_bridge.solvers import embedded, libsvm, rows, safeguards
from svmtk_bridge.solvers.dual import Dual
from svmtk_bridge.solvers.embedded import solve_all
from svmtk_bridge.solvers.problem import Problem
from svmtk_bridge.solvers.rows import RowStore
from tests.sample_examples import make_examples
from tests.solvers.optimality import as_examples, assert_identical, assert_optimal, store_with_room

SIZE = 2500
SPEC = "ptk+linear"


@pytest.fixture(scope="module")
def examples():
    return make_examples(SIZE, ("a", "b", "c"), noise=0.1)


@pytest.fixture(scope="module")
def prepared(examples):
    return Kernel(SPEC).prepare(examples)


@pytest.fixture(scope="module")
def gram(examples):
    return Kernel(SPEC).gram(examples)


@pytest.fixture(scope="module")
def problems(examples):
    targets = np.array([example.target for example in examples])
    signs = [np.where(targets == target, 1.0, -1.0) for target in (-1, 1, 2)]
    return [Problem(y, np.where(y > 0, 2.0, 1.0)) for y in signs]


def solve(prepared, targets, upper_bounds, epsilon=None):
    return solve_all(RowStore(prepared), [Problem(targets, upper_bounds, epsilon=epsilon)])[0]


def test_reaches_the_solution_of_the_whole_matrix_from_part_of_it(prepared, gram, problems):
    problem, store = problems[0], RowStore(prepared)
    [solution] = solve_all(store, [problem])
    assert_optimal(gram, problem, solution)
    whole = SVC(kernel="precomputed", tol=1e-5).fit(gram, problem.targets, problem.upper_bounds)
    np.testing.assert_allclose(solution.decisions, whole.decision_function(gram), atol=0.01)
    assert len(solution.support) < SIZE / 2


def test_regression_reaches_the_solution_of_the_whole_matrix(examples, prepared, gram):
    y = np.array([3 * example.target + len(example.trees[0]) / 20 for example in examples])
    solution = solve(prepared, y, upper_bounds=np.full(SIZE, 2.0), epsilon=0.3)
    whole = SVR(kernel="precomputed", C=2, epsilon=0.3, tol=1e-5).fit(gram, y)
    np.testing.assert_allclose(solution.decisions, whole.predict(gram), atol=0.01)


def test_folds_share_rows_and_get_values_for_held_out_examples(prepared, gram, problems):
    store, y = RowStore(prepared), problems[1].targets
    folds = [np.flatnonzero(np.arange(SIZE) % 4 != k)[::-1] for k in range(4)]
    first = [Problem(y[fold], np.ones(len(fold)), fold) for fold in folds]
    solutions = solve_all(store, first)
    second = [Problem(y[fold], np.full(len(fold), 3.0), fold, start=solutions[0]) for fold in folds]
    for problem, solution in zip(first + second, solutions + solve_all(store, second), strict=True):
        assert_optimal(gram, problem, solution)
    assert store.values_computed <= SIZE**2


@pytest.mark.parametrize("count", [1, 3])
def test_threads_change_nothing(examples, gram, problems, count):
    stores = {threads: RowStore(Kernel(SPEC, threads).prepare(examples)) for threads in (1, 3)}
    one, three = (solve_all(stores[n], problems[:count], threads=n) for n in stores)
    assert_identical(one, three)
    assert_optimal(gram, problems[0], one[0])
    assert stores[1].values_computed == stores[3].values_computed


def test_two_fits_in_two_threads_agree(prepared, problems):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: solve_all(RowStore(prepared), problems), range(2))
    assert_identical(first, second)


@pytest.mark.parametrize("room", [4 * 10**6, 14 * 10**5])
def test_a_small_budget_costs_only_time(examples, prepared, gram, problems, room, monkeypatch):
    """The smallest holds a quarter of the support vectors, so most examples are set aside.

    This is the way of the kernels that have no estimates.
    """
    monkeypatch.setattr(rows, "has_close_features", lambda _: False)
    problems = problems[: room // 10**6]
    roomy, tight = RowStore(prepared), store_with_room(prepared, room)
    solutions = solve_all(tight, problems)
    for problem, solution, other in zip(
        problems, solutions, solve_all(roomy, problems), strict=True
    ):
        assert_optimal(gram, problem, solution)
        np.testing.assert_allclose(solution.decisions, other.decisions, atol=0.01)
    assert tight.values_computed > 2 * roomy.values_computed
    on_three = store_with_room(Kernel(SPEC, 3).prepare(examples), room)
    assert_identical(solve_all(on_three, problems), solutions)


def test_a_budget_just_above_the_support_vectors_is_enough_for_libsvm(prepared, gram, problems):
    [roomy] = solve_all(RowStore(prepared), problems[:1])
    members = int(1.25 * len(roomy.support))
    room = libsvm.LIBSVM.needs[0] + members * (12 * members + 6000)
    store = store_with_room(prepared, room / 0.9)
    assert_optimal(gram, problems[0], *libsvm.solve_all(store, problems[:1]))
    assert store.limit < SIZE / 2


def test_a_budget_below_the_examples_themselves_is_refused(prepared):
    with pytest.raises(InputError, match=r"too small: the examples alone take [\d.]+ GB"):
        store_with_room(prepared, -(10**6))


def test_a_start_shortens_the_way_and_need_not_be_feasible(prepared, gram, problems, monkeypatch):
    store, steps, smo = RowStore(prepared), [], embedded.native.smo

    def counting(gram, parts, *arguments):
        smo(gram, parts, *arguments)
        steps.extend(part.steps for part in parts)

    monkeypatch.setattr(embedded.native, "smo", counting)
    [cold] = solve_all(store, problems[:1])
    from_nothing = sum(steps)
    [again] = solve_all(store, [replace(problems[0], start=cold)])
    np.testing.assert_array_equal(again.coefficients, cold.coefficients)
    nearby = replace(problems[0], upper_bounds=problems[0].upper_bounds * 1.001, start=cold)
    assert_optimal(gram, nearby, *solve_all(store, [nearby]))
    assert sum(steps) < 1.5 * from_nothing
    other = Problem(
        problems[1].targets[::2], np.full(SIZE // 2, 0.1), np.arange(0, SIZE, 2), start=cold
    )
    assert_optimal(gram, other, *solve_all(store, [other]))


def test_equal_examples_are_merged_and_few_of_them_kept(examples, gram, problems):
    copies = np.arange(6000) % 200
    store = RowStore(Kernel(SPEC).prepare([replace(examples[i]) for i in copies]))
    problem = Problem(problems[0].targets[copies], np.ones(6000))
    [solution] = solve_all(store, [problem])
    assert_optimal(gram[np.ix_(copies, copies)], problem, solution)
    assert store.values_computed <= 200**2
    assert np.count_nonzero(np.abs(solution.coefficients) % 1) <= 200


def overlapping(size, c, dimensions=3):
    """A matrix of low rank and classes that overlap: SMO's steps would grow with C."""
    random = np.random.default_rng(0)
    points = random.normal(size=(size, dimensions))
    problem = Problem(np.sign(points[:, 0] + random.normal(size=size)), np.full(size, c))
    return points, RowStore(Kernel("linear:n=0").prepare(as_examples(points))), problem


@pytest.mark.parametrize(("size", "dimensions", "c"), [(100, 3, 1e8), (1200, 20, 1e5)])
def test_a_huge_c_converges_in_few_steps(size, dimensions, c, monkeypatch):
    monkeypatch.setattr(safeguards, "MOST_STEPS", 10**6)
    points, store, problem = overlapping(size, c, dimensions)
    assert_optimal(points @ points.T, problem, *solve_all(store, [problem]))
    assert store.is_double


@pytest.mark.parametrize(("c", "tolerance"), [(1e16, 1e-3), (1, 1e-30)])
def test_stops_where_double_precision_cannot_carry_the_solution(c, tolerance):
    _, store, problem = overlapping(100, c)
    with pytest.raises(InputError, match=r"cannot converge.*lower C"):
        solve_all(store, [problem], tolerance=tolerance)


def test_stops_when_the_steps_lead_nowhere(monkeypatch):
    def go_nowhere(gram, parts, *arguments):
        parts[0].steps = 10**6

    monkeypatch.setattr(embedded.native, "smo", go_nowhere)
    _, store, problem = overlapping(100, 1)
    with pytest.raises(InputError, match=r"does not converge: after 11,000,000 steps"):
        solve_all(store, [problem])


def test_ctrl_c_is_answered_within_a_call_of_smo():
    random = np.random.default_rng(0)
    problem = Problem(random.normal(size=2000), np.full(2000, 1e9), epsilon=0)
    part = Dual(problem, np.arange(2000)).part(np.arange(2000), np.ones(2000, bool), tolerance=0)
    points = random.normal(size=(2000, 1500))
    gram = points @ points.T
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        embedded.native.smo(gram, [part], 10**12, 1)


def test_examples_with_bound_zero_take_no_part(prepared, gram, problems):
    problem = Problem(problems[0].targets, (np.arange(SIZE) % 3).astype(float))
    assert_optimal(gram, problem, *solve_all(RowStore(prepared), [problem]))


def test_one_positive_example_among_thousands(prepared, gram):
    problem = Problem(np.where(np.arange(SIZE) == 1234, 1.0, -1.0), np.full(SIZE, 10.0))
    assert_optimal(gram, problem, *solve_all(RowStore(prepared), [problem]))


def test_a_class_that_is_absent_gives_a_constant(prepared):
    solution = solve(prepared, np.full(SIZE, -1.0), upper_bounds=np.ones(SIZE))
    assert not len(solution.support)
    assert (solution.decisions == -1).all()


def test_ends_on_a_kernel_that_is_not_positive_semi_definite(examples, problems):
    prepared = Kernel("sigmoid:s=2,r=-1,n=0").prepare(examples)
    solution = solve(prepared, problems[0].targets, upper_bounds=np.ones(SIZE))
    margins = solution.decisions * problems[0].targets
    assert margins[solution.coefficients == 0].min() > 1 - 1.1e-3


@pytest.mark.parametrize(
    ("target", "bound", "message"),
    [(2, 1, "must be \\+1 or -1"), (1, -1, "not negative"), (1, np.nan, "finite"), (1, 0, "zero")],
)
def test_bad_problems_are_refused(prepared, target, bound, message):
    with pytest.raises(InputError, match=message):
        solve(prepared, np.full(SIZE, float(target)), upper_bounds=np.full(SIZE, float(bound)))


def test_values_past_single_precision_are_refused():
    prepared = Kernel("linear:n=0").prepare([Example(vectors=(f"1:{x}e25",)) for x in (1, 2)])
    with pytest.raises(InputError, match="too large"):
        solve(prepared, np.array([1.0, -1.0]), upper_bounds=np.ones(2))


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_70_000_examples_stay_within_the_budget(formats):
    """Their kernel matrix has more than 2**32 entries, and would take 20 GB."""
    script = """
import re
from svmtk_bridge.applications.train import train
from tests.sample_examples import make_examples
examples = make_examples(70_000, noise=0.005)
model = train(examples, "ptk+linear", memory=0.6)
ends = examples[:1000] + examples[-1000:]
print(sum(name == e.info["class"] for name, e in zip(model.predict(ends), ends)))
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=formats.parent)
    correct, peak_kb = map(int, output.split())
    assert correct > 1980
    assert peak_kb * 1024 < 0.6e9


def test_violations_far_below_the_loose_tolerance_take_few_rounds(monkeypatch):
    """Under a nearly diagonal kernel, a rare class leaves the other examples just inside."""
    fits = []
    fit = libsvm._fit
    monkeypatch.setattr(libsvm, "_fit", lambda *arguments: fits.append(1) or fit(*arguments))
    examples = [Example(vectors=(f"{n + 1}:1",)) for n in range(4000)]
    targets = np.where(np.arange(4000) < 20, 1.0, -1.0)
    store, problem = RowStore(Kernel("linear").prepare(examples)), Problem(targets, np.ones(4000))
    # By symmetry, the negatives share equally the weight of the 20 positives at their bound.
    for [solution] in libsvm.solve_all(store, [problem]), solve_all(store, [problem]):
        np.testing.assert_allclose(solution.coefficients[20:], -20 / 3980, atol=1.1e-3)
    assert len(fits) < 10
