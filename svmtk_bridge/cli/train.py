"""`svmtk-bridge train`."""

from pathlib import Path
from typing import Any

import click

from svmtk_bridge import progress
from svmtk_bridge.cli import options
from svmtk_bridge.cli.overwriting import refuse_overwriting
from svmtk_bridge.cli.running import running
from svmtk_bridge.solvers.table import DEFAULT_SOLVER, MODEL_SOLVERS

_POSITIVE = click.FloatRange(min=0, min_open=True)


@click.command()
@click.argument("examples", type=options.INPUT_FILE)
@click.argument("model", type=options.OUTPUT_FILE)
@click.option(
    "-k",
    "--kernel",
    metavar="SPEC",
    help="The kernel, such as ptk+linear.  [default: the one that suits the file]",
)
@click.option(
    "-c", type=_POSITIVE, default=1, show_default=True, metavar="C", help="The cost of an error."
)
@click.option(
    "-j",
    "--cost-factor",
    type=_POSITIVE,
    default=1,
    show_default=True,
    metavar="COST",
    help="How much more an error on a positive example costs.",
)
@click.option(
    "--solver",
    type=click.Choice(MODEL_SOLVERS),
    default=DEFAULT_SOLVER,
    show_default=True,
    help="The embedded solver, LIBSVM, or SVM-light with the plugin.",
)
@options.threads
@click.option(
    "--memory",
    type=_POSITIVE,
    default=4,
    show_default=True,
    metavar="GB",
    help="The most memory to use. Less costs time, not accuracy.",
)
@options.encoding
def command(examples: Path, model: Path, encoding: str, **settings: Any) -> None:
    """Train a model on the file EXAMPLES, and write it to MODEL.

    With more than two classes, each is trained against all the others.
    """
    from svmtk_bridge.applications.train import train
    from svmtk_bridge.examples import read_examples
    from svmtk_bridge.examples.file import holds_examples
    from svmtk_bridge.files import replacing

    if holds_examples(model) and not model.samefile(examples):
        raise click.ClickException(
            f"{model}: this is an example file, and the model would replace it; name another file"
        )
    refuse_overwriting(model, examples)
    # Entered first, so that a place that cannot be written is found before the work.
    with replacing(model) as scratch, running(), progress.shown():
        progress.report("Reading examples")
        trained = train(read_examples(examples, encoding), **settings)
        trained.save(scratch)
    if unlabelled := trained.training["unlabelled"]:
        click.echo(f"Unlabelled examples (target 0), left out: {unlabelled:,}", err=True)
    classes = len(trained.classes.positive) + (trained.classes.negative is not None)
    click.echo(
        f"Wrote {model}: {trained.kernel.spec}, {classes} classes, {len(trained.support):,} "
        f"support vectors from {trained.training['examples']:,} examples",
        err=True,
    )
