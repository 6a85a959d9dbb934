"""Tree kernel SVMs as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import assert_all_finite, check_consistent_length, column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Example
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.models.machines import Items, each_example
from svmtk_bridge.solvers.memory import DEFAULT_MEMORY_GB
from svmtk_bridge.solvers.problem import Floats
from svmtk_bridge.solvers.solvers import Solver, fit_machines


class _TreeKernelSVM(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self, kernel: str, C: float, tol: float, solver: Solver, threads: int | None, memory: float
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.tol = tol
        self.solver = solver
        self.threads = threads
        self.memory = memory

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.one_d_array = True
        tags.input_tags.string = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_machines")

    def _fit(
        self,
        examples: list[Example],
        targets: list[Floats],
        weights: Floats,
        epsilon: float | None = None,
    ) -> None:
        self._machines = fit_machines(
            Kernel(self.kernel, threads=self.threads),
            examples,
            targets,
            c=self.C,
            weights=weights,
            epsilon=epsilon,
            tolerance=self.tol,
            solver=self.solver,
            threads=self.threads,
            memory=self.memory,
        )
        self.support_vectors_ = self._machines.support
        self.dual_coef_ = self._machines.coefficients.T
        self.intercept_ = -self._machines.biases

    def _values(self, X: Items) -> Floats:
        check_is_fitted(self)
        values = self._machines.decision_function(_column(X))
        return values[:, 0] if values.shape[1] == 1 else values


class TreeKernelSVC(ClassifierMixin, _TreeKernelSVM):  # type: ignore[misc]
    """Classifies bracketed trees or `Example`s; with more than two classes, one against all.

    Parameters
    ----------
    kernel : a kernel specification, such as "ptk:l=0.3" or "sst+linear".
    C : the cost of a margin error.
    class_weight : None, "balanced", or a factor on C for each class.
    tol : the embedded solver's tolerance on the optimality conditions.
    solver : "libsvm" (embedded) or "svmlight".
    threads : the number of threads; by default all cores.
    memory : the budget of one fit, in GB.

    Attributes
    ----------
    classes_ : the sorted labels.
    support_vectors_ : the support vectors of all classes, as `Example`s.
    dual_coef_ : alpha * y, with a row for each class, or one row for `classes_[1]` of two.
    intercept_ : the constant of each row's decision function.
    """

    def __init__(
        self,
        kernel: str = "ptk",
        *,
        C: float = 1.0,
        class_weight: dict[Any, float] | str | None = None,
        tol: float = 1e-3,
        solver: Solver = "libsvm",
        threads: int | None = None,
        memory: float = DEFAULT_MEMORY_GB,
    ) -> None:
        super().__init__(kernel, C, tol, solver, threads, memory)
        self.class_weight = class_weight

    def fit(self, X: Items, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from the labels `y`. The targets of `Example`s are not read."""
        examples, labels, weights = _training_data(X, y, sample_weight)
        check_classification_targets(labels)
        classes, numbers = np.unique(labels, return_inverse=True)
        weights *= compute_class_weight(self.class_weight, classes=classes, y=labels)[numbers]
        if len(set(numbers[weights > 0])) < 2:
            raise InputError("training needs more than one class with a weight above zero")
        positive = [1] if len(classes) == 2 else range(len(classes))
        self._fit(examples, [np.where(numbers == k, 1.0, -1.0) for k in positive], weights)
        self.classes_ = classes
        return self

    def decision_function(self, X: Items) -> Floats:
        """A column for each class; for two classes, one value that is above 0 for `classes_[1]`."""
        return self._values(X)

    def predict(self, X: Items) -> NDArray[Any]:
        """The class with the highest decision value."""
        values = self._values(X)
        winners = (values > 0).astype(np.intp) if values.ndim == 1 else values.argmax(axis=1)
        return np.asarray(self.classes_[winners])


class TreeKernelSVR(RegressorMixin, _TreeKernelSVM):  # type: ignore[misc]
    """Support vector regression on bracketed trees or `Example`s.

    Errors up to `epsilon` cost nothing. The other parameters and the attributes are those of
    `TreeKernelSVC`.
    """

    def __init__(
        self,
        kernel: str = "ptk",
        *,
        C: float = 1.0,
        epsilon: float = 0.1,
        tol: float = 1e-3,
        solver: Solver = "libsvm",
        threads: int | None = None,
        memory: float = DEFAULT_MEMORY_GB,
    ) -> None:
        super().__init__(kernel, C, tol, solver, threads, memory)
        self.epsilon = epsilon

    def fit(self, X: Items, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from the values `y`. The targets of `Example`s are not read."""
        examples, values, weights = _training_data(X, y, sample_weight)
        self._fit(examples, [values.astype(np.float64)], weights, float(self.epsilon))
        return self

    def predict(self, X: Items) -> Floats:
        """The value of the regression function."""
        return self._values(X)


def _column(X: Items) -> Items:
    """The items of a table with one column; iterating over a data frame would give its headings."""
    shape = getattr(X, "shape", ())
    if len(shape) < 2:
        return X
    if shape[1:] != (1,):
        raise InputError(f"X has the shape {shape}; give one tree or Example for each sample")
    return list(np.asarray(X, dtype=object)[:, 0])


def _training_data(
    X: Items, y: ArrayLike, sample_weight: ArrayLike | None
) -> tuple[list[Example], NDArray[Any], Floats]:
    examples = list(each_example(_column(X)))
    if not examples:
        raise InputError("there are no examples to train on")
    targets = column_or_1d(y, warn=True)
    assert_all_finite(targets, input_name="y")
    check_consistent_length(examples, targets)
    weights = np.ones(len(examples)) if sample_weight is None else np.array(sample_weight, float)
    if weights.shape != (len(examples),) or not np.isfinite(weights).all() or weights.min() < 0:
        raise InputError("sample_weight must be one finite number, 0 or more, for each sample")
    if not weights.any():
        raise InputError("every sample weight is zero")
    return examples, targets, weights
