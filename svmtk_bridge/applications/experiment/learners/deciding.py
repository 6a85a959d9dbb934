"""One machine for each class of the training examples, and the choice between them."""

from dataclasses import dataclass

import numpy as np

from svmtk_bridge.applications.experiment.dataset import NEGATIVE, Dataset
from svmtk_bridge.applications.experiment.jobs import Outcome
from svmtk_bridge.evaluation.folds import Split
from svmtk_bridge.solvers.problem import Floats, Indices


@dataclass(frozen=True, eq=False)
class Task:
    """A split as examples. It holds no label of a test example."""

    train: Indices
    test: Indices
    labels: Indices
    """Of the training examples."""

    @classmethod
    def of(cls, dataset: Dataset, split: Split) -> "Task":
        train = dataset.positions(split.train)
        return cls(train, dataset.positions(split.test), dataset.labels[train])

    @property
    def classes(self) -> list[int]:
        return sorted(set(self.labels.tolist()) - {NEGATIVE})

    def targets(self, label: int) -> Floats:
        return np.where(self.labels == label, 1.0, -1.0)

    def constant(self) -> Outcome | None:
        """The answer where there is nothing to learn, or nothing to predict."""
        seen = set(self.labels.tolist())
        if len(seen) > 1 and len(self.test):
            return None
        label = min(seen, default=NEGATIVE)
        value = -1 if label == NEGATIVE else 1
        labels = np.full(len(self.test), label)
        return Outcome(labels, labels, np.full(len(self.test), value, np.float32))

    def decide(self, values: Floats) -> Outcome:
        """As a model decides, from a row for each test example and a column for each class."""
        best, highest = np.array(self.classes)[values.argmax(axis=1)], values.max(axis=1)
        labels = np.where(highest > 0, best, NEGATIVE) if NEGATIVE in self.labels else best
        return Outcome(labels, best, highest.astype(np.float32))
