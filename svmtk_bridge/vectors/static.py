"""Vectors that ignore context: word2vec and GloVe text, KeLP's word spaces, and spaCy's."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from svmtk_bridge import progress
from svmtk_bridge.corpora.document import Sentence, Token
from svmtk_bridge.errors import InputError, ToolError, import_extra
from svmtk_bridge.files import StrPath, read_lines
from svmtk_bridge.vectors.words import Matrix, unit

SPACY = "spacy:"
_HEADER = re.compile(r"([0-9]+)\s+([0-9]+)(\s+0\s+0)?")
_KELP_ENTRY = re.compile(r"([^\t]+)\t[^\t]*\t[^\t]*\t([^\t]*,[^\t]*)")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|(?i:nan|-?inf)")
_composed = partial(normalize, "NFC")


@dataclass(frozen=True)
class WordSpace:
    """A word takes the vector of its form, or else of its lower case, lemma or `lemma::pos`."""

    name: str
    revision: str
    row_of: Callable[[str], int | None]
    vectors: NDArray[np.float32]
    layer: None = None

    def prefetch(self, sentences: Sequence[Sentence]) -> None:
        pass

    def of(self, sentence: Sentence) -> Matrix:
        found = np.zeros((len(sentence.tokens), self.vectors.shape[1]))
        for index, token in enumerate(sentence.tokens):
            rows = (row for row in map(self.row_of, _spellings(token)) if row is not None)
            if (row := next(rows, None)) is not None:
                found[index] = self.vectors[row]
        return unit(found)


def _spellings(token: Token) -> tuple[str, ...]:
    lemma, initial = (token.lemma or token.form).lower(), (token.xpos or token.upos)[:1].lower()
    return tuple(map(_composed, (token.form, token.form.lower(), lemma, f"{lemma}::{initial}")))


def open_word_space(path: StrPath) -> WordSpace:
    names, vectors = read_word_space(path)
    revision = _checksum("\n".join(names).encode(), vectors)
    return WordSpace(str(Path(path).absolute()), revision, _rows(names).get, vectors)


def _rows(names: Sequence[str]) -> Mapping[str, int]:
    """Of a word that is listed twice, the first vector counts."""
    return {_composed(name): row for row, name in reversed(list(enumerate(names)))}


def open_spacy(name: str) -> WordSpace:
    spacy, model = import_extra("spacy", "parse"), name.removeprefix(SPACY)
    try:
        table = spacy.load(model).vocab.vectors
    except (OSError, ValueError) as error:
        raise ToolError(
            f"the spaCy model {model} is neither installed nor a model's folder; "
            f"to install it, run: python -m spacy download {model}"
        ) from error
    if not table.n_keys > 0:
        raise InputError(
            f"the spaCy model {model} has no table of word vectors; name one that has, "
            f"such as {SPACY}en_core_web_md"
        )
    vectors, rows = np.ascontiguousarray(table.data, np.float32), table.key2row
    revision = _checksum(np.array(sorted(rows.items()), "<u8").tobytes(), vectors)
    return WordSpace(
        name, revision, lambda word: rows.get(spacy.strings.hash_string(word)), vectors
    )


def _checksum(words: bytes, vectors: NDArray[np.float32]) -> str:
    digest = hashlib.sha256(words)
    digest.update(vectors.data)
    return f"sha256:{digest.hexdigest()[:16]}"


def read_word_space(path: StrPath) -> tuple[list[str], NDArray[np.float32]]:
    """The words of a text file of vectors, and a row for each, as written."""
    if ".bin" in Path(path).suffixes:
        raise InputError(f"{path}: binary word vectors are not read; save them as word2vec text")
    rest = ((number, line.strip(" \t")) for number, line in read_lines(path) if line.strip())
    first = next(rest, (0, ""))
    header, second = _HEADER.fullmatch(first[1]), list(islice(rest, 1))
    # KeLP allows any heading without a tab.
    is_kelp = any(_KELP_ENTRY.fullmatch(line) for _, line in second)
    is_heading = header or (is_kelp and "\t" not in first[1])
    lines = chain([first] if first[1] and not is_heading else [], second, rest)
    names, rows = [], []
    for name, row in _entries(path, lines, int(header[2]) if header else None):
        names.append(name)
        rows.append(row)
        if len(rows) % 10_000 == 0:
            progress.report("Reading word vectors", len(rows), int(header[1]) if header else None)
    if not rows:
        raise InputError(f"{path}: the file holds no word vectors")
    if header and not header[3] and len(rows) < int(header[1]):
        raise InputError(
            f"{path}: the first line announces {int(header[1]):,} words, and there are "
            f"{len(rows):,}; if the file was cut on purpose, remove that line"
        )
    return names, np.stack(rows)


def _entries(
    path: StrPath, lines: Iterator[tuple[int, str]], dimensions: int | None
) -> Iterator[tuple[str, NDArray[np.float32]]]:
    split = partial(re.split, "[ \t]+")
    for number, line in lines:
        if kelp := _KELP_ENTRY.fullmatch(line):
            name, values = kelp[1].strip(" "), kelp[2].rstrip(",").split(",")
        else:
            name, *values = split(line) if "\t" in line or "  " in line else line.split(" ")
            # GloVe has words with spaces, such as ". . .".
            while dimensions and len(values) > dimensions and not _NUMBER.fullmatch(values[0]):
                name += " " + values.pop(0)
        dimensions = dimensions or len(values)
        yield name, _row(name, values, dimensions, f"{path}:{number}")


def _row(name: str, values: Sequence[str], dimensions: int, place: str) -> NDArray[np.float32]:
    try:
        with np.errstate(over="ignore"):
            row = np.array(values, np.float32)
    except ValueError:
        row = np.empty(0, np.float32)
    if not row.size:
        raise InputError(
            f"{place}: expected a word and its numbers, as in word2vec or GloVe text or a KeLP "
            f"word space, and found {' '.join([name, *values])!r:.80}"
        )
    if row.size != dimensions:
        raise InputError(
            f"{place}: the vector of {name!r:.60} has {row.size:,} dimensions, "
            f"and the file's vectors have {dimensions:,}"
        )
    if not np.isfinite(row).all():
        raise InputError(
            f"{place}: the vector of {name!r:.60} holds {values[int(np.isfinite(row).argmin())]}, "
            f"which is not a finite number; mend or remove the line"
        )
    return row
