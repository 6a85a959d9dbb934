"""`svmtk-bridge build-svmlight`."""

from pathlib import Path

import click

from svmtk_bridge import progress
from svmtk_bridge.cli import console, options


@click.command("build-svmlight")
@click.option(
    "--source",
    type=options.INPUT_PATH,
    metavar="DIR|TARBALL",
    help="The sources of SVM-light 6.02.  [default: fetched with pip, and checked]",
)
@click.option(
    "--prefix",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Put the programs into DIR/bin.  [default: beside svmtk-bridge]",
)
def command(source: Path | None, prefix: Path | None) -> None:
    """Build svm_learn and svm_classify with the kernel plugin.

    SVM-light is for non-commercial use only. Its sources are compiled unchanged, by the compiler
    in CC (default: cc) with any further flags in CFLAGS.
    """
    from svmtk_bridge.solvers.svmlight.building import LICENCE_NOTICE, build_svmlight

    console.result(f"{LICENCE_NOTICE}\n")
    with progress.shown():
        programs = build_svmlight(source, prefix)
    for program in programs:
        console.result(f"Built {program}")
