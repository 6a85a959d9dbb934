"""`svmtk-bridge label`."""

from pathlib import Path
from typing import Any

import click

from svmtk_bridge import progress
from svmtk_bridge.applications.label import Labeller, label_files
from svmtk_bridge.applications.label.mentions import ENTITY_KEY
from svmtk_bridge.applications.label.outputs import OUTPUTS, SOURCES
from svmtk_bridge.cli import console, options
from svmtk_bridge.cli.overwriting import refuse_overwriting
from svmtk_bridge.conversion import read_word_classes
from svmtk_bridge.models import Model


def _mapping(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    types: dict[str, str] = {}
    for pair in filter(str.strip, ",".join(values).split(",")):
        tag, _equals, name = (part.strip() for part in pair.partition("="))
        if not (tag and name):
            raise click.BadParameter(f"found {pair!r}; write FROM=TO, such as GPE=Place")
        if types.setdefault(tag, name) != name:
            raise click.BadParameter(f"{tag} is given two types")
    return types


def _warn(warning: str) -> None:
    console.status(f"Warning: {warning}")


@click.command("label")
@click.argument("model", type=options.INPUT_FILE)
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=options.INPUT_PATH)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    help="The file to write, or the folder for TimeML and brat.",
)
@click.option(
    "--to",
    type=click.Choice(OUTPUTS),
    help="The output's format; examples is for show and explain.  "
    "[default: by the extension: .conllu, .tml, .jsonl, .dat]",
)
@click.option(
    "--from",
    "format",
    type=click.Choice(SOURCES),
    help="The input's format. A corpus gives the mentions for relations.  "
    "[default: text with --parser, otherwise conllu]",
)
@click.option("--parser", metavar="NAME|DIR", help="The spaCy model, such as en_core_web_md.")
@click.option(
    "--parses", multiple=True, type=options.INPUT_PATH, help="The CoNLL-U parses of a corpus."
)
@click.option(
    "--types",
    metavar="FROM=TO,...",
    multiple=True,
    callback=_mapping,
    help="From the input's entity types to the model's, such as PERSON=Peop,GPE=Loc.",
)
@click.option(
    "--entities",
    metavar="KEY",
    default=ENTITY_KEY,
    show_default=True,
    help="The MISC key with the entity tags.",
)
@click.option(
    "--key", metavar="KEY", help="The MISC key to write.  [default: the model's target, or Event]"
)
@click.option(
    "--word-classes", "table", type=options.INPUT_FILE, help="The table that training used."
)
@click.option("--only", type=options.INPUT_FILE, help="A file with the names of the documents.")
@click.option("--sentence-per-line", is_flag=True, help="Each line of plain text is a sentence.")
@click.option("--skip-bad", is_flag=True, help="Go on past faulty sentences and mentions.")
@options.threads
@options.encoding
def command(
    model: Path,
    inputs: tuple[Path, ...],
    output: Path,
    types: dict[str, str],
    entities: str,
    table: Path | None,
    threads: int | None,
    **settings: Any,
) -> None:
    """Apply MODEL to new text or CoNLL-U, by the recipe that it was trained with.

    An INPUT is a file or a folder.
    """
    refuse_overwriting(output, model, *inputs)
    with progress.shown():
        labeller = Labeller(
            Model.load(model, threads=threads),
            types=types,
            entities=entities,
            word_classes=read_word_classes(table, settings["encoding"]) if table else None,
            warn=_warn,
        )
        counts = label_files(labeller, inputs, output, **settings)
    console.status(
        f"Wrote {output}: {counts.found.total():,} found among {counts.candidates:,} candidates "
        f"in {counts.sentences:,} sentence{'s' * (counts.sentences != 1)}"
    )
    for name, number in counts.found.most_common():
        console.status(f"{number:>10,}  {name}")
