"""A guard against a slip in the arguments that would destroy an input file."""

from pathlib import Path

from svmtk_bridge.errors import InputError


def refuse_overwriting(output: Path, *inputs: Path) -> None:
    if output.is_file() and any(output.samefile(path) for path in inputs):
        raise InputError(f"{output}: this file is also an input; name another file to write")
