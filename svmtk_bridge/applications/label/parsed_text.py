"""Pieces from CoNLL-U. A document's text is its sentences, one a line."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from svmtk_bridge.applications.label.pieces import Piece
from svmtk_bridge.corpora import Block
from svmtk_bridge.corpora.standoff import Range
from svmtk_bridge.corpora.treebank import distinct

_Written = tuple[str, int, bool]
"""A form, how many words it stands for, and whether a space follows."""


def conllu_pieces(blocks: Iterable[Block], file_name: str, names: Counter[str]) -> Iterator[Piece]:
    """One file's sentences. Those before any `# newdoc` are a document with the file's name."""
    name, length = "", 0
    ids: Counter[str] = Counter()
    for block in blocks:
        if block.newdoc is not None or not name:
            name, length, ids = distinct(block.newdoc or file_name, names), 0, Counter()
        new_paragraph = any(line.lstrip("# ").startswith("newpar") for line in block.lines)
        gap = "" if not length else "\n\n" if new_paragraph else "\n"
        text, words = _text_and_words(block)
        start = length + len(gap)
        length = start + len(text)
        sentence = replace(block.sentence, id=distinct(block.sentence.id, ids))
        ranges = [(start + first, start + last) for first, last in words]
        yield Piece(name, sentence, gap + text, ranges, block=block)


def _text_and_words(block: Block) -> tuple[str, Sequence[Range]]:
    """The `# text` line if it has the words as they are written; otherwise the words in a row."""
    written = _written(block)
    spelt = "".join(form + " " * space for form, _, space in written)
    spelt = spelt.removesuffix(" " * written[-1][2])
    text = block.sentence.text
    if words := _located(written, text):
        return text, words
    return spelt, _located(written, spelt)


def _written(block: Block) -> list[_Written]:
    """French "du" stands for two words. English "don't" can be cut into its own two."""
    tokens = block.sentence.tokens
    written = [(token.form, 1, token.misc.get("SpaceAfter") != "No") for token in tokens]
    for whole in reversed(block.multiword_tokens):
        forms = [token.form for token in tokens[whole.start : whole.end]]
        space = whole.misc.get("SpaceAfter") != "No"
        parts = [(form, 1, space and at == len(forms)) for at, form in enumerate(forms, 1)]
        is_cut = "".join(forms) == whole.form
        written[whole.start : whole.end] = parts if is_cut else [(whole.form, len(forms), space)]
    return written


def _located(written: Sequence[_Written], text: str) -> list[Range]:
    words: list[Range] = []
    at = 0
    for form, count, _ in written:
        start = text.find(form, at)
        if start < 0 or text[at:start].strip():
            return []
        at = start + len(form)
        words += [(start, at)] * count
    return words
