"""Experiments on spans, and on relations with fewer candidates or hidden names."""

import pytest

from svmtk_bridge import InputError, run_experiment
from svmtk_bridge.applications.experiment.plans import read_plan
from tests.applications.experiment.samples import FORMATS

SYSTEM = '[[system]]\nname = "A"\nkernel = "{}"\n'


def test_spans_score_as_with_train_and_evaluate(relations):
    baselines = (
        '[[system]]\nname = "B"\nsolver = "crfsuite"\n[[system]]\nname = "C"\nsolver = "liblinear"'
    )
    results = relations.run(f'[recipe]\ntask = "spans"\n{SYSTEM.format("ptk+linear")}{baselines}')
    names = map(relations.names, ("train", "test"))
    expected, _ = relations.from_scratch(*names, "ptk+linear", recipe={"task": "spans"}, c=1)
    assert results["systems"][0]["test"]["classes"] == expected.as_dict()["classes"]
    assert list(results["data"]["test"]["gold"]) == ["Organisation", "Person", "Place"]
    assert all(system["test"]["f1"] > 0.5 for system in results["systems"])


@pytest.mark.usefixtures("no_plots")
def test_the_pairs_of_types_come_from_the_training_part_alone(relations):
    for name in relations.names("train"):
        file = relations.folder / "ann" / f"{name}.ann"
        lines = file.read_text().splitlines(keepends=True)
        file.write_text("".join(line for line in lines if "Lives_in" not in line))
    results = relations.run('[recipe]\ntype_pairs = ["seen"]\n' + SYSTEM.format("path-dtk"))
    assert results["data"]["test"]["misses"] >= results["data"]["test"]["gold"]["Lives_in"] > 0


@pytest.mark.usefixtures("no_plots")
def test_a_parser_serves_for_the_parses_and_for_blinding(relations):
    tables = SYSTEM.format("path-dtk") + '[[ablation]]\nname = "B"\nof = "A"\nrecipe.blind = true'
    with pytest.raises(InputError, match=r"corpus\.parser: this key is missing"):
        relations.run(tables)
    text = relations.file.read_text().replace(', parses = "conllu"', "")
    relations.file.write_text(text.replace("[corpus]", '[corpus]\nparser = "en_core_web_md"'))
    named, blind = run_experiment(relations.file, relations.output)["systems"]
    assert blind["setting"]["recipe"]["blind"] == "en_core_web_md"
    assert named["test"]["signature"].split("|")[1] != blind["test"]["signature"].split("|")[1]


def test_the_ready_file_for_spans_has_a_baseline_without_trees(shared):
    plan = read_plan(FORMATS.parent / "experiments" / "spans-conll04.toml", shared / "data")
    assert {system.settings[0].solver for system in plan.systems} >= {"liblinear", "embedded"}


def test_no_fold_is_trained_on_a_copy_of_its_texts(tmp_path):
    words = [f"(S (a{n}) (b{n}) (c{n})),{'yes' if n * 7 % 3 else 'no'}" for n in range(30)]
    (tmp_path / "twice.csv").write_text("\n".join(["text,label", *words, *words]))
    (tmp_path / "plan.toml").write_text(
        '[corpus]\nformat = "csv"\ntrain.inputs = "twice.csv"\n[cross_validation]\nrepeats = 1\n'
        '[[system]]\nname = "A"\nkernel = "ptk"\nc = 100'
    )
    (system,) = run_experiment(tmp_path / "plan.toml", tmp_path / "out")["systems"]
    assert system["cross_validation"]["accuracy"]["mean"] < 0.7


@pytest.mark.parametrize(
    ("format", "content", "key", "task"),
    [
        ("doccano", '{"text": "Dogs bark.", "label": ["noise"]}', "", "sentences"),
        ("doccano", '{"text": "Dogs bark.", "label": [[0, 4, "Animal"]]}', "", "relations"),
        ("bio", "Dogs B-Animal\nbark O", 'label = "2"', "spans"),
        ("csv", "a,b,label\nDogs,Cats,1", 'text = ["a", "b"]', "pairs"),
    ],
)
def test_the_task_is_the_one_that_convert_takes(tmp_path, format, content, key, task):
    (tmp_path / "data").write_text(content)
    (tmp_path / "plan.toml").write_text(
        f'[corpus]\nformat = "{format}"\nparser = "en_core_web_md"\n{key}\n'
        f'train.inputs = "data"\n[cross_validation]\n{SYSTEM.format("linear")}'
    )
    assert read_plan(tmp_path / "plan.toml").systems[0].settings[0].recipe.task == task
