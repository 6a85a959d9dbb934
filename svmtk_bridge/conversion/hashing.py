"""From named flat features to SVM-light's indices, with no vocabulary to keep in step.

The indices are those of scikit-learn's `FeatureHasher`, plus 1.
"""

from collections.abc import Sequence

from svmtk_bridge import native
from svmtk_bridge.tasks.candidates import Features, Names, as_names, by_name

DIMENSIONS = 1 << 22


def hashed_vectors(rows: Sequence[Features | Names], dimensions: int = DIMENSIONS) -> list[str]:
    """Each row in SVM-light's notation. The values of names that collide add up."""
    names = [row for row in rows if isinstance(row, bytes)]
    if len(names) == len(rows):
        return native.hashed_vectors(names, [], dimensions)
    valued = list(map(by_name, rows))
    names = [as_names(*row) for row in valued]
    values = [value for row in valued for value in row.values()]
    return native.hashed_vectors(names, values, dimensions)


def names_by_index(features: Features, dimensions: int = DIMENSIONS) -> dict[int, list[str]]:
    """The names behind each index of one vector."""
    vectors = hashed_vectors(list(map(as_names, features)), dimensions)
    indices = [int(vector.partition(":")[0]) for vector in vectors]
    names: dict[int, list[str]] = {}
    for index, name in sorted(zip(indices, features, strict=True)):
        names.setdefault(index, []).append(name)
    return names
