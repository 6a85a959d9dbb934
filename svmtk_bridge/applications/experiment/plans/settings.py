"""From the keys of one grid point to a checked setting."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from svmtk_bridge.applications.experiment.plans.files import Files
from svmtk_bridge.applications.experiment.plans.plan import SOLVER_KEYS, Setting
from svmtk_bridge.applications.experiment.plans.table import Table, Value
from svmtk_bridge.conversion import Recipe
from svmtk_bridge.errors import InputError, import_extra
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.solvers.svmlight.programs import find_program
from svmtk_bridge.trees.registry import find_operation

RECIPE = "recipe."
PARAMETERS = ("kernel", "c", "cost_factor", "c1", "c2", "iterations")
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
RECIPE_KEYS = tuple(each.name for each in fields(Recipe))

_TASK_KEYS = (
    "task",
    "target",
    "classes",
    "positive",
    "negative",
    "directed",
    "implicit",
    "mention_types",
)
_LINEAR = ("linear", "linear:n=0")

Keys = Mapping[str, Value]
"""Flat: `c`, `recipe.prune`, or the name of a placeholder in the kernel."""


def flat_keys(table: Table) -> dict[str, Value]:
    """A table's keys, with those of its own recipe spelled out."""
    keys = {name: value for name, value in table.items() if name != "recipe"}
    for name, value in table.given("recipe", {}).table(RECIPE_KEYS).items():
        if name in _TASK_KEYS:
            raise value.error(
                "this decides the examples and their classes, which all systems must share; "
                "set it under [recipe]"
            )
        keys[RECIPE + name] = value
    return keys


@dataclass(frozen=True)
class SettingReader:
    corpus_format: str
    shared: Keys
    """The keys of the [recipe] table."""
    files: Files

    def read(self, owner: Table, keys: Keys) -> Setting:
        recipe = self.recipe(owner.value, keys)
        named = keys.get("solver") or owner.given("solver", "libsvm")
        solver = named.choice(SOLVER_KEYS)
        _require_usable(named, recipe)
        values: dict[str, Any] = {}
        for name in filter(keys.__contains__, PARAMETERS):
            if name not in SOLVER_KEYS[solver]:
                known = ", ".join(SOLVER_KEYS[solver])
                raise keys[name].error(f"the solver {solver} has no such setting; it has {known}")
            values[name] = _parameter(name, keys)
        if solver in ("libsvm", "svmlight") and "kernel" not in values:
            owner.need("kernel")
        if solver == "liblinear" and values.get("kernel", "linear") not in _LINEAR:
            raise keys["kernel"].expected(f"{' or '.join(_LINEAR)}, since the solver is liblinear")
        return Setting(recipe, solver, **values)

    def recipe(self, owner: Value, keys: Keys) -> Recipe:
        own = {name.removeprefix(RECIPE): v for name, v in keys.items() if name.startswith(RECIPE)}
        given = {**self.shared, **own}
        values = {name: value.raw for name, value in given.items()}
        if "word_classes" in given:
            values["word_classes"] = self.files.table_checksum(given["word_classes"])
        try:
            recipe = Recipe.for_format(self.corpus_format, **values)
        except InputError as error:
            name, _, problem = str(error).partition(": ")
            raise given[name].error(problem) if name in given else owner.error(str(error)) from None
        for name in recipe.operations:
            with given["operations"].blamed():
                find_operation(name)
        return recipe


def _require_usable(solver: Value, recipe: Recipe) -> None:
    with solver.blamed():
        if solver.raw == "svmlight":
            find_program("svm_learn")
        elif solver.raw == "crfsuite":
            if recipe.task != "tokens":
                raise InputError("a CRF labels tokens, and this corpus has relations")
            import_extra("pycrfsuite", "experiments")


def _parameter(name: str, keys: Keys) -> object:
    value = keys[name]
    if isinstance(value.raw, list):
        raise value.expected(f"one value; to search several, write grid.{name} in a [[system]]")
    if name == "kernel":
        return _kernel(value, keys)
    if name == "iterations":
        return value.integer(1, 100_000)
    return value.number(zero=name in ("c1", "c2"))


def _kernel(template: Value, keys: Keys) -> str:
    def fill(match: re.Match[str]) -> str:
        if match[1] in ("solver", *PARAMETERS) or match[1] not in keys:
            raise template.error(
                f"{match[0]} has no values; give it a name of its own, and list them in the grid"
            )
        if type(keys[match[1]].raw) not in (int, float, str):
            raise keys[match[1]].expected("a number, or text in quotes")
        return str(keys[match[1]].raw)

    spec = PLACEHOLDER.sub(fill, template.text())
    with template.blamed():
        Kernel(spec)
    return spec
