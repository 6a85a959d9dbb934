"""From a corpus's files and their parses to documents."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from svmtk_bridge import progress
from svmtk_bridge.corpora.document import Document
from svmtk_bridge.corpora.faults import SKIPPED
from svmtk_bridge.corpora.formats import Format, format_named
from svmtk_bridge.corpora.listing import CONLLU_SUFFIXES, Selection, bare_name, find_files
from svmtk_bridge.corpora.parses import Parses
from svmtk_bridge.corpora.placing import place, without_parse
from svmtk_bridge.corpora.standoff import Standoff, paragraphs
from svmtk_bridge.corpora.treebank import distinct, read_treebank, with_labels
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import StrPath


def read_corpus(
    format: str,
    inputs: Sequence[StrPath],
    *,
    parses: Sequence[StrPath] = (),
    only: StrPath | None = None,
    target: str | None = None,
    encoding: str = "utf-8",
    skip_bad: bool = False,
) -> list[Document]:
    """Read annotated files or folders, and put the annotations on the tokens of their parses.

    `only` is a file of document names. `target` is the MISC key with the labels of CoNLL-U input.
    With `skip_bad`, faulty annotations and documents are counted, and raise no InputError.
    """
    row = format_named(format)
    inputs, parses = as_paths(inputs), as_paths(parses)
    if row.read is None:
        if parses:
            raise InputError("CoNLL-U input is its own parse; leave out --parses")
        documents = _read_treebanks(inputs, Selection(only, encoding), encoding, skip_bad)
        return with_labels(documents, target) if target else documents
    if target:
        raise InputError(f"--target is for --from conllu; {format} files have their own labels")
    standoffs = read_standoffs(row, inputs, Selection(only, encoding), encoding, skip_bad)
    if not parses:
        raise InputError(
            f"{format} files hold no parses; name CoNLL-U files with --parses. To make them, run: "
            f"svmtk-bridge parse --from {format} INPUT --model en_core_web_md -o parses.conllu"
        )
    found = Parses(find_files(parses, CONLLU_SUFFIXES), skip_bad)
    documents = []
    for done, standoff in enumerate(standoffs):
        progress.report("Aligning", done, len(standoffs))
        documents.append(_align(standoff, found, row.task, skip_bad))
    return documents


def as_paths(paths: Sequence[StrPath]) -> Sequence[StrPath]:
    """A lone path is taken as a list of one, and not letter by letter."""
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def read_standoffs(
    row: Format, inputs: Sequence[StrPath], selection: Selection, encoding: str, skip_bad: bool
) -> list[Standoff]:
    """The selected documents or records, which must have different names."""
    files = find_files(inputs, *row.suffixes)
    for file in files:
        if file.suffix.lower() in CONLLU_SUFFIXES:
            raise InputError(
                f"{file}: found a parse among the annotations; --parses takes one file or folder, "
                f"so name the folder, or repeat the option for each file"
            )
    files = row.choose(files)
    standoffs: dict[str, Standoff] = {}
    names: Counter[str] = Counter()
    for done, file in enumerate(files):
        progress.report("Reading", done, len(files))
        if row.has_records or selection.takes(bare_name(file.name)):
            for standoff in _read_file(row, file, encoding, skip_bad):
                if not selection.takes(standoff.name):
                    continue
                if row.has_records:
                    standoff = replace(standoff, name=distinct(standoff.name, names))
                if standoff.name in standoffs:
                    raise InputError(
                        f"{standoff.place}: a second document called {standoff.name}, after "
                        f"{standoffs[standoff.name].place}; leave one out, or rename it"
                    )
                standoffs[standoff.name] = standoff
    selection.require_all(inputs)
    if not standoffs:
        raise nothing_in(inputs)
    return list(standoffs.values())


def _read_file(row: Format, file: Path, encoding: str, skip_bad: bool) -> list[Standoff]:
    assert row.read is not None
    name = bare_name(file.name)
    try:
        standoffs = list(row.read(file, name, encoding, skip_bad))
    except InputError as error:
        # A file of records that fails half way would lose an unknown number of them.
        if row.has_records or not skip_bad:
            raise
        return [Standoff(name, str(file), "", remarks={f"{SKIPPED} ({error})": 1})]
    if not standoffs:
        raise nothing_in([file])
    return standoffs


def _align(standoff: Standoff, parses: Parses, task: str, skip_bad: bool) -> Document:
    if not any(standoff.text[start:end].strip() for start, end in paragraphs(standoff)):
        return place(standoff, (), task)
    blocks = parses.of(standoff)
    if not blocks:
        if skip_bad:
            return without_parse(standoff, "the document has no parse", task)
        raise InputError(
            f"{standoff.place}: no parse has the name or the text of {standoff.name}; add it to "
            "--parses, leave the document out with --only, or count it and go on with --skip-bad"
        )
    try:
        return place(standoff, blocks, task)
    except InputError:
        if not skip_bad:
            raise
        return without_parse(standoff, "the parse does not fit the text", task)


def _read_treebanks(
    inputs: Sequence[StrPath], selection: Selection, encoding: str, skip_bad: bool
) -> list[Document]:
    files = find_files(inputs, CONLLU_SUFFIXES)
    names: Counter[str] = Counter()
    problems: list[str] = []
    documents = []
    for done, file in enumerate(files):
        progress.report("Reading", done, len(files))
        own = list(read_treebank(file, encoding, names, problems.append if skip_bad else None))
        if not own and not skip_bad:
            raise nothing_in([file])
        for document in own:
            if selection.takes(document.name, bare_name(file.name), document.sentences[0].id):
                documents.append(document)
    selection.require_all(inputs)
    if not documents:
        raise InputError(problems[0]) if problems else nothing_in(inputs)
    if problems:
        remark = f"faults in sentences that were skipped (the first is {problems[0]})"
        documents[0] = replace(documents[0], remarks={remark: len(problems)})
    return documents


def nothing_in(inputs: Sequence[StrPath]) -> InputError:
    return InputError(f"{', '.join(map(str, inputs)) or 'the input'}: found nothing to read")
