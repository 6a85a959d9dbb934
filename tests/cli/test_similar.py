import csv
from pathlib import Path

import pytest

from svmtk_bridge import Example, Kernel, write_examples
from svmtk_bridge.examples.example import format_info
from tests.faults.commands import invoke

TREES = ["(S (N dogs)(V bark))", "(X (<b> y))", "(S (N cats)(V bark))", "(X (<b> z)(%1B))"]
NAMES = ["=1+1", "b,c", "@SUM(A1)", "<script>"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    comments = [format_info({"doc": name}) for name in NAMES]
    write_examples("all", [Example([t], comment=c) for t, c in zip(TREES, comments, strict=True)])
    write_examples("new", [Example(["(S (N cats)(V purr))"], target=1, comment="class=pet")])


def run(command, status=0):
    result = invoke(["similar", *command.split()])
    assert result.exit_code == status, result.output
    return result


def test_each_example_finds_its_neighbours_and_ids_stay_text():
    run("all -k fragments --top 1 -o near.csv")
    header, *rows = csv.reader(Path("near.csv").read_text().splitlines())
    assert header == ["query", "rank", "match", "score", "query_doc", "match_doc"]
    assert [row[:3] + row[4:] for row in rows] == [
        ["1", "1", "3", "'=1+1", "'@SUM(A1)"],
        ["2", "1", "4", "b,c", "<script>"],
        ["3", "1", "1", "'@SUM(A1)", "'=1+1"],
        ["4", "1", "2", "<script>", "b,c"],
    ]


@pytest.mark.parametrize("options", ["-k ptk", "-k fragments --no-idf"])
def test_queries_get_kernel_values(options):
    run(f"all new {options} -o near.tsv")
    rows = list(csv.DictReader(Path("near.tsv").read_text().splitlines(), delimiter="\t"))
    assert [(row["rank"], row["match"]) for row in rows] == list(zip("1234", "3124", strict=True))
    assert rows[0]["query_class"] == "pet"
    values = Kernel(options.split()[1]).gram(["(S (N cats)(V purr))"], TREES)[0]
    assert [float(row["score"]) for row in rows] == pytest.approx(values[[2, 0, 1, 3]])


def test_a_pair_has_the_score_of_the_table_and_marks_what_is_shared():
    [row, *_] = csv.DictReader(run("all -k fragments").stdout.splitlines())
    lines = run("all --pair 1 3").stdout.splitlines()
    assert lines[0].startswith(f"Score {float(row['score']):.4f} under fragments.")
    assert ["3", "dogs", "|", "3", "cats"] in map(str.split, lines)
    assert ["5", "=", "bark", "|", "5", "=", "bark"] in map(str.split, lines)
    # They are (S), (N), (V), (bark), (S (N)(V)), (V (bark)) and S > (V (bark)).
    assert "Of 7 shared fragments, these weigh most:" in lines
    assert any("(bark)" in line for line in lines)


def test_a_pair_on_a_page_stays_text():
    run("all --pair 4 4 -o pair.html")
    page = Path("pair.html").read_text()
    assert "<mark>&lt;b&gt;</mark>" in page
    assert not any(raw in page for raw in ("<script>", "<b>", "\x1b"))


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("all new --pair 2 1", 2, "new has 1 examples, and so no number 2"),
        ("all --pair 1 2 --expand 3", 2, "leave out --expand"),
        ("all --pair 1 2 -k ptk", 1, "give --kernel fragments"),
        ("all new -o new", 1, "also an input"),
        ("all -k linear", 0, "every score is 0"),
    ],
)
def test_messages(command, status, message):
    assert message in run(command, status).stderr


def test_a_table_is_not_written_under_another_formats_name():
    assert "name a .csv or .tsv file" in run("all -o near.json", status=1).output
