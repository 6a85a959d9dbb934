"""`svmtk-bridge experiment`."""

from pathlib import Path
from typing import Any

import click

from svmtk_bridge import progress
from svmtk_bridge.cli import console, options


@click.command()
@click.argument("file", metavar="FILE.toml", type=options.INPUT_FILE)
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for results, tables, plots and predictions.",
)
@click.option(
    "--data",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder that corpus paths start from.  [default: that of FILE.toml]",
)
@options.scheduler
@options.threads
@click.option(
    "--memory",
    type=options.POSITIVE,
    default=4,
    show_default=True,
    metavar="GB",
    help="The memory for training, here or on each worker. Less costs time.",
)
def command(file: Path, output: Path, **settings: Any) -> None:
    """Run the evaluation that FILE.toml describes, from corpus files to tables.

    A run that was stopped resumes from its finished parts when it is started again.
    """
    from svmtk_bridge.applications.experiment import run_experiment
    from svmtk_bridge.applications.experiment.reports.markup import summary

    with progress.shown():
        results = run_experiment(file, output, **settings)
    console.result(summary(results))
    work = results["work"]
    console.status(
        f"\nWrote {output / 'report.md'}: {work['fits']:,} fits in {work['jobs']:,} jobs, "
        f"of which {work['jobs_resumed']:,} were finished earlier"
    )
