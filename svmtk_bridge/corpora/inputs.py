"""From a source's files to its selected, named documents, before any parse."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from svmtk_bridge import progress
from svmtk_bridge.corpora.advice import advising, format_advice
from svmtk_bridge.corpora.copies import merge_input
from svmtk_bridge.corpora.document import Relation
from svmtk_bridge.corpora.formats import FORMATS, TEXT, Format, format_named, format_of
from svmtk_bridge.corpora.listing import (
    CONLLU_SUFFIXES,
    distinct,
    file_names,
    find_files,
    has_suffix,
    nothing_in,
)
from svmtk_bridge.corpora.projection import skipped
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Span, Standoff
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.files import read_text


def read_standoffs(source: Source) -> Iterator[Standoff]:
    """Faults in the options and the files' names show at once, and the rest as it is read."""
    row = TEXT if source.format == "text" else format_named(source.format)
    if source.sentence_per_line and row is not TEXT:
        raise InputError(f"{parameter('sentence_per_line', True)} is only for plain text")
    if source.parses and source.format == "conllu":
        raise InputError(f"CoNLL-U input is its own parse; leave out {parameter('parses')}")
    for name, choice in {
        "text": source.texts,
        "label": source.label,
        "group": source.group,
    }.items():
        if choice and name not in row.columns:
            raise InputError(f"{parameter(name)} names a column, and {source.format} has none")
    if row.list_files:
        named = row.list_files(source)
    else:
        with advising(source, map(Path, source.inputs)):
            files = _files(row, source)
        named = list(zip(files, file_names(files), strict=True))
    if row.file_is_document:
        named = [(file, name) for file, name in named if source.selection.takes(name)]
        source.selection.require_all(source.inputs)
    standoffs = _read_all(row, source, named)
    # Labelling answers every record, so its copies stay apart.
    if row.has_copies and not source.streamed:
        standoffs = merge_input(standoffs)
    # A streamed table's row is written back in its place, and its name need not be remembered.
    is_one_table = source.streamed and row.has_trees and len(named) == 1
    return standoffs if is_one_table else _distinctly_named(standoffs)


def usual_options(source: Source, standoffs: Sequence[Standoff] | None = None) -> dict[str, str]:
    """The options of a recipe that go without saying for a source. See `usual_task`."""
    options = {"task": usual_task(source, standoffs)}
    if format_named(source.format).has_trees and not (source.parser or source.parses):
        options["tree"] = "given"
    return options


def usual_task(source: Source, standoffs: Sequence[Standoff] | None = None) -> str:
    """The task that goes without saying for a source.

    Parameters
    ----------
    source : The files, and how to read them.
    standoffs : Its documents, if they have been read. An annotation tool serves several tasks, so
        its files are read here otherwise.
    """
    row = format_named(source.format)
    if row.task == "sentences" or (source.format == "conllu" and source.label):
        return "pairs" if len(source.texts) > 1 else "sentences"
    if not row.has_copies:
        return row.task
    if standoffs is None:
        standoffs = list(read_standoffs(source))
    rows = [each.row for each in standoffs if each.row]
    if any(each.label for each in rows) and not any(each.spans for each in standoffs):
        return "pairs" if any(len(each.texts) > 1 for each in rows) else "sentences"
    return "relations" if any(each.relations for each in standoffs) else row.task


def _files(row: Format, source: Source) -> list[Path]:
    files = find_files(source.inputs, *row.suffixes)
    for file in files:
        if row is TEXT and not has_suffix(file, ".txt"):
            if has_suffix(file, *CONLLU_SUFFIXES) and format_of(file) != "bio":
                raise InputError(f"{file}: is parsed already, and so is no plain text")
            if any(has_suffix(file, *other.suffixes[0]) for other in FORMATS.values()):
                raise InputError(f"{file}: is not named like plain text")
        elif has_suffix(file, *CONLLU_SUFFIXES) and ".conll" not in row.suffixes[0]:
            raise InputError(
                f"{file}: found a parse among the annotations; {parameter('parses')} takes one "
                f"file or folder, so name the folder, or repeat the option for each file"
            )
    return row.choose(files)


def _read_all(row: Format, source: Source, named: Sequence[tuple[Path, str]]) -> Iterator[Standoff]:
    must_differ = row.file_is_document and row is not TEXT and not row.has_copies
    places: dict[tuple[str, int], str] = {}
    is_empty = True
    for done, (file, file_name) in enumerate(named):
        if not source.streamed:
            progress.report("Reading", done, len(named))
        for standoff in _read(row, file, file_name, source):
            if must_differ and standoff.text and not standoff.row:
                name = standoff.name.rpartition("/")[2]
                first = places.setdefault((name, hash(standoff.text)), standoff.place)
                if first != standoff.place:
                    raise InputError(
                        f"{standoff.place}: a second document called {name}, with the text of "
                        f"{first}; leave one out, or rename it"
                    )
            is_empty = False
            yield standoff
    source.selection.require_all(source.inputs)
    if is_empty:
        raise nothing_in(source.inputs)


def _distinctly_named(standoffs: Iterable[Standoff]) -> Iterator[Standoff]:
    """The later parts of a document, which have an offset, keep the name of its first."""
    names: Counter[str] = Counter()
    name = ""
    for standoff in standoffs:
        if not standoff.offset:
            name = distinct(standoff.name, names)
        yield standoff if name == standoff.name else replace(standoff, name=name)


def _has_content(standoff: Standoff, row: Format) -> bool:
    """Whether the reader found more than a text, which a file of another format has too."""
    if standoff.row and not row.has_copies:
        return True
    marks = standoff.spans, standoff.chosen_classes, standoff.answers
    return any(marks) or bool(standoff.words or standoff.sentences)


def _read(row: Format, file: Path, name: str, source: Source) -> Iterator[Standoff]:
    is_selected = row.file_is_document or row.selects
    has_documents, has_content = is_selected, row is TEXT or bool(row.list_files)
    try:
        for standoff in row.read(file, name, source):
            has_documents = True
            has_content = has_content or _has_content(standoff, row)
            if is_selected or source.selection.takes(standoff.name):
                yield standoff
        if not has_documents:
            raise nothing_in([file])
    except InputError as error:
        advice = format_advice(source, file)
        if advice:
            raise InputError(f"{error}. {advice}") from error
        # A file of many documents that fails half way would lose an unknown number of them.
        if not (source.skip_bad and row.salvage):
            raise
        found: list[Span | Relation] = []
        with suppress(InputError, OSError):
            found += row.salvage(read_text(file, "latin-1"))
        spans = tuple(each for each in found if isinstance(each, Span))
        relations = tuple(each for each in found if isinstance(each, Relation))
        lost = Standoff(name, relations=relations, spans=spans, has_events=row.has_events)
        yield skipped(lost, "the document cannot be read", str(error))
    else:
        if has_content or (row.selects and source.only):
            return
        # A tool's records that are still to be labelled look like a table's, and need no advice.
        if source.streamed and row.has_copies and format_of(file) == "jsonl":
            return
        advice = format_advice(source, file)
        if advice:
            raise InputError(f"{file}: found no annotation. {advice}")
