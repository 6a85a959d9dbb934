import csv
import io

import pytest

from svmtk_bridge.quoting import printable, row_writer


def test_control_characters_are_spelled_out_and_other_text_is_kept():
    assert printable("\x1b[2J\x9b\r\u202e\n") == r"\x1b[2J\x9b\r\u202e\n"
    assert printable("a\tb\n\x07", keep="\n\t") == "a\tb\n\\x07"
    assert printable(text := "λ 日本 می\u200cخواهم\xa0\\x") == text


@pytest.mark.parametrize(
    ("cell", "read"),
    [
        *((cell, f"'{cell}") for cell in ["=SUM(A1)", "+A1", "-1+2", "@x", " =1", "\t=1", "=\n1"]),
        *((cell, cell) for cell in ["-1", "+1", "-1.5e-07", "-", "a=b", 'a\t"b"', ""]),
        (-0.5, "-0.5"),
        ("a\r=1", "a\n=1"),
    ],
)
def test_no_cell_is_a_formula(cell, read):
    row_writer(stream := io.StringIO())([1, cell])
    assert list(csv.reader(io.StringIO(stream.getvalue()), delimiter="\t")) == [["1", read]]
