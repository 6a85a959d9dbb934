import random
from collections import defaultdict
from math import sqrt

import numpy as np
import pytest

from svmtk_bridge import Example, Kernel
from svmtk_bridge.applications.explain import Explainer, fragment_search
from svmtk_bridge.models import Classes, Model
from tests.applications.explain.enumeration import shared_fragments
from tests.kernels import oracles

SETTINGS = {
    "ptk": {},
    "ptk:l=0.8,m=1.1": {"lam": 0.8, "mu": 1.1},
    "ptk:l=1,m=1": {"lam": 1, "mu": 1},
    "ptk:l=1.3,m=0.5": {"lam": 1.3, "mu": 0.5},
    "ptk:tf=12,m=0.7": {"tf": 12, "mu": 0.7},
    "ptk:tf=0.2,l=0.9,m=1": {"tf": 0.2, "lam": 0.9, "mu": 1},
    "ptk:cap=2,l=1,m=0.9": {"cap": 2, "lam": 1, "mu": 0.9},
}


def sample(seed, count=9, size=9):
    rng = random.Random(seed)
    trees = [oracles.random_tree(rng, lambda: rng.choice("aab"), size) for _ in range(count + 1)]
    return trees[0], trees[1:], [rng.uniform(-1, 1) for _ in range(count)]


def model_of(spec, examples, weights):
    coefficients = np.array(weights).reshape(-1, 1)
    return Model(Kernel(spec, 1), examples, coefficients, np.zeros(1), Classes(("yes",), "no"))


def example(*trees, vector="1:1"):
    return Example(tuple(map(oracles.bracketed, trees)), (vector,))


def enumerated(x, support, weights, **settings):
    """Each fragment's part of the normalised, weighted sum."""
    values = defaultdict(float)

    def norm(tree):
        return sqrt(oracles.ptk(tree, tree, **{"lam": 0.4, "mu": 0.4, **settings}))

    for y, weight in zip(support, weights, strict=True):
        scale = weight / norm(x) / norm(y)
        for text, value in shared_fragments(x, y, **settings).items():
            values[text] += scale * value
    return values


def found(model, item, top=100_000, min_nodes=1):
    explanation = Explainer(model, top=top, min_nodes=min_nodes).explain(item)
    assert explanation.fragments_certain
    return explanation, {each.text: each.value for each in explanation.fragments}


@pytest.mark.parametrize("spec", SETTINGS)
def test_all_fragments_and_their_sum(spec):
    x, support, weights = sample(0, size=12)
    explanation, values = found(model_of(spec, list(map(example, support)), weights), example(x))
    assert len(values) > 20
    assert values == pytest.approx(enumerated(x, support, weights, **SETTINGS[spec]), abs=1e-12)
    assert sum(values.values()) == pytest.approx(explanation.value, abs=1e-12)


@pytest.mark.parametrize("spec", SETTINGS)
def test_the_bound_loses_none_of_the_heaviest(spec):
    for seed in range(1, 9):
        x, support, weights = sample(seed, count=4)
        expected = enumerated(x, support, weights, **SETTINGS[spec])
        model = model_of(spec, list(map(example, support)), weights)
        for top, least in ((1, 1), (4, 1), (3, 2), (2, 4)):
            sizes = [abs(value) for text, value in expected.items() if text.count("(") >= least]
            _, values = found(model, example(x), top, least)
            assert list(map(abs, values.values())) == pytest.approx(sorted(sizes)[::-1][:top])
            assert values == pytest.approx({text: expected[text] for text in values})


def test_the_worked_example():
    model = model_of("ptk:l=0.5,m=1,n=0", [Example(("(A (b)(x)(c))",))], [1])
    small = dict.fromkeys(("(A)", "(b)", "(c)", "(A (b))", "(A (c))"), 0.25)
    assert found(model, "(A (b)(c))")[1] == small | {"(A (b)(c))": 0.5 * 0.25 * 0.25}


def test_uptk_has_no_single_nodes():
    x, support, weights = sample(3)
    expected = defaultdict(float)
    for y, weight in zip(support, weights, strict=True):
        for text, value in shared_fragments(x, y).items():
            expected[text] += weight * value
    _, values = found(model_of("uptk:n=0", list(map(example, support)), weights), example(x))
    assert values == pytest.approx({t: value for t, value in expected.items() if " " in t})


@pytest.mark.parametrize(
    ("spec", "multiplier"),
    [
        ("0.5 * ptk + linear", lambda dot: 0.5),
        ("linear:n=0*ptk", lambda dot: dot / 2),
        ("2e+0*(ptk+sst)*(1+linear:n=0)+3", lambda dot: 2 * (1 + dot) / 2),
        ("linear:n=0*(+3*ptk@0:l=4e-1*linear:n=0+1)", lambda dot: 3 * dot * dot / 3),
    ],
)
def test_sums_and_products(spec, multiplier):
    x, support, weights = sample(4)
    examples = [example(tree, vector=f"1:{i}") for i, tree in enumerate(support)]
    scaled = [weight * multiplier(2 * i) for i, weight in enumerate(weights)]
    _, values = found(model_of(spec, examples, weights), example(x, vector="1:2"))
    assert values == pytest.approx(enumerated(x, support, scaled), abs=1e-12)


@pytest.mark.parametrize("spec", ["ptk", "ptk@1", "ptk:pair=all", "ptk@0*ptk@1:l=0.7+uptk"])
def test_in_a_forest_the_fragments_are_the_nodes_shares(spec):
    x, support, weights = sample(5, size=6)
    examples = [example(*support[i : i + 1 + i % 2]) for i in range(8)]
    explanation, _ = found(model_of(spec, examples, weights[:8]), example(x, support[8]))
    for tree, nodes in enumerate(explanation.nodes):
        for label in "ab":
            own = (f for f in explanation.fragments if f.tree == tree and f.text[1] == label)
            shares = (node.value for node in nodes if node.label == label)
            assert sum(f.value for f in own) == pytest.approx(sum(shares), abs=1e-12)
    assert sum(f.value for f in explanation.fragments) == pytest.approx(explanation.value)


def test_a_search_without_end_is_cut_short_and_says_so(monkeypatch):
    monkeypatch.setattr(fragment_search, "MAX_WORK", 2_000_000)
    wide = "(a " + "".join(f"(w{i})" for i in range(60)) + ")"
    model = model_of("ptk:l=1,m=1", [Example((wide,))] * 2, [1, -0.9])
    explanation = Explainer(model).explain(wide)
    assert explanation.fragments and not explanation.fragments_certain
    assert "cut short" in str(explanation)


@pytest.mark.parametrize("spec", ["sst", "linear", "ptk:pair=rerank"])
def test_other_kernels_have_no_fragments(spec):
    x, support, weights = sample(6)
    assert not found(model_of(spec, list(map(example, support)), weights), example(x))[1]
