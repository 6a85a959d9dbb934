"""Trees as parsers and crawlers really leave them."""

import pytest

from svmtk_bridge import InputError, read_examples

LINES = ["+1 |BT| (N (N a) (N \r) (N b)) |BT| (A\r\rb) |ET|", "-1 |BT| (N (N c) (N d)) |ET|"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_carriage_return_in_a_tree_is_a_space(folder, run, end):
    (folder / "d.dat").write_bytes(end.join(["# trees follow |BT|", *LINES, ""]).encode())
    first, second = read_examples("d.dat")
    assert first.trees == ("(N (N a) (N  ) (N b))", "(A  b)")
    assert (second.target, second.place) == (-1, "d.dat:3")
    assert "no problems" in run("check", "d.dat").stdout


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_an_open_forest_is_refused_with_any_line_end(folder, end):
    (folder / "d.dat").write_bytes(end.join(["+1 |BT| (a b)", LINES[1], ""]).encode())
    with pytest.raises(InputError, match=r"d\.dat:1: "):
        read_examples("d.dat")


@pytest.mark.parametrize(
    ("tree", "is_noted"),
    [
        ("(S (NP (NN tea) (PRN (-LRB- () (JJ green) (-RRB- )))) (VP (VBZ helps)))", True),
        ("(S (SYM ( (NN tea) (SYM ))))", True),
        ("( (S (NP (-LRB- -LRB-) (NN tea))))", False),
    ],
)
def test_check_notes_unescaped_brackets(folder, run, tree, is_noted):
    (folder / "d.dat").write_text(f"+1 |BT| {tree} |ET|\n{LINES[1]}\n")
    assert ("below the root has no label" in run("check", "d.dat").stdout) == is_noted
