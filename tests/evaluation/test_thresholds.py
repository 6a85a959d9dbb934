"""The threshold that held-out values lead to."""

import numpy as np
from scipy.stats import norm

from svmtk_bridge.evaluation.answers import AnswerKey
from svmtk_bridge.models import Classes
from svmtk_bridge.tasks.tokens import Tokens

SHARE, DISTANCE = 0.12, 2.5
"""Of the positive examples, and between the means of their values and of the others'."""


def true_f(threshold):
    found, wrong = SHARE * norm.sf(threshold - DISTANCE), (1 - SHARE) * norm.sf(threshold)
    return 2 * found / (found + wrong + SHARE)


def thresholds(size, seed):
    """Ours, and the cut with the best F on the same values."""
    is_positive = np.arange(size) < SHARE * size
    values = np.random.RandomState(seed).normal(size=size) + DISTANCE * is_positive
    key = AnswerKey(Tokens, Classes(("event",), "none"), np.where(is_positive, 0, -1))
    order = np.argsort(-values)
    last = np.argmax(np.cumsum(is_positive[order]) / (np.arange(1, size + 1) + is_positive.sum()))
    return key.best_threshold(values[:, None], "f1"), values[order[last : last + 2]].mean()


def test_with_few_examples_it_does_better_than_the_best_cut():
    ours, best_cut = true_f(np.array([thresholds(100, seed) for seed in range(100)])).mean(axis=0)
    assert ours > best_cut + 0.005


def test_with_many_it_comes_to_the_true_optimum():
    ours, _ = thresholds(20_000, 0)
    assert true_f(ours) > true_f(np.linspace(0, 3, 301)).max() - 0.002


def test_values_that_are_packed_far_below_zero_are_still_divided():
    is_positive = np.arange(100) < 10
    values = -1 + 0.001 * (np.random.RandomState(0).normal(size=100) + DISTANCE * is_positive)
    key = AnswerKey(Tokens, Classes(("event",), "none"), np.where(is_positive, 0, -1))
    for measure in "f1", "accuracy":
        assert 5 <= np.sum(values > key.best_threshold(values[:, None], measure)) <= 20
