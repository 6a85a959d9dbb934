"""A model sums one chunk on other threads while the next one is read."""

import threading
from dataclasses import replace

import numpy as np
import pytest

from svmtk_bridge import InputError, Model, read_examples
from svmtk_bridge.kernels.sums import Sums
from svmtk_bridge.models import model as model_module


@pytest.fixture
def examples(formats, monkeypatch):
    monkeypatch.setattr(model_module, "_CHUNK_EXAMPLES", 5)
    return list(read_examples(formats / "model" / "v1.dat"))


def load(formats, threads):
    return Model.load(formats / "model" / "v1.model", threads=threads)


def test_threads_change_neither_the_order_nor_a_digit(formats, examples):
    predictions = list(load(formats, 2).stream(examples))
    assert [each.example for each in predictions] == examples
    expected = load(formats, 1).decision_function(examples)
    assert np.array_equal([each.values for each in predictions], expected)


def test_a_bad_example_leaves_no_thread_behind(formats, examples):
    before = threading.active_count()
    with pytest.raises(InputError, match="closing"):
        load(formats, 2).decision_function([*examples, "(a (b)"])
    assert threading.active_count() == before


def test_abandoned_sums_are_not_computed(formats, examples):
    model, is_abandoned = load(formats, 2), threading.Event()
    sums, queries = Sums(model.columns, model.coefficients.T), model.kernel.prepare(examples)
    assert sums(queries, is_abandoned).all()
    is_abandoned.set()
    assert not sums(queries, is_abandoned).any()


def test_predictions_can_be_kept_in_sets_and_copied(formats, examples):
    first, second = load(formats, 1).stream([examples[0], examples[0]])
    assert len({first, second, first}) == 2
    assert vars(replace(first, class_name="other")) == vars(first) | {"class_name": "other"}
