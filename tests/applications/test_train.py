import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from svmtk_bridge import Example, ExampleFile, InputError, Kernel, evaluate
from svmtk_bridge.applications.train import train
from svmtk_bridge.conversion import Recipe, default_kernel
from svmtk_bridge.examples import Notes, StoredSentence
from svmtk_bridge.models import Classes
from tests.sample_examples import host_program, make_examples

CLASSES = ("none", "Kill(1,2)", "Kill(2,1)", "Work_For")


def test_each_class_is_trained_against_all_others_with_its_costs():
    examples = [replace(e, cost=1 + n % 2) for n, e in enumerate(make_examples(200, CLASSES))]
    test = make_examples(40, CLASSES, seed=1)
    model = train(examples, c=0.5, cost_factor=3)
    assert model.classes == Classes(CLASSES[1:], "none")
    kernel = Kernel("ptk+linear")
    for column, name in enumerate(CLASSES[1:]):
        y = [example.info["class"] == name for example in examples]
        expected = SVC(kernel="precomputed", C=0.5, class_weight={True: 3}, tol=1e-6)
        expected.fit(kernel.gram(examples), y, [example.cost for example in examples])
        np.testing.assert_allclose(
            model.decision_function(test)[:, column],
            expected.decision_function(kernel.gram(test, examples)),
            atol=0.01,
        )


def test_both_solvers_give_the_same_values():
    host_program("svm_learn")
    examples = [replace(e, cost=n % 3) for n, e in enumerate(make_examples(200, CLASSES))]
    embedded, host = (train(examples, c=2, cost_factor=2, solver=s) for s in ("libsvm", "svmlight"))
    np.testing.assert_allclose(
        host.decision_function(examples), embedded.decision_function(examples), atol=0.01
    )


def test_the_negative_class_wins_only_where_no_value_is_above_zero():
    values = np.array([[-1, -0.5], [0, -1], [0.1, 0.2], [0.1, -3]])
    assert Classes(("a", "b"), "none").choose(values) == ["none", "none", "b", "a"]
    assert Classes(("a", "b")).choose(values) == ["b", "a", "b", "a"]


def test_classes_are_matched_by_name_across_files_that_number_them_differently():
    examples = make_examples(100, ("a", "b", "c"), negative=False, noise=0)
    swapped = [replace(e, target=4 - e.target) for e in examples[50:]]
    model = train(examples[:50] + swapped, c=1)
    assert model.predict(examples) == [example.info["class"] for example in examples]


def test_unlabelled_examples_are_counted_and_left_out():
    examples = make_examples(60)
    with pytest.warns(UserWarning, match=r"left out: 7$"):
        model = train(examples + [replace(e, target=0) for e in make_examples(7, seed=1)], c=1)
    assert (model.training["examples"], model.training["unlabelled"]) == (60, 7)
    np.testing.assert_array_equal(model.coefficients, train(examples, c=1).coefficients)


def test_a_class_0_is_not_dropped_in_silence():
    examples = make_examples(60, ("a", "b", "c"), negative=False)
    examples = [replace(e, target=e.target - 1, comment="") for e in examples]
    zeros = sum(example.target == 0 for example in examples)
    with pytest.warns(UserWarning, match=f"left out: {zeros}. .*if it is a class, make it -1"):
        model = train(examples, c=1)
    with pytest.warns(UserWarning, match=f"{zeros} examples are not scored"):
        evaluate(examples, model)


def test_the_default_kernel_suits_the_examples():
    both = Example(("(NP dogs)",), ("1:1",))
    assert default_kernel([both]) == "ptk+linear"
    assert default_kernel([replace(both, vectors=())]) == "ptk"
    assert default_kernel([replace(both, trees=())]) == "linear"
    assert (
        default_kernel([replace(both, notes=Notes(Recipe(task="relations").to_dict()))])
        == "path-dtk+linear"
    )


def test_a_model_keeps_the_recipe_and_no_sentence():
    sentences = {(d, "1"): StoredSentence(d, "1", f"In {d}.", "parse") for d in ("d0", "other")}
    notes = Notes({"tree": "roles"}, {"nsubj"}, sentences)
    model = train(ExampleFile(make_examples(20), notes), c=1)
    assert model.notes == Notes({"tree": "roles"}, {"nsubj"})
    with pytest.raises(InputError, match="recipe conflicts"):
        model.predict(ExampleFile(make_examples(2), Notes({"mark": "none"})))


def test_prediction_streams_and_does_not_depend_on_the_chunks():
    model, test = train(make_examples(50), c=1), make_examples(2100, seed=1)
    source = iter(test)
    assert next(model.stream(source)).example is test[0]
    assert len(list(source)) > 1000
    np.testing.assert_array_equal(
        model.decision_function(test)[-3:], model.decision_function(test[-3:])
    )
    assert model.decision_function([]).shape == (0, 1)


def test_a_model_can_be_pickled_after_use():
    examples = make_examples(30)
    model = train(examples, c=1)
    values = model.decision_function(examples)
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.decision_function(examples), values)


@pytest.mark.parametrize("part", ["trees", "vectors"])
def test_input_without_what_the_model_compares_is_refused(part):
    examples = make_examples(30)
    with pytest.raises(InputError, match=f"no example has {part}"):
        train(examples, c=1).predict([replace(example, **{part: ()}) for example in examples])


def labelled(*labels):
    return [
        Example((f"(a b{n})",), (), target, comment, place=f"x.dat:{n}")
        for n, (target, comment) in enumerate(labels, 1)
    ]


TWO = labelled((1, ""), (-1, ""))


@pytest.mark.parametrize(
    ("examples", "settings", "message"),
    [
        ([], {}, "no examples"),
        (labelled((1, ""), (1, "")), {}, "x.dat: found only the class 1;"),
        (labelled((1, ""), (0, "")), {}, "0 means unlabelled"),
        (labelled((1, ""), (0.5, "")), {}, "x.dat:2: the target 0.5 is no class"),
        (labelled((1, ""), (-2, "")), {}, "x.dat:2: the target -2 is no class"),
        (labelled((1, "class=a"), (-1, "class=a")), {}, "x.dat:2: the class a has the target -1"),
        (labelled((1, "class=a"), (1, ""), (-1, "")), {}, "x.dat:2: this example has no class"),
        ([TWO[0], replace(TWO[1], cost=-1)], {}, "x.dat:2: the cost is -1"),
        ([TWO[0], replace(TWO[1], trees=("(a",))], {}, "x.dat:2"),
        (TWO, {"kernel": "linear"}, "compares features"),
        ([replace(e, vectors=("",)) for e in TWO], {"kernel": "poly"}, "compares features"),
        (TWO, {"kernel": "0*ptk"}, "0 on every example"),
        (TWO, {"kernel": "ptk@0+sst-bow@1:l=0.5"}, "sst-bow@1, .* the last is @0"),
        (
            [replace(e, trees=("",), vectors=("1:1",)) for e in TWO],
            {"kernel": "ptk+linear"},
            "trees",
        ),
        (
            [replace(e, trees=(), vectors=("1:1",)) for e in TWO],
            {"kernel": "ptk"},
            "compares trees",
        ),
        (TWO, {"c": float("nan")}, "C is nan"),
        (TWO, {"c": [1, 10]}, "`c` has 2 values; give one, or add `tune=True`"),
        (TWO, {"c": "1"}, "C is '1'"),
        (TWO, {"c": [1, -1], "tune": True}, "C is -1"),
        (TWO, {"kernel": ["ptk", "sst"], "c": 1}, "`kernel` has 2 values"),
        (TWO, {"folds": 3, "c": 1}, "`folds` is for tuning"),
        (TWO, {"folds": 1, "tune": True}, "`folds` is 1"),
        (TWO, {"measure": "F", "tune": True}, "unknown measure"),
        (TWO, {"measure": "map", "tune": True, "folds": 2}, "map needs groups"),
        (labelled(("yes", ""), ("no", "")), {}, "x.dat:1: the target 'yes' is no number"),
        (TWO, {"cost_factor": 0}, "cost factor is 0"),
        (TWO, {"solver": "smo"}, "libsvm or svmlight"),
    ],
)
def test_bad_input_is_refused(examples, settings, message):
    with pytest.raises(InputError, match=message):
        train(examples, **settings)
