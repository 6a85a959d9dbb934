"""The table of solvers, which `train`, the estimators, `svmtk-learn` and `experiment` all use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from svmtk_bridge.errors import InputError, import_extra
from svmtk_bridge.solvers import crfsuite, embedded, liblinear, libsvm, svmlight
from svmtk_bridge.solvers.problem import Problem, Solution
from svmtk_bridge.solvers.training_set import TrainingSet


@dataclass(frozen=True)
class Solver:
    solve: Callable[..., list[Solution]]
    """Takes a `TrainingSet`, problems over it, and the `options` by name."""
    library: str
    """The package whose version its results depend on."""
    keys: tuple[str, ...] = ("kernel", "c", "cost_factor")
    """The settings that it reads."""
    shares_rows: bool = False
    """Whether it keeps kernel rows from call to call, and gains from a problem's `start`."""
    makes_model: bool = True
    """False for a baseline, whose solutions have decisions but no coefficients."""
    kernels: tuple[str, ...] | None = None
    """The only kernels that it takes."""
    sequences: bool = False
    """Whether it needs each sentence's examples to be a sequence of words."""
    require: Callable[[], object] = lambda: None
    """Raises `ToolError` if it is not installed."""

    @property
    def options(self) -> tuple[str, ...]:
        """The settings that are no part of a problem or of the training set."""
        return tuple(key for key in self.keys if key not in Solver.keys)


def _on_rows(solve_all: Callable[..., list[Solution]], library: str) -> Solver:
    def solve(data: TrainingSet, problems: Sequence[Problem]) -> list[Solution]:
        return solve_all(
            data.rows,
            problems,
            tolerance=data.tolerance,
            threads=data.kernel.threads,
            planned=data.planned,
        )

    return Solver(solve, library, shares_rows=True)


SOLVERS = {
    "embedded": _on_rows(embedded.solve_all, "numpy"),
    "libsvm": _on_rows(libsvm.solve_all, "scikit-learn"),
    "svmlight": Solver(svmlight.solve, "numpy", require=lambda: svmlight.find_program("svm_learn")),
    "liblinear": Solver(
        liblinear.solve, "scikit-learn", makes_model=False, kernels=liblinear.KERNELS
    ),
    "crfsuite": Solver(
        crfsuite.solve,
        "python-crfsuite",
        ("c1", "c2", "iterations", "cost_factor"),
        makes_model=False,
        sequences=True,
        require=lambda: import_extra("pycrfsuite", "experiments"),
    ),
}
DEFAULT_SOLVER = "embedded"
MODEL_SOLVERS = tuple(name for name, solver in SOLVERS.items() if solver.makes_model)


def model_solver(name: str) -> Solver:
    """The solver of this name, which must be one that makes models."""
    if name not in MODEL_SOLVERS:
        *others, last = MODEL_SOLVERS
        raise InputError(f"unknown solver {name!r}; choose {', '.join(others)} or {last}")
    return SOLVERS[name]
