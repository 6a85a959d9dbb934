"""Sums, products, forests, shards, threads, sizes and refusals."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import comb

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from svmtk_bridge import Example, InputError, Kernel, read_examples, write_examples
from tests.features import format_vector
from tests.kernels import oracles


def sample(count, parts=1):
    """Examples, with their vectors as a dense array."""
    rng = random.Random(count)
    label = partial(rng.choice, "aabcde")
    values = [0, 0, 0, 1, 1, 2, -0.5]
    dense = np.array(
        [
            [[rng.choice(values[: 4 + j]) for j in range(5)] for _ in range(parts)]
            for _ in range(count)
        ]
    )
    return dense, [
        Example(
            tuple(oracles.bracketed(oracles.random_tree(rng, label, 9)) for _ in vectors),
            tuple(format_vector({j + 1: v for j, v in enumerate(row) if v}) for row in vectors),
        )
        for vectors in dense
    ]


def test_vector_kernels(isa):
    dense, examples = sample(60)
    x = dense[:, 0]
    dot = x @ x.T
    distance = ((x[:, None] - x) ** 2).sum(axis=2)
    for spec, expected in {
        "linear:n=0": dot,
        "poly:n=0": (dot + 1) ** 3,
        "poly:d=2,s=0.5,r=2,n=0": (0.5 * dot + 2) ** 2,
        "rbf:g=0.3": np.exp(-0.3 * distance),
        "sigmoid:s=0.1,r=-1,n=0": np.tanh(0.1 * dot - 1),
    }.items():
        assert_allclose(Kernel(spec).gram(examples, examples), expected, atol=1e-13)


def test_sums_and_products(isa):
    _, examples = sample(30, parts=2)

    def gram(spec):
        return Kernel(spec).gram(examples)

    sst, ptk, poly = gram("sst@0"), gram("ptk@1"), gram("poly:d=2")
    assert_allclose(gram("0.5*sst@0+ptk@1*poly:d=2"), 0.5 * sst + ptk * poly)
    assert_allclose(gram(" (1e+1 + sst@0) * (ptk@1+2*3) "), (10 + sst) * (ptk + 6))
    assert_allclose(gram("ptk"), gram("ptk@0") + ptk)
    assert_allclose(ptk, Kernel("ptk").gram([example.trees[1] for example in examples]))


@pytest.mark.parametrize(
    ("pairing", "weights"),
    [
        ("position", np.eye(4)),
        ("all", np.ones((4, 4))),
        ("rerank", np.outer([1, -1, 0, 0], [1, -1, 0, 0])),
        ("middle", np.outer([1, 0, -1, 0], [1, 0, -1, 0])),
        ("halves", np.kron([[1, -1], [-1, 1]], np.eye(2))),
    ],
)
def test_pairing_of_forests(pairing, weights, isa):
    _, examples = sample(20, parts=4)
    single = Kernel("ptk").gram([tree for example in examples for tree in example.trees])
    expected = np.einsum("aibj,ij->ab", single.reshape(20, 4, 20, 4), weights)
    kernel = Kernel(f"ptk:pair={pairing}")
    assert_allclose(kernel.gram(examples), expected, atol=1e-13)
    assert_allclose(kernel.prepare(examples).diagonal(), expected.diagonal())


def test_missing_and_empty_parts(isa):
    examples = [Example(), Example(("",), ("",)), Example(("(a b)",))]
    assert_allclose(Kernel("ptk+2*poly+4").gram(examples), [[0, 0, 0], [0, 6, 4], [0, 4, 5]])
    assert Kernel("ptk").gram([]).shape == (0, 0)
    assert Kernel("ptk").gram(["(a)"], []).shape == (1, 0)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_many_shards_on_any_number_of_threads(dtype, monkeypatch):
    _, examples = sample(900)
    examples *= 11

    def rows(threads):
        prepared = Kernel("ptk+sst*linear", threads).prepare(examples)
        return prepared.columns().rows(prepared.take(range(40)), dtype)

    alone = rows(1)
    with ThreadPoolExecutor(2) as pool:
        for other in pool.map(rows, [2, 5]):
            assert_array_equal(other, alone)
    monkeypatch.setenv("SVMTK_ISA", "pair")
    assert_allclose(alone, rows(2), atol=1e-5 if dtype == np.float32 else 1e-13)


def test_square_matrix_over_shards_is_symmetric_and_whole():
    _, examples = sample(100)
    small = Kernel("ptk").gram(examples, examples)
    large = Kernel("ptk").gram(examples * 42)
    assert_array_equal(large, large.T)
    assert np.abs(large - np.tile(small, (42, 42))).max() < 1e-13


def test_shares_of_sums_products_and_forests():
    _, examples = sample(12, parts=2)
    kernel = Kernel("2*ptk*linear+sst-bow:pair=all+rbf+0.5")
    weights = np.linspace(-1, 2, 12)
    shares = kernel.shares(examples[0], kernel.prepare(examples), weights)
    features = sum(value for vector in shares.features for value in vector.values())

    def weighted(spec):
        return Kernel(spec).gram(examples)[0] @ weights

    assert features == pytest.approx(weighted("ptk*linear"))
    assert np.sum(shares.nodes) == pytest.approx(weighted("ptk*linear+sst-bow:pair=all"))
    assert shares.rest == pytest.approx(weighted("rbf+0.5"))


def test_shares_fall_on_the_matching_nodes():
    kernel = Kernel("ptk:l=0.5,m=1,n=0")
    shares = kernel.shares("(A (b)(x)(c))", kernel.prepare(["(A (b)(c))"]), [1])
    assert_allclose(shares.nodes[0], [0.78125, 0.25, 0, 0.25])


def test_a_thousand_children(isa):
    wide = "(a " + "".join(f"(w{i})" for i in range(1000)) + ")"
    leaf = 0.01
    # With lambda = 1, every subset of the children is one fragment.
    expected = 1001 * leaf + leaf * ((1 + leaf) ** 1000 - 1)
    assert Kernel(f"ptk:l=1,m={leaf},n=0").gram([wide]) == pytest.approx(expected)


def test_a_depth_of_a_thousand(isa):
    deep = "(a " * 1000 + "w" + ")" * 1000
    # Each level is a complete subtree that only the same level matches.
    assert Kernel("st:l=1,n=0").gram([deep]) == 1000


def test_five_hundred_copies_of_a_production(isa):
    copies = "(S " + "(D x)" * 500 + ")"
    assert Kernel("sst:l=0.01,n=0").gram([copies]) == pytest.approx(0.01 * (500**2 + 1.01**500))
    expected = sum(comb(500, length) ** 2 for length in (1, 2, 3))
    assert Kernel("sk:l=1,cap=3,n=0").gram([copies]) == pytest.approx(expected)


def test_values_beyond_single_precision_are_computed_in_double(isa):
    prepared = Kernel("sst:l=1").prepare(["(S " + "(D x)" * 200 + ")", "(D x)"])
    assert_allclose(prepared.columns().rows(prepared, np.float32), np.eye(2), atol=1e-6)


def test_overflow_is_an_error(isa):
    with pytest.raises(InputError, match=r"example 1 .*overflows"):
        Kernel("sst:l=1").gram(["(a b)", "(S " + "(D x)" * 1100 + ")"])
    prepared = Kernel("sst:l=1,n=0").prepare(["(S " + "(D x)" * 200 + ")"])
    with pytest.raises(InputError, match="overflows"):
        prepared.columns().rows(prepared, np.float32)


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ("(a " * 2001 + ")" * 2001, "2000 levels"),
        ("(a " + "(b)" * 5001 + ")", "5000 children"),
        ("(a " + ("(b " + "(c)" * 200 + ")") * 100 + ")", "20000 nodes"),
        ("(a (b)", r"lacks 1 closing"),
        ("(a b))", "after the end"),
        ("a", "starts with"),
        ("(a \0)", "NUL"),
    ],
    ids=range(7),
)
def test_bad_tree_names_the_example(tree, message):
    with pytest.raises(InputError, match=f"example 5000 .*{message}"):
        Kernel("ptk").gram(["(a)"] * 5000 + [tree, tree])


@pytest.mark.parametrize("name", ["dtk", "all-pairs", "path-dtk", "spk"])
@pytest.mark.parametrize("tree", ["(v;;; (n;;1;))", "(v;;2; (n;;1;)(n;;1;))", "(S (NP a))"])
def test_relation_kernel_needs_both_arguments(name, tree):
    with pytest.raises(InputError, match=r"train\.dat:7: .*both arguments"):
        Kernel(name).gram([Example((tree,), place="train.dat:7")])


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("", "expected a kernel"),
        ("ptx", "found 'ptx'; the kernels are: ptk"),
        ("ptk+", "expected a kernel"),
        ("ptk linear", r"expected \+, \* or the end"),
        ("(ptk", r"expected \+, \* or \)"),
        ("ptk:q=2", "no key 'q'"),
        ("ptk:l=0", "above 0"),
        ("ptk:m=1,5", "decimal point"),
        ("ptk:l=0,4", "decimal point"),
        ("ptk:l=nan", "above 0"),
        ("ptk:l=1e999", "above 0"),
        ("ptk:l=1,l=2", "twice"),
        ("ptk:cap=1.5", "whole number"),
        ("ptk:pair=some", "one of: position"),
        ("ptk@-1", "position"),
        ("ptk@1:pair=all", "cannot apply"),
        ("dtk:match=0", "digits"),
        ("(" * 65 + "ptk" + ")" * 65, "nested"),
        ("ptk\0", "NUL"),
    ],
)
def test_bad_specification(spec, message):
    with pytest.raises(InputError, match=message):
        Kernel(spec)


def test_unknown_path(monkeypatch):
    monkeypatch.setenv("SVMTK_ISA", "mmx")
    with pytest.raises(InputError, match="SVMTK_ISA: 'mmx'"):
        Kernel("ptk").gram(["(a)"])


@pytest.mark.parametrize(
    "text",
    [
        "(S (NP the dog) ran (. .))",
        "(S\n  (NP the\n    dog)\r\n\tran\n  (. .))\n",
        "(S(NP(the)(dog))(ran)(.(.)))",
        " ( S ( NP the dog ) ran ( . . ) ) ",
    ],
)
def test_trees_as_other_tools_print_them(text):
    plain = "(S (NP (the)(dog))(ran)(. (.)))"
    assert Kernel("ptk").gram([text], [plain]) == pytest.approx(1)


def test_words_with_a_space_are_one_leaf_in_a_file(tmp_path):
    (tmp_path / "x").write_text("1 |BT| (VB ask a) |ET|\n1 |BT| (VB  ask  a ) |ET|\n")
    first, second = read_examples(tmp_path / "x")
    assert_array_equal(Kernel("sst-bow:l=1,n=0").gram([first], [second, "(VB (ask)(a))"]), [[2, 0]])


def test_one_string_is_not_taken_for_a_list():
    with pytest.raises(TypeError, match="list"):
        Kernel("ptk").gram("(a b)")


def test_pickle():
    kernel = pickle.loads(pickle.dumps(Kernel("sst:l=0.5,n=0")))
    assert kernel.gram(["(a b)"]) == 0.5


def test_gram_command(run, tmp_path):
    write_examples(tmp_path / "a.dat", [Example(("(A (b)(c))",)), Example(("(z)",))])
    write_examples(tmp_path / "b.dat", [Example(("(A (b)(x)(c))",))], "tk")
    out = tmp_path / "k.npy"
    run("gram", tmp_path / "a.dat", tmp_path / "b.dat", "-k", "ptk:l=0.5,m=1,n=0", "-o", out)
    assert (
        "both arguments" in run("gram", tmp_path / "a.dat", "-k", "dtk", "-o", out, status=1).output
    )
    assert_array_equal(np.load(out), [[1.28125], [0]])


def test_gram_command_notes_a_kernel_that_sees_nothing(run, tmp_path):
    (tmp_path / "flat.dat").write_text("+1 1:1\n")
    arguments = ("gram", tmp_path / "flat.dat", "-o", tmp_path / "out.npy", "-k")
    assert "every value is 0" in run(*arguments, "ptk").stderr
    assert run(*arguments, "linear").stderr == ""


def test_the_gram_command_writes_no_binary_under_a_name_for_text(run, formats, tmp_path):
    arguments = "gram", formats / "model/v1.dat", "-k", "ptk", "-o", tmp_path / "out.csv"
    assert ".npy" in run(*arguments, status=2).stderr
