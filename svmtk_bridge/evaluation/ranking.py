"""Scores that need no threshold: how well values order examples, and how true probabilities are."""

import numpy as np
from numpy.typing import NDArray

from svmtk_bridge.arrays import Floats, Indices

Flags = NDArray[np.bool_]

_BINS = 10


def areas(values: Floats, right: Flags) -> tuple[float, float]:
    """The area under the ROC curve, and the average precision. Equal values are one cut."""
    _, cuts = np.unique(-values, return_inverse=True)
    hits, all_ = np.bincount(cuts, right), np.bincount(cuts)
    found, others = hits.cumsum(), all_ - hits
    auc = (others * (found - hits / 2)).sum() / (found[-1] * others.sum())
    return float(auc), float((hits * found / all_.cumsum()).sum() / found[-1])


def group_ranks(values: Floats, right: Flags, groups: Indices) -> tuple[float, float] | None:
    """The mean average precision and the mean reciprocal rank, over groups with both answers.

    Among equal values the wrong answers come first, so that the order of the lines gains nothing.
    """
    order = np.lexsort((right, -values, groups))
    figures = []
    for answers in np.split(right[order], np.flatnonzero(np.diff(groups[order])) + 1):
        if answers.any() and not answers.all():
            ranks = np.flatnonzero(answers) + 1
            figures.append(((np.arange(1, len(ranks) + 1) / ranks).mean(), 1 / ranks[0]))
    return tuple(np.mean(figures, axis=0).tolist()) if figures else None


def calibration_error(probabilities: Floats, right: Flags) -> float:
    """The gap between the probability of predictions and their accuracy, in ten equal bins."""
    bins = np.minimum(probabilities * _BINS, _BINS - 1).astype(np.intp)
    return float(np.abs(np.bincount(bins, probabilities - right)).sum() / len(right))
