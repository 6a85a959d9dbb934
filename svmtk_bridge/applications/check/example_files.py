"""The check of an example file."""

import os
from codecs import BOM_UTF8
from pathlib import Path

from svmtk_bridge import progress
from svmtk_bridge.applications.check.report import CheckReport
from svmtk_bridge.applications.check.structures import Structures
from svmtk_bridge.applications.check.targets import Targets
from svmtk_bridge.applications.check.word_vectors import WordVectorCheck
from svmtk_bridge.conversion.recipe import recipe_of
from svmtk_bridge.conversion.stored_sentences import restore
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Choice, Example, Notes
from svmtk_bridge.examples.file import FOREST
from svmtk_bridge.examples.formats import SVMLIGHT, Format
from svmtk_bridge.files import GZIP_MAGIC, StrPath, read_lines
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.tasks import ExampleId, identify
from svmtk_bridge.vectors.table import tables_of_file

_FOR_STOCK = "which svmtk-bridge reads, but svm_learn and svm_classify misread or refuse"


def check_examples(
    path: StrPath,
    encoding: str,
    format: Format,
    choice: Choice,
    kernel: Kernel | None,
    report: CheckReport,
) -> None:
    report.kind = format.title
    notes, structures, targets = Notes(), Structures(report), Targets(report)
    sentences: dict[tuple[str, str], str] = {}
    seen: set[ExampleId] = set()
    count = number = 0
    notes.tables, vectors = tables_of_file(path), WordVectorCheck(notes, report)
    read = format.reader(notes, choice, True)
    with report.catching():
        for number, line in read_lines(path, encoding, unbroken=FOREST):
            place = f"{path}:{number}"
            progress.report("Checking")
            if format is SVMLIGHT and not line.strip():
                report.notes[f"a blank line, {_FOR_STOCK}"].append(place)
            with report.catching():
                recipes = notes.recipe, len(notes.other_recipes)
                example = read(line, place)
                if example:
                    if kernel:
                        kernel.prepare([example])
                    count += 1
                    structures.add(example)
                    vectors.add(example)
                    _note_repeat(example, seen, report)
                    targets.add(example)
                elif recipes != (notes.recipe, len(notes.other_recipes)):
                    _check_recipe(notes, place)
                elif notes.sentences:
                    _check_sentence(notes, place, sentences, report)
        if format is SVMLIGHT:
            _note_ends(path, number, report)
    report.facts["Examples"] = count
    if seen:
        report.facts["Documents"] = len({document for document, *_ in seen})
    if notes.misses:
        report.facts["Gold annotations without an example"] = len(notes.misses)
    structures.finish()
    vectors.finish()
    targets.finish()


def _note_repeat(example: Example, seen: set[ExampleId], report: CheckReport) -> None:
    ids = identify(example)
    if ids in seen:
        note = "the ids of an earlier example; was a file joined to itself?"
        report.notes[note].append(example.place)
    elif ids:
        seen.add(ids)


def _check_recipe(notes: Notes, place: str) -> None:
    try:
        recipe_of(notes)
    except InputError as error:
        raise InputError(f"{place}: the recipe cannot be applied: {error}") from error


def _check_sentence(
    notes: Notes, place: str, texts: dict[tuple[str, str], str], report: CheckReport
) -> None:
    """Take the sentence that was just read out of `notes`, and keep only its text."""
    key, sentence = notes.sentences.popitem()
    if texts.setdefault(key, sentence.text) != sentence.text:
        note = "the ids of an earlier sentence with another text; give documents different names"
        report.notes[note].append(place)
    try:
        if sentence.parse:
            restore(sentence)
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def _note_ends(path: StrPath, lines: int, report: CheckReport) -> None:
    with Path(path).open("rb") as stream:
        start = stream.read(len(BOM_UTF8))
        if start.startswith(GZIP_MAGIC):
            report.notes[f"gzip, {_FOR_STOCK}"].append(str(path))
            return
        if start == BOM_UTF8:
            report.notes[f"a byte-order mark, {_FOR_STOCK}"].append(f"{path}:1")
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - 4))
        if not stream.read().rstrip(b"\0").endswith(b"\n"):
            report.notes[f"no final newline, {_FOR_STOCK}"].append(f"{path}:{lines}")
