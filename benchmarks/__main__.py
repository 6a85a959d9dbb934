"""`python -m benchmarks`: runs the parts that are named, and prints their tables as Markdown."""

import platform
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

import click

from benchmarks import (
    budgets,
    commands,
    encoding,
    growth,
    inner_loop,
    programs,
    reading,
    release,
    subsequences,
    threads,
    tuning,
    values,
    vectors,
    whole_job,
)
from benchmarks.bench import Bench
from svmtk_bridge import __version__, native
from svmtk_bridge.cli.session import session
from svmtk_bridge.resources import usable_cores

_PARTS: dict[str, Callable[[Bench], None]] = {
    "values": values.run,
    "vectors": vectors.run,
    "encoding": encoding.run,
    "threads": threads.run,
    "subsequences": subsequences.run,
    "inner-loop": inner_loop.run,
    "questions": commands.run_questions,
    "timebank": commands.run_timebank,
    "unpruned": commands.run_unpruned,
    "tuning": tuning.run,
    "whole-job": whole_job.run,
    "experiment": tuning.run_experiment,
    "queries": tuning.run_queries,
    "release": release.run_commands,
    "release-plugin": release.run_plugin,
    "release-spans": release.run_spans,
    "budgets": budgets.run_timebank,
    "large": budgets.run_large,
    "noise": budgets.run_noise,
    "classes": budgets.run_classes,
    "growth": growth.run,
    "reading": reading.run,
    "programs": programs.run_training,
    "search": programs.run_search,
    "large-trees": programs.run_large_trees,
}
_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


def _processor() -> str:
    details = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    return found[1] if found else platform.machine()


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("parts", nargs=-1, type=click.Choice(list(_PARTS)))
@click.option("--data", type=_FOLDER, required=True, help="The folder of the corpora.")
@click.option("--peer", type=_FOLDER, help="The folder of SVM-light-TK's two programs.")
@click.option(
    "--earlier",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The svmtk-bridge command of release 0.1.0, for the parts that compare with it.",
)
@click.option(
    "--examples",
    type=click.IntRange(min=500),
    help="Train on TimeBank's first N examples.  [default: all, for which the peer needs long]",
)
def main(
    parts: tuple[str, ...],
    data: Path,
    peer: Path | None,
    earlier: Path | None,
    examples: int | None,
) -> None:
    """Time svmtk-bridge against SVM-light-TK. Without PARTS, all of them run."""
    if peer and not all((peer / name).is_file() for name in ("svm_learn", "svm_classify")):
        raise click.UsageError(f"{peer} must hold SVM-light-TK's svm_learn and svm_classify")
    best = native.instruction_sets()[-1]
    click.echo(f"svmtk-bridge {__version__} on {_processor()}, {usable_cores()} cores, {best}.")
    if not peer:
        click.echo("No --peer: the baseline is our own pair-at-a-time path, not SVM-light-TK.")
    with session(), tempfile.TemporaryDirectory() as work:
        bench = Bench(data, Path(work), peer, examples, earlier and earlier.absolute())
        for name in parts or _PARTS:
            _PARTS[name](bench)


if __name__ == "__main__":
    main()
