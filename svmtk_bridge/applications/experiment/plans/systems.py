"""The [[system]] and [[ablation]] tables, and their grids."""

import math
import re
from collections.abc import Iterator
from itertools import product

from svmtk_bridge.applications.experiment.plans.plan import Setting, System
from svmtk_bridge.applications.experiment.plans.settings import (
    PARAMETERS,
    PLACEHOLDER,
    Keys,
    SettingReader,
    flat_keys,
)
from svmtk_bridge.applications.experiment.plans.table import Table, Value, unknown

MAX_GRID_POINTS = 10_000
_LONGEST_NAME = 60
_COMMON = ("name", "solver", *PARAMETERS, "recipe")


def read_systems(top: Table, reader: SettingReader) -> tuple[System, ...]:
    """The systems, and after them the ablations."""
    systems: list[System] = []
    keys_of: dict[str, list[Keys]] = {}
    for value in top.need("system").each():
        table = value.table((*_COMMON, "grid"))
        name = _name(table, systems)
        fixed = _fixed(table)
        found: dict[Setting, Keys] = {}
        for point in _points(table, fixed):
            found.setdefault(reader.read(table, {**fixed, **point}), point)
        points = tuple({key: v.raw for key, v in point.items()} for point in found.values())
        systems.append(System(name, value.key, tuple(found), points))
        keys_of[name] = [{**fixed, **point} for point in found.values()]
    for value in top.maybe("ablation", Value.each) or ():
        table = value.table((*_COMMON, "of"))
        of = table.need("of").choice(keys_of)
        base = next(system for system in systems if system.name == of)
        changes = _fixed(table)
        settings = tuple(reader.read(table, {**keys, **changes}) for keys in keys_of[of])
        if settings == base.settings:
            raise value.error(f'changes nothing in {of}; add a key such as recipe.mark = "none"')
        changed = {key: v.raw for key, v in changes.items()}
        points = tuple({**point, **changed} for point in base.points)
        systems.append(System(_name(table, systems), value.key, settings, points, of))
    return tuple(systems)


def file_stem(name: str) -> str:
    """A system's name, as any file system takes it."""
    return re.sub(r"[^\w+]+", "-", name.lower()).strip("-") or "system"


def _name(table: Table, earlier: list[System]) -> str:
    value = table.need("name")
    name = value.text()
    if len(name) > _LONGEST_NAME:
        raise value.expected(f"at most {_LONGEST_NAME} characters")
    for other in earlier:
        if file_stem(other.name) == file_stem(name):
            raise value.error(f"{other.key} is called {other.name}; choose a different name")
    return name


def _fixed(table: Table) -> dict[str, Value]:
    return {k: v for k, v in flat_keys(table).items() if k not in ("name", "grid", "of")}


def _points(table: Table, fixed: Keys) -> Iterator[Keys]:
    """Every combination within each of the system's grids."""
    count = 0
    for grid in table.given("grid", {}).each():
        axes = {name: value.each() for name, value in flat_keys(grid.table()).items()}
        kernels = axes.get("kernel") or ([fixed["kernel"]] if "kernel" in fixed else [])
        placeholders = sorted(
            {n for kernel in kernels for n in PLACEHOLDER.findall(str(kernel.raw))}
        )
        for name, value in flat_keys(grid.table()).items():
            if name in fixed:
                raise value.error(f"{fixed[name].key} fixes this already; keep one of the two")
            if name not in (*PARAMETERS, *placeholders) and not name.startswith("recipe."):
                known = unknown(name, (*PARAMETERS, "recipe", *placeholders))
                raise value.error(f"{known}; a kernel's own key needs {{{name}}} in the kernel")
        count += math.prod(map(len, axes.values()))
        if count > MAX_GRID_POINTS:
            raise grid.error(f"has {count:,} points, and the limit is {MAX_GRID_POINTS:,}")
        for values in product(*axes.values()):
            yield dict(zip(axes, values, strict=True))
