"""Vectors from NumPy and SciPy, as the `index:value` text that the C library reads."""

from typing import Any

import numpy as np

from svmtk_bridge.errors import InputError


def vector_text(vector: Any) -> str:
    """A string as it is, or the features of one row of numbers. Column 0 is feature 1."""
    if isinstance(vector, str):
        return vector
    is_sparse = hasattr(vector, "tocoo")
    row: Any = vector.tocoo(copy=True) if is_sparse else np.asarray(vector)
    if row.dtype.kind not in "biuf" or not row.shape or row.shape[:-1] not in ((), (1,)):
        raise TypeError(
            f"a vector is a string such as 3:1 17:0.5, or one row of numbers, and not "
            f"{vector!r:.60}; for one vector, write Example(vectors=[row])"
        )
    if is_sparse:
        row.sum_duplicates()
        columns, values = row.col, row.data
    else:
        columns, values = np.arange(row.size), row.ravel()
    if not np.isfinite(values).all():
        at = np.isfinite(values).argmin()
        raise InputError(f"column {columns[at]} of a vector is {values[at]}, not a finite number")
    pairs = zip(columns.tolist(), values.astype(np.float64).tolist(), strict=True)
    return " ".join([f"{column + 1}:{value!r}" for column, value in pairs if value])
