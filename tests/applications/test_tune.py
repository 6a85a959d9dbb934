"""What `train` does when it is given no option."""

import random
from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from svmtk_bridge import Example, Kernel, Model, evaluate, train
from svmtk_bridge.applications import tune
from svmtk_bridge.applications.train import train_and_hold_out
from svmtk_bridge.evaluation import search
from svmtk_bridge.evaluation.folds import even_folds
from svmtk_bridge.evaluation.ties import find_ties
from svmtk_bridge.examples import write_examples
from svmtk_bridge.models import find_classes
from svmtk_bridge.solvers import matrices
from tests.sample_examples import make_examples


def noise(count, seed):
    """Examples whose trees and features say nothing about their classes."""
    generator = random.Random(seed)

    def example():
        words = sorted(generator.sample(range(1, 60), 5))
        tree = f"(S {' '.join(f'(W w{generator.randrange(60)})' for _ in words)})"
        return Example([tree], [" ".join(f"{word}:1" for word in words)], generator.choice([-1, 1]))

    return [example() for _ in range(count)]


def test_it_tunes_unless_it_is_given_c_or_told_not_to(run, tmp_path):
    write_examples(tmp_path / "train", make_examples(200))
    files = tmp_path / "train", tmp_path / "model"
    headings = [line.split(":")[0] for line in run("train", *files).stdout.splitlines()]
    assert headings == ["Held-out score", "Majority class", "Bag of words", "Views", "Chosen"]
    assert Model.load(files[1]).calibration
    for flags, c in (["-c", 3], 3), (["--no-tune"], 1):
        assert run("train", *files, *flags).stdout == ""
        model = Model.load(files[1])
        assert (model.training["c"], model.calibration) == (c, None)


def test_tiny_data_gets_a_fixed_setting():
    examples = [replace(each, target=1 if n < 2 else -1) for n, each in enumerate(noise(9, 0))]
    with pytest.warns(UserWarning, match="too few examples to tune on"):
        model = train(examples)
    assert (model.training["c"], model.threshold) == (10, -0.3)
    assert "held_out" not in model.training
    assert "held_out" in train(examples, tune=True).training


@pytest.mark.filterwarnings("ignore:there are only enough documents")
def test_a_few_sentences_are_tuned_on_if_they_have_many_words():
    examples = [
        replace(each, comment=f"doc=d{n % 4} sent=1 token={n}")
        for n, each in enumerate(make_examples(60))
    ]
    assert "held_out" in train(examples).training
    with pytest.warns(UserWarning, match="too few examples to tune on"):
        train(examples[:40])


def test_a_view_that_does_harm_is_dropped(monkeypatch):
    """The feature tells the class, and the trees drown it."""
    views = search.View("tree", "ptk", 3000), search.View("features", "linear")
    monkeypatch.setattr(tune, "starting_views", lambda examples: views)
    examples = [
        replace(each, vectors=[f"{1 if each.target > 0 else 2}:1 {n + 3}:1"])
        for n, each in enumerate(noise(150, 0))
    ]
    model = train(examples)
    assert model.training["views"]["tree"] == 0
    assert (model.kernel.spec, model.training["held_out"]) == ("linear", 1)
    assert model.training["interval"] == [pytest.approx(1 - 3 / 150), 1]


@pytest.mark.parametrize(
    ("room_for", "trees_tell_the_class", "keeps_trees"),
    [(200, False, True), (20, False, False), (20, True, True)],
)
def test_trees_must_earn_their_time_where_the_support_vectors_outgrow_memory(
    monkeypatch, room_for, trees_tell_the_class, keeps_trees
):
    monkeypatch.setattr(tune.Tuner, "_room", lambda self: 4 * room_for**2)
    examples = make_examples(200, noise=0.2)
    if trees_tell_the_class:
        blanks = [{"vectors": each.vectors} for each in noise(200, 0)]
    else:
        blanks = [{"trees": each.trees} for each in noise(200, 0)]
    examples = [replace(each, **blank) for each, blank in zip(examples, blanks, strict=True)]
    views = search.View("tree", "ptk"), search.View("features", "linear")
    monkeypatch.setattr(tune, "starting_views", lambda examples: views)
    assert train(examples).kernel.uses_trees == keeps_trees


def test_where_the_support_vectors_outgrow_memory_no_view_is_left_that_takes_hours(monkeypatch):
    monkeypatch.setattr(tune.Tuner, "_room", lambda self: 4 * 20**2)
    views = search.View("tree", "sptk"), search.View("pooled-words", "rbf@0:g=0.5", 2)
    monkeypatch.setattr(tune, "starting_views", lambda examples: views)
    assert train(make_examples(200, noise=0.2)).kernel.spec == "2*linear@0"


def test_the_decay_is_raised_where_only_distant_children_tell_the_class(monkeypatch):
    """The class is the order of two words that have three others between them."""
    monkeypatch.setattr(tune, "starting_views", lambda examples: (search.View("tree", "ptk"),))
    generator = random.Random(0)

    def example(target):
        between = " ".join(f"(w{generator.randrange(12)})" for _ in range(3))
        first, last = ("a", "b")[::target]
        return Example([f"(S ({first}) {between} ({last}))"], [], target)

    examples = [example(generator.choice([-1, 1])) for _ in range(60)]
    assert train(examples, measure="accuracy").kernel.spec == "ptk:l=0.8"


def test_noise_is_not_chased():
    records = [train(noise(100, seed), measure="accuracy").training for seed in range(8)]
    assert np.mean([each["held_out"] for each in records]) == pytest.approx(0.5, abs=0.04)
    assert sum(each["views"] == {"tree": 1, "features": 1} for each in records) >= 7
    assert sum(each["interval"][0] < 0.5 < each["interval"][1] for each in records) >= 7


def test_the_best_of_many_is_not_reported():
    listed = {"kernel": ["ptk", "sst", "linear", "rbf"], "c": [0.1, 1, 10], "tune": True}
    models = [train(noise(100, seed), measure="accuracy", **listed) for seed in range(8)]
    records = [model.training for model in models]
    best = np.mean([max(trial["score"] for trial in each["trials"]) for each in records])
    reported = np.mean([each["held_out"] for each in records])
    assert reported == pytest.approx(0.5, abs=0.04)
    assert best > reported + 0.04


def test_the_baselines_are_those_of_the_same_folds():
    examples = make_examples(200, ("a", "b", "c"), negative=False, noise=0.4)
    model = train(examples, measure="accuracy")
    record = model.training
    _, labels = find_classes(examples)
    gram, values = Kernel("linear").gram(examples), np.zeros((200, 3))
    chosen = model.kernel.gram(examples)
    c = record["c"] * (chosen.diagonal().mean() - chosen.mean()) / (1 - gram.mean())
    for fold in even_folds(find_ties(examples, labels), labels):
        for label in range(3):
            svm = SVC(kernel="precomputed", C=c, class_weight={True: record["cost_factor"]})
            svm.fit(gram[np.ix_(fold.train, fold.train)], labels[fold.train] == label)
            values[fold.test, label] = svm.decision_function(gram[np.ix_(fold.test, fold.train)])
    assert record["bag_of_words"] == pytest.approx(np.mean(values.argmax(1) == labels), abs=0.011)
    assert record["majority"] == np.bincount(labels).max() / 200


def test_each_kernel_is_computed_once(monkeypatch):
    computed = []
    monkeypatch.setattr(matrices, "require_moderate", lambda rows: computed.append(rows.spec))
    trials = train(make_examples(200, noise=0.3)).training["trials"]
    assert sorted(computed) == ["linear", "ptk", "ptk:l=0.2", "ptk:l=0.8"]
    assert len(trials) > 8


def test_large_data_is_searched_on_a_sample_and_scored_on_whole_folds(monkeypatch):
    monkeypatch.setattr(tune, "_LARGEST_SAMPLE", 400)
    monkeypatch.setattr(tune, "_ENOUGH_HELD_OUT", 450)
    monkeypatch.setattr(search, "_FEWEST_TO_DROP_EARLY", 100)
    examples = make_examples(1200, ("none", "a", "b"), noise=0.3)
    model = train(examples, threads=1)
    record = model.training
    assert {trial["examples"] for trial in record["trials"]} == {400, 1200}
    assert record["held_out_examples"] == 480
    plain = train(examples, model.kernel.spec, c=record["c"], cost_factor=record["cost_factor"])
    test = make_examples(2000, ("none", "a", "b"), seed=1, noise=0.3)
    np.testing.assert_allclose(
        model.decision_function(test), plain.decision_function(test), atol=0.01
    )
    assert record["interval"][0] < evaluate(test, model).f1 < record["interval"][1]
    assert train(examples, threads=2).training == record


def test_answers_in_groups_are_tuned_for_map():
    examples = [replace(each, qid=n // 8) for n, each in enumerate(make_examples(160))]
    record = train(examples).training
    assert record["measure"] == "map"
    assert record["majority"] < 0.75 < record["held_out"]


def test_every_example_can_have_a_held_out_value_though_the_sample_lacks_a_class(monkeypatch):
    monkeypatch.setattr(tune, "_LARGEST_SAMPLE", 300)
    monkeypatch.setattr(tune, "_ENOUGH_HELD_OUT", 100)
    examples = make_examples(900, ("none", "a"))
    _, labels = find_classes(examples)
    last = int(find_ties(examples, labels).texts.argmax())
    examples[last] = replace(examples[last], target=2, comment=f"{examples[last].comment} class=z")
    model, held_out = train_and_hold_out(examples)
    assert held_out.positions.tolist() == list(range(900))
    assert held_out.values.shape == (900, 2)
    assert held_out.values[last, 1] == -np.inf
    assert np.mean(model.classes.decode(held_out.values) == labels) > 0.9
