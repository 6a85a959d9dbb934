"""`svmtk-bridge explain`."""

import json
from dataclasses import replace
from pathlib import Path

import click

from svmtk_bridge import progress
from svmtk_bridge.applications.explain import Explainer, Explanation, write_error_page
from svmtk_bridge.applications.explain.class_fragments import ClassFragments
from svmtk_bridge.applications.explain.error_page import DEFAULT_LIMIT
from svmtk_bridge.cli import console, options, selection
from svmtk_bridge.cli.overwriting import refuse_overwriting
from svmtk_bridge.examples import Choice, read_chosen
from svmtk_bridge.models import Model


@click.command("explain")
@click.argument("examples", metavar="[EXAMPLES] MODEL", type=options.INPUT_FILE)
@click.argument("model", metavar="", required=False, type=options.INPUT_FILE)
@selection.number
@selection.where
@click.option(
    "--class",
    "class_name",
    metavar="NAME",
    help="The class whose value to explain.  [default: the one with the highest]",
)
@click.option(
    "--top",
    type=click.IntRange(1, 1000),
    default=10,
    show_default=True,
    metavar="N",
    help="How many features, fragments and support vectors to list.",
)
@click.option(
    "--min-nodes",
    type=click.IntRange(min=1),
    default=2,
    show_default=True,
    metavar="N",
    help="List only fragments of this many nodes or more.",
)
@click.option(
    "--training",
    type=options.INPUT_FILE,
    help="The example file that MODEL was trained on, to quote the support vectors' sentences.",
)
@click.option("--json", "as_json", is_flag=True, help="Print all parts as one JSON object.")
@click.option(
    "--html", type=options.OUTPUT_FILE, help="Write a page that explains the errors on EXAMPLES."
)
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"The most errors that the page explains.  [default: {DEFAULT_LIMIT}]",
)
@options.threads
@options.representations
@options.encoding
@options.rer
def command(
    examples: Path,
    model: Path | None,
    number: int | None,
    where: dict[str, str],
    class_name: str | None,
    top: int,
    min_nodes: int,
    training: Path | None,
    as_json: bool,
    html: Path | None,
    limit: int | None,
    threads: int | None,
    representations: tuple[str, ...],
    encoding: str,
    rer: bool,
) -> None:
    """Split MODEL's decision on one example of the file EXAMPLES into parts that add up.

    With --html, do so for the examples that it gets wrong. Without EXAMPLES, list the fragments
    that weigh most for each class.
    """
    if model is None and (html or limit or number or where or training):
        raise click.UsageError("--html, --limit, -n, --where and --training need EXAMPLES")
    if html and (number or where or class_name or as_json):
        raise click.UsageError("--html takes all errors; leave out -n, --where, --class and --json")
    if limit and not html:
        raise click.UsageError("--limit is for --html; to shorten the lists, use --top")
    if html and model:
        refuse_overwriting(html, examples, model)
    loaded = Model.load(model or examples, threads=threads, encoding=encoding, rer=rer)
    choice = Choice(representations, like=loaded.support)
    trained = read_chosen(training, encoding, choice) if training else ()
    explainer = Explainer(loaded, training=trained, top=top, min_nodes=min_nodes)
    if model is None:
        with progress.shown():
            classes = explainer.class_fragments(class_name)
        _show(classes, as_json)
        return
    file = read_chosen(examples, encoding, replace(choice, several_labels=not html))
    if html:
        with progress.shown():
            shown, total = write_error_page(html, explainer, file, limit=limit or DEFAULT_LIMIT)
        console.status(f"Wrote {html}: {shown:,} of {total:,} errors explained")
    else:
        example = selection.chosen(file, number, where, examples)
        _show(explainer.explain_among(file, example, class_name), as_json)


def _show(explanation: Explanation | ClassFragments, as_json: bool) -> None:
    if as_json:
        console.result(json.dumps(explanation.as_dict(), indent=2))
    else:
        console.render(explanation)
