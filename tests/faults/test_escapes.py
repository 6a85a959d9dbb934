"""Whatever a file holds, no command passes a control sequence to the terminal."""

import csv
import re
from pathlib import Path

import pytest

from tests.faults.commands import invoke

TITLE = "\x1b]0;x\x07\x9b2J\u202e"
"""It retitles the window, clears it, and reverses the text. Click would strip mere colours."""
SENTENCE = f"""# newdoc id = =d{TITLE}{{0}}
# sent_id = @s{TITLE}{{0}}
1\tw{TITLE}\tl{TITLE}\tNOUN\tN{TITLE}\t_\t0\troot\t_\tEv=a{TITLE}
2\tsum\tsum\tNOUN\tNN\t_\t1\to{TITLE}\t_\tEv==SUM(A1)
3\tend\tend\tNOUN\tNN\t_\t1\tobj\t_\t_

"""


@pytest.fixture
def printed():
    def printed(command, status=0):
        result = invoke(command.split())
        assert result.exit_code == status, result.output
        assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", result.output), command
        return result.output

    Path("x.conllu").write_text("".join(map(SENTENCE.format, range(4))), "utf-8")
    assert "\\x1b]0;x" in printed("convert --from conllu x.conllu --target Ev -o x.dat")
    printed("train x.dat model -c 10")
    return printed


@pytest.mark.parametrize(
    "command",
    [
        "evaluate x.dat model",
        "export model -o out",
        "label model x.conllu -o out.conllu",
        "show x.dat",
        "explain x.dat model",
        "check x.dat model x.conllu",
    ],
)
def test_reports(printed, command):
    assert "]0;x" in printed(command)


def test_errors(printed):
    assert "\\x1b]0;x" in printed("explain x.dat model --class other", status=1)
    Path(f"y{TITLE}").write_text("+1 |BT| (a")
    assert "\\x1b]0;x" in printed(f"svmtk-learn y{TITLE}", status=1)


@pytest.mark.parametrize("layout", ["values", "tsv"])
def test_no_predicted_cell_is_a_formula(printed, layout):
    printed(f"predict x.dat model --format {layout} -o out")
    with Path("out").open(encoding="utf-8", newline="") as stream:
        cells = [cell for row in csv.reader(stream, delimiter="\t") for cell in row]
    assert "'=SUM(A1)" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]
