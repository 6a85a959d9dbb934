"""Dense features take the matrix-product path, and must give NumPy's values."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from svmtk_bridge import Example, Kernel
from tests.kernels.tables import block, gram

DEFINITIONS = {
    "linear:n=0": lambda x, y: x @ y.T,
    "poly:d=2,s=0.5,n=0": lambda x, y: (0.5 * x @ y.T + 1) ** 2,
    "rbf:g=0.01": lambda x, y: np.exp(-0.01 * cdist(x, y, "sqeuclidean")),
    "rbf:g=0.9": lambda x, y: np.exp(-0.9 * cdist(x, y, "sqeuclidean")),
}


def examples(matrix):
    rows = matrix.tolist()
    texts = (" ".join(f"{i}:{v!r}" for i, v in enumerate(row, 1) if v) for row in rows)
    return [Example(vectors=(text,)) for text in texts]


@pytest.mark.parametrize("spec", DEFINITIONS)
@pytest.mark.parametrize("stored", [np.float32, np.float64])
@pytest.mark.parametrize("density", [1, np.linspace(0, 1, 37)], ids=["dense", "mixed"])
def test_values(isa, spec, stored, density):
    rng = np.random.default_rng(0)
    x = (rng.normal(size=(70, 37)) * (rng.random((70, 37)) < density)).astype(stored).astype(float)
    x[3] = 0
    expected = DEFINITIONS[spec](x[:27], x[20:])
    kernel = Kernel(spec)
    queries, columns = kernel.prepare(examples(x[:27])), kernel.prepare(examples(x[20:])).columns()
    assert_allclose(columns.rows(queries), expected, rtol=1e-12, atol=1e-13)
    assert_allclose(columns.rows(queries, np.float32), expected, atol=1e-6 * expected.max())
    assert_array_equal(columns.rows(queries.take([5])), columns.rows(queries)[[5]])


def test_references_are_the_features_that_they_join(isa):
    x = np.random.default_rng(0).normal(size=(40, 9)).astype(np.float16)
    table = block(range(40), x[:, :4]) + block(range(40, 80), x[:, 4:])
    referring = [Example(vectors=(f"@{i:016x} @{i + 40:016x}",)) for i in range(40)]
    assert_array_equal(gram("poly", referring, table), gram("poly", examples(x), None))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("spec", ["linear", "poly", "ptk", "sst:l=0.7"])
def test_normalised_values_never_pass_1(isa, spec, dtype):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(40, 7))
    trees = [f"(a {''.join(f'(b {w})' for w in rng.integers(3, size=i))})" for i in range(1, 21)]
    items = examples(np.vstack([x, -x, 3 * x])) if spec in ("linear", "poly") else trees * 2
    assert np.abs(gram(spec, items, None, dtype)).max() == 1


def test_an_indefinite_kernel_keeps_its_values_above_1(isa):
    value = Kernel("sigmoid:r=0").gram(examples(np.array([[0.1], [10]])))[0, 1]
    assert value == pytest.approx(np.tanh(1) / np.sqrt(np.tanh(0.01) * np.tanh(100)))
