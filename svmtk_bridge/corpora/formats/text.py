"""Plain text, in which a blank line ends a paragraph."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Standoff
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.files import read_lines

_LONGEST_PART = 3000
"""A longer paragraph comes in parts, so that text without blank lines streams too."""
_PLACES_TO_CUT = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        r".*(?:[.!?。！？][\"'”’)]*(?=[^\S\n]*\n))",  # A sentence ends with its line.
        r".*(?:\w{5}[.!?][\"'”’)]*(?=\s)|[。！？])",  # Its last word is no abbreviation.
        r".*\S(?=[^\S\n]*\n)",
        r".*\S(?=\s)",
        r".*",
    )
]
"""From the best to the worst. Each takes the text up to its last such place."""
_WORD = re.compile(r"\S")
_EXAMPLE_LINE = re.compile(r"#svmtk format |[-+]?[0-9.]+ (\S+ )?\|BT\|")
_CONLLU_ROW = re.compile(r"1(\t[^\t]+){5}\t\d+(\t[^\t]+){3}")


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    return paragraphs_of(name, _lines(path, source.encoding), source.sentence_per_line)


def _lines(path: Path, encoding: str) -> Iterator[str]:
    for number, line in read_lines(path, encoding):
        if _CONLLU_ROW.fullmatch(line):
            raise InputError(
                f"{path}:{number}: this is CoNLL-U, and no plain text; "
                f"use {parameter('format', 'conllu')}"
            )
        if _EXAMPLE_LINE.match(line):
            raise InputError(
                f"{path}:{number}: this is an example file, and no plain text; "
                f"svmtk-bridge predict applies a model to it"
            )
        yield line


def paragraphs_of(name: str, lines: Iterable[str], per_line: bool = False) -> Iterator[Standoff]:
    """Each part has some words, begins with the white space before them, and ends with the last."""
    offset = 0
    for part in _parts(lines, per_line):
        yield Standoff(name, text=part, offset=offset, is_split=per_line)
        offset += len(part)


def _parts(lines: Iterable[str], per_line: bool) -> Iterator[str]:
    gap: list[str] = []  # The white space since the last part.
    held = ""  # The text since then, from its first word on.
    for line in chain(lines, [""]):
        held += f"{line}\n"
        ends_paragraph = per_line or not line.strip()
        start = 0
        while True:
            word = _WORD.search(held, start)
            first_word = word.start() if word else len(held)
            gap.append(held[start:first_word])
            start = first_word
            if len(held) - start > _LONGEST_PART and not per_line:
                end = start + _cut(held[start : start + _LONGEST_PART])
            elif ends_paragraph and start < len(held):
                end = len(held)
            else:
                break
            words = held[start:end].rstrip()
            yield "".join(gap) + words
            gap = []
            start += len(words)
        held = held[start:]


def _cut(text: str) -> int:
    """Where a text that is too long is best ended."""
    matches = (pattern.match(text) for pattern in _PLACES_TO_CUT)
    return next(match.end() for match in matches if match)
