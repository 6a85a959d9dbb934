"""`svmtk-bridge review`."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from svmtk_bridge import progress
from svmtk_bridge.applications import review
from svmtk_bridge.applications.label import Labeller
from svmtk_bridge.applications.label.outputs import SOURCES
from svmtk_bridge.applications.review import reports
from svmtk_bridge.applications.review.next_texts import (
    DEFAULT_TOP,
    require_classes,
    require_few_enough,
    tool_of,
)
from svmtk_bridge.applications.table_files import delimiter_of
from svmtk_bridge.applications.train import train
from svmtk_bridge.cli import console, options
from svmtk_bridge.cli.overwriting import refuse_overwriting
from svmtk_bridge.conversion import read_word_classes
from svmtk_bridge.conversion.converter import require_recipe
from svmtk_bridge.corpora.formats import TOOLS
from svmtk_bridge.examples import read_examples
from svmtk_bridge.files import STANDARD_OUTPUT
from svmtk_bridge.models import Model
from svmtk_bridge.quoting import counted
from svmtk_bridge.solvers.memory import DEFAULT_MEMORY_GB

_DOUBTS_PRINTED = 20


@click.command("review")
@click.argument("examples", type=options.INPUT_FILE)
@click.option(
    "-o",
    "--output",
    type=options.OUTPUT_FILE,
    help="A .csv or .tsv file; with --next, the file for the tool.  [default: print a list]",
)
@click.option(
    "--top",
    type=click.IntRange(min=1),
    help=f"How many to list.  [default: {_DOUBTS_PRINTED} doubts, or in a file all; "
    f"{DEFAULT_TOP} texts for --next]",
)
@click.option("-k", "--kernel", help="The kernel.  [default: as train chooses it]")
@click.option(
    "--next",
    "inputs",
    metavar="INPUT",
    multiple=True,
    type=options.INPUT_PATH,
    help="Choose what to label next from this file or folder, which is read as label reads it.",
)
@click.option(
    "--to",
    type=click.Choice(sorted(TOOLS)),
    help="The annotation tool.  [default: the one that EXAMPLES came from]",
)
@click.option(
    "--from", "format", type=click.Choice(SOURCES), help="INPUT's format.  [default: by its name]"
)
@click.option("--parser", metavar="NAME|DIR", help="The parser.  [default: that of EXAMPLES]")
@click.option("--parses", multiple=True, type=options.INPUT_PATH, help="INPUT's CoNLL-U parses.")
@click.option(
    "--text", metavar="COLUMN", multiple=True, help="Twice for pairs.  [default: that of EXAMPLES]"
)
@options.sentence_per_line
@click.option("--skip-bad", is_flag=True, help="Go on past faulty sentences and mentions.")
@options.tagger
@click.option(
    "--types",
    metavar="FROM=TO,...",
    multiple=True,
    callback=options.type_mapping,
    help="From INPUT's entity types to those of EXAMPLES.  [default: as they coincided there]",
)
@click.option("--word-classes", type=options.INPUT_FILE, help="The table that EXAMPLES used.")
@click.option("--vectors", metavar="SOURCE", help="Where their word vectors lie, if they moved.")
@click.option("--encoding", default="utf-8", show_default=True, help="The encoding of INPUT.")
@click.option(
    "--memory",
    type=options.POSITIVE,
    default=DEFAULT_MEMORY_GB,
    show_default=True,
    metavar="GB",
    help="The budget for training.",
)
@options.threads
def command(
    examples: Path,
    output: Path | None,
    top: int | None,
    kernel: str | None,
    inputs: tuple[Path, ...],
    memory: float,
    threads: int | None,
    **for_next: Any,
) -> None:
    """List the labels of EXAMPLES that are most likely wrong, or the texts to label --next."""
    if output:
        others = filter(None, [for_next["tagger"], for_next["word_classes"]])
        refuse_overwriting(output, examples, *inputs, *for_next["parses"], *others)
    training = {"kernel": kernel, "threads": threads, "memory": memory}
    if inputs:
        _offer_next(examples, inputs, output, top or DEFAULT_TOP, training, **for_next)
        return
    context = click.get_current_context()
    for option in context.command.params:
        name = str(option.name)
        if name in for_next and context.get_parameter_source(name) != ParameterSource.DEFAULT:
            raise click.UsageError(f"{option.opts[0]} is for --next INPUT")
    _list_doubts(examples, output, top, training)


def _list_doubts(
    examples: Path, output: Path | None, top: int | None, training: dict[str, Any]
) -> None:
    if output:
        delimiter_of(output)
    else:
        top = top or _DOUBTS_PRINTED
    with progress.shown():
        doubts = review.find_doubts(read_examples(examples), top=top, **training)
    if not doubts:
        console.status("Held-out decisions agree with every label")
    if output:
        review.write_doubts(output, doubts)
        console.status(f"Wrote {output}: {counted(len(doubts), 'doubt')}, the worst first")
    else:
        for line in reports.doubt_lines(doubts):
            console.result(line)


def _offer_next(
    path: Path,
    inputs: tuple[Path, ...],
    output: Path | None,
    top: int,
    training: dict[str, Any],
    *,
    to: str | None,
    tagger: Path | None,
    types: dict[str, str],
    word_classes: Path | None,
    vectors: str | None,
    **reading: Any,
) -> None:
    require_few_enough(top)
    with progress.shown():
        examples = read_examples(path)
        require_classes(require_recipe(examples.notes, str(path)))
        if output and not to:
            to = tool_of(examples.notes)
        table = read_word_classes(word_classes, reading["encoding"]) if word_classes else None
        labeller = Labeller(
            train(examples, **training),
            types=types,
            word_classes=table,
            warn=console.note,
            tagger=Model.load(tagger, threads=training["threads"]) if tagger else None,
            vectors=vectors,
        )
        texts = review.choose_next(labeller, examples, inputs, top, **reading)
    if to:
        review.write_next(labeller, texts, output or STANDARD_OUTPUT, to)
    else:
        for line in reports.next_lines(texts):
            console.result(line)
    if output:
        console.status(f"Wrote {output}: {counted(len(texts), 'text')} for {to}")
