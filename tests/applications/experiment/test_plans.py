"""Experiment files: what they mean, and how a mistake in one is reported."""

import re

import pytest

from svmtk_bridge.applications.experiment import run_experiment
from svmtk_bridge.applications.experiment.plans import read_plan
from svmtk_bridge.cli.flags import flag
from svmtk_bridge.errors import InputError, spelling_parameters
from tests.applications.experiment.samples import FORMATS, corpus_table

READY = FORMATS.parent / "experiments"
SYSTEM = '[[system]]\nname = "A"\n'
PTK = SYSTEM + 'kernel = "ptk"\n'


def test_a_grid_is_every_combination_and_several_grids_add_up(events):
    grids = "grid = [{ l = [0.4, 1], c = [1, 10] }, { l = [1, 2], c = 10 }]"
    (system,) = read_plan(events.write(f'{SYSTEM}kernel = "ptk:l={{l}}"\n{grids}')).systems
    assert [(each.kernel, each.c) for each in system.settings] == [
        ("ptk:l=0.4", 1),
        ("ptk:l=0.4", 10),
        ("ptk:l=1", 1),
        ("ptk:l=1", 10),
        ("ptk:l=2", 10),
    ]


def test_a_system_without_vectors_drops_their_options(events):
    recipe = '[recipe]\nvectors = "an/encoder"\nlayer = 2\nprecision = "float32"\n'
    (system,) = read_plan(events.write(f"{recipe}{PTK}recipe.vectors = false")).systems
    assert system.settings[0].recipe.precision is None


def test_recipes_layer_from_the_file_over_the_system_to_the_ablation(events):
    text = f"""[recipe]\nmark = "child"\nprune = "path"\n{PTK}recipe.prune = "none"
    grid.recipe.decorate = [[], ["pos", "lemma"]]
    [[ablation]]\nname = "B"\nof = "A"\nrecipe.mark = "none"\n"""
    found = [
        [(s.recipe.mark, s.recipe.prune, s.recipe.decorate) for s in system.settings]
        for system in read_plan(events.write(text)).systems
    ]
    assert found == [
        [("child", "none", ()), ("child", "none", ("pos", "lemma"))],
        [("none", "none", ()), ("none", "none", ("pos", "lemma"))],
    ]


def test_a_file_saved_on_windows_means_the_same(events):
    clean = read_plan(events.write(PTK))
    events.file.write_bytes(b"\xef\xbb\xbf" + events.file.read_bytes().replace(b"\n", b"\r\n"))
    assert read_plan(events.file) == clean


def test_paths_start_from_the_data_folder_unless_they_start_with_a_dot(events, tmp_path):
    file = tmp_path / "elsewhere.toml"
    file.write_text(corpus_table("timeml").replace('"test.txt"', '"./own.txt"') + PTK)
    (tmp_path / "own.txt").touch()
    plan = read_plan(file, events.folder)
    assert (plan.corpus.train.only, plan.corpus.test.only) == (
        events.folder / "train.txt",
        tmp_path / "own.txt",
    )
    with pytest.raises(InputError, match=r"corpus\.train\.inputs: there is no file .* `data`"):
        read_plan(file)
    with (
        pytest.raises(InputError, match=r"corpus\.train\.inputs: there is no file .* --data"),
        spelling_parameters(flag),
    ):
        read_plan(file)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ("", "system: this key is missing"),
        ("[[systems]]", "systems: unknown key; did you mean system?"),
        (SYSTEM, "system[1].kernel: this key is missing"),
        (PTK + "C = 1", "system[1].C: unknown key; did you mean c?"),
        (PTK + "c = -1", "system[1].c: found -1; expected a number above 0"),
        (PTK + "c = nan", "system[1].c: found NaN"),
        (PTK + "c = true", "system[1].c: found true"),
        (PTK + 'c = "1"', 'system[1].c: found "1"'),
        (PTK + "c = [1, 2]", "system[1].c: found [1, 2]; expected one value; to search several"),
        (PTK + "c = 1,5", "not valid TOML"),
        (PTK + "c2 = 1", "system[1].c2: the solver embedded has no such setting"),
        (PTK + "seed = 1", "system[1].seed: unknown key"),
        (PTK + 'solver = "liblinear"', 'system[1].kernel: found "ptk"; expected linear'),
        (PTK + 'solver = "svm"', 'system[1].solver: found "svm"; expected one of embedded, libsvm'),
        (PTK + "grid.c = [1, 0]", "system[1].grid.c[2]: found 0"),
        (PTK + "grid.c = []", "system[1].grid.c: the list is empty"),
        (PTK + "grid.l = [1]", "system[1].grid.l: unknown key"),
        (PTK + "c = 1\ngrid.c = [2]", "system[1].grid.c: system[1].c fixes this already"),
        (PTK + f"grid.c = {[*range(1, 200)]}\ngrid.cost_factor = {[*range(1, 200)]}", "39,601"),
        (PTK + 'recipe.prune = "all"', "system[1].recipe.prune: found 'all'"),
        (PTK + 'grid.recipe.mark = ["none", "x"]', "system[1].grid.recipe.mark[2]: found 'x'"),
        (PTK + 'recipe.classes = "types"', "system[1].recipe.classes: this decides the examples"),
        (PTK + 'recipe.operations = ["absent"]', "system[1].recipe.operations: the recipe names"),
        (PTK + 'recipe.word_classes = "absent"', "system[1].recipe.word_classes: there is no"),
        (PTK + "[recipe]\ndirected = false", "recipe.directed: applies only where"),
        (PTK + '[recipe]\ntarget = "LAT"', "recipe.target: the format conllu, and no other"),
        (SYSTEM + 'kernel = "ptq"', "system[1].kernel: "),
        (SYSTEM + 'kernel = "ptk:l={l}"', "system[1].kernel: {l} has no values"),
        (SYSTEM + 'kernel = "ptk:l={l}"\ngrid.l = [1, -1]', "system[1].kernel: "),
        (SYSTEM + 'kernel = "path-dtk"', "system[1]: the kernel path-dtk does not suit"),
        (PTK + PTK.replace("A", "a"), "system[2].name: system[1] is called A"),
        (PTK + '[[ablation]]\nname = "B"\nof = "C"', 'ablation[1].of: found "C"'),
        (PTK + '[[ablation]]\nname = "B"\nof = "A"', "ablation[1]: changes nothing"),
        (PTK + "[cross_validation]\nfolds = 1", "cross_validation.folds: found 1"),
        (PTK + "[cross_validation]\nfolds = 10", "cross_validation.folds: 10 folds need"),
        (PTK + "grid.c = [1, 2]\n[tuning]\nfolds = 8\n[cross_validation]", "tuning.folds: 8"),
        (PTK + "[learning_curve]\npercent = [0.1, 1.0]", "percentages"),
        (PTK + "[learning_curve]\npercent = [50, 200]", "learning_curve.percent[2]: found 200"),
        (PTK + '[learning_curve]\nsystems = ["B"]', 'learning_curve.systems[1]: found "B"'),
        (PTK + '[recipe]\npositive = "absent"', "corpus.train: found only the class none"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_reported_with_its_key_before_any_work(events, tables, message):
    with pytest.raises(InputError, match=f"experiment.toml: .*{re.escape(message)}"):
        events.run(tables)
    assert not events.output.exists()


def test_a_later_version_is_refused_before_its_keys_are(events):
    with pytest.raises(InputError, match="version: found 2; expected 1"):
        events.run(PTK, top="version = 2\nnovelty = 1")


def test_a_crf_is_refused_for_relations(relations):
    with pytest.raises(InputError, match=r"system\[1\]\.solver: a CRF labels tokens"):
        relations.run(SYSTEM + 'solver = "crfsuite"')


def test_something_must_be_scored(events):
    with pytest.raises(InputError, match=r"corpus\.test: there is nothing to score on"):
        events.run(PTK, test=False)


def test_a_test_document_may_not_be_trained_on(events):
    events.file.write_text(events.write(PTK).read_text().replace(', only = "train.txt"', ""))
    with pytest.raises(
        InputError, match=r"corpus\.test: the document \w+ is also in corpus\.train"
    ):
        run_experiment(events.file, events.output)


def test_the_ace_file_has_the_grid_of_table_7(tmp_path):
    for name in ("train", "test"):
        (tmp_path / "ace" / name).mkdir(parents=True)
        (tmp_path / "ace" / f"{name}.conllu").touch()
    systems = read_plan(READY / "relations-ace.toml", tmp_path).systems
    assert [len(system.settings) for system in systems[:4]] == [4, 12, 12, 15]
    assert {each.recipe.mention_types for s in systems for each in s.settings} == {("NAM",)}


@pytest.mark.parametrize(
    "name", ["relations-conll04", "relations-semeval", "events-timebank", "answer-types"]
)
def test_the_ready_files_fit_the_shared_data(shared, name):
    plan = read_plan(READY / f"{name}.toml", shared / "data")
    assert plan.corpus.test
    assert all(len(system.settings) > 1 for system in plan.systems)
