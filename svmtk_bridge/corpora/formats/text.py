"""Plain text, in which a blank line ends a paragraph."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Standoff
from svmtk_bridge.files import read_lines


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    lines = (line for _, line in read_lines(path, source.encoding))
    return paragraphs_of(name, lines, source.sentence_per_line)


def paragraphs_of(name: str, lines: Iterable[str], per_line: bool = False) -> Iterator[Standoff]:
    """Each part has some words, begins with the white space before them, and ends with the last."""
    held: list[str] = []
    offset, has_words = 0, False
    for line in chain(lines, [""]):
        held.append(f"{line}\n")
        has_words |= bool(line.strip())
        if has_words and (per_line or not line.strip()):
            text = "".join(held)
            yield Standoff(name, text=text.rstrip(), offset=offset, is_split=per_line)
            offset += len(text.rstrip())
            held, has_words = [text[len(text.rstrip()) :]], False
