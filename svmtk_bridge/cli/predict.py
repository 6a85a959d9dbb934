"""`svmtk-bridge predict`."""

from pathlib import Path

import click

from svmtk_bridge.cli import console, options
from svmtk_bridge.cli.overwriting import refuse_overwriting
from svmtk_bridge.cli.session import no_collections
from svmtk_bridge.files import STANDARD_OUTPUT


@click.command()
@click.argument("examples", type=options.INPUT_FILE)
@click.argument("model", type=options.INPUT_FILE)
@click.option(
    "-o",
    "--output",
    type=options.OUTPUT_FILE,
    default=STANDARD_OUTPUT,
    help="The file to write.  [default: standard output]",
)
@click.option(
    "--format",
    "layout",
    type=click.Choice(["values", "tsv", "jsonl", "semeval"]),
    help="values: a line for each example, with its decision value as svm_classify writes it, or "
    "with more than two classes the winner and its value. tsv: ids, the winner and all classes' "
    "values and, from a tuned model, probabilities. "
    "jsonl: the things found. semeval: the answer file for that task's scorer.  "
    "[default: by the extension, or values]",
)
@options.threshold
@options.scheduler
@options.threads
@options.representations
@options.encoding
@options.rer
def command(
    examples: Path,
    model: Path,
    output: Path,
    layout: str | None,
    threshold: float | None,
    scheduler: str | None,
    threads: int | None,
    representations: tuple[str, ...],
    encoding: str,
    rer: bool,
) -> None:
    """Apply MODEL, from train, svmtk-learn or any svm_learn, to the file EXAMPLES."""
    from svmtk_bridge.examples import Choice, Notes, stream_examples
    from svmtk_bridge.models import Model, write_predictions

    refuse_overwriting(output, examples, model)
    with console.progress_beside(output):
        with no_collections():
            loaded = Model.load(model, threads=threads, encoding=encoding, rer=rer)
        loaded = loaded.with_threshold(threshold)
        notes, choice = Notes(), Choice(representations, like=loaded.support, several_labels=True)
        stream = stream_examples(examples, notes, encoding, choice=choice)
        if scheduler is not None:
            from svmtk_bridge.applications.predict import on_cluster

            loaded = click.get_current_context().with_resource(on_cluster(loaded, scheduler))
        write_predictions(output, loaded.stream(stream), loaded.classes, layout)
