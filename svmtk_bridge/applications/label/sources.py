"""From input files to pieces."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from svmtk_bridge.applications.label.parsed_text import conllu_pieces
from svmtk_bridge.applications.label.pieces import Piece
from svmtk_bridge.applications.label.plain_text import text_pieces
from svmtk_bridge.corpora import FORMATS, Block, SpacyParser, parse_corpus, read_blocks, read_corpus
from svmtk_bridge.corpora.listing import CONLLU_SUFFIXES, Selection, bare_name, find_files
from svmtk_bridge.corpora.parsing import PLAIN_TEXT
from svmtk_bridge.corpora.reading import read_standoffs
from svmtk_bridge.corpora.treebank import distinct
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import StrPath, read_lines

WITH_MENTIONS = tuple(name for name, row in FORMATS.items() if row.task == "relations")
SOURCES = (PLAIN_TEXT, "conllu", *WITH_MENTIONS)


@dataclass(frozen=True)
class Source:
    """The input, and how to read it."""

    inputs: Sequence[StrPath]
    format: str
    parser: StrPath | None
    parses: Sequence[StrPath]
    only: StrPath | None
    sentence_per_line: bool
    encoding: str
    skip_bad: bool

    def __post_init__(self) -> None:
        if self.format not in SOURCES:
            raise InputError(f"unknown format {self.format!r}; choose from {', '.join(SOURCES)}")
        if self.sentence_per_line and self.format != PLAIN_TEXT:
            raise InputError("--sentence-per-line is for plain text, which needs --parser")
        if self.format in WITH_MENTIONS:
            if bool(self.parser) == bool(self.parses):
                raise InputError(f"--from {self.format} needs either --parses or --parser")
        elif self.parses:
            raise InputError(f"--parses is for given mentions: --from {'|'.join(WITH_MENTIONS)}")
        elif self.format == PLAIN_TEXT and not self.parser:
            raise InputError(_NEEDS_A_PARSER)
        elif self.format == "conllu" and self.parser:
            raise InputError("CoNLL-U is parsed already; leave out --parser")

    def pieces(self, warn: Callable[[str], None]) -> Iterator[Piece]:
        if self.format in WITH_MENTIONS:
            return self._corpus(warn)
        return self._text() if self.format == PLAIN_TEXT else self._conllu(warn)

    def _files(self) -> list[Path]:
        choices = [(".txt",), CONLLU_SUFFIXES]
        files = find_files(self.inputs, *(choices if self.format == PLAIN_TEXT else choices[::-1]))
        for file in files:
            if advice := self._advice(file.name.lower()):
                raise InputError(f"{file}: {advice}")
        return files

    def _advice(self, name: str) -> str:
        """What to do with a file whose name says that it is of another format."""
        if name.endswith(".txt"):
            return "" if self.format == PLAIN_TEXT else _NEEDS_A_PARSER
        for format, row in FORMATS.items():
            if format != self.format and name.endswith(row.suffixes[0]):
                if format == "conllu":
                    return "is parsed already; leave out --parser"
                if format in WITH_MENTIONS:
                    return f"is neither plain text nor CoNLL-U; add --from {format}"
                return f"run svmtk-bridge parse --from {format} on it, and label the output"
        return ""

    def _text(self) -> Iterator[Piece]:
        assert self.parser
        selection = Selection(self.only, self.encoding)
        files = [file for file in self._files() if selection.takes(bare_name(file.name))]
        selection.require_all(self.inputs)
        names: Counter[str] = Counter()
        documents = (
            (distinct(bare_name(f.name), names), (line for _, line in read_lines(f, self.encoding)))
            for f in files
        )
        return text_pieces(documents, SpacyParser(self.parser), self.sentence_per_line)

    def _conllu(self, warn: Callable[[str], None]) -> Iterator[Piece]:
        selection = Selection(self.only, self.encoding)
        names: Counter[str] = Counter()
        skip = (lambda problem: warn(f"skipped a sentence: {problem}")) if self.skip_bad else None
        for file in self._files():
            blocks = read_blocks(file, self.encoding, on_problem=skip)
            yield from conllu_pieces(
                _selected(blocks, file, selection), bare_name(file.name), names
            )
        selection.require_all(self.inputs)

    def _corpus(self, warn: Callable[[str], None]) -> Iterator[Piece]:
        """The corpus's own relations are passed over. Its first piece has a document's text."""
        with tempfile.TemporaryDirectory() as folder:
            parses = self.parses or [self._parsed_into(Path(folder, "parses.conllu"))]
            documents = read_corpus(
                self.format,
                self.inputs,
                parses=parses,
                only=self.only,
                encoding=self.encoding,
                skip_bad=self.skip_bad,
            )
        selection = Selection(self.only, self.encoding)
        row = FORMATS[self.format]
        standoffs = read_standoffs(row, self.inputs, selection, self.encoding, self.skip_bad)
        remarks: Counter[str] = Counter()
        for document, standoff in zip(documents, standoffs, strict=True):
            remarks.update(document.remarks)
            given = {span.id: (span.start, span.end) for span in standoff.spans}
            for number, sentence in enumerate(document.sentences):
                yield Piece(document.name, sentence, "" if number else standoff.text, given=given)
        for remark, count in remarks.items():
            if count and not remark.startswith(_OF_GOLD_RELATIONS):
                warn(f"{remark}: {count:,}")

    def _parsed_into(self, path: Path) -> Path:
        parse_corpus(
            self.format,
            self.inputs,
            path,
            model=self.parser,
            only=self.only,
            encoding=self.encoding,
            skip_bad=self.skip_bad,
        )
        return path


def _selected(blocks: Iterable[Block], file: Path, selection: Selection) -> Iterator[Block]:
    """By the names that `convert` goes by: a sentence outside any document stands alone."""
    in_document = is_taken = False
    for block in blocks:
        if block.newdoc is not None or not in_document:
            in_document, id_ = block.newdoc is not None, block.sentence.id
            name = block.newdoc or f"{file.stem}-{id_}"
            is_taken = selection.takes(name, bare_name(file.name), id_)
        if is_taken:
            yield block


_NEEDS_A_PARSER = "plain text needs a parser; name a spaCy model, such as --parser en_core_web_md"
_OF_GOLD_RELATIONS = 'records without "relations"'
