"""Every kernel against its definition, on seeded random trees, on every path and precision."""

import random
from functools import cache, partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

from svmtk_bridge import Kernel
from svmtk_bridge.kernels.sums import Sums
from tests.kernels import oracles

dependency = oracles.dependency_kernel
TREE_KERNELS = {
    "ptk:l=0.7,m=0.3": partial(oracles.ptk, lam=0.7, mu=0.3),
    "ptk:l=0.3,m=0.9,tf=5": partial(oracles.ptk, lam=0.3, mu=0.9, tf=5),
    "ptk:l=0.9,m=0.8,cap=1": partial(oracles.ptk, lam=0.9, mu=0.8, cap=1),
    "ptk:l=0.9,m=0.8,cap=3": partial(oracles.ptk, lam=0.9, mu=0.8, cap=3),
    "uptk:l=0.6,m=0.5": partial(oracles.ptk, lam=0.6, mu=0.5, single_nodes=False),
    "uptk:l=0.6,m=0.5,tf=2": partial(oracles.ptk, lam=0.6, mu=0.5, tf=2, single_nodes=False),
    "sst:l=0.7": partial(oracles.sst, lam=0.7),
    "sst-bow:l=0.3": partial(oracles.sst, lam=0.3, bag_of_words=True),
    "st:l=0.6": partial(oracles.st, lam=0.6),
    "sk:l=0.6": partial(oracles.sk, lam=0.6),
    "sk:l=0.8,cap=2": partial(oracles.sk, lam=0.8, cap=2),
    "fragments:pair=position": oracles.shared_fragments,
    "fragments:depth=0,siblings=0": partial(oracles.shared_fragments, depth=0, siblings=0),
    "fragments:depth=1,siblings=3": partial(oracles.shared_fragments, depth=1, siblings=3),
    "fragments:depth=6,ancestors=1": partial(oracles.shared_fragments, depth=6, ancestors=1),
}
RELATION_KERNELS = {
    "dtk:l=0.65": partial(dependency, "dtk", lam=0.65),
    "dtk:l=0.8,match=1": partial(dependency, "dtk", lam=0.8, match=(0,)),
    "all-pairs:l=0.6": partial(dependency, "all-pairs", lam=0.6),
    "all-pairs:l=0.9,match=25": partial(dependency, "all-pairs", lam=0.9, match=(1, 4)),
    "path-dtk:l=0.6,m=0.4": partial(dependency, "path-dtk", lam=0.6, mu=0.4, q=1),
    "path-dtk:l=0.7,m=0.3,q=2": partial(dependency, "path-dtk", lam=0.7, mu=0.3, q=2),
    "path-dtk:m=0.8,q=3,match=1": partial(dependency, "path-dtk", lam=0.5, mu=0.8, q=3, match=(0,)),
    "path-dtk:m=0.9,q=99": partial(dependency, "path-dtk", lam=0.5, mu=0.9, q=99),
    "spk:pair=position": oracles.spk,
}
KERNELS = TREE_KERNELS | RELATION_KERNELS


@cache
def case(spec):
    rng = random.Random(spec)
    if spec in TREE_KERNELS:
        label = partial(rng.choice, "aab")
        trees = [oracles.random_tree(rng, label, rng.randint(1, 12)) for _ in range(36)]
        trees += [("a", tuple((label(), ()) for _ in range(width))) for width in (5, 6, 7)]
    else:
        trees = [oracles.random_relation(rng, rng.randint(1, 11)) for _ in range(40)]
    expected = np.array([[KERNELS[spec](x, y) for y in trees] for x in trees], float)
    assert np.count_nonzero(expected) > 2 * len(trees)
    return [oracles.bracketed(tree) for tree in trees], expected


@pytest.mark.parametrize("spec", KERNELS)
def test_double_precision(spec, isa):
    trees, expected = case(spec)
    assert_allclose(Kernel(f"{spec},n=0").gram(trees, trees), expected, rtol=1e-12, atol=1e-15)


@pytest.mark.parametrize("spec", KERNELS)
def test_single_precision_normalised(spec, isa):
    trees, expected = case(spec)
    norms = np.sqrt(np.where(expected.diagonal() == 0, 1, expected.diagonal()))
    prepared = Kernel(spec).prepare(trees)
    rows = prepared.columns().rows(prepared, np.float32)
    assert_allclose(rows, expected / np.outer(norms, norms), rtol=1e-5)
    assert_allclose(prepared.diagonal(), expected.diagonal() / norms**2)


@pytest.mark.parametrize("algorithm", ["1", "2", "zelenko"])
@pytest.mark.parametrize("spec", [spec for spec in RELATION_KERNELS if "spk" not in spec])
def test_published_algorithms(spec, algorithm):
    trees, expected = case(spec)
    assert_allclose(Kernel(f"{spec},n=0,algorithm={algorithm}").gram(trees), expected, rtol=1e-12)


# By their definitions, st and a terminal factor above 1 are indefinite where a leaf can match an
# inner node, as it can in these trees.
@pytest.mark.parametrize("spec", [s for s in KERNELS if not s.startswith("st:") and "tf=" not in s])
def test_positive_semi_definite(spec):
    trees, _ = case(spec)
    assert np.linalg.eigvalsh(Kernel(spec).gram(trees, trees)).min() > -1e-10


@pytest.mark.parametrize("spec", KERNELS)
def test_shares_add_up(spec):
    trees, expected = case(spec)
    kernel = Kernel(f"{spec},n=0")
    weights = np.random.default_rng(0).normal(size=len(trees))
    support = kernel.prepare(trees)
    found = [kernel.shares(tree, support, weights).nodes[0].sum() for tree in trees]
    assert_allclose(found, expected @ weights, rtol=1e-9, atol=1e-12)


@cache
def decorated_case(spec):
    """Nodes whose children begin with one of a few runs of leaves, which the engine shares.

    The same labels come as leaves and as inner nodes, both within such a run and behind it.
    """
    rng = random.Random(spec)
    runs = ["", "x", "xyz", "xaz", "yxbz", "xyzxy", "xyzxy", "zzyab"]

    def node(depth):
        leaves = [(label, ()) for label in rng.choice(runs)]
        inner = [node(depth - 1) for _ in range(rng.randint(0, 1) if depth else 0)]
        late_leaves = [(label, ()) for label in rng.choice(["", "", "x", "b"])]
        return rng.choice("ab"), (*leaves, *inner, *late_leaves)

    columns = [node(2) for _ in range(150)]
    queries = [node(2) for _ in range(3)] + [("a", (node(1), ("x", ()), node(0), ("z", ())))]
    expected = np.array([[KERNELS[spec](x, y) for y in columns] for x in queries], float)
    return list(map(oracles.bracketed, queries)), list(map(oracles.bracketed, columns)), expected


@pytest.mark.parametrize(
    "spec", ["ptk:l=0.3,m=0.9,tf=5", "uptk:l=0.6,m=0.5", "ptk:l=0.9,m=0.8,cap=3"]
)
def test_nodes_that_begin_with_the_same_leaves(spec, isa):
    queries, columns, expected = decorated_case(spec)
    kernel = Kernel(f"{spec},n=0")
    index, rows = kernel.prepare(columns).columns(), kernel.prepare(queries)
    assert_allclose(index.rows(rows), expected, rtol=1e-12)
    assert_allclose(index.rows(rows, np.float32), expected, rtol=1e-5)
    weights = np.random.default_rng(0).uniform(size=(3, len(columns)))
    assert_allclose(Sums(index, weights, tolerance=0)(rows), expected @ weights.T, rtol=1e-12)
    assert_allclose(Sums(index, weights, np.inf)(rows), expected @ weights.T, rtol=1e-5)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_row_does_not_depend_on_the_queries_before_it(dtype, isa):
    """The engine remembers what the last queries' leaves gave."""
    _, trees, _ = decorated_case("ptk:l=0.3,m=0.9,tf=5")
    prepared = Kernel("ptk:tf=3+ptk:l=0.9", threads=1).prepare(trees)
    columns = prepared.columns()
    alone = [columns.rows(prepared.take([number]), dtype)[0] for number in range(len(trees))]
    assert np.array_equal(columns.rows(prepared, dtype), alone)
