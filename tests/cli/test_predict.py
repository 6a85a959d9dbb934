import csv
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from svmtk_bridge import write_examples
from svmtk_bridge.applications.train import train
from tests.sample_examples import host_program, make_examples


@pytest.fixture
def predict(run, tmp_path):
    """Train on examples, predict them, and give the model and the output's lines."""

    def predict(examples, output, *options):
        write_examples(tmp_path / "x.dat", examples)
        model = train(examples, c=1)
        model.save(tmp_path / "m")
        run("predict", tmp_path / "x.dat", tmp_path / "m", "-o", tmp_path / output, *options)
        return model, (tmp_path / output).read_text("utf-8").splitlines()

    return predict


@pytest.mark.parametrize("negative", [True, False])
def test_two_classes_give_one_value_a_line(predict, negative):
    examples = make_examples(30, noise=0, negative=negative)
    model, lines = predict(examples, "out")
    values = np.array(lines, dtype=float)
    np.testing.assert_allclose(values, model.decision_function(examples)[:, 0], atol=0.01)
    assert list(values > 0) == [example.target == 1 for example in examples]


def test_more_classes_give_the_winner_or_a_table(predict):
    examples = make_examples(40, ("none", "a\tb", "c"), noise=0)
    gold = [example.info["class"] for example in examples]
    model, lines = predict(examples, "out")
    assert [name for name, _ in csv.reader(lines, delimiter="\t")] == gold
    rows = list(csv.DictReader(predict(examples, "out.TSV")[1], delimiter="\t"))
    assert [row["predicted"] for row in rows] == gold
    assert [row["token"] for row in rows] == [example.info["token"] for example in examples]
    values = [float(row["value:c"]) for row in rows]
    np.testing.assert_allclose(values, model.decision_function(examples)[:, 1], atol=1e-6)


def test_relations_are_written_with_their_arguments_in_role_order(predict):
    mentions = " arg1=m1 arg2=m2 text1=J.%20F.%20K. text2=Oswald type1=Peop type2=Peop"
    examples = make_examples(40, ("none", "Kill(1,2)", "Kill(2,1)"), noise=0)
    examples = [replace(e, comment=e.comment.partition(" token=")[0] + mentions) for e in examples]
    records = [json.loads(line) for line in predict(examples, "out", "--format", "jsonl")[1]]
    assert [r["example"] for r in records] == [n for n, e in enumerate(examples, 1) if e.target > 0]
    kennedy = {"id": "m1", "text": "J. F. K.", "type": "Peop"}
    for record in records:
        example = examples[record["example"] - 1]
        assert record["arg1" if example.target == 1 else "arg2"] == kennedy
        assert (record["document"], record["type"]) == (example.info["doc"], "Kill")
        assert record["score"] > 0


@pytest.mark.parametrize(
    ("ending", "message"),
    [("+1 |BT| (a |ET|", "x.dat:1201"), ('#svmtk recipe {"mark": "none"}', "recipe conflicts")],
)
def test_a_late_error_leaves_the_earlier_output(run, formats, tmp_path, ending, message):
    (tmp_path / "x.dat").write_text("+1 1:1 #|BT| (a b) |ET|\n" * 1200 + ending)
    (tmp_path / "out").write_text("earlier")
    arguments = tmp_path / "x.dat", formats / "model/v1.model", "-o", tmp_path / "out"
    assert message in run("predict", *arguments, status=1).stderr
    assert (tmp_path / "out").read_text() == "earlier"


@pytest.mark.parametrize("kernel", [["-t", "4", "-u", "ptk+linear"], ["-t", "1", "-d", "2"]])
def test_models_of_svm_learn_give_what_svm_classify_gives(run, tmp_path, kernel):
    examples = make_examples(80)
    write_examples(tmp_path / "train.dat", examples)
    write_examples(tmp_path / "x.dat", [*examples, replace(examples[0], vectors=())])
    for command in (
        [host_program("svm_learn"), *kernel, "train.dat", "m"],
        [host_program("svm_classify"), "x.dat", "m", "expected"],
    ):
        subprocess.run(command, cwd=tmp_path, check=True, stdin=subprocess.DEVNULL)
    run("predict", tmp_path / "x.dat", tmp_path / "m", "-o", tmp_path / "out")
    expected = np.loadtxt(tmp_path / "expected")
    np.testing.assert_allclose(np.loadtxt(tmp_path / "out"), expected, atol=1e-4)


def test_training_and_predicting_start_without_what_converting_needs(formats, tmp_path):
    script = """
import sys
from svmtk_bridge.cli import main
main(["train", "v1.dat", sys.argv[1], "-c", "1"], standalone_mode=False)
main(["predict", "v1.dat", sys.argv[1]], standalone_mode=False)
slow = {"corpora.formats", "corpora.source", "conversion.converter", "vectors.encoder"}
loaded = {name.removeprefix("svmtk_bridge.") for name in sys.modules}
assert not loaded & {*slow, "multiprocessing"}, loaded & slow
"""
    command = [sys.executable, "-c", script, tmp_path / "model"]
    subprocess.run(command, cwd=formats / "model", check=True)


def test_neither_scikit_learn_nor_scipy_is_imported(formats, tmp_path):
    script = """
import sys
from svmtk_bridge.cli import main
main(["predict", "v1.dat", "v1.model", "-o", sys.argv[1]], standalone_mode=False)
main(["evaluate", "v1.dat", "v1.model"], standalone_mode=False)
assert not {"sklearn", "scipy"} & set(sys.modules)
"""
    command = [sys.executable, "-c", script, tmp_path / "out"]
    subprocess.run(command, cwd=formats / "model", check=True)


@pytest.mark.parametrize("name", ["out.csv", "out.JSON"])
def test_an_extension_that_promises_another_format_is_refused(run, formats, tmp_path, name):
    arguments = formats / "model/v1.dat", formats / "model/v1.model", "-o", tmp_path / name
    assert "--format" in run("predict", *arguments, status=1).stderr
    run("predict", *arguments, "--format", "jsonl")
