"""`svmtk-bridge check`."""

from pathlib import Path

import click

from svmtk_bridge import progress
from svmtk_bridge.cli import console, options


@click.command("check")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.INPUT_FILE)
@click.option("-k", "--kernel", metavar="SPEC", help="Also try this kernel on each example.")
@options.representations
@options.encoding
def command(
    files: tuple[Path, ...], kernel: str | None, representations: tuple[str, ...], encoding: str
) -> None:
    """List every problem of an example, model or CoNLL-U file, and summarise what it holds.

    The status is 1 if there is a problem. A note marks what is valid but may not be meant.
    """
    from svmtk_bridge.applications.check import check

    failed = False
    for number, file in enumerate(files):
        with progress.shown():
            report = check(file, kernel, encoding, representations=representations)
        console.result(f"\n{report}" if number else str(report))
        failed = failed or bool(report.problems)
    if failed:
        raise SystemExit(1)
