"""One call of LIBSVM, through scikit-learn, on a thread of its own.

LIBSVM releases the interpreter's lock and cannot be interrupted. On its own thread it leaves the
caller free to compute kernel rows, and to answer Ctrl-C.
"""

from concurrent.futures import Future
from threading import Thread

import numpy as np

from svmtk_bridge.solvers.problem import Floats, Problem

# The matrix is given, so LIBSVM's cache saves little, and shrinking has to reorder all of it.
CACHE_BYTES = 2 * 2**20
_BYTES_PER_EXAMPLE = 400

Fit = tuple[Floats, float]
"""The coefficients and the bias."""


def bytes_needed(size: int) -> int:
    """The memory of a call on `size` examples, with its kernel matrix in double precision."""
    return 8 * size**2 + _BYTES_PER_EXAMPLE * size + min(CACHE_BYTES, 8 * size**2)


class ReusedMatrix:
    """One place for a problem's matrices in turn, since fresh pages cost as much as filling them.

    Address space is taken well ahead, for at most `limit` examples. Only its used part is memory.
    """

    def __init__(self, limit: int) -> None:
        self.largest = 0
        """The most examples that it has served, for which it still holds the memory."""
        self._limit = limit
        self._values = np.empty(0)

    def of_size(self, size: int) -> Floats:
        """A square matrix, which overwrites the previous one."""
        if len(self._values) < size**2:
            self._values = np.empty(min(4 * size, self._limit) ** 2)
        self.largest = max(self.largest, size)
        return self._values[: size**2].reshape(size, size)


def start(gram: Floats, problem: Problem, tolerance: float, *, shrinking: bool) -> Future[Fit]:
    """Begin to solve. The thread is a daemon, so that an interrupted program can end."""
    future: Future[Fit] = Future()
    matrices = [gram]  # Popped for the call, so that the matrix is freed before the answer is out.

    def work() -> None:
        try:
            future.set_result(_fit(matrices.pop(), problem, tolerance, shrinking))
        except BaseException as error:
            future.set_exception(error)

    Thread(target=work, name="libsvm", daemon=True).start()
    return future


def _fit(gram: Floats, problem: Problem, tolerance: float, shrinking: bool) -> Fit:
    from sklearn import config_context
    from sklearn.svm import SVC, SVR

    machine = SVC(random_state=0) if problem.epsilon is None else SVR(epsilon=problem.epsilon)
    machine.set_params(
        kernel="precomputed", tol=tolerance, cache_size=CACHE_BYTES / 2**20, shrinking=shrinking
    )
    with config_context(assume_finite=True, skip_parameter_validation=True):
        machine.fit(gram, problem.targets, sample_weight=problem.upper_bounds)
    coefficients = np.zeros(len(gram))
    coefficients[machine.support_] = machine.dual_coef_[0]
    return coefficients, -float(machine.intercept_[0])
