"""What keeps training from going on for ever: limits on steps, rounds and rounding errors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmtk_bridge import native
from svmtk_bridge.arrays import Floats
from svmtk_bridge.errors import InputError
from svmtk_bridge.kernels.sums import rounding_error
from svmtk_bridge.native import Part
from svmtk_bridge.solvers.rows import RowStore

MOST_STEPS = 10_000_000  # As in LIBSVM, and more for a large problem.
_STEPS_PER_ROUND = 200  # For each member. Then it is checked whether single precision will do.
_ADVICE = "lower C, or scale the features and normalise the kernel"


class SinglePrecisionError(Exception):
    """The coefficients have grown past what single precision carries."""


def smo_round(gram: NDArray[Any], parts: Sequence[Part], threads: int) -> None:
    """Run SMO until the parts are solved, or until it is time for the checks below."""
    most = MOST_STEPS // 10 if gram.dtype == np.float64 else _STEPS_PER_ROUND * len(gram)
    native.smo(gram, parts, most, threads)


def check_progress(store: RowStore, rounds: int, steps: int, gap: float, tolerance: float) -> None:
    size = len(store.slots)
    if steps > max(MOST_STEPS, 1000 * size) or rounds > 2000 * size / store.limit:
        raise InputError(
            f"training does not converge: after {steps:,} steps the optimality conditions are "
            f"violated by {gap:.2g}, and the tolerance is {tolerance:g}; {_ADVICE}"
        )


def check_precision(coefficients: Floats, norms: Floats, tolerance: float, is_double: bool) -> None:
    dtype = np.float64 if is_double else np.float32
    if not rounding_error(coefficients, norms, dtype) * norms.max() <= tolerance:
        if not is_double:
            raise SinglePrecisionError
        raise InputError(
            f"training cannot converge: with coefficients of {np.abs(coefficients).max():.2g}, "
            f"rounding errors exceed the tolerance of {tolerance:g}; {_ADVICE}"
        )
