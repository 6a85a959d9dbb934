"""Kernels on nodes with vectors, against their definitions and against KeLP."""

import csv
import random
import re
from functools import cache, partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from svmtk_bridge import Example, InputError, Kernel, native
from tests.kernels import oracles
from tests.kernels.tables import block, gram, prepare, word_space

VALUES = np.random.default_rng(0).normal(0.3, size=(30, 13)).astype(np.float16)
VALUES[0, :3] = 6e-8, -65504, 0
TABLE = block(range(20), VALUES[:20]) + block(range(20, 30), VALUES[20:], "<f4", b"a note")
NAMES = [f"{lemma}::{pos}" for lemma in "abcde" for pos in "nv"]
SPACE = dict(zip(NAMES[:7], VALUES[1:].tolist(), strict=False))


def smoothed(d=3, **keys):
    similarity = cache(partial(oracles.node_similarity, vectors=VALUES.tolist(), d=d))
    return partial(oracles.sptk, similarity=similarity, **keys)


def kelp(least=0.01, anypos=False, lemma=False, **keys):
    rule = partial(oracles.kelp_similarity, space=SPACE, least=least, anypos=anypos, lemma=lemma)
    return partial(oracles.sptk, similarity=cache(rule), **keys)


def dependency(name, w, d=3, **keys):
    def words(a, b):
        return w * oracles.word_similarity(a, b, VALUES.tolist(), d)

    return partial(oracles.dependency_kernel, name, words=cache(words), **keys)


SMOOTHED = {
    "sptk:l=0.4": smoothed(),
    "sptk:l=0.7,m=0.9,tf=0.2,d=1": smoothed(lam=0.7, mu=0.9, tf=0.2, d=1),
    "sptk:l=0.9,m=0.8,cap=2,d=6": smoothed(lam=0.9, mu=0.8, cap=2, d=6),
    "sptk:tf=0,d=2": smoothed(tf=0, d=2),
}
KELP = {
    "sptk:sim=kelp": kelp(),
    "sptk:sim=kelp,min=0.3,anypos=1,tf=2": kelp(0.3, anypos=True, tf=2),
    "sptk:sim=kelp,min=-1,lemma=1,cap=2": kelp(-1, lemma=True, cap=2),
    "sptk:sim=kelp,lemma=1,anypos=1,l=0.8": kelp(lemma=True, anypos=True, lam=0.8),
}
RELATIONS = {
    "dtk:w=2": dependency("dtk", 2, lam=0.65),
    "all-pairs:w=0.5,d=1": dependency("all-pairs", 0.5, 1, lam=0.6),
    "path-dtk:w=1": dependency("path-dtk", 1, lam=0.5, mu=0.5, q=1),
    "path-dtk:w=3,d=2,q=3": dependency("path-dtk", 3, 2, lam=0.5, mu=0.5, q=3),
}
KERNELS = SMOOTHED | KELP | RELATIONS


def with_words(rng, tree):
    suffix = f"|w@{rng.randrange(len(VALUES)):016x}" if rng.random() < 0.7 else ""
    return tree[0] + suffix, tuple(with_words(rng, child) for child in tree[1])


@cache
def case(spec):
    rng = random.Random(spec)
    labels = [*(f"LEX##{name}" for name in NAMES), "POS##a", "SYNT##a"] if spec in KELP else "aab"
    if spec in RELATIONS:
        trees = [oracles.random_relation(rng, rng.randint(1, 9)) for _ in range(30)]
    else:
        label = partial(rng.choice, labels)
        trees = [oracles.random_tree(rng, label, rng.randint(1, 10)) for _ in range(30)]
    trees = trees if spec in KELP else [with_words(rng, tree) for tree in trees]
    expected = np.array([[KERNELS[spec](x, y) for y in trees] for x in trees], float)
    assert np.count_nonzero(expected) > 2 * len(trees)
    table = word_space(SPACE) if spec in KELP else TABLE
    return [oracles.bracketed(tree) for tree in trees], table, expected


@pytest.mark.parametrize("spec", KERNELS)
def test_double_precision(spec, isa):
    trees, table, expected = case(spec)
    assert_allclose(gram(f"{spec},n=0", trees, table), expected, rtol=1e-12, atol=1e-15)


@pytest.mark.parametrize("spec", KERNELS)
def test_single_precision_normalised(spec, isa):
    trees, table, expected = case(spec)
    norms = np.sqrt(np.where(expected.diagonal() == 0, 1, expected.diagonal()))
    assert_allclose(gram(spec, trees, table, np.float32), expected / np.outer(norms, norms), 1e-5)


@pytest.mark.parametrize("algorithm", ["1", "2", "zelenko"])
@pytest.mark.parametrize("spec", RELATIONS)
def test_published_algorithms(spec, algorithm):
    trees, table, expected = case(spec)
    assert_allclose(gram(f"{spec},n=0,algorithm={algorithm}", trees, table), expected, rtol=1e-12)


@pytest.mark.parametrize("spec", SMOOTHED | RELATIONS)
def test_positive_semi_definite(spec):
    trees, table, _ = case(spec)
    assert np.linalg.eigvalsh(gram(spec, trees, table)).min() > -1e-10


def test_the_default_rule_is_definite_where_kelps_is_not():
    angles = np.arange(8) * np.pi / 4
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    space = word_space({f"{i}::n": vector for i, vector in enumerate(circle)})
    theirs = gram("sptk:sim=kelp", [f"({i}::n)" for i in range(8)], space)
    ours = gram("sptk", [f"(n|@{i:016x})" for i in range(8)], block(range(8), circle))
    assert np.linalg.eigvalsh(theirs).min() == pytest.approx(1 - np.sqrt(2))
    assert np.linalg.eigvalsh(ours).min() > -1e-12


def without_references(trees):
    return [re.sub(r"\|w@\w{16}", "", tree) for tree in trees]


def test_without_vectors_sptk_is_ptk(isa):
    trees = without_references(case("sptk:l=0.4")[0])
    keys = "l=0.6,m=0.5,tf=0.2,cap=3"
    assert_array_equal(Kernel(f"sptk:{keys}").gram(trees), Kernel(f"ptk:{keys}").gram(trees))


@pytest.mark.parametrize("spec", ["ptk", "sst-bow", "sk", "dtk", "all-pairs", "path-dtk", "spk"])
def test_other_kernels_see_the_keys_alone_and_need_no_table(spec):
    trees = case("dtk:w=2")[0]
    assert not Kernel(spec).uses_word_vectors
    assert_array_equal(Kernel(spec).gram(trees), Kernel(spec).gram(without_references(trees)))


def test_sums_and_products_with_several_trees(isa):
    (first, _, a), (second, _, b) = case("sptk:l=0.4"), case("path-dtk:w=1")
    examples = [
        Example(trees, ("", f"@{i:016x} @{(i + 1) % 30:016x}"))
        for i, trees in enumerate(zip(first, second, strict=True))
    ]
    dense = np.hstack([VALUES, np.roll(VALUES, -1, axis=0)]).astype(float)
    spec = "sptk@0:n=0*(2+linear@1:n=0)+0.5*path-dtk@1:w=1,n=0*sptk@0:n=0"
    assert_allclose(gram(spec, examples, TABLE), a * (2 + dense @ dense.T) + 0.5 * b * a, 1e-11)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_no_bit_depends_on_threads_or_on_the_other_queries(isa, dtype):
    trees = case("sptk:l=0.4")[0] * 6
    whole = gram("sptk", trees, TABLE, dtype, threads=3)
    prepared = prepare("sptk", trees, TABLE)
    columns = prepared.columns()
    for count in (1, 2, 3, 7, 13):
        assert_array_equal(columns.rows(prepared.take(range(count)), dtype), whole[:count])


def test_scale_does_not_matter_and_zeros_are_no_vector(isa):
    table = block(range(4), [[3e37, 4e37], [3e-38, 4e-38], [4, -3], [0, 0]], "<f4")
    trees = [*(f"(a|@{i:016x})" for i in range(4)), "(a)"]
    expected = np.zeros((5, 5))
    expected[:3, :3] = [[1, 1, 0.125], [1, 1, 0.125], [0.125, 0.125, 1]]
    expected[3:, 3:] = 1
    assert_allclose(gram("sptk", trees, table, np.float32), expected, rtol=1e-6)


@pytest.mark.parametrize("number", range(6))
def test_kelps_own_values(shared, number, isa):
    folder = shared / "reference/golden/kelp-smoothed"
    rows = list(csv.DictReader((folder / "cases.tsv").read_text().splitlines(), delimiter="\t"))
    assert len(rows) == 6
    spec = (
        "sptk:sim=kelp,l={lambda},m={mu},tf={terminal_factor},min={threshold},cap={cap},"
        "anypos={allow_different_pos},lemma={ignore_pos_in_lemma_matches},n={normalised}"
    ).format_map(row := rows[number])
    text = (folder / "trees.klp").read_text()
    trees = re.findall(rf"\|BT:{row['representation']}\|(.*?)\|ET\|", text)
    lines = [line.split("\t") for line in (folder / "wordspace.txt").read_text().splitlines()[1:]]
    space = word_space({line[0]: list(map(float, line[3].split(","))) for line in lines})
    for dtype in (np.float32, np.float64):
        assert_allclose(gram(spec, trees, space, dtype), np.loadtxt(folder / row["matrix"]), 1e-5)


@pytest.mark.parametrize(
    ("label", "parts"),
    [
        ("N|dog@00000000000000ff", ("N", "dog")),
        ("a|b|e@x.org@00000000000000ff", ("a|b", "e@x.org")),
        ("|@00000000000000ff", ("", "")),
        ("dog@00000000000000ff", ("dog@00000000000000ff", None)),
        ("N|dog@00000000000000FF", ("N|dog@00000000000000FF", None)),
        ("N|dog", ("N|dog", None)),
    ],
)
def test_labels(label, parts):
    assert native.split_label(label) == parts
    assert native.references([f"({label} x)"]).tolist() == [255] * (parts[1] is not None)


def test_references_of_a_vector():
    assert native.references(["1:2", f" @{3:016x} @{2**64 - 1:016x}"]).tolist() == [3, 2**64 - 1]


WORD = "(a|dog@0000000000000001)"


@pytest.mark.parametrize(
    ("spec", "item", "table", "message"),
    [
        ("sptk", WORD, None, "'dog@0+1' refers to a vector, and there is no table"),
        ("sptk", WORD, b"", "'dog@0+1' refers to a vector that the table lacks"),
        ("linear", Example(vectors=(f"@{99:016x}",)), TABLE, "'@0+63' refers to a vector that"),
        ("linear", Example(vectors=(f"@{1:016x} 14:1",)), TABLE, "read '14:1' as a reference"),
        ("sptk:sim=kelp", "(LEX##dog::n)", None, "needs a word space for 'dog::n'"),
        ("sptk", WORD, TABLE[:-1], "t.vectors: the table of vectors is cut short"),
        ("sptk", WORD, TABLE[:300] + b"\1" + TABLE[301:], "t.vectors: .* was altered"),
        ("sptk", WORD, b"dog 0.1 0.2\n", "t.vectors: this is no table of vectors"),
        ("sptk", WORD, block([1], [[1]], version=2), "version 2; upgrade"),
        ("sptk", WORD, block([1], [[1, np.nan]]), "the vector @0+1 holds NaN"),
        ("sptk", WORD, block([1], [[-np.inf, 1]], "<f4"), "the vector @0+1 holds NaN"),
        ("sptk", f"(a|@{99:016x} {WORD})", TABLE + block([99], [[1, 2]]), "of 2 dimensions .* 13"),
        ("sptk:min=0.5", WORD, TABLE, "need sim=kelp"),
        ("sptk:sim=kelp,d=2", WORD, TABLE, "d= cannot apply"),
        ("sptk:sim=kelp,min=2", WORD, TABLE, "min= cannot pass 1"),
        ("sptk:d=0", WORD, TABLE, "d= takes a whole number from 1"),
        ("dtk:d=2", WORD, TABLE, "d= needs a weight"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(spec, item, table, message):
    with pytest.raises(InputError, match=message):
        gram(spec, [item], table)


def test_examples_from_tables_of_different_dimensions_are_refused(isa):
    columns = prepare("sptk", [WORD], TABLE).columns()
    with pytest.raises(InputError, match=r"of 2 dimensions .* 13"):
        columns.rows(prepare("sptk", [WORD], block([1], [[1, 2]])))
