"""CRFsuite: one linear-chain CRF over each sentence's examples, on their flat features.

The problems on the same examples are the classes of one CRF. A token's decision value is
log(cost factor * P(class) / P(negative)), from the marginals, so that the CRF can trade precision
for recall as the SVMs do.
"""

import tempfile
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from svmtk_bridge.arrays import Floats, Indices
from svmtk_bridge.errors import import_extra
from svmtk_bridge.models.classes import NEGATIVE
from svmtk_bridge.solvers.problem import Problem, Solution
from svmtk_bridge.solvers.training_set import TrainingSet

_LEAST_PROBABILITY = 1e-300


def solve(
    data: TrainingSet, problems: Sequence[Problem], *, c1: float, c2: float, iterations: int
) -> list[Solution]:
    """The problems must have the same training examples."""
    columns = problems[0].columns
    assert columns is not None
    labels = np.full(len(data.examples), NEGATIVE)
    numbers: dict[bytes, int] = {}
    own = [numbers.setdefault(problem.targets.tobytes(), len(numbers)) for problem in problems]
    for number, problem in zip(own, problems, strict=True):
        labels[columns[problem.targets > 0]] = number
    names = [*range(len(numbers)), *([NEGATIVE] if NEGATIVE in labels[columns] else [])]
    settings = {"c1": c1, "c2": c2, "max_iterations": iterations}
    odds = np.log(
        np.maximum(_marginals(data, columns, labels, names, settings), _LEAST_PROBABILITY)
    )
    if NEGATIVE in names:
        odds -= odds[:, -1:]

    def solved(number: int, problem: Problem) -> Solution:
        positive, bounds = problem.targets > 0, problem.upper_bounds
        bias = -float(np.log(bounds[positive].mean() / bounds[~positive].mean()))
        return Solution(np.empty(0), bias, odds[:, number] - bias)

    return list(map(solved, own, problems))


def _marginals(
    data: TrainingSet, columns: Indices, labels: Indices, names: list[int], settings: dict[str, Any]
) -> Floats:
    crfsuite = import_extra("pycrfsuite", "experiments")
    settings = {**settings, "feature.possible_states": True, "feature.possible_transitions": True}
    trainer = crfsuite.BaseTrainer("lbfgs", settings, verbose=False)
    for sentence in _sentences(data, columns):
        trainer.append(_items(data, sentence), list(map(str, labels[sentence])))
    marginals = []
    with tempfile.TemporaryDirectory(prefix="svmtk-") as scratch:
        model = str(Path(scratch, "model"))
        trainer.train(model)
        tagger = crfsuite.Tagger()
        with tagger.open(model):
            for sentence in _sentences(data, np.arange(len(labels))):
                tagger.set(_items(data, sentence))
                for position in range(len(sentence)):
                    marginals.append([tagger.marginal(str(name), position) for name in names])
    return np.array(marginals)


def _sentences(data: TrainingSet, positions: Indices) -> list[Indices]:
    assert data.sentences is not None
    return np.split(positions, np.flatnonzero(np.diff(data.sentences[positions])) + 1)


def _items(data: TrainingSet, sentence: Indices) -> list[dict[str, Any]]:
    """The SVMs' flat features, and a constant that serves as their bias does."""
    matrix = data.features
    return [
        dict(zip(map(str, matrix.indices[a:b].tolist()), matrix.data[a:b].tolist(), strict=True))
        | {"bias": 1.0}
        for a, b in pairwise(matrix.indptr[sentence[0] : sentence[-1] + 2].tolist())
    ]
