"""LIBLINEAR: the SVM of the kernel `linear`, but for the bias, which it regularises too."""

from collections.abc import Sequence

import numpy as np

from svmtk_bridge.solvers.problem import Problem, Solution
from svmtk_bridge.solvers.training_set import TrainingSet

KERNELS = ("linear", "linear:n=0")

_TOLERANCE = 0.01
_PASSES = 20_000


def solve(data: TrainingSet, problems: Sequence[Problem]) -> list[Solution]:
    from sklearn.preprocessing import normalize
    from sklearn.svm import LinearSVC

    matrix = normalize(data.features) if data.kernel.spec == KERNELS[0] else data.features

    def solved(problem: Problem) -> Solution:
        svm = LinearSVC(loss="hinge", tol=_TOLERANCE, max_iter=_PASSES, random_state=0)
        rows = matrix if problem.columns is None else matrix[problem.columns]
        svm.fit(rows, problem.targets, sample_weight=problem.upper_bounds)
        return Solution(np.empty(0), -float(svm.intercept_[0]), svm.decision_function(matrix))

    return list(map(solved, problems))
