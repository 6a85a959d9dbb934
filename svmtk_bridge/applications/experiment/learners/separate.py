"""The learners that share no kernel rows: SVM-light, LIBLINEAR and CRFsuite."""

import tempfile
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from svmtk_bridge.applications.experiment.dataset import NEGATIVE, Dataset
from svmtk_bridge.applications.experiment.jobs import Outcome
from svmtk_bridge.applications.experiment.learners.deciding import Task
from svmtk_bridge.applications.experiment.plans import Setting
from svmtk_bridge.errors import import_extra
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.solvers.problem import Floats, Indices
from svmtk_bridge.solvers.solvers import fit_machines

_LIBLINEAR_TOLERANCE = 0.01
_LIBLINEAR_PASSES = 20_000
_LEAST_PROBABILITY = 1e-300


def fit_svmlight(
    dataset: Dataset, task: Task, setting: Setting, threads: int, memory: float
) -> Outcome:
    machines = fit_machines(
        Kernel(setting.kernel, threads=threads),
        [dataset.examples[i] for i in task.train],
        [task.targets(label) for label in task.classes],
        c=setting.c,
        cost_factor=setting.cost_factor,
        solver="svmlight",
        threads=threads,
        memory=memory,
    )
    return task.decide(machines.decision_function([dataset.examples[i] for i in task.test]))


def fit_liblinear(dataset: Dataset, task: Task, settings: Sequence[Setting]) -> list[Outcome]:
    """The SVM of the kernel `linear`, but for the bias, which LIBLINEAR regularises too."""
    from sklearn.preprocessing import normalize
    from sklearn.svm import LinearSVC

    matrix = normalize(dataset.matrix) if settings[0].kernel == "linear" else dataset.matrix
    train, test = matrix[task.train], matrix[task.test]

    def values(setting: Setting, label: int) -> Floats:
        machine = LinearSVC(
            C=setting.c,
            loss="hinge",
            class_weight={1: setting.cost_factor, -1: 1},
            tol=_LIBLINEAR_TOLERANCE,
            max_iter=_LIBLINEAR_PASSES,
            random_state=0,
        )
        return np.asarray(machine.fit(train, task.targets(label)).decision_function(test))

    return [task.decide(np.column_stack([values(s, k) for k in task.classes])) for s in settings]


def fit_crf(dataset: Dataset, task: Task, settings: Sequence[Setting]) -> list[Outcome]:
    """One linear-chain CRF over each sentence's examples; the settings differ in cost factor.

    A token's decision value is log(cost factor * P(class) / P(negative)), from the marginals, so
    that the CRF can trade precision for recall as the SVMs do.
    """
    crfsuite = import_extra("pycrfsuite", "experiments")
    setting = settings[0]
    trainer = crfsuite.BaseTrainer(
        "lbfgs",
        {
            "c1": setting.c1,
            "c2": setting.c2,
            "max_iterations": setting.iterations,
            "feature.possible_states": True,
            "feature.possible_transitions": True,
        },
        verbose=False,
    )
    for sentence in _sentences(dataset, task.train):
        trainer.append(_items(dataset, sentence), list(map(str, dataset.labels[sentence])))
    labels = [*task.classes, *([NEGATIVE] if NEGATIVE in task.labels else [])]
    marginals = []
    with tempfile.TemporaryDirectory(prefix="svmtk-") as scratch:
        model = str(Path(scratch, "model"))
        trainer.train(model)
        tagger = crfsuite.Tagger()
        with tagger.open(model):
            for sentence in _sentences(dataset, task.test):
                tagger.set(_items(dataset, sentence))
                for position in range(len(sentence)):
                    marginals.append([tagger.marginal(str(k), position) for k in labels])
    odds = np.log(np.maximum(marginals, _LEAST_PROBABILITY))
    if NEGATIVE in labels:
        odds = odds[:, :-1] - odds[:, -1:]
    return [task.decide(odds + np.log(each.cost_factor)) for each in settings]


def _sentences(dataset: Dataset, positions: Indices) -> list[Indices]:
    return np.split(positions, np.flatnonzero(np.diff(dataset.sentences[positions])) + 1)


def _items(dataset: Dataset, sentence: Indices) -> list[dict[str, Any]]:
    """The SVMs' flat features, and a constant that serves as their bias does."""
    matrix = dataset.matrix
    return [
        dict(zip(map(str, matrix.indices[a:b].tolist()), matrix.data[a:b].tolist(), strict=True))
        | {"bias": 1.0}
        for a, b in pairwise(matrix.indptr[sentence[0] : sentence[-1] + 2].tolist())
    ]
