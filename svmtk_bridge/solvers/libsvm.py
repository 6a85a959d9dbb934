"""LIBSVM, through scikit-learn, as the inner solver of the embedded solver's rounds.

It cannot hold coefficients fixed, so its working set must have room for all support vectors.
"""

import warnings
from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from threading import Thread
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmtk_bridge.arrays import Floats
from svmtk_bridge.native import Part
from svmtk_bridge.solvers import embedded, safeguards

_IMPORT_BYTES = 140 * 10**6


def _solve(gram: NDArray[Any], parts: Sequence[Part], _threads: int) -> None:
    """LIBSVM cannot be interrupted, so it runs on a daemon thread while this one awaits Ctrl-C."""

    def work(done: Future[None]) -> None:
        try:
            for part in parts:
                part.coefficients[:] = _fit(gram, part)
            done.set_result(None)
        except BaseException as error:
            done.set_exception(error)

    future: Future[None] = Future()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solver terminated early")  # The next round sees it.
        Thread(target=work, args=[future], name="libsvm", daemon=True).start()
        future.result()


def _fit(gram: NDArray[Any], part: Part) -> Floats:
    from sklearn import config_context
    from sklearn.svm import SVC, SVR

    lower, upper, target = part.lower, part.upper, part.target
    rows, costs = np.flatnonzero(upper), upper[upper > 0]
    if part.is_regression:
        machine, targets = SVR(epsilon=part.tube), target[rows]
    else:  # Negatives first, as LIBSVM orders them. Equal examples may be in both classes.
        machine = SVC(random_state=0)
        targets = np.sign(np.r_[lower[lower < 0], costs])
        rows, costs = np.r_[np.flatnonzero(lower), rows], np.r_[-lower[lower < 0], costs]
    matrix = np.empty((len(rows), len(rows)))
    for out, row in zip(matrix, rows, strict=True):
        out[:] = gram[row].take(rows)
    # The matrix is given, so a cache saves little, and shrinking would have to reorder all of it.
    machine.set_params(kernel="precomputed", tol=part.tolerance, cache_size=2, shrinking=False)
    machine.set_params(max_iter=safeguards.MOST_STEPS)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        machine.fit(matrix, targets, sample_weight=costs)
    return np.bincount(rows[machine.support_], machine.dual_coef_[0], len(gram)).astype(float)


LIBSVM = embedded.Inner(_solve, growth=0.6, needs=(_IMPORT_BYTES, 8), starts_anew=True)
solve_all = partial(embedded.solve_all, inner=LIBSVM)
