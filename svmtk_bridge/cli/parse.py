"""`svmtk-bridge parse`."""

from pathlib import Path
from typing import Any

import click

from svmtk_bridge import progress
from svmtk_bridge.cli import console, options
from svmtk_bridge.corpora import FORMATS, parse_corpus
from svmtk_bridge.quoting import counted
from svmtk_bridge.tasks import TASKS


@click.command("parse")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=options.INPUT_PATH)
@click.option(
    "--from",
    "format",
    type=click.Choice(["text", *FORMATS]),
    default="text",
    show_default=True,
    help="The format of the input.",
)
@click.option("-o", "--output", required=True, type=options.OUTPUT_FILE, help="The file to write.")
@click.option("--parser", metavar="NAME|DIR", help="The spaCy model, such as en_core_web_md.")
@click.option(
    "--task",
    type=click.Choice(list(TASKS)),
    help="What the parses are for. Only for relations does the parser see the mentions.  "
    "[default: the format's usual task]",
)
@click.option("--text-only", is_flag=True, help="Write the bare text, for another parser.")
@click.option("--text", metavar="COLUMN", multiple=True, help="Of a table.  [default: text]")
@click.option("--only", type=options.INPUT_FILE, help="A file with the names of the documents.")
@options.sentence_per_line
@click.option("--skip-bad", is_flag=True, help="Go on past faulty annotations and documents.")
@options.encoding
def command(
    inputs: tuple[Path, ...], format: str, output: Path, text_only: bool, **settings: Any
) -> None:
    """Parse text or a corpus to CoNLL-U with spaCy.

    An INPUT is a file or a folder. Give the output to `convert --parses`.
    """
    if text_only == bool(settings["parser"]):
        raise click.UsageError("give either --parser (such as en_core_web_md) or --text-only")
    with progress.shown():
        count = parse_corpus(format, inputs, output, **settings)
    unit = "paragraph" if text_only else "sentence"
    console.status(f"Wrote {counted(count, unit)} to {output}")
