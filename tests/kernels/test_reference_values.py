"""Values from the papers, from the real SVM-light-TK and from KeLP."""

import csv

import numpy as np
import pytest
from numpy.testing import assert_allclose

from svmtk_bridge import Kernel, read_examples

OBAMA = """(verb;;;became;VBD;VP; (adv;;;Recently;RB;ADVP;)(noun;PER;1;Obama;NNP;NP;NAM)
    (noun;;;president;NN;NP; (det;;;the;DT;NP;)
        (prep;;;of;IN;PP; (noun;GPE;2;USA;NNP;NP;NAM (det;;;the;DT;NP;)))))"""
BALLMER = """(verb;;;is;VBZ;VP; (noun;PER;1;Ballmer;NNP;NP;NAM)
    (noun;;;CEO;NN;NP; (det;;;the;DT;NP;)(prep;;;of;IN;PP; (noun;ORG;2;Microsoft;NNP;NP;NAM))))"""


@pytest.mark.parametrize(
    ("spec", "between", "first", "second"),
    [
        ("dtk:n=0", 17.26899418, 31.73742489, 21.53928085),
        ("all-pairs:n=0", 54.08551424, 102.2749305, 63.4225708),
        ("path-dtk:n=0", 8.373046875, 13.32046509, 11.89624023),
        ("path-dtk:l=0.7,m=0.3,q=3,n=0", 5.352831677, 9.858437567, 7.564650292),
        ("spk:n=0", 36, 432, 432),
    ],
)
def test_figure_1_of_reichartz(spec, between, first, second, isa):
    expected = [[first, between], [between, second]]
    assert_allclose(Kernel(spec).gram([OBAMA, BALLMER]), expected, rtol=1e-9)


def test_example_of_bunescu_and_mooney(isa):
    path = "(Noun;;;{};; (;PERSON;1;his;PRP;;)(;;;in;IN;; (Noun;LOCATION;2;{};NNP;;)))"
    a, b = path.format("actions;NNS", "Brcko"), path.format("arrival;NN", "Beijing")
    assert Kernel("spk:n=0").gram([a], [b]) == 18


@pytest.mark.parametrize("threads", [1, 3])
def test_ptk_matrices_of_svm_light_tk(shared, isa, threads):
    golden = shared / "reference/golden"
    trees = read_examples(golden / "trees.dat")
    with (golden / "cases.tsv").open() as table:
        cases = list(csv.DictReader(table, delimiter="\t"))
    cases = [case for case in cases if case["data"] == "trees.dat" and "-F 3" in case["flags"]]
    assert len(cases) == 12
    for case in cases:
        words = case["flags"].split()
        flags = {"-L": "0.4", "-M": "0.4", "-N": "3"} | dict(
            zip(words[::2], words[1::2], strict=True)
        )
        cap = 5 if case["versions"] == "1.5-rer" else 0
        spec = f"ptk:l={flags['-L']},m={flags['-M']},n={int(flags['-N']) % 2},cap={cap}"
        expected = np.loadtxt(golden / case["matrix"])
        assert_allclose(Kernel(spec, threads).gram(trees), expected, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "spec"), [("ptk", "ptk:tf=5"), ("sstk", "sst-bow"), ("stk", "sst-bow:sigma=0")]
)
def test_scores_of_kelp(shared, name, spec):
    trees = read_examples(shared / "data/svmlight-tk/qc_grct_test.dat")
    expected = np.loadtxt(shared / f"reference/golden/kelp/{name}_scores.txt")
    assert_allclose(Kernel(spec).gram(trees).diagonal(1), expected, atol=1e-6)
