"""Programs and markup through every command."""

import csv
import gzip
import io
import json
import pickle
import re
import shutil
import warnings
from collections import defaultdict
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import pytest

from svmtk_bridge import (
    Example,
    Explainer,
    InputError,
    Labeller,
    Model,
    Recipe,
    TextToExamples,
    convert,
    make_documents,
    read_examples,
    run_experiment,
    train,
)
from svmtk_bridge.conversion import default_kernel
from svmtk_bridge.evaluation.ties import find_ties
from svmtk_bridge.kernels import Fragments
from tests.conftest import ROOT
from tests.manual import blocks, pattern

SAMPLE = ROOT / "formats" / "programs"
PARSER = "code:javascript"


def rows():
    files = sorted(SAMPLE.glob("train/*/*"))
    return [{"code": file.read_text(), "label": file.parent.name} for file in files]


def examples_of(texts, labels, parser):
    records = [{"text": text, "label": label} for text, label in zip(texts, labels, strict=True)]
    return convert(make_documents(records, parser), Recipe(task="sentences"))


@pytest.fixture(scope="module")
def trained(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    examples, model = folder / "train.dat", folder / "model"
    run("convert", "--from", "folders", SAMPLE / "train", "--parser", PARSER, "-o", examples)
    run("train", examples, model, "-c", 1)
    run("convert", SAMPLE / "new", "--like", model, "-o", folder / "new.dat")
    return folder


def test_the_manual(run, tmp_path, monkeypatch):
    shutil.copytree(SAMPLE, tmp_path / "formats" / "programs")
    monkeypatch.chdir(tmp_path)
    text = "".join(blocks("programs.md", "console"))
    steps = re.findall(r"^\$ svmtk-bridge (.*)\n((?:(?!\$ ).*\n)*)", text, re.M)
    assert len(steps) == 6
    for command, shown in steps:
        found = run(*command.split()).output
        assert re.fullmatch(pattern(shown), found), found
    (program,) = blocks("programs.md", "python")
    exec(program, {})


def test_a_table_gives_the_trees_of_the_folders_and_nothing_else(run, trained, tmp_path):
    table, output, model = tmp_path / "t.jsonl.gz", tmp_path / "t.dat", tmp_path / "model"
    table.write_bytes(gzip.compress("".join(json.dumps(row) + "\n" for row in rows()).encode()))
    run("convert", "--from", "jsonl", table, "--text", "code", "--parser", PARSER, "-o", output)
    examples = read_examples(output)
    assert [e.trees for e in examples] == [e.trees for e in read_examples(trained / "train.dat")]
    assert default_kernel(examples) == "fragments"
    assert not any(any(example.vectors) for example in examples)

    run("train", output, model, "-c", 10)
    found = [json.loads(line) for line in run("label", model, table).stdout.splitlines()]
    assert [(row["code"], row["class"]) for row in found] == [tuple(r.values()) for r in rows()]
    for inputs in [SAMPLE / "new"], sorted(SAMPLE.glob("new/*")):
        found = csv.DictReader(io.StringIO(run("label", model, *inputs, "--to", "csv").stdout))
        assert {row["file"]: row["class"] for row in found} == {
            "bill.js": "sum",
            "seat.js": "search",
        }


def test_a_model_has_no_source_text(trained):
    text = (trained / "model").read_text()
    assert "Math" in text
    assert [name for name in ("wanted", "indexOf", "cards", "middle") if name in text] == []


def test_syntax_errors_are_counted(run, trained, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "broken.js").write_text("function f(a { return a[0] + ; }")
    (tmp_path / "in" / "whole.js").write_text("f(1)")
    model, output = trained / "model", tmp_path / "out.dat"
    said = run("convert", tmp_path / "in", "--like", model, "-o", output).output
    assert " 1  texts with syntax errors" in said
    assert ["errors" in example.info for example in read_examples(output)] == [True, False]
    assert "which still gave a tree: 1" in run("label", model, tmp_path / "in").stderr
    with pytest.warns(UserWarning, match="syntax errors.*: 1"):
        examples_of(["<a>", "<a/>"], "xy", "xml")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--parser", "code:cobol"], "choose from code:c,"),
        (["--parser", "python"], "choose from code:c,"),
        (["--parser", PARSER, "--wordnet", "hypernym"], "not to programs or markup"),
        (["--parser", PARSER, "--tree", "lct"], "has only 'code:c'"),
        (["--parser", PARSER, "--task", "tokens"], "is read with code:javascript"),
    ],
)
def test_options_that_do_not_fit_are_refused(run, tmp_path, options, message):
    arguments = "--from", "folders", SAMPLE / "train", "-o", tmp_path / "out.dat"
    assert message in run("convert", *arguments, *options, status=1).output


def test_a_stray_nul_is_a_syntax_error(run, tmp_path):
    code, table, output = "int a;\0 int b;", tmp_path / "t.jsonl", tmp_path / "t.dat"
    table.write_text(json.dumps({"text": code, "label": "x"}))
    run("convert", "--from", "jsonl", table, "--parser", "code:c", "-o", output)
    (example,) = read_examples(output)
    assert example.info["errors"]
    assert TextToExamples(parser="code:c").fit_transform([code])[0].trees == example.trees


def test_another_language_than_the_models_is_refused(run, trained):
    result = run("label", trained / "model", SAMPLE / "new", "--parser", "code:c", status=1)
    assert "is read with code:c" in result.output


def test_a_long_and_deep_program_goes_through_every_command(run, trained, tmp_path):
    long = "".join(f"function f{n}(a) {{ return a[{n}] === 1; }}\n" for n in range(3000))
    (tmp_path / "big.js").write_text(long + "x = " + " + ".join(["1"] * 3000))
    examples, model = tmp_path / "big.dat", trained / "model"
    run("label", model, tmp_path / "big.js", "-o", examples)
    assert read_examples(examples)[0].trees[0].count("(") > 30_000
    assert "no problems" in run("check", examples).output
    assert len(run("explain", examples, model).output.splitlines()) < 250
    assert "big.js" in run("similar", trained / "train.dat", examples).stdout


def test_label_goes_on_past_a_program_over_a_limit():
    model = train(examples_of(["f(1)", "a = 2"], "xy", "code:python"), c=1)
    nested = "".join(" " * level + "if a:\n" for level in range(400))
    with pytest.warns(UserWarning, match="limit of 300"):
        results = list(Labeller(model).label([nested, "f(3)"]))
    assert [[found.type for found in each.found] for each in results] == [[], ["x"]]


def test_skip_bad_counts_a_program_over_a_limit_as_a_miss(run, tmp_path, monkeypatch):
    monkeypatch.setattr("svmtk_bridge.native.MAX_TREE_NODES", 100)
    nested = "".join(" " * level + "if a:\n" for level in range(400))
    with (tmp_path / "t.csv").open("w", newline="") as stream:
        table = [("text", "label"), (nested, "x"), ("f(1)", "x"), ("a;" * 60, "y")]
        csv.writer(stream).writerows(table)
    command = ["convert", "--from", "csv", tmp_path / "t.csv", "--parser", "code:python"]
    run(*command, "-o", tmp_path / "t.dat", status=1)
    said = run(*command, "-o", tmp_path / "t.dat", "--skip-bad").stderr
    assert "limit of 300" in said and "the limit is 100" in said
    examples = read_examples(tmp_path / "t.dat")
    assert [example.info["doc"] for example in examples] == ["t-2"]
    assert [miss.document for miss in examples.notes.misses] == ["t-1", "t-3"]


def test_programs_that_differ_in_names_and_comments_share_a_fold():
    examples = examples_of(["a = f(1)", "a = f(2)", "b = f(1)  # mine"], "xyx", "code:python")
    first, other, copy = find_ties(examples, np.zeros(3, int)).originals
    assert first == copy != other


def test_the_transformer_can_be_pickled_after_use():
    transformer = TextToExamples(parser="code:c").fit(["int a;"])
    expected = transformer.transform(["int b;"])[0].trees
    assert pickle.loads(pickle.dumps(transformer)).transform(["int c;"])[0].trees == expected


def test_an_experiment(tmp_path):
    (tmp_path / "test" / "sum").mkdir(parents=True)
    (tmp_path / "test" / "search").mkdir()
    shutil.copy(SAMPLE / "new" / "bill.js", tmp_path / "test" / "sum")
    shutil.copy(SAMPLE / "new" / "seat.js", tmp_path / "test" / "search")
    shutil.copytree(SAMPLE / "train", tmp_path / "train")
    (tmp_path / "plan.toml").write_text(
        f"""[corpus]
        format = "folders"
        parser = "{PARSER}"
        train.inputs = "train"
        test.inputs = "test"
        [tuning]
        folds = 3
        [[system]]
        name = "Fragments"
        kernel = "fragments"
        """
    )
    run_experiment(tmp_path / "plan.toml", tmp_path / "out")
    assert re.search(r"Fragments.*100\.0", (tmp_path / "out" / "report.md").read_text())


@pytest.mark.parametrize(
    ("tree", "kernel"),
    [
        ("(end (Gal (b1-4 (Glc))))", "fragments"),
        ("(root (354) (366 (N)))", "fragments"),
        ("(S (NP-SBJ (NNS dogs)) (VP (VBP bark)))", "ptk"),
        ("(SYNT##root (POS##VBP (LEX##bark::v)))", "ptk"),
        ("(bark::v (dog::n (NNS) (nsubj)) (VBP) (root))", "ptk"),
    ],
)
def test_the_default_kernel_of_bracketed_trees(run, tmp_path, tree, kernel):
    assert default_kernel([Example((tree,))]) == kernel
    (tmp_path / "t.csv").write_text(f"tree,label\n{tree},a\n")
    run("convert", "--from", "csv", tmp_path / "t.csv", "--text", "tree", "-o", tmp_path / "t.dat")
    assert default_kernel(read_examples(tmp_path / "t.dat")).partition("+")[0] == kernel


def test_only_an_equal_tree_counts_as_trained_on(run, tmp_path):
    training, test, model = tmp_path / "train.csv", tmp_path / "test.csv", tmp_path / "model"
    training.write_text("text,label\n(a (b (x))),one\n(c (x)),two\n")
    test.write_text("text,label\n(a (c (x))),one\n(c  x),two\n(b (x)),two\n")
    run("convert", "--from", "csv", training, "-o", tmp_path / "train.dat")
    run("train", tmp_path / "train.dat", model, "-c", 1)
    run("convert", test, "--like", model, "-o", tmp_path / "test.dat")
    assert "trained on 1 of these 3 texts" in run("evaluate", tmp_path / "test.dat", model).output


# Explanations

KERNELS = ["fragments", "2*fragments+ptk", "fragments:n=0+fragments:depth=4"]


def names_in(example, spec="fragments"):
    listing = Fragments(example.trees[0], spec)
    return {listing.name(occurrence) for occurrence in range(len(listing))}


def weights_by_definition(model, name):
    weights = defaultdict(float)
    coefficients = model.coefficients[:, model.classes.positive.index(name)]
    for example, coefficient in zip(model.support, coefficients, strict=True):
        names = names_in(example)
        for each in names:
            weights[each] += coefficient / len(names) ** 0.5
    return weights


@pytest.mark.parametrize(("kernel", "factor"), [("fragments", 1), ("3*fragments+sst", 3)])
def test_fragments_have_the_weights_of_the_definition(trained, kernel, factor):
    model = train(read_examples(trained / "train.dat"), kernel, c=1)
    explainer = Explainer(model, top=1000, min_nodes=1)
    for name, listed in explainer.class_fragments().items():
        weights = weights_by_definition(model, name)
        assert listed[0].value == pytest.approx(factor * max(weights.values()))
        assert [f.value for f in listed] == pytest.approx(
            [factor * weights[f.text] for f in listed]
        )

    example = read_examples(trained / "new.dat")[0]
    why, names = explainer.explain(example), names_in(example)
    weights = weights_by_definition(model, why.class_name)
    expected = {each: factor * weights[each] / len(names) ** 0.5 for each in names if weights[each]}
    assert {each.text: each.value for each in why.fragments} == pytest.approx(expected)


@pytest.mark.parametrize("kernel", [*KERNELS, "fragments*ptk", "ptk"])
def test_the_lines_add_up(trained, kernel):
    model = train(read_examples(trained / "train.dat"), kernel, c=1)
    why = Explainer(model).explain(read_examples(trained / "new.dat")[0])
    shares = re.findall(r"^ +([-+]\d+\.\d+) +\d+  ", str(why), re.M)
    assert len(shares) == 7
    assert why.bias + sum(map(float, shares)) == pytest.approx(why.value, abs=1e-3)


def test_marks_are_in_the_source_and_stay_text():
    examples = examples_of(["f('<b>')", "g(2)"], ["yes", "no"], "code:python")
    explainer = Explainer(train(examples, c=10), top=1000, min_nodes=1)
    text = "# \x1b[2J é <script>\r\nh(1)\r\n\tf('<b>')"
    (example,) = convert(make_documents([text], "code:python"), like=examples, labelled=False)
    why = explainer.explain(example)
    record = json.loads(json.dumps(why.as_dict()))
    (literal,) = (each for each in record["fragments"] if each["text"] == "(<b>)")
    assert [record["source"][start:end] for start, end in literal["spans"]] == ["<b>"]
    assert literal["lines"] == [3]
    page = why._repr_html_()
    assert re.search('<mark class="for">[^<]*&lt;b&gt;', page)
    assert "<script>" not in page and "\x1b" not in page + str(why)
    # With one SVM, the other class has the fragments that speak against the first.
    classes = explainer.class_fragments()
    assert "(<b>)" in [each.text for each in classes["yes"]]
    assert "(2)" in [each.text for each in classes["no"]]


def test_the_page_of_errors_marks_the_source(run, trained, tmp_path):
    shutil.copytree(SAMPLE / "new", tmp_path / "test" / "sort")
    run("convert", tmp_path / "test", "--like", trained / "model", "-o", tmp_path / "t.dat")
    run("explain", tmp_path / "t.dat", trained / "model", "--html", tmp_path / "e.html")
    assert '<mark class="for">+=</mark>' in (tmp_path / "e.html").read_text()


@pytest.mark.parametrize(
    ("kernel", "message"), [("ptk", "only under the kernel"), ("fragments*ptk", "depends on")]
)
def test_a_model_without_fixed_weights_is_refused(trained, kernel, message):
    model = train(read_examples(trained / "train.dat"), kernel, c=1)
    with pytest.raises(InputError, match=message):
        Explainer(model).class_fragments()


def test_a_model_of_numbers_lists_what_raises_the_value():
    records = [{"text": text, "label": n} for text, n in [("f()", 1), ("g()", 5), ("h()", 1.5)]]
    recipe = Recipe(task="sentences", classes="numbers")
    model = train(convert(make_documents(records, "code:python"), recipe), c=10)
    (listed,) = Explainer(model, min_nodes=1).class_fragments().values()
    assert listed[0].text == "(g)"


def test_a_model_alone_as_json(run, trained):
    listed = json.loads(run("explain", trained / "model", "--json", "--top", 2).stdout)
    assert list(listed) == list(Model.load(trained / "model").classes.positive)
    assert listed["sum"][0]["text"] == "(expression_statement (augmented_assignment_expression:+=))"
    run("explain", trained / "model", "--class", "other", status=1)
    run("explain", trained / "model", "-n", 1, status=2)


def test_another_version_of_the_grammar_is_pointed_out(run, tmp_path, monkeypatch):
    installed = f"tree-sitter-javascript=={version('tree-sitter-javascript')}"
    old, new, model = (tmp_path / name for name in ("old.dat", "new.dat", "model"))
    reading = "--from", "folders", SAMPLE / "train", "--parser", PARSER
    with monkeypatch.context() as earlier:
        earlier.setattr("svmtk_bridge.tasks.structures.installed_grammar", lambda _: "old==1")
        run("convert", *reading, "-o", old)
    run("train", old, model, "-c", 1)
    assert "old==1" in run("check", model).output
    assert "parsed with" not in run("predict", old, model).output

    note = f"parsed with {installed}, and those of training were with old==1"
    for command in [
        ("convert", SAMPLE / "train", "--like", model, "-o", new),
        ("predict", new, model),
        ("evaluate", new, model),
        ("label", model, SAMPLE / "new", "--from", "folders", "-o", tmp_path / "found.jsonl"),
    ]:
        assert run(*command).output.count(note) == 1, command
    assert read_examples(new).notes.learnt.grammar == installed


def test_a_model_without_the_version_of_its_grammar_is_used_in_silence():
    examples = examples_of(["f(1);", "let a = [];"], ["call", "list"], PARSER)
    model = train(examples, c=1)
    model.notes.learnt = replace(model.notes.learnt, grammar="")
    with warnings.catch_warnings(action="error"):
        assert model.predict(examples) == ["call", "list"]
