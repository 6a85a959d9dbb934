"""The [[system]] and [[ablation]] tables: from their grids to checked settings."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from svmtk_bridge.applications.experiment.plans.values import File, Text, Value
from svmtk_bridge.conversion import Recipe, WordClasses, read_word_classes
from svmtk_bridge.conversion.recipe import with_blinding
from svmtk_bridge.corpora import Source
from svmtk_bridge.errors import InputError
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.solvers.table import DEFAULT_SOLVER, SOLVERS
from svmtk_bridge.tasks import TASKS
from svmtk_bridge.trees.registry import find_operation

_MOST_GRID_POINTS = 10_000
_Name = Annotated[Text, Field(max_length=60)]
_Cost = Annotated[float, Field(gt=0, le=1e12, allow_inf_nan=False)]
_Penalty = Annotated[float, Field(ge=0, le=1e12, allow_inf_nan=False)]
_PARAMETERS: dict[str, Any] = {
    "kernel": Text,
    "c": _Cost,
    "cost_factor": _Cost,
    "c1": _Penalty,
    "c2": _Penalty,
    "iterations": Annotated[int, Field(ge=1, le=100_000)],
}
_COMMON = ("name", "solver", *_PARAMETERS, "recipe")
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_RECIPE_KEYS = tuple(each.name for each in fields(Recipe))
_TASK_KEYS = {key for task in TASKS.values() for key in task.keys}
_SHARED_KEYS = {"task", "classes", "positive", "negative", *_TASK_KEYS} - {"blind"}

Keys = dict[str, Value]
"""Flat: `c`, `recipe.prune`, or the name of a placeholder in the kernel."""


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
        return {key: getattr(self, key) for key in ("solver", *SOLVERS[self.solver].keys)}


@dataclass(frozen=True)
class System:
    """A row of the tables. Tuning picks one of its settings."""

    name: str
    source: Value
    settings: tuple[Setting, ...]
    points: tuple[Mapping[str, Any], ...]
    """For each setting, the values that it takes from the grid."""
    of: str | None = None
    """For an ablation, the system whose settings these mirror, and whose choice it follows."""

    @property
    def file_stem(self) -> str:
        return re.sub(r"[^\w+]+", "-", self.name.lower()).strip("-") or "system"


@dataclass
class SystemReader:
    top: Value
    corpus: Source
    implied: dict[str, Any]
    """The keys of a recipe that follow from the corpus."""
    word_classes: dict[Path, WordClasses] = field(default_factory=dict)

    def systems(self) -> tuple[System, ...]:
        """The systems, and after them the ablations."""
        systems: dict[str, System] = {}
        grids: dict[str, dict[Setting, tuple[Keys, Keys]]] = {}

        def add(table: Value, settings: Any, points: list[Keys], of: str | None = None) -> str:
            raw = tuple({key: value.raw for key, value in point.items()} for point in points)
            system = System(table["name"].read(_Name), table, tuple(settings), raw, of)
            other = systems.setdefault(system.file_stem, system)
            if other is not system:
                problem = f"{other.source.key} is called {other.name}; choose a different name"
                raise table["name"].error(problem)
            return system.name

        for table in self.top["system"].each():
            fixed = _flat(table, "grid")
            grid: dict[Setting, tuple[Keys, Keys]] = {}
            for point in _points(table["grid"], fixed):
                grid.setdefault(self._setting(table, fixed | point), (fixed, point))
            grids[add(table, grid, [point for _, point in grid.values()])] = grid
        for table in self.top["ablation"].each():
            changes, of = _flat(table, "of"), table["of"].choice(grids)
            settings = [
                self._setting(table, fixed | point | changes) for fixed, point in grids[of].values()
            ]
            if settings == list(grids[of]):
                raise table.error(f"changes nothing in {of}; add a key such as c = 10")
            add(table, settings, [point | changes for _, point in grids[of].values()], of)
        return tuple(systems.values())

    def _setting(self, table: Value, keys: Keys) -> Setting:
        recipe = self._recipe(table, keys)
        solver = keys["solver"].choice(SOLVERS) if "solver" in keys else DEFAULT_SOLVER
        row = SOLVERS[solver]
        with keys.get("solver", table).blamed():
            if row.sequences and not recipe.rules.is_sequence:
                raise InputError(f"a CRF labels tokens, and this corpus has {recipe.task}")
            row.require()
        values = {}
        for name in filter(keys.__contains__, _PARAMETERS):
            value = keys[name]
            if name not in row.keys:
                known = ", ".join(row.keys)
                raise value.error(f"the solver {solver} has no such setting; it has {known}")
            if isinstance(value.raw, list):
                raise value.expected(f"one value; to search several, write grid.{name}")
            values[name] = value.read(_PARAMETERS[name])
        if "kernel" in keys or row.makes_model:
            values["kernel"] = _kernel(keys.get("kernel", table["kernel"]), keys)
            if row.kernels and values["kernel"] not in row.kernels:
                raise keys["kernel"].expected(
                    f"{' or '.join(row.kernels)}, for the solver {solver}"
                )
        return Setting(recipe, solver, **values)

    def _recipe(self, table: Value, keys: Keys) -> Recipe:
        given = self.top["recipe"].table(_RECIPE_KEYS)
        needs_target = self.corpus.format == "conllu" and not self.corpus.label
        if needs_target != ("target" in given):
            raise self.top["recipe"]["target"].error(
                "the format conllu, and no other, needs this: the MISC key that holds the labels"
            )
        given |= {k.removeprefix("recipe."): v for k, v in keys.items() if k.startswith("recipe.")}
        values = self.implied | {name: value.raw for name, value in given.items()}
        if "word_classes" in given:
            values["word_classes"] = self._checksum(given["word_classes"])
        if values.get("blind") is True:
            self.top["corpus"]["parser"].read(Text)  # That refuses a missing parser by its key.
        if "vectors" in given:
            values |= _vectors(given["vectors"])
        try:
            recipe = Recipe.for_format(self.corpus.format, **values)
        except InputError as error:
            name, _, problem = str(error).partition(": ")
            raise given[name].error(problem) if name in given else table.error(error) from None
        for name in recipe.operations:
            with given["operations"].blamed():
                find_operation(name)
        return with_blinding(recipe, self.corpus.format, str(self.corpus.parser or ""))

    def _checksum(self, word_classes: Value) -> str | None:
        if word_classes.raw is False:
            return None
        path = word_classes.read(File)
        if path not in self.word_classes:
            with word_classes.blamed():
                self.word_classes[path] = read_word_classes(path, self.corpus.encoding)
        return self.word_classes[path].checksum


def _vectors(source: Value) -> dict[str, object]:
    """`false` is none. A name that is no path, by the rules for all paths here, is an encoder's."""
    if source.raw is False:
        return dict.fromkeys(("vectors", "layer", "dimensions", "precision", "revision"))
    try:
        return {"vectors": source.read(File)}
    except InputError:
        return {}


def _flat(table: Value, own_key: str | None = None) -> Keys:
    """The keys that make a setting, with those of the recipe spelled out."""
    keys = table.table((*_COMMON, own_key) if own_key else None)
    for name, value in table["recipe"].table(_RECIPE_KEYS).items():
        if name in _SHARED_KEYS:
            raise value.error(
                "this decides the examples and their classes, which all systems must share; "
                "set it under [recipe]"
            )
        keys[f"recipe.{name}"] = value
    dropped = ("recipe", own_key, "name") if own_key else ("recipe",)
    return {name: value for name, value in keys.items() if name not in dropped}


def _points(grids: Value, fixed: Keys) -> Iterator[Keys]:
    """Every combination within each of a system's grids."""
    count = 0
    if grids.raw is None:
        yield {}
    for grid in grids.each():
        keys = _flat(grid)
        placeholders = _PLACEHOLDER.findall(str((fixed | keys).get("kernel", grid["kernel"]).raw))
        for name, value in keys.items():
            if name in fixed:
                raise value.error(f"{fixed[name].key} fixes this already; keep one of the two")
            if name not in (*_PARAMETERS, *placeholders) and not name.startswith("recipe."):
                hint = f"; a kernel's own key needs {{{name}}} in the kernel"
                raise value.unknown([*_PARAMETERS, "recipe", *sorted(set(placeholders))], hint)
        axes = [value.each() for value in keys.values()]
        count += math.prod(map(len, axes))
        if count > _MOST_GRID_POINTS:
            raise grid.error(f"has {count:,} points, and the limit is {_MOST_GRID_POINTS:,}")
        yield from (dict(zip(keys, values, strict=True)) for values in product(*axes))


def _kernel(template: Value, keys: Keys) -> str:
    def fill(match: re.Match[str]) -> str:
        if match[1] in _COMMON or match[1] not in keys:
            raise template.error(
                f"{match[0]} has no values; give it a name of its own, and list them in the grid"
            )
        if type(keys[match[1]].raw) not in (int, float, str):
            raise keys[match[1]].expected("a number, or text in quotes")
        return str(keys[match[1]].raw)

    spec = _PLACEHOLDER.sub(fill, template.read(Text))
    with template.blamed():
        Kernel(spec)
    return spec
