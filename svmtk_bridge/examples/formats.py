"""The formats of example files. A new one is a file with a reader, and a row of `FORMATS`."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples import kelp
from svmtk_bridge.examples.example import Example
from svmtk_bridge.examples.kelp import Choice
from svmtk_bridge.examples.lines import parse_line
from svmtk_bridge.examples.notes import NOTE, Notes
from svmtk_bridge.files import StrPath

LineReader = Callable[[str, str], Example | None]
"""From each line of one file, and its place, to its example if it has one."""

_OTHER_KINDS = {
    r"svmtk-bridge model |SVM-light Version ": "a model; check the order of the arguments",
    r"\d[-\d]*(\t[^\t]+){5}\t(\d+|_)(\t[^\t]+){3}$": "CoNLL-U; make examples of it with convert",
    r"<[?!\w]": "XML; make examples of it with convert",
}


@dataclass(frozen=True)
class Format:
    title: str
    recognises: Callable[[StrPath, str], bool]
    """By the file's name, and its first line that is not blank."""
    reader: Callable[[Notes, Choice, bool], LineReader]
    """It fills the notes, with the sentences if the flag says so."""


def _svmlight_reader(notes: Notes, choice: Choice, keep_sentences: bool) -> LineReader:
    if choice.names:
        raise InputError(f"{parameter('representations')} is for KeLP's .klp files")
    return partial(_read_entry, notes, keep_sentences)


def _read_entry(notes: Notes, keep_sentences: bool, line: str, place: str) -> Example | None:
    line = line.strip(" \t")
    if line.startswith("#"):
        note = NOTE.match(line)
        if note:
            notes.read(note[1], note[2], place, keep_sentences=keep_sentences)
    elif line and not line.isspace():
        notes.size += 1
        return parse_line(line, place, notes)
    return None


KELP = Format("a KeLP file", kelp.recognises, lambda notes, choice, _: kelp.Reader(notes, choice))
SVMLIGHT = Format("an example file", lambda path, line: True, _svmlight_reader)
FORMATS = (KELP, SVMLIGHT)


def format_of(path: StrPath, first_line: str) -> Format:
    return next(row for row in FORMATS if row.recognises(path, first_line))


def refuse_other_kinds(line: str, place: str) -> None:
    for pattern, kind in _OTHER_KINDS.items():
        if re.match(pattern, line):
            raise InputError(f"{place}: expected an example file, and found {kind}")
