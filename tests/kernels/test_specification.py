"""What Python learns about a specification, which the C library alone reads."""

import numpy as np
import pytest

from svmtk_bridge import Example, Kernel
from svmtk_bridge.kernels import with_defaults

EXAMPLES = [
    Example(("(S (A a)(B b))",), ("1:1 3:2",)),
    Example(("(S (A a)(C c)(B d))",), ("1:0.5 2:1",)),
]


@pytest.mark.parametrize(
    ("spec", "canonical"),
    [
        (" ptk : m = .50 , l = 4e-1 ", "ptk:m=0.5"),
        ("ptk:tf=0.2,n=0,cap=3e0", "ptk:n=0,cap=3,tf=0.2"),
        ("((sst)+(linear@0e1))", "sst+linear@0"),
        ("(ptk+1e+3)*(poly:d=2*-0.1)", "(ptk+1000)*(poly:d=2*-0.1)"),
        ("ptk+(2*sst)+(st+1)", "ptk+2*sst+(st+1)"),
        ("rbf:g=0.30000000000000004+1e-30", "rbf:g=0.30000000000000004+1e-30"),
        ("sk:cap=5,pair=all+sk:cap=0", "sk:pair=all+sk:cap=0"),
    ],
)
def test_the_canonical_form_is_the_same_kernel(spec, canonical):
    assert Kernel(spec).canonical == Kernel(canonical).canonical == canonical
    np.testing.assert_array_equal(Kernel(spec).gram(EXAMPLES), Kernel(canonical).gram(EXAMPLES))


def test_factors_have_all_their_keys():
    path, poly = Kernel("2*path-dtk:match=31,algorithm=zelenko+poly@1:r=0").factors
    assert (path.name, path.position) == ("path-dtk", None)
    assert (path.reads_trees, path.reads_relations) == (True, True)
    expected = {"l": "0.5", "m": "0.5", "q": "1", "match": "13", "algorithm": "zelenko"}
    assert expected.items() <= path.keys.items()
    assert (poly.position, poly.reads_trees, poly.reads_relations) == (1, False, False)
    assert poly.keys == {"n": "1", "pair": "position", "d": "3", "s": "1", "r": "0"}


def test_the_hosts_parameters_fill_only_open_keys_of_vector_kernels():
    host = {"d": 2, "g": 0.5, "s": 1, "r": 0}
    assert with_defaults("poly@0e1", host) == "poly@0:d=2,r=0"
    assert with_defaults("poly:d=3+rbf*ptk+linear", host) == "poly:r=0+rbf:g=0.5*ptk+linear"
