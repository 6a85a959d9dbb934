"""A guard against a slip in the arguments that would destroy an input file."""

from pathlib import Path

import click

from svmtk_bridge.files import never_reading, require_not_output


def refuse_overwriting(output: Path, *inputs: Path) -> None:
    """Refuse at once if `output` is among the `inputs`, and later if the command reads it."""
    click.get_current_context().with_resource(never_reading(output))
    for path in inputs:
        require_not_output(path)
