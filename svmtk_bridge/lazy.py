"""Packages that import their modules on first use, so that commands start quickly."""

from collections.abc import Callable, Collection, Sequence
from importlib import import_module
from typing import Any


def on_first_use(
    package: str, names: Collection[str], modules: Sequence[str]
) -> Callable[[str], Any]:
    """A package's `__getattr__`, which takes each of `names` from the first module that has it."""

    def find(name: str) -> Any:
        if name in names:
            for module in modules:
                members = vars(import_module(module, package))
                if name in members:
                    return members[name]
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
