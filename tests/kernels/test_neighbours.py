"""`KernelIndex.similar` against whole matrices, which are made from the enumerated fragments."""

import copy
import pickle
import random
from collections import Counter
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from svmtk_bridge import Example, InputError, Kernel, KernelIndex
from svmtk_bridge.kernels import neighbours
from tests.kernels import oracles

_rng = random.Random(0)
TREES = [oracles.random_tree(_rng, partial(_rng.choice, "abcd"), 25) for _ in range(80)]
TEXTS = [oracles.bracketed(tree) for tree in TREES]
COLLECTION, QUERIES = slice(60), slice(60, None)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(neighbours, "_VALUES_AT_ONCE", 400)


def weighted_vectors():
    sets = [oracles.fragment_names(tree) for tree in TREES]
    counts = Counter(name for names in sets[COLLECTION] for name in names)
    vocabulary = sorted(set().union(*sets))
    frequencies = np.array([max(counts[name], 1) for name in vocabulary])
    vectors = np.array([[name in names for name in vocabulary] for names in sets])
    return unit(vectors * np.log(61 / frequencies) * np.log(1 + frequencies))


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def best(matrix, top, *, skip_self=False):
    if skip_self:
        matrix = matrix - 99 * np.eye(len(matrix))
    positions = np.argsort(-matrix.round(11), axis=1, kind="stable")[:, :top]
    return positions, np.take_along_axis(matrix, positions, axis=1)


def assert_matches(found, expected):
    assert_array_equal(found.positions, expected[0])
    assert_allclose(found.scores, expected[1], rtol=1e-10)


@pytest.mark.parametrize("spec", ["ptk", "sst:n=0", "fragments", "fragments*sk+1"])
def test_without_weights_the_scores_are_kernel_values(spec):
    gram = Kernel(spec).gram(TEXTS, TEXTS[COLLECTION])
    index = KernelIndex(spec, TEXTS[COLLECTION])
    assert_matches(index.similar(TEXTS[QUERIES], 7, idf=False), best(gram[QUERIES], 7))
    assert_matches(index.similar(idf=False), best(gram[COLLECTION], 10, skip_self=True))


def test_fragments_are_weighted_by_the_collection_alone(isa):
    vectors = weighted_vectors()
    gram = vectors @ vectors[COLLECTION].T
    index = KernelIndex("fragments", TEXTS[COLLECTION])
    assert_matches(index.similar(TEXTS[QUERIES]), best(gram[QUERIES], 10))
    assert_matches(index.similar(), best(gram[COLLECTION], 10, skip_self=True))
    assert_allclose(index.gram(TEXTS), Kernel("fragments").gram(TEXTS, TEXTS[COLLECTION]))
    others = Kernel("ptk").gram(TEXTS[QUERIES], TEXTS[COLLECTION])
    summed = KernelIndex("ptk+2*fragments", TEXTS[COLLECTION])
    assert_matches(summed.similar(TEXTS[QUERIES]), best(others + 2 * gram[QUERIES], 10))


def test_expansion_compares_sums_of_neighbours():
    vectors = weighted_vectors()
    gram = vectors @ vectors[COLLECTION].T
    nearest = [*best(gram[COLLECTION], 3, skip_self=True)[0], *best(gram[QUERIES], 3)[0]]
    sums = unit(vectors + vectors[np.array(nearest)].sum(axis=1))
    expected = sums @ sums[COLLECTION].T
    index = KernelIndex("fragments", TEXTS[COLLECTION])
    assert_matches(index.similar(TEXTS[QUERIES], expand=3), best(expected[QUERIES], 10))
    assert_matches(index.similar(expand=3), best(expected[COLLECTION], 10, skip_self=True))


def test_copies_find_each_other_in_their_order_and_never_themselves():
    found = KernelIndex("fragments", [TEXTS[0], TEXTS[1], TEXTS[0], TEXTS[0]]).similar(top=99)
    assert found.positions.tolist() == [[2, 3, 1], [0, 2, 3], [0, 3, 1], [0, 2, 1]]
    assert_allclose(found.scores[[0, 2, 3], :2], 1)


@pytest.mark.parametrize("expand", [0, 2])
def test_collections_with_little_in_them(expand):
    def similar(items, queries=None):
        return KernelIndex("fragments", items).similar(queries, expand=expand)

    assert similar(["(a)"]).positions.shape == (1, 0)
    assert similar([], ["(a)"]).positions.shape == (1, 0)
    assert similar(["(a)"], []).positions.shape == (0, 1)
    assert_allclose(similar(["(a)"], ["(a)", Example()]).scores, [[1], [0]])


@pytest.mark.parametrize("settings", [{"top": 0}, {"top": 1.5}, {"expand": -1}])
def test_bad_counts_are_refused(settings):
    with pytest.raises(InputError, match="give a whole number"):
        KernelIndex("ptk", TEXTS).similar(**settings)


@pytest.mark.parametrize(
    "again", [lambda x: pickle.loads(pickle.dumps(x)), copy.copy, copy.deepcopy]
)
def test_a_copy_of_the_search_kernel_keeps_its_weights(again):
    index = KernelIndex("fragments", TEXTS[COLLECTION])
    found = index.similar(TEXTS[QUERIES], top=1)
    kernel = again(index.search_kernel())
    values = kernel.gram(TEXTS[QUERIES], TEXTS[COLLECTION])
    assert_allclose(values.max(axis=1), found.scores[:, 0], rtol=1e-6)
    assert not np.allclose(values, index.gram(TEXTS[QUERIES]), atol=0.01)
    assert repr(kernel) == "Kernel('fragments') with the IDF of 60 examples"

    of_other_trees = again(KernelIndex(kernel, TEXTS[QUERIES]))
    assert_allclose(of_other_trees.gram(TEXTS[COLLECTION]), values.T, rtol=1e-12)
