"""From named flat features to SVM-light's indices, with no vocabulary to keep in step."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from svmtk_bridge.tasks.task import Features

DIMENSIONS = 1 << 22


def _matrix(rows: Sequence[Features]) -> Any:
    from sklearn.feature_extraction import FeatureHasher

    return FeatureHasher(DIMENSIONS, input_type="dict", alternate_sign=False).transform(rows)


def hashed_vectors(rows: Sequence[Features]) -> list[str]:
    """Each row in SVM-light's notation. The values of names that collide add up."""
    if not rows:
        return []
    matrix = _matrix(rows)
    indices = tuple((matrix.indices + 1).tolist())
    return [
        _template(matrix.data[start:end].tobytes()) % indices[start:end]
        for start, end in pairwise(matrix.indptr.tolist())
    ]


@lru_cache(maxsize=1024)
def _template(values: bytes) -> str:
    """A vector with gaps for its indices. Rows of ones share one for each length."""
    return " ".join([f"%d:{value:g}" for value in memoryview(values).cast("d")])


def names_by_index(features: Features) -> dict[int, list[str]]:
    """The names behind each index of one vector."""
    indices = (_matrix([{name: 1} for name in features]).indices + 1).tolist()
    names: dict[int, list[str]] = {}
    for index, name in sorted(zip(indices, features, strict=True)):
        names.setdefault(index, []).append(name)
    return names
