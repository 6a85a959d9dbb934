"""From input files to labelled output."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import tee
from pathlib import Path

from svmtk_bridge.applications.label.chain import Labelled
from svmtk_bridge.applications.label.inputs import input_source
from svmtk_bridge.applications.label.labeller import Labeller
from svmtk_bridge.applications.label.scoring import Scorer
from svmtk_bridge.cluster import Cluster, connect
from svmtk_bridge.conversion.corpus_file import as_written, write_batches
from svmtk_bridge.conversion.summary import syntax_errors
from svmtk_bridge.corpora import FORMATS, Document, Source, stream_documents
from svmtk_bridge.corpora.formats import TOOLS, WRITERS
from svmtk_bridge.corpora.listing import has_suffix, nothing_in
from svmtk_bridge.corpora.output import Output
from svmtk_bridge.corpora.remote_parser import parsing_on
from svmtk_bridge.corpora.spacy_parser import Parser
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.evaluation import Scores
from svmtk_bridge.examples import format_line
from svmtk_bridge.files import STANDARD_OUTPUT, StrPath, never_reading

EXAMPLES = "examples"
_IN_ORDER = sorted(WRITERS, key=lambda each: ("classes" in each.holds, len(each.holds), each.name))
OUTPUTS = (*dict.fromkeys(writer.name for writer in _IN_ORDER), EXAMPLES)
SOURCES = ("text", *FORMATS)
_FILE_FOR_EACH_DOCUMENT = {"timeml", "brat"}


@dataclass
class Counts:
    sentences: int = 0
    candidates: int = 0
    found: Counter[str] = field(default_factory=Counter)
    """By type."""
    scores: dict[str, Scores] = field(default_factory=dict)
    """If asked for: by task, the tagger's first."""


def label_files(
    labeller: Labeller,
    inputs: Sequence[StrPath],
    output: StrPath,
    *,
    format: str | None = None,
    to: str | None = None,
    parser: Parser | None = None,
    parses: Sequence[StrPath] = (),
    key: str | None = None,
    only: StrPath | None = None,
    sentence_per_line: bool = False,
    encoding: str = "utf-8",
    skip_bad: bool = False,
    score: bool = False,
    scheduler: str | None = None,
    text: str | Sequence[str] = (),
) -> Counts:
    """Label files or folders, and write the output whole or not at all.

    Parameters
    ----------
    labeller : the model and its settings.
    inputs : files or folders.
    output : a file, or for brat and TimeML a folder.
    format : "text" or a corpus format; by default what the input's name stands for.
    to : the output's format; by default what its extension says.
    parser, text : the spaCy pipeline and a table's columns; by default those of training.
    parses : CoNLL-U files with the parses of a corpus, in place of a parser.
    key : the MISC key that CoNLL-U output gets.
    sentence_per_line : whether each line of plain text is a sentence.
    score : whether to compare the findings with the input's own annotations.
    scheduler : the address of a Dask scheduler, whose workers then parse and decide.
    only, encoding, skip_bad : as for `read_corpus`.
    """
    source = input_source(
        labeller,
        inputs,
        format,
        parser,
        parses,
        only=only,
        encoding=encoding,
        skip_bad=skip_bad,
        sentence_per_line=sentence_per_line,
        text=text,
    )
    output, recipe = Path(output), labeller.recipe
    writers = {each.name: each for each in _IN_ORDER if recipe.rules.finds in each.holds}
    to = _output_format(to, output, source.format, [*writers, EXAMPLES])
    if key is not None and to != "conllu":
        raise InputError(f"{parameter('key')} names a key of the MISC column, so it is for CoNLL-U")
    if to == "brat":
        _refuse_folder_of(source.inputs, output)
    counts = Counts()
    scorers = _scorers(labeller, source.format) if score else []
    if scorers and source.format == "conllu":
        source = replace(source, target=recipe.target)
    with (
        never_reading(output),
        connect(scheduler) if scheduler else nullcontext() as cluster,
    ):
        source = parsing_on(cluster, source)
        results = _counted(labeller, source, cluster, counts, scorers, to == EXAMPLES)
        if to == EXAMPLES:
            batches = (
                as_written(each.examples.notes, map(format_line, each.examples))
                for _, labelled in results
                for each in labelled
            )
            write_batches(output, labeller.converter.notes(), batches)
        else:
            settings = output_settings(labeller, output, to, key)
            writers[to].write(settings, (document for document, _ in results))
    counts.scores = {scorer.recipe.task: scorer.scores() for scorer in scorers}
    for task, each in counts.scores.items():
        if not any(tally.gold for tally in each.types.values()):
            labeller.warn(f"the input has no gold {task} to score against")
    return counts


def output_settings(labeller: Labeller, path: Path, to: str, key: str | None = None) -> Output:
    """What the writer of the format `to` needs to know of the model."""
    recipe, reading = labeller.recipe, labeller.converter.reading
    tagged = recipe.rules.is_joint
    if key is None:
        key = recipe.target or ("Span" if tagged else "Event")
    return Output(
        path,
        key,
        typed=tagged or recipe.classes != "binary",
        tagged=tagged,
        finds=recipe.rules.finds,
        classes=labeller.model.classes.names,
        is_regression=labeller.model.classes.is_regression,
        has_probabilities=labeller.model.calibration is not None,
        is_filtered=labeller.chain.min_probability > 0,
        text_fields=reading.text if reading.format == to else (),
        label_field=reading.label if reading.format == to else "",
    )


def _scorers(labeller: Labeller, format: str) -> list[Scorer]:
    recipes = [each.converter.recipe for each in labeller.chain.stages]
    if labeller.recipe.rules.finds == "classes":
        raise InputError("a model of texts is scored by evaluate, on a file that convert wrote")
    if format == "text" or (format == "conllu" and not labeller.recipe.target):
        raise InputError(
            f"scoring needs annotated input; name its format with {parameter('format')}"
        )
    if format != "conllu":  # Its mentions are no tags in a MISC column.
        recipes = [replace(recipe, target=None) for recipe in recipes]
    return [Scorer(recipe, labeller.types) for recipe in recipes]


def _output_format(to: str | None, output: Path, format: str, choices: Sequence[str]) -> str:
    if output == STANDARD_OUTPUT:
        if to in _FILE_FOR_EACH_DOCUMENT:
            raise InputError(f"{to} is written as files; name a folder with {parameter('output')}")
        can_echo = format in {*choices} - _FILE_FOR_EACH_DOCUMENT - {*TOOLS}
        to = to or (format if can_echo else "jsonl")
    suffixes = [*((each.name, each.suffixes) for each in WRITERS), (EXAMPLES, (".dat",))]
    to = to or next((name for name, endings in suffixes if has_suffix(output, *endings)), "")
    if to not in choices:
        problem = f"{to} cannot hold this model's labels" if to in OUTPUTS else "unknown format"
        raise InputError(
            f"{output}: {problem}; choose one with {parameter('to')} {'|'.join(choices)}"
        )
    return to


def _refuse_folder_of(inputs: Iterable[StrPath], output: Path) -> None:
    """Refuse the input's own folder, where brat's files of the same names would replace it."""
    for path in map(Path, inputs):
        homes = (path.parent.resolve(), path.resolve().parent)
        if output.resolve().is_relative_to(path.resolve()) or (
            has_suffix(path, ".txt", ".ann") and output.resolve() in homes
        ):
            raise InputError(f"{output}: the input is there too; name another folder to write")


def _counted(
    labeller: Labeller,
    source: Source,
    cluster: Cluster | None,
    counts: Counts,
    scorers: Sequence[Scorer],
    needs_candidates: bool,
) -> Iterator[tuple[Document, Sequence[Labelled]]]:
    """Label the documents, adding to `counts` and the `scorers`. Warnings come after the last."""
    remarks: Counter[str] = Counter()
    # A table of texts has no mentions, and those of a corpus of events are no entities.
    row = FORMATS.get(source.format)
    given = row is not None and not row.has_events and row.task != "sentences"
    documents, annotated = tee(stream_documents(source, labeller.mention_role))
    for document, sentences in labeller.label_documents(documents, given=given, cluster=cluster):
        gold = next(annotated)
        for scorer in scorers:
            scorer.add(gold, sentences)
        remarks.update(document.remarks)
        remarks.update(
            syntax_errors(each.comment for labelled in sentences for each in labelled.examples)
        )
        counts.sentences += len(sentences)
        counts.candidates += sum(len(each.examples) for each in sentences)
        counts.found.update(found.type for each in sentences for found in each.found)
        if sentences:
            yield document, sentences
    for remark, count in (+remarks).items():
        labeller.warn(f"{remark}: {count:,}")
    if not counts.sentences:
        raise nothing_in(source.inputs)
    if not counts.candidates:
        reason = f"no sentence has {labeller.recipe.rules.wanted()}"
        if needs_candidates:
            raise InputError(f"nothing to write: {reason}")
        labeller.warn(f"there was nothing to decide: {reason}")
