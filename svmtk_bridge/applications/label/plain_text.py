"""Pieces from plain text, parsed as `parse` does it, with the text's own white space."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from svmtk_bridge.applications.label.pieces import Piece
from svmtk_bridge.corpora import Sentence, SpacyParser
from svmtk_bridge.corpora.passages import Passage, passages_of_text
from svmtk_bridge.errors import InputError


@dataclass
class _Reading:
    """How far the sentences of one document have come."""

    name: str
    sentences: int = 0
    length: int = 0
    spare: str = ""
    """The text that is read, but in no piece yet."""

    def piece(self, sentence: Sentence) -> Piece:
        words, at = [], 0
        for token in sentence.tokens:
            start = self.spare.find(token.form, at)
            if start < 0 or self.spare[at:start].strip():
                raise InputError(
                    f"{self.name}: the spaCy model changed the text at {token.form!r}; "
                    f"run svmtk-bridge parse, and label its output"
                )
            at = start + len(token.form)
            words.append((self.length + start, self.length + at))
        text, self.spare = self.spare[:at], self.spare[at:]
        self.sentences += 1
        self.length += at
        return Piece(self.name, replace(sentence, id=f"{self.name}-{self.sentences}"), text, words)


def text_pieces(
    documents: Iterable[tuple[str, Iterable[str]]], parser: SpacyParser, sentence_per_line: bool
) -> Iterator[Piece]:
    """`documents` are names, each with lines that have no line ends."""
    passages = (
        each for name, lines in documents for each in _passages(name, lines, sentence_per_line)
    )
    for sentences, (reading, text) in parser.parse_passages(passages):
        reading.spare += text
        yield from map(reading.piece, sentences)


def _passages(
    name: str, lines: Iterable[str], sentence_per_line: bool
) -> Iterator[tuple[Passage, tuple[_Reading, str]]]:
    """Each passage, with the stretch of the text as it was written that leads up to its end."""
    reading = _Reading(name)
    for paragraph in _paragraphs(lines, sentence_per_line):
        whole = [Passage(" ".join(paragraph.split()), is_sentence=True)]
        start = 0
        for passage in whole if sentence_per_line else passages_of_text(paragraph):
            end = start
            for word in passage.text.split():
                end = paragraph.index(word, end) + len(word)
            yield passage, (reading, paragraph[start:end])
            start = end


def _paragraphs(lines: Iterable[str], sentence_per_line: bool) -> Iterator[str]:
    """Each has some words, begins with the white space before them, and ends with the last."""
    held: list[str] = []
    has_words = False
    for line in lines:
        held.append(f"{line}\n")
        has_words |= bool(line.strip())
        if has_words and (sentence_per_line or not line.strip()):
            text = "".join(held)
            yield (paragraph := text.rstrip())
            held, has_words = [text[len(paragraph) :]], False
    if has_words:
        yield "".join(held).rstrip()
