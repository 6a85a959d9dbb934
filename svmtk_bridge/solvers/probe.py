"""Whether a kernel's explicit features are close enough to it to estimate its sums."""

import sys

import numpy as np

from svmtk_bridge import native
from svmtk_bridge.arrays import Floats
from svmtk_bridge.kernels import Prepared

_ROWS = 40
_COLUMNS = 400
_LARGEST_ERROR = 0.1


def has_close_features(prepared: Prepared) -> bool:
    """Compare the two on a seeded sample, in which no example meets itself."""
    size = _ROWS + _COLUMNS
    if len(prepared) < size or not native.has_features(prepared.kernel):
        return False
    sample = prepared.take(np.random.RandomState(0).choice(len(prepared), size, replace=False))
    features = native.create_features(sample.kernel, sample.addresses, sys.maxsize)
    estimated = native.feature_sums(features, np.eye(_ROWS, size), threads=1)[:, _ROWS:]
    exact = sample.columns().rows(sample.take(np.arange(_ROWS)))[:, _ROWS:]
    return _spread(exact - estimated) <= _LARGEST_ERROR * _spread(exact)


def _spread(values: Floats) -> float:
    """What a whole row or column has in common cannot rank the examples, so it does not count."""
    return float((values - values.mean(axis=0) - values.mean(axis=1, keepdims=True)).std())
