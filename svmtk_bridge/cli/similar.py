"""`svmtk-bridge similar`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from svmtk_bridge.applications import similar
from svmtk_bridge.applications.table_files import delimiter_of
from svmtk_bridge.cli import console, options
from svmtk_bridge.cli.overwriting import refuse_overwriting
from svmtk_bridge.examples import Choice, Example, read_chosen
from svmtk_bridge.files import STANDARD_OUTPUT


@click.command()
@click.argument("examples", type=options.INPUT_FILE)
@click.argument("queries", type=options.INPUT_FILE, required=False)
@click.option(
    "-o",
    "--output",
    type=options.OUTPUT_FILE,
    default=STANDARD_OUTPUT,
    help="A .csv or .tsv file; with --pair, text or .html.  [default: standard output]",
)
@click.option(
    "--top",
    type=click.IntRange(min=1),
    default=10,
    show_default=True,
    help="How many matches each query gets.",
)
@click.option("-k", "--kernel", "spec", help="The kernel.  [default: as the examples suggest]")
@click.option(
    "--idf/--no-idf",
    default=True,
    show_default=True,
    help="Weight the fragments of the kernel fragments by their rarity in EXAMPLES.",
)
@click.option(
    "--expand",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Compare each example together with its N nearest neighbours, to find more of its kind.",
)
@click.option(
    "--pair",
    type=(click.IntRange(min=1), click.IntRange(min=1)),
    metavar="QUERY MATCH",
    help="Show what these two share, side by side. They are numbered as in the table.",
)
@options.threads
@options.representations
@options.word_space
@options.encoding
def command(
    examples: Path,
    queries: Path | None,
    output: Path,
    top: int,
    spec: str | None,
    idf: bool,
    expand: int,
    pair: tuple[int, int] | None,
    threads: int | None,
    representations: tuple[str, ...],
    word_space: Path | None,
    encoding: str,
) -> None:
    """List the EXAMPLES that are most like each of QUERIES, or like each other."""
    if pair and expand:
        raise click.UsageError("--pair compares two examples alone; leave out --expand")
    refuse_overwriting(output, examples, queries or examples)
    if not pair:
        delimiter_of(output)
    with console.progress_beside(output):
        choice = Choice(representations, several_labels=True, word_space=word_space)
        collection = read_chosen(examples, encoding, choice)
        asking = collection
        if queries:
            asking = read_chosen(queries, encoding, replace(choice, like=collection))
        if pair:
            query = _numbered(asking, pair[0], queries or examples)
            match = _numbered(collection, pair[1], examples)
            index = similar.index_for(collection, asking, spec, threads, lists_fragments=True)
            similar.write_pair(output, similar.compare_pair(index, query, match, idf=idf))
            return
        index = similar.index_for(collection, asking, spec, threads)
        matches = index.similar(asking if queries else None, top, idf=idf, expand=expand)
        similar.write_matches(output, matches, asking, collection)
    if matches.scores.size and not matches.scores.any():
        console.note(f"every score is 0. Do the examples have what {index.kernel.spec} reads?")


def _numbered(examples: Sequence[Example], number: int, path: Path) -> Example:
    if number > len(examples):
        message = f"{path} has {len(examples):,} examples, and so no number {number:,}"
        raise click.BadParameter(message, param_hint="--pair")
    return examples[number - 1]
