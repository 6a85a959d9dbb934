import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.svm import SVC, SVR

from svmtk_bridge import Example, InputError, Kernel
from svmtk_bridge.solvers import embedded, libsvm
from svmtk_bridge.solvers.embedded import Problem, RowStore, solve, solve_all
from tests.learning.samples import make_examples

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


def assert_optimal(gram, problem, solution, tolerance=1.1e-3):
    """The Karush-Kuhn-Tucker conditions, on a matrix that the solver never saw."""
    decisions = gram @ solution.coefficients - solution.bias
    np.testing.assert_allclose(solution.decisions, decisions, atol=1e-4)
    columns = slice(None) if problem.columns is None else problem.columns
    alpha = solution.coefficients[columns] * problem.targets
    margins = decisions[columns] * problem.targets
    assert np.count_nonzero(alpha) == len(solution.support)
    assert ((alpha >= 0) & (alpha <= problem.upper_bounds + 1e-12)).all()
    assert abs(solution.coefficients.sum()) < 1e-8
    assert margins[alpha < problem.upper_bounds - 1e-9].min() > 1 - tolerance
    assert margins[alpha > 0].max() < 1 + tolerance


def assert_identical(solutions, others):
    for solution, other in zip(solutions, others, strict=True):
        np.testing.assert_array_equal(solution.coefficients, other.coefficients)
        assert solution.bias == other.bias


def store_with_room(prepared, size):
    return RowStore(prepared, (RowStore(prepared).overhead + size) / 1e9)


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
    second = [
        Problem(y[fold], np.full(len(fold), 3.0), fold, seed=solutions[0].support) for fold in folds
    ]
    for problem, solution in zip(first + second, solutions + solve_all(store, second), strict=True):
        assert_optimal(gram, problem, solution)
    assert store.values_computed <= SIZE**2


@pytest.mark.parametrize("count", [1, 3])
def test_threads_change_nothing(examples, gram, problems, count, monkeypatch):
    monkeypatch.setattr(embedded, "_SHORT_ROW", -(SIZE**2))
    monkeypatch.setattr(embedded, "_FEWEST_ROWS_AHEAD", 1)
    stores = {threads: RowStore(Kernel(SPEC, threads).prepare(examples)) for threads in (1, 3)}
    one, three = (solve_all(stores[n], problems[:count], threads=n) for n in stores)
    assert_identical(one, three)
    assert_optimal(gram, problems[0], one[0])
    assert stores[1].values_computed == stores[3].values_computed


def test_two_fits_in_two_threads_agree(prepared, problems):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: solve_all(RowStore(prepared), problems), range(2))
    assert_identical(first, second)


def test_a_budget_without_room_for_rows_costs_only_time(prepared, problems):
    roomy, tight = RowStore(prepared), store_with_room(prepared, libsvm.bytes_needed(1800))
    assert_identical(solve_all(roomy, problems), solve_all(tight, problems))
    assert tight.values_computed > 2 * roomy.values_computed


def test_a_budget_just_above_the_support_vectors_is_enough(prepared, gram, problems):
    [roomy] = solve_all(RowStore(prepared), problems[:1])
    size = libsvm.bytes_needed(int(1.25 * len(roomy.support))) + 64 * SIZE
    assert_optimal(gram, problems[0], *solve_all(store_with_room(prepared, size), problems[:1]))


@pytest.mark.parametrize("room", [-(10**8), 10**6])
def test_a_budget_below_the_floor_is_refused(prepared, problems, room):
    with pytest.raises(InputError, match=r"too small.*--solver svmlight") as refusal:
        solve_all(store_with_room(prepared, room), problems[:1])
    advised, holds = re.search(r"\(([\d.]+) GB holds ([\d,]+)", str(refusal.value)).groups()
    [solution] = solve_all(RowStore(prepared, float(advised)), problems[:1])
    assert 0 < len(solution.support) <= int(holds.replace(",", ""))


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


def test_a_failure_inside_libsvm_reaches_the_caller(prepared, problems, monkeypatch):
    def fail(*arguments):
        raise MemoryError(threading.current_thread().name)

    monkeypatch.setattr(libsvm, "_fit", fail)
    with pytest.raises(MemoryError, match="libsvm"):
        solve_all(RowStore(prepared), problems)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_70_000_examples_stay_within_the_budget(formats):
    """Their kernel matrix has more than 2**32 entries, and would take 20 GB."""
    script = """
import re
from svmtk_bridge.applications.train import train
from tests.learning.samples import make_examples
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
    solution = solve(Kernel("linear").prepare(examples), targets, upper_bounds=np.ones(4000))
    # By symmetry, the negatives share equally the weight of the 20 positives at their bound.
    np.testing.assert_allclose(solution.coefficients[20:], -20 / 3980, atol=1.1e-3)
    assert len(fits) < 10
