import os
import re
from pathlib import Path

import pytest

from svmtk_bridge.applications.check import check


@pytest.fixture
def checked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def checked(content, name="x", **options):
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return check(name, **options)

    return checked


def lines_of(messages):
    return [int(re.match(r"[^:]+:(\d+)", message)[1]) for message in messages]


def row(number, head, misc="_", form="w"):
    return f"{number}\t{form}\t_\tX\t_\t_\t{head}\tdep\t_\t{misc}\n"


def test_every_problem_of_an_example_file_is_listed_and_the_rest_is_summarised(checked):
    report = checked(
        "NUM |BT| (a b) |ET|\n"
        "+1 |BT| (S (a b)(c)(d (e f))) |ET| 1:1 2:1 |EV| class=yes\n"
        "+1 |BT| (a b |ET|\n"
        "#svmtk format 9\n"
        "-1 |BT| (a) |ET| 2:1 1:1\n"
        "-1 1:1 #|BT| (a b) |ET| class=no\n"
        "-1 1:1 #|BT| (a b) |ET| class=yes\n"
        "+1 1:1 #|BT| (a b) |ET|\n"
        "0 1:1 #|BT| (a) |ET|\n"
        '#svmtk recipe {"prune": "all"}\n'
        '#svmtk sentence {"doc": "d", "sent": "1", "text": "a", "parse": "a|b"}\n'
    )
    assert lines_of(report.problems) == [1, 3, 4, 5, 7, 8, 10, 11]
    assert report.classes == {"yes": 1, "no": 1}
    assert report.facts["Unlabelled (target 0)"] == 1
    assert [values[0] for values in report.sizes.values()] == [7, 4, 3, 2]
    assert re.search(r"Nodes of a tree +1 +2 +7\n", str(report))


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("+1 |BT| (a b c) |ET|\n", "one leaf"),
        ("+1 |BT| (a\xa0b) |ET|\n", "no-break space"),
        ("+1 |BT| |ET|\n", "empty tree"),
        ("+1 1:1\n", "no trees, where most examples have 1"),
        ("+1 |BT| (a b) |ET| |EV| 1:1\n", "features after"),
        ("+1 1:1 #(S (a b))\n", "a tree outside"),
        ("0.5 |BT| (a b) |ET|\n", "regression"),
        ("+1 #|BT| (a b) |ET| doc=d sent=1 token=1\n", "ids of an earlier example"),
        ('#svmtk sentence {"doc": "d", "sent": "1", "text": "b", "parse": ""}\n', "another text"),
        (" \n", "blank line"),
        ("+1 |BT| (a b) |ET|", "no final newline"),
    ],
)
def test_what_is_valid_but_odd_gets_a_note(checked, line, note):
    start = (
        '#svmtk sentence {"doc": "d", "sent": "1", "text": "a", "parse": ""}\n'
        "+1 #|BT| (a b) |ET| doc=d sent=1 token=1\n-1 #|BT| (a c) |ET| (a remark)\n"
    )
    assert not checked(start).notes
    report = checked(start + line)
    assert not report.problems
    assert re.search(f"x:4: note: .*{note}", str(report))


def test_zero_as_the_negative_class_is_pointed_out(checked):
    assert "the negative class is -1" in str(checked("1 1:1\n0 2:1\n"))


def test_a_kernel_finds_the_examples_that_it_cannot_take(checked):
    good, bad = "+1 |BT| (v;;;x (n;;1;a)(n;;2;b)) |ET|\n", "-1 |BT| (v;;;x (n;;1;a)) |ET|\n"
    assert not checked(bad + good + bad).problems
    assert lines_of(checked(bad + good + bad, kernel="dtk").problems) == [1, 3]


def test_every_problem_of_a_conllu_file(checked):
    sentences = [
        row(1, 0) + row(2, 1, "LAT=Yes") + row(3, 1) + row(4, 3, "SpaceAfter=No"),
        row(1, 2) + row(2, 1),
        row(1, "_") + "2\tw\n",
        row(1, 0) + row(2, 0),
        "# text = w v\n" + row(1, 0),
        row(1, 5),
    ]
    report = checked("\n".join(sentences))
    assert lines_of(report.problems) == [7, 9, 10, 18]
    assert (report.facts["Sentences"], report.facts["Words"]) == (3, 7)
    assert report.classes == {"LAT=Yes": 1}
    assert list(report.sizes.values()) == [[4, 2, 1], [3, 1, 1], [2, 0, 0]]
    assert re.search("x:12: note: several roots.*\nx:15: note: .*row missing", str(report))


def test_conllu_whose_tabs_became_spaces(checked):
    report = checked((row(1, 0) + row(2, 1)).replace("\t", "  "))
    assert (report.kind, lines_of(report.problems)) == ("a CoNLL-U file", [1, 2])


def test_our_model(checked, formats):
    text = (formats / "model/v1.model").read_text("utf-8")
    report = checked(text)
    assert not report.problems
    assert report.classes.total() == report.facts["Support vectors"] == text.count('"trees"')
    lines = text.splitlines(keepends=True)
    assert "cut short" in checked("".join(lines[:5])).problems[0]
    lines[3], lines[6] = lines[3][:30] + "\n", "{}\n"
    assert lines_of(checked("".join(lines)).problems) == [len(lines), 4, 7]


@pytest.mark.parametrize(
    "name", ["svm-light-model/sst.model", "tk-model/sst-1.2.model", "tk-model/sst-1.5.model"]
)
def test_models_of_svm_light(checked, formats, name):
    text = (formats / name).read_text()
    report = checked(text)
    assert (report.problems, report.classes) == ([], {"1": 1, "-1": 1})
    assert report.sizes["Nodes of a tree"] == [5, 5]
    last = text.count("\n")
    assert lines_of(checked(text.replace("(NP", "NP") + "1\n").problems) == [
        last - 1,
        last,
        last + 1,
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no examples"),
        ("<TimeML>\n1 2\n</TimeML>", "not an example, model or CoNLL-U file"),
        ("Some plain text: 1 line.\n", "not an example, model or CoNLL-U file"),
        (b"\x1f\x8b\x08\0", "x: the gzip file is damaged"),
    ],
)
def test_other_files_get_one_message(checked, content, message):
    (problem,) = checked(content).problems
    assert message in problem


def test_problems_before_an_undecodable_line_are_kept(checked):
    content = "+1 1:1\n+1 1\n-1 1:1 # é\n".encode("latin-1")
    assert lines_of(checked(content).problems) == [2, 3]
    assert lines_of(checked(content, encoding="latin-1").problems) == [2]


def test_a_files_control_characters_do_not_reach_the_terminal(checked):
    text = str(checked("+1 1:1 # class=%1B[2J\n\x1b[2J 1:1\n"))
    assert "\x1b" not in text
    assert text.count(r"\x1b[2J") == 2


def test_a_pipe_is_refused_unread(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "not a regular file" in check(tmp_path / "pipe").problems[0]
    assert "no such file" in check(tmp_path / "absent").problems[0]


def test_the_samples_are_sound_and_one_bad_file_sets_the_status(run, formats, tmp_path):
    samples = [p for p in formats.rglob("*") if p.suffix in (".dat", ".model", ".conllu")]
    assert run("check", *samples).stdout.count("with no problems") == len(samples) > 30
    (tmp_path / "bad").write_text("+1 1:x\n")
    assert "with no problems" in run("check", tmp_path / "bad", samples[0], status=1).stdout


def test_the_treebanks(shared):
    english = check(shared / "data/ud/en_ewt-ud-test.conllu")
    assert (english.problems, english.notes) == ([], {})
    counts = ("Sentences", "Words", "Multiword tokens", "Empty nodes, left out")
    assert [english.facts[name] for name in counts] == [2077, 25094, 354, 2]
