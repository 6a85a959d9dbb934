"""Word vectors through the whole product, on a small file of static ones."""

import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.model_selection import cross_val_score

import svmtk_bridge as sb
from svmtk_bridge import native
from svmtk_bridge.cli import tk
from svmtk_bridge.kernels.tables import read_vectors
from svmtk_bridge.solvers.svmlight.programs import find_program
from svmtk_bridge.vectors.table import VectorTable


@pytest.fixture(scope="module")
def made(convert, run, glove, tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    convert("timeml", "train", folder / "train.dat", "--vectors", glove)
    convert("timeml", "test", folder / "test.dat", "--like", folder / "train.dat")
    run("train", folder / "train.dat", folder / "model", "--no-tune")
    return folder


@pytest.fixture
def here(made, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(made, tmp_path / "here"))
    return tmp_path / "here"


@pytest.fixture(scope="module")
def documents(formats):
    sample = formats / "timeml/sample"
    return {
        part: sb.read_corpus(
            "timeml", [sample / "tml"], parses=[sample / "conllu"], only=sample / f"{part}.txt"
        )
        for part in ("train", "test")
    }


def values(examples="test.dat", model="model"):
    return sb.Model.load(model).decision_function(sb.read_examples(examples))[:, 0]


def host(name, *arguments):
    try:
        program = find_program(name)
    except sb.ToolError:
        pytest.skip("needs SVM-light with the plugin")
    subprocess.run([program, *arguments], check=True, capture_output=True)


def test_the_default_kernel_reads_the_vectors_and_the_model_needs_no_table(here):
    expected = values()
    assert sb.Model.load("model").kernel.spec == "sptk:tf=0.2+0.5*linear@0+2*rbf@1:g=0.16"
    (here / "train.dat.vectors").unlink()
    assert values().tolist() == expected.tolist()
    model = pickle.loads(pickle.dumps(sb.Model.load("model")))
    examples = pickle.loads(pickle.dumps(sb.read_examples("test.dat")))
    (here / "test.dat.vectors").unlink()
    assert model.decision_function(examples)[:, 0].tolist() == expected.tolist()


def test_a_model_holds_the_projection_and_its_support_vectors_rows_alone(here):
    model = sb.Model.load("model")
    projection, *rows = model.notes.tables[0].blocks
    needed = native.references(text for e in model.support for text in e.trees + e.vectors)
    assert projection.note == model.notes.recipe["projection"]
    assert {int(i) for block in rows for i in block.ids} == set(needed.tolist())


def test_like_takes_a_file_or_a_model_in_commands_and_in_python(here, convert, documents, glove):
    convert("timeml", "test", "again.dat", "--like", "model")
    assert (here / "again.dat").read_text() == (here / "test.dat").read_text()
    train = sb.convert(documents["train"], sb.Recipe(vectors=glove))
    test = sb.convert(documents["test"], like=train)
    assert list(test) == list(sb.read_examples("test.dat"))
    assert list(sb.convert(documents["test"], like=sb.Model.load("model"))) == list(test)
    found = sb.train(train, c=1).decision_function(test)[:, 0]
    assert found == pytest.approx(values(), abs=1e-6)
    with pytest.raises(sb.InputError, match="give its examples or model as `like`"):
        sb.convert(documents["test"], sb.Recipe.from_dict(train.notes.recipe))


def test_like_without_vectors(convert, glove, tmp_path):
    options = ["--prune", "clause", "--classes", "types"]
    first, like, spelled = (tmp_path / name for name in "abc")
    convert("timeml", "train", first, *options)
    convert("timeml", "test", like, "--like", first, "--prune", "clause")
    convert("timeml", "test", spelled, *options)
    assert like.read_text() == spelled.read_text()
    said = convert("timeml", "test", like, "--like", first, "--prune", "none", status=1).output
    assert 'was made with prune "clause", and --like takes the whole recipe' in said
    said = convert("timeml", "test", like, "--like", first, "--vectors", glove, status=1).output
    assert "were made without word vectors" in said
    convert("timeml", "train", first, "--dialect", "tk")
    assert "has no recipe" in convert("timeml", "test", like, "--like", first, status=1).output


def test_other_vectors_are_refused_by_name_and_moved_ones_are_taken(here, convert, run, glove):
    (here / "other.txt").write_text(glove.read_text().replace("1", "2"))
    convert("timeml", "test", "other.dat", "--vectors", "other.txt")
    said = run("evaluate", "other.dat", "model", status=1).output
    assert all(word in said for word in ("other.txt", "glove.txt", "--like"))
    convert("timeml", "test", "own.dat", "--vectors", glove)
    assert "projection is" in run("predict", "own.dat", "model", "-o", "p", status=1).output
    like = ("timeml", "test", "new.dat", "--like", "model", "--vectors")
    said = convert(*like, "other.txt", status=1).output
    assert all(word in said for word in ("other.txt", "are not those of", "glove.txt"))
    convert(*like, shutil.copy(glove, "moved.txt"))
    assert (here / "new.dat").read_text() == (here / "test.dat").read_text()


def without_notes(source, copy):
    """As `tail`, `split` and `shuf -n` leave a file."""
    lines = Path(source).read_text().splitlines(True)
    Path(copy).write_text("".join(line for line in lines if not line.startswith("#")))


def test_another_projection_is_refused_where_no_recipe_tells(here, convert, run, glove):
    convert("timeml", "test", "own.dat", "--vectors", glove)
    for name in ("own", "test", "train"):
        without_notes(f"{name}.dat", f"{name}.bare")
    run("export", "model", "-o", "out")
    run("train", "train.bare", "bare", "-k", sb.Model.load("model").kernel.spec, "--no-tune")
    for model in ("model", "bare", "out/1-event.model"):
        assert values("test.bare", model) == pytest.approx(values(), abs=1e-6)
        for examples in ("own.dat", "own.bare"):
            said = run("predict", examples, model, "-o", "p", status=1).output
            assert all(word in said for word in (examples, "projection is", "--like"))
    train = sb.read_examples("train.dat")
    estimator = sb.TreeKernelSVC("sptk").fit(train, [example.target for example in train])
    with pytest.raises(sb.InputError, match="projection is"):
        estimator.predict(sb.read_examples("own.dat"))


def test_a_gram_matrix_takes_one_projection(here, convert, glove):
    convert("timeml", "test", "own.dat", "--vectors", glove)
    train, test, own = (sb.read_examples(f"{name}.dat")[:5] for name in ("train", "test", "own"))
    kernel = sb.Kernel("sptk")
    assert kernel.gram(test, train).shape == (5, 5)
    for gram, sides in (
        (kernel.gram, (own, train)),
        (kernel.gram, ([*own, *train],)),
        (sb.KernelIndex(kernel, train).gram, (own,)),
    ):
        with pytest.raises(sb.InputError, match="different projections"):
            gram(*sides)


def test_the_default_kernel_reads_the_vectors_of_a_file_without_notes(here):
    without_notes("train.dat", "train.bare")
    factors = sb.train(sb.read_examples("train.bare"), c=1).kernel.factors
    assert [factor.name for factor in factors] == ["sptk", "linear", "rbf"]


def test_a_worker_gets_its_examples_vectors_and_no_other_table(here):
    chunk = list(sb.read_examples("test.dat")[:3])
    sent = pickle.dumps(chunk)
    assert len(sent) < (here / "test.dat.vectors").stat().st_size
    found = sb.Model.load("model").decision_function(pickle.loads(sent))[:, 0]
    assert found == pytest.approx(values()[:3], abs=1e-6)


def test_svmtk_learn_takes_pooled_vectors(here, run):
    flags = ["-t", "5", "-F", "3", "-C", "+", "-S", "0", "-c", "1", "train.dat", "tk"]
    assert CliRunner().invoke(tk.learn, flags, catch_exceptions=False).exit_code == 0
    run("train", "train.dat", "same", "-k", sb.Model.load("tk").kernel.spec, "--no-tune")
    assert values(model="tk") == pytest.approx(values(model="same"), abs=0.01)
    assert "@" not in run("explain", "test.dat", "tk").stdout.partition("support vectors")[2]


def test_files_may_be_joined_shuffled_and_written_again(here):
    lines = ((here / "train.dat").read_text() + (here / "test.dat").read_text()).splitlines(True)
    (here / "both.dat").write_text("".join(reversed(lines)))
    expected = np.concatenate([values("train.dat"), values()])[::-1]
    assert values("both.dat") == pytest.approx(expected, abs=1e-6)
    (here / "away").mkdir()
    sb.write_examples("away/part.dat", sb.read_examples("both.dat")[::7])
    assert values("away/part.dat") == pytest.approx(expected[::7], abs=1e-6)


def test_a_table_elsewhere_is_named_in_the_environment(here, monkeypatch):
    expected = values()
    (here / "test.dat.vectors").rename(here / "kept")
    monkeypatch.setenv("SVMTK_VECTORS", "kept")
    assert values().tolist() == expected.tolist()


@pytest.mark.parametrize("command", [("evaluate", "test.dat", "model"), ("check", "test.dat")])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: None, "the vector table test.dat.vectors is missing"),
        (lambda data: b"", "test.dat.vectors does not hold it"),
        (lambda data: data[:-9], "test.dat.vectors: "),
        (lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:], "checksum"),
    ],
)
def test_a_missing_or_altered_table_gets_one_message(here, run, command, change, message):
    table = here / "test.dat.vectors"
    data = change(table.read_bytes())
    table.unlink() if data is None else table.write_bytes(data)
    said = " ".join(run(*command, status=1).output.split())
    assert said.count(message) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--dimensions", 25], "--dimensions 25: the vectors of"),
        (["--layer", 2], "--layer is for encoders"),
        (["--dialect", "tk"], "SVM-light-TK reads no word vectors"),
    ],
)
def test_options_that_do_not_fit_write_nothing(convert, glove, tmp_path, options, message):
    said = convert("timeml", "train", tmp_path / "x", "--vectors", glove, *options, status=1).output
    assert message in said
    assert not list(tmp_path.iterdir())


def test_both_solvers_and_the_stock_programs_agree(here, run):
    spec = sb.Model.load("model").kernel.spec
    host("svm_learn", "-t", "4", "-u", spec, "-c", "1", "train.dat", "stock")
    host("svm_classify", "test.dat", "stock", "stock.txt")
    run("train", "train.dat", "driven", "--solver", "svmlight", "--no-tune")
    for found in (np.loadtxt("stock.txt"), values(model="stock"), values(model="driven")):
        assert found == pytest.approx(values(), abs=0.01)


def test_an_export_brings_its_table(here, run):
    run("export", "model", "-o", "out")
    (here / "train.dat.vectors").unlink()
    host("svm_classify", "test.dat", "out/1-event.model", "out.txt")
    assert np.loadtxt("out.txt") == pytest.approx(values(), abs=1e-4)
    assert values(model="out/1-event.model") == pytest.approx(values(), abs=1e-6)


def test_label_converts_as_convert_does(here, run, formats):
    sample = formats / "timeml/sample"
    run("label", "model", sample / "conllu", "--only", sample / "test.txt", "-o", "new.dat")
    (here / "train.dat.vectors").unlink()
    expected = values()
    (here / "test.dat.vectors").unlink()
    assert sorted(values("new.dat")) == pytest.approx(sorted(expected), abs=1e-6)


def test_show_check_and_gram(here, run):
    assert "TARGET" in run("show", "test.dat").output
    assert "@" not in run("show", "test.dat").output
    assert all("dimensions 24" in run("check", name).output for name in ("test.dat", "model"))
    run("gram", "test.dat", "-k", "linear@1:n=0", "-o", "k.npy")
    pooled = np.array([read_vectors(each)[1][1] for each in sb.read_examples("test.dat")])
    assert np.load("k.npy") == pytest.approx(pooled @ pooled.T, abs=1e-5)


def test_the_estimators(here):
    train, test = sb.read_examples("train.dat"), sb.read_examples("test.dat")
    targets = [example.target for example in train]
    estimator = sb.TreeKernelSVC(sb.Model.load("model").kernel.spec)
    assert cross_val_score(estimator, train, targets, cv=2).min() > 0.7
    fitted = pickle.loads(pickle.dumps(estimator.fit(list(train), targets)))
    assert fitted.decision_function(test) == pytest.approx(values(), abs=0.01)


def test_an_experiment_fits_the_projection_on_its_training_part(here, run, formats, glove):
    sample = formats / "timeml/sample"
    parts = "\n".join(
        f'{part} = {{ inputs = "tml", parses = "conllu", only = "{part}.txt" }}'
        for part in ("train", "test")
    )
    shutil.copy(glove, here / "v.txt")
    (here / "plan.toml").write_text(
        f'save_models = true\nresamples = 100\n[corpus]\nformat = "timeml"\n{parts}\n'
        f'[recipe]\nvectors = "./v.txt"\n'
        f'[[system]]\nname = "with"\nkernel = "{sb.Model.load("model").kernel.spec}"\n'
        f'[[system]]\nname = "without"\nsolver = "liblinear"\nrecipe.vectors = false\n'
    )
    run("experiment", "plan.toml", "-o", "results", "--data", sample)
    saved = sb.Model.load("results/models/with.model").notes.recipe
    assert saved["projection"] == sb.read_examples("train.dat").notes.recipe["projection"]
    rows = (here / "results/predictions/with.test.tsv").read_text().splitlines()[1:]
    assert [float(row.split("\t")[-1]) for row in rows] == pytest.approx(values(), abs=0.01)
    systems = json.loads((here / "results/results.json").read_text())["systems"]
    assert ["vectors" in each["setting"]["recipe"] for each in systems] == [True, False]


def test_static_vectors_import_no_torch(made):
    script = "import sys, svmtk_bridge as s; s.Labeller(s.Model.load(sys.argv[1])); "
    script += "sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, made / "model"], check=True)


def test_the_frozen_files_open(formats):
    folder = formats / "vectors"
    expected = np.loadtxt(folder / "v1.txt")
    assert values(folder / "v1.dat", folder / "v1.model") == pytest.approx(expected, abs=1e-5)
    assert VectorTable(folder / "v1.dat.vectors").blocks[0].note.startswith("sha256:")
