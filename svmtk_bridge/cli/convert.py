"""`svmtk-bridge convert`."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any, get_args

import click
from click.decorators import FC

from svmtk_bridge import progress
from svmtk_bridge.applications.convert import conversion_added, conversion_like, training_conversion
from svmtk_bridge.cli import console, options
from svmtk_bridge.cli.overwriting import refuse_overwriting
from svmtk_bridge.cli.session import no_collections
from svmtk_bridge.cluster import connect
from svmtk_bridge.conversion import read_word_classes, write_converted
from svmtk_bridge.conversion.recipe import CHOICES
from svmtk_bridge.corpora import FORMATS, Source
from svmtk_bridge.examples import Dialect
from svmtk_bridge.resources import usable_cores
from svmtk_bridge.structures import PARSERS


def _names(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    """Names between commas, from any number of uses of an option. `none` is the empty list."""
    names = [name.strip() for value in values for name in value.split(",") if name.strip()]
    return None if not values else [] if names == ["none"] else names


def _list_option(*declarations: str, help: str) -> Callable[[FC], FC]:
    return click.option(
        *declarations, metavar="NAME,...", multiple=True, callback=_names, help=help
    )


def _choice_option(key: str, help: str) -> Callable[[FC], FC]:
    return click.option(f"--{key}", type=click.Choice(CHOICES[key]), help=help)


@click.command("convert")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=options.INPUT_PATH)
@click.option(
    "--from",
    "corpus_format",
    type=click.Choice(list(FORMATS)),
    help="The format of the annotations. Only --like makes it needless.",
)
@click.option("-o", "--output", required=True, type=options.OUTPUT_FILE, help="The example file.")
@click.option(
    "--parses", multiple=True, type=options.INPUT_PATH, help="A CoNLL-U file, or a folder of them."
)
@click.option(
    "--parser",
    metavar="NAME|DIR",
    help=f"Or parse with this spaCy model, or with one of {', '.join(PARSERS)}.",
)
@_choice_option("task", "What an example is.  [default: the format's usual task]")
@click.option("--text", metavar="COLUMN", multiple=True, help="Twice for pairs.  [default: text]")
@click.option("--label", metavar="COLUMN", help="Or a CoNLL-U comment's key.  [default: label]")
@click.option("--group", metavar="COLUMN", help="Rank the rows within this, such as a question.")
@click.option("--only", type=options.INPUT_FILE, help="A file of the document names to convert.")
@click.option("--skip-bad", is_flag=True, help="Count annotations that do not fit, and go on.")
@options.encoding
@click.option(
    "--dialect",
    type=click.Choice(get_args(Dialect)),
    default="plugin",
    show_default=True,
    help="plugin for stock SVM-light, tk for SVM-light-TK.",
)
@click.option("--target", metavar="KEY", help="Take token labels from this key of the MISC column.")
@_choice_option(
    "classes",
    "What a class is. For texts, numbers is regression.  "
    "[default: binary for events, several where a text has a list, otherwise types]",
)
@click.option("--positive", metavar="CLASS", help="Make this class +1 and all others -1.")
@click.option(
    "--negative", metavar="CLASS", help="The label that means no class, such as O.  [default: none]"
)
@_choice_option(
    "tree",
    "For relations: features for path-dtk (the default), or roles for ptk. For texts: grct "
    "(sentences' default), lct, loct, shallow (pairs' default), or given. With --vectors: words, "
    "or for sentences lct.",
)
@_choice_option("mark", "How to mark the target.  [default: parent]")
@_choice_option("prune", "What to keep.  [default: ancestors-children; for relations, modifiers]")
@_list_option(
    "--decorate",
    help="Features below each word: pos, surface, lemma, semantic, parse (the default is these "
    "five), role, misc:KEY, or none. A features tree has none by default.",
)
@_list_option("--operations", help="Your own operations, from an installed package.")
@click.option("--directed/--undirected", default=None, help="A class per direction.  [default: on]")
@_list_option("--symmetric", help="Relation types that have no direction.")
@click.option(
    "--ordered", is_flag=True, default=None, help="Pairs in both orders, marked by their roles."
)
@click.option(
    "--implicit/--no-implicit", default=None, help="Keep implicit relations.  [default: on]"
)
@_list_option("--mention-types", help="Pair only these mentions; NAM is named-named.")
@_list_option(
    "--type-pairs", help="Pair only these entity types, as in Org:Person; or those `seen` related."
)
@click.option(
    "--blind/--no-blind",
    is_flag=True,
    default=None,
    help="Hide the mentions' names from --parser and the model.  [default: for ppi]",
)
@_list_option("--wordnet", help="Add WordNet's hypernym, supersense, or both.")
@click.option("--word-classes", "table", type=options.INPUT_FILE, help="Add classes from a table.")
@click.option(
    "--vectors",
    metavar="SOURCE",
    help="Give words vectors: from a Hugging Face encoder such as FacebookAI/roberta-base, a "
    "word2vec or GloVe text file, or spacy:NAME. They are written to OUTPUT.vectors.",
)
@click.option(
    "--layer", type=click.IntRange(min=1), help="The encoder's layer.  [default: two thirds up]"
)
@click.option(
    "--dimensions", type=click.IntRange(min=1), help="Of the word vectors.  [default: 128]"
)
@_list_option(
    "--views",
    help=f"Further vectors: {', '.join(CHOICES['views'])}, or none.  "
    "[default: those that suit the task and the vectors; none in the tk dialect]",
)
@_choice_option("precision", "The encoder's arithmetic.  [default: the fastest on this machine]")
@click.option(
    "--like",
    type=options.INPUT_FILE,
    help="Read and convert as for this example file or model: for a test set. "
    "--from, --parser and the columns may be overridden.",
)
@click.option(
    "--add-to",
    "earlier",
    metavar="EXAMPLES",
    type=options.INPUT_FILE,
    help="Read as with --like, and write these examples too: for more training data, in any "
    "format. A text that is in both keeps its new annotations.",
)
@click.option("--threads", type=click.IntRange(min=1), help="Cores to use.  [default: all]")
@options.scheduler
def command(
    inputs: tuple[Path, ...],
    corpus_format: str | None,
    output: Path,
    parses: tuple[Path, ...],
    parser: str | None,
    text: tuple[str, ...],
    label: str | None,
    group: str | None,
    only: Path | None,
    skip_bad: bool,
    encoding: str,
    dialect: Dialect,
    table: Path | None,
    like: Path | None,
    earlier: Path | None,
    threads: int | None,
    scheduler: str | None,
    **choices: Any,
) -> None:
    """Turn annotations and parses into an example file. An INPUT is a file or a folder."""
    refuse_overwriting(output, *inputs, *parses, *filter(None, (only, table, like, earlier)))
    if like and earlier:
        raise click.UsageError("--add-to converts like its file; leave out --like")
    like = like or earlier
    if not (corpus_format or like):
        raise click.UsageError("give --from FORMAT, or --like and a model or an example file")
    if choices["blind"] and not (parser or like):
        raise click.UsageError("--blind parses the sentences anew, so it needs --parser")
    word_classes = read_word_classes(table, encoding) if table else None
    source = Source(
        corpus_format or "",
        inputs,
        parses=parses,
        parser=parser,
        only=only,
        encoding=encoding,
        skip_bad=skip_bad,
        text=text,
        label=label,
        group=group,
    )
    chosen = {key: value for key, value in choices.items() if value is not None}
    if dialect == "tk" and not like:  # It has no room for the notes that a test set would need.
        chosen.setdefault("views", [])
    may_leave_cycles = parser or like or scheduler or choices["vectors"] or choices["operations"]
    with progress.shown():
        with (
            nullcontext() if may_leave_cycles else no_collections(),
            connect(scheduler) if scheduler else nullcontext() as cluster,
        ):
            if earlier:
                conversion = conversion_added(earlier, source, chosen, word_classes, cluster)
            elif like:
                conversion = conversion_like(like, source, chosen, word_classes, cluster)
            else:
                conversion = training_conversion(source, chosen, word_classes, cluster)
        write_converted(output, conversion, dialect, threads or usable_cores())
    console.status("\n".join(conversion.summary.lines()))
    for warning in conversion.summary.warnings(dialect):
        console.note(warning)
