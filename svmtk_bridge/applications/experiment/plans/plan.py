"""An experiment, as checked values."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from svmtk_bridge.conversion import Recipe, WordClasses

SOLVER_KEYS = {
    "libsvm": ("kernel", "c", "cost_factor"),
    "svmlight": ("kernel", "c", "cost_factor"),
    "liblinear": ("kernel", "c", "cost_factor"),
    "crfsuite": ("c1", "c2", "iterations", "cost_factor"),
}


@dataclass(frozen=True)
class Setting:
    """All that decides a model, besides its training documents."""

    recipe: Recipe
    solver: str
    kernel: str = "linear"
    c: float = 1.0
    cost_factor: float = 1.0
    c1: float = 0.0
    c2: float = 1.0
    iterations: int = 100

    def parameters(self) -> dict[str, Any]:
        """The solver, and the values that it reads."""
        return {key: getattr(self, key) for key in ("solver", *SOLVER_KEYS[self.solver])}


@dataclass(frozen=True)
class System:
    """A row of the tables. Tuning picks one of its settings."""

    name: str
    key: str
    """Where the file defines it, for messages."""
    settings: tuple[Setting, ...]
    points: tuple[Mapping[str, Any], ...]
    """For each setting, the values that it takes from the grid."""
    of: str | None = None
    """For an ablation, the system whose settings these mirror, and whose choice it follows."""


@dataclass(frozen=True)
class Source:
    """The files of the training part, or of the test part."""

    inputs: tuple[Path, ...]
    parses: tuple[Path, ...]
    only: Path | None


@dataclass(frozen=True)
class CrossValidation:
    folds: int
    repeats: int
    nested: bool
    """Whether each fold is tuned afresh, on its own training documents."""


@dataclass(frozen=True)
class Curve:
    systems: tuple[str, ...]
    percent: tuple[float, ...]
    repeats: int


@dataclass(frozen=True, kw_only=True)
class Plan:
    path: Path
    title: str
    seed: int
    measure: str
    corpus_format: str
    encoding: str
    skip_bad: bool
    train: Source
    test: Source | None
    word_classes: Mapping[str, WordClasses]
    """The tables that recipes name, by checksum."""
    systems: tuple[System, ...]
    """Ablations come last."""
    tuning_folds: int
    cross_validation: CrossValidation | None
    curve: Curve | None
    resamples: int
