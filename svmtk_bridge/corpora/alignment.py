"""Finds the tokens of a parse in the text that was annotated, without offsets.

Parsers rewrite spaces, quotes, dashes and brackets, and leave out headers, but they keep letters
and digits. So both sides are cut down to those, their skeleton, and each sentence's skeleton must
occur whole in the text's, after that of the sentence before. Punctuation is then looked for
between its neighbours. All of this takes one pass.
"""

import re
import unicodedata
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from svmtk_bridge.corpora.document import Range, Sentence
from svmtk_bridge.corpora.listing import distinct
from svmtk_bridge.corpora.treebank import Block
from svmtk_bridge.errors import InputError, parameter

# Escapes stand for punctuation, though they are spelt with letters. A tokeniser may split them.
_ESCAPE = re.compile(
    r"-\s*[LR][RSC]B\s*-|-[lr][rsc]b-|&\s*(?:amp(?:\s*;\s*amp)*|lt|gt|quot|apos)\b"
)
_PIECE = re.compile(r"[A-Za-z0-9]+|[^\x00-\x7f]")
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
_PUNCTUATION_REACH = 1_000
_EXCERPT = 40


class Located(NamedTuple):
    """The characters from `start` up to `end` are a sentence's tokens from `first` up to `last`."""

    start: int
    end: int
    sentence: int
    first: int
    last: int


@lru_cache(maxsize=65536)
def _fold(piece: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", piece).casefold() if c.isalnum())


def without_escapes(text: str) -> str:
    """The text with as many dashes in the place of each `-LRB-`, `&amp` and the like."""
    return _ESCAPE.sub(lambda match: "-" * len(match[0]), text)


def skeleton(text: str) -> str:
    """The letters and digits of a text, without case or accents."""
    plain = without_escapes(text)
    if plain.isascii():
        return plain.encode().translate(None, _ASCII_MARKS).decode().lower()
    return "".join(map(_fold, _PIECE.findall(plain)))


def _skeleton_offsets(text: str) -> Sequence[int]:
    """For each letter of the skeleton, its offset in a text that is without escapes."""
    offsets = array("q")
    for match in _PIECE.finditer(text):
        piece, (start, end) = match[0], match.span()
        offsets.extend(range(start, end) if piece.isascii() else [start] * len(_fold(piece)))
    return offsets


@lru_cache(maxsize=65536)
def _letters_of(form: str) -> tuple[int, int]:
    """How many letters a form has, and how many characters come before the first."""
    offsets = _skeleton_offsets(form)
    return len(offsets), offsets[0] if offsets else 0


def _written_tokens(block: Block) -> list[tuple[str, int, int]]:
    """Each form that the text should have, and its words: "du" is both "de" and "le"."""
    written = [(token.form, index, index + 1) for index, token in enumerate(block.sentence.tokens)]
    for token in reversed(block.multiword_tokens):
        words = "".join(form for form, _, _ in written[token.start : token.end])
        if skeleton(words) != skeleton(token.form):
            written[token.start : token.end] = [(token.form, token.start, token.end)]
    return written


def _written_text(block: Block) -> str:
    if not block.multiword_tokens:
        return " ".join([token.form for token in block.sentence.tokens])
    return " ".join([form for form, _, _ in _written_tokens(block)])


def block_skeleton(block: Block) -> str:
    return skeleton(_written_text(block))


def aligned(text: str, blocks: Sequence[Block], source: str, body_start: int) -> list[Sentence]:
    """One document's sentences, with their tokens' offsets and with ids that differ."""
    offsets: list[Range] = []
    if not (body_start or any(block.multiword_tokens for block in blocks)):
        forms = [token.form for block in blocks for token in block.sentence.tokens]
        offsets = verbatim_offsets(forms, text)
    offsets = offsets or _offsets_by_skeleton(text, blocks, source, body_start)
    ids: Counter[str] = Counter()
    sentences, first = [], 0
    for block in blocks:
        sentence = block.sentence
        places = tuple(offsets[first : first + len(sentence.tokens)])
        sentences.append(replace(sentence, id=distinct(sentence.id, ids), offsets=places))
        first += len(places)
    return sentences


def verbatim_offsets(forms: Iterable[str], text: str, shift: int = 0) -> list[Range]:
    """The forms' places plus `shift`, or none unless the text begins with them and white space."""
    offsets = []
    end = 0
    for form in forms:
        start = text.find(form, end)
        if start != end and (start < 0 or not text[end:start].isspace()):
            return []
        end = start + len(form)
        offsets.append((shift + start, shift + end))
    return offsets


def _offsets_by_skeleton(
    text: str, blocks: Sequence[Block], source: str, body_start: int
) -> list[Range]:
    """Each token's place. That of one which the parser rewrote is empty."""
    by_sentence: list[list[Range]] = [[] for _ in blocks]
    for start, end, number, first, last in locate(text, blocks, source, body_start):
        places = by_sentence[number]
        places += [(start, start)] * (first - len(places)) + [(start, end)] * (last - first)
    offsets: list[Range] = []
    for block, places in zip(blocks, by_sentence, strict=True):
        offsets += places
        _, end = offsets[-1] if offsets else (0, 0)
        offsets += [(end, end)] * (len(block.sentence.tokens) - len(places))
    return offsets


def locate(text: str, blocks: Sequence[Block], source: str, body_start: int = 0) -> list[Located]:
    """Where the tokens are, in order. Rewritten punctuation is left out.

    `source` names the text in the error for a sentence that it does not have. A parse that
    fits from `body_start` on is taken to have left out the header, even if that repeats it.
    """
    letters, offsets = skeleton(text), _skeleton_offsets(without_escapes(text))
    keys = [block_skeleton(block) for block in blocks]
    starts = []
    cursor = bisect_left(offsets, body_start)
    if not letters.startswith("".join(keys), cursor):
        cursor = 0
    for block, key in zip(blocks, keys, strict=True):
        start = letters.find(key, cursor)
        if start < 0:
            raise _mismatch(text, cursor, block, source)
        starts.append(start)
        cursor = start + len(key)
    _close_gaps(starts, keys, letters)
    located: list[Located] = []
    for number, (block, start) in enumerate(zip(blocks, starts, strict=True)):
        cursor = located[-1].end if located else 0
        located.extend(_locate_tokens(text, offsets, block, number, start, cursor))
    return located


def _close_gaps(starts: list[int], keys: Sequence[str], letters: str) -> None:
    """Move a sentence up to the next, if its first match was in a headline that was skipped."""
    for index in reversed(range(len(starts) - 1)):
        adjacent = starts[index + 1] - len(keys[index])
        if adjacent > starts[index] and letters.startswith(keys[index], adjacent):
            starts[index] = adjacent


def _locate_tokens(
    text: str, offsets: Sequence[int], block: Block, number: int, letter: int, cursor: int
) -> Iterator[Located]:
    written = _written_tokens(block)
    plain = without_escapes(" ".join(form for form, _, _ in written))
    form_start = 0
    for form, first, last in written:
        letters, lead = _letters_of(plain[form_start : form_start + len(form)])
        if not letters:
            after = max(cursor, offsets[letter - 1] + 1 if letter else 0)
            before = offsets[letter] if letter < len(offsets) else len(text)
            start = text.find(form, after, min(before, after + len(form) + _PUNCTUATION_REACH))
            end = start + len(form)
        else:
            start = offsets[letter] - lead
            end = start + len(form)
            if start < cursor or not text.startswith(form, start):
                # The parser has rewritten the token, so it covers only its letters.
                start, end = offsets[letter], offsets[letter + letters - 1] + 1
        if start >= 0:
            cursor = end
            yield Located(start, end, number, first, last)
        letter += letters
        form_start += len(form) + 1


def _mismatch(text: str, cursor: int, block: Block, source: str) -> InputError:
    """Show both texts from just before the point where they part."""
    parsed = _written_text(block)
    letters, key = skeleton(text), skeleton(parsed)
    shared = bisect_left(
        range(len(key)), True, key=lambda n: letters.find(key[: n + 1], cursor) < 0
    )
    if shared < 12 and not letters.startswith(key[:shared], cursor):
        shared = 0
    in_text = letters.find(key[:shared], cursor) + shared
    return InputError(
        f"{block.place}: this sentence is not in the text of {source}: the parse has "
        f"{_excerpt(parsed, shared)!r} where the text has {_excerpt(text, in_text)!r}; "
        f"parse that text again, or count the document and go on with {parameter('skip_bad', True)}"
    )


def _excerpt(text: str, letter: int) -> str:
    offsets = _skeleton_offsets(without_escapes(text))
    middle = offsets[letter] if letter < len(offsets) else len(text)
    return " ".join(text[max(0, middle - _EXCERPT) : middle + _EXCERPT].split())
