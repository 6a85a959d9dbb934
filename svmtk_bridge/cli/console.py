"""All that commands print. Control characters in users' text never reach the terminal."""

import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import click

from svmtk_bridge import progress
from svmtk_bridge.files import STANDARD_OUTPUT
from svmtk_bridge.quoting import printable


def result(text: object, end: str = "\n") -> None:
    """To standard output."""
    click.echo(harmless(text) + end, nl=False)


def status(text: object) -> None:
    """To standard error."""
    click.echo(harmless(text), err=True)


def note(text: object) -> None:
    """Something that is valid, but may not be meant."""
    status(f"Note: {text}")


def harmless(text: object) -> str:
    return printable(str(text), keep="\n\t")


def progress_beside(output: Path) -> AbstractContextManager[None]:
    """A progress bar, unless it would be drawn between the lines of the output."""
    return nullcontext() if output == STANDARD_OUTPUT and sys.stdout.isatty() else progress.shown()


def render(renderable: object) -> None:
    """A drawing or an explanation, in colour on a terminal."""
    from rich.console import Console
    from rich.segment import Segment, Segments

    console = Console(soft_wrap=True)
    options = console.options.update(no_wrap=True, overflow="ignore")
    parts = console.render(renderable, options)  # type: ignore[arg-type]
    console.print(Segments(Segment(harmless(part.text), part.style) for part in parts))
