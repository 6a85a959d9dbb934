"""The errors that a user can put right. The command line shows them without a traceback."""

from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """Bad input or a bad setting. The message says where, what was found, and what to do."""


class ToolError(RuntimeError):
    """An outside program or an optional package is missing, or failed."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that comes with an optional extra, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ToolError(
            f"this needs the package {module.partition('.')[0]}, which cannot be imported "
            f"({error}); in the svmtk-bridge checkout, run: pip install '.[{extra}]'"
        ) from error
