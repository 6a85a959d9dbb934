from dataclasses import replace

import numpy as np
import pytest

from svmtk_bridge import ExampleFile, InputError, TreeKernelSVR
from svmtk_bridge.applications.train import train
from svmtk_bridge.evaluation import evaluate
from svmtk_bridge.examples import Miss, Notes
from tests.sample_examples import make_examples

pytestmark = pytest.mark.filterwarnings("ignore:.*was trained on")


def unnamed(examples):
    return [replace(example, comment="") for example in examples]


def test_classes_are_matched_by_name_not_by_number():
    examples = make_examples(90, ("none", "a", "b"), noise=0)
    renumbered = [replace(e, target=3 - e.target) if e.target > 0 else e for e in examples]
    assert evaluate(renumbered, train(examples, c=1)).f1 == 1


def test_two_classes_need_no_names_and_more_do():
    two, three = make_examples(40, noise=0), make_examples(40, ("none", "a", "b"))
    assert evaluate(unnamed(two), train(two, c=1)).accuracy == 1
    scores = evaluate(
        ExampleFile(two, Notes(misses=[Miss("d", "e", "event", "")])), train(unnamed(two), c=1)
    )
    assert list(scores.types) == ["1"]
    assert scores.micro.gold == scores.micro.correct + 1
    for test, training in (unnamed(three), three), (three, unnamed(three)):
        with pytest.raises(InputError, match="only one of the two files names its classes"):
            evaluate(test, train(training, c=1))
    with pytest.raises(InputError, match=r"knows only .* convert with `positive`"):
        evaluate(three, train(unnamed(two), c=1))


def test_a_class_that_the_model_never_saw_counts_against_recall():
    test = make_examples(30, ("none", "event", "new"))
    counts = evaluate(test, train(make_examples(40), c=1)).types["new"]
    assert (counts.correct, counts.gold) == (0, sum(example.target == 2 for example in test))


def test_unlabelled_examples_are_counted_and_not_scored():
    examples = make_examples(40)
    model, unlabelled = train(examples, c=1), [replace(e, target=0) for e in examples[:5]]
    scores = evaluate(examples + unlabelled, model)
    assert (scores.examples, scores.unlabelled) == (40, 5)
    with pytest.raises(InputError, match="nothing to score"):
        evaluate(unlabelled, model)


def test_the_signature_follows_data_recipe_and_settings():
    examples = make_examples(40)
    model = train(examples, c=1)
    signatures = [
        evaluate(examples, model).signature,
        evaluate(examples[1:], model).signature,
        evaluate(ExampleFile(examples, Notes({"tree": "roles"})), model).signature,
        evaluate(examples, train(examples[1:], c=1)).signature,
        evaluate(examples, train(examples, c=2)).signature,
        evaluate(examples, train(examples, cost_factor=2, c=1)).signature,
        evaluate(examples, train(examples, "sst", c=1)).signature,
    ]
    assert len(set(signatures)) == len(signatures)
    assert evaluate(examples, train(examples, threads=1, c=1)).signature == signatures[0]


def test_a_model_of_regression_gets_correlations():
    examples = unnamed(make_examples(20))
    fitted = TreeKernelSVR().fit(examples, [example.target for example in examples])
    targets = [example.target for example in examples]
    assert evaluate(examples, fitted).pearson == pytest.approx(
        np.corrcoef(targets, fitted.predict(examples))[0, 1]
    )


def test_classes_are_matched_whatever_their_letter_case_and_unknown_ones_are_named():
    model = train(make_examples(100, ("a", "b"), negative=False, noise=0), c=10)
    test = make_examples(30, ("A", "B", "Other"), seed=1, negative=False, noise=0)
    with pytest.warns(UserWarning, match="does not know these classes.*: Other$"):
        scores = evaluate(test, model)
    assert list(scores.types) == ["Other", "a", "b"]
    assert scores.types["a"].recall == scores.types["b"].recall == 1


def test_a_class_that_could_be_either_of_two_is_unknown():
    model = train(make_examples(100, ("CO", "Co"), negative=False, noise=0), c=10)
    test = make_examples(30, ("CO", "co"), seed=1, negative=False, noise=0)
    with pytest.warns(UserWarning, match="does not know these classes.*: co$"):
        scores = evaluate(test, model)
    assert (scores.types["CO"].recall, scores.types["co"].recall) == (1, 0)
