import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from threadpoolctl import threadpool_limits

from svmtk_bridge.vectors.projection import Projection


def test_it_is_standardising_pca_and_scaling():
    random = np.random.default_rng(0)
    words = random.normal(3, 1, (5000, 12)) @ random.normal(size=(12, 12))
    words[:, 4] = 7
    new = words[:20] + random.normal(size=(20, 12))
    expected = make_pipeline(StandardScaler(), PCA(5), Normalizer()).fit(words).transform(new)
    found = Projection.fit(words, 5)(new).astype(float)
    assert found @ found.T == pytest.approx(expected @ expected.T, abs=2e-3)


def test_a_word_without_a_vector_gets_none():
    projection = Projection.fit(np.random.default_rng(0).normal(1, 1, (50, 4)), 3)
    assert projection(np.array([[0.0] * 4, [1.0] * 4])).any(axis=1).tolist() == [False, True]


@pytest.mark.parametrize("count", [30, 600])
def test_threads_do_not_change_it(count):
    words = np.random.default_rng(0).normal(size=(count, 384))
    checksums = set()
    for threads in (1, 2):
        with threadpool_limits(threads):
            checksums.add(Projection.fit(words, 256).checksum)
    assert len(checksums) == 1
