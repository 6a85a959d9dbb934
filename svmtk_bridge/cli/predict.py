"""`svmtk-bridge predict`."""

from pathlib import Path

import click

from svmtk_bridge import progress
from svmtk_bridge.cli import options
from svmtk_bridge.cli.overwriting import refuse_overwriting


@click.command()
@click.argument("examples", type=options.INPUT_FILE)
@click.argument("model", type=options.INPUT_FILE)
@click.option("-o", "--output", type=options.OUTPUT_FILE, required=True, help="The file to write.")
@click.option(
    "--format",
    "layout",
    type=click.Choice(["values", "tsv", "jsonl"]),
    help="values: a line for each example, with its decision value as svm_classify writes it, or "
    "with more than two classes the winner and its value. tsv: ids, the winner and all classes' "
    "values and, from a tuned model, probabilities. "
    "jsonl: the relations or tokens found.  [default: by the extension, or values]",
)
@click.option(
    "--threshold",
    type=float,
    metavar="T",
    help="The negative class wins where no value is above T.  [default: the model's]",
)
@options.threads
@options.encoding
@options.rer
def command(
    examples: Path,
    model: Path,
    output: Path,
    layout: str | None,
    threshold: float | None,
    threads: int | None,
    encoding: str,
    rer: bool,
) -> None:
    """Apply MODEL, from train, svmtk-learn or any svm_learn, to the file EXAMPLES."""
    from svmtk_bridge.examples import Notes, stream_examples
    from svmtk_bridge.models import Model, write_predictions

    refuse_overwriting(output, examples, model)
    with progress.shown():
        loaded = Model.load(model, threads=threads, encoding=encoding, rer=rer).with_threshold(
            threshold
        )
        notes = Notes()
        predictions = loaded.stream(stream_examples(examples, notes, encoding), notes)
        write_predictions(output, predictions, loaded.classes, layout)
