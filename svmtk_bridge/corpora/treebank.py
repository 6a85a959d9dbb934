"""The syntax of CoNLL-U, in which all parses come, sentence by sentence.

The `conllu` package reads ids, numbers and comments. Rows and attribute lists are split here,
because it also splits rows at two spaces, accepts short ones, and cuts `Url=a=b` to `a`.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELDS, parse_id_value, parse_pair_value

from svmtk_bridge.corpora.document import Sentence, Token
from svmtk_bridge.corpora.tags import spread
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import StrPath, read_lines

MAX_SENTENCE_WORDS = 5_000
_MAX_SENTENCE_ROWS = 3 * MAX_SENTENCE_WORDS
_FIRST_IDS = ("1\t", "1-", "0.")
_FIRST_ROW = re.compile(r"(?:1|1-\d+|0\.1)\t")
_UNIVERSAL_TAGS = {
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON",
    "PROPN", "PRT", "PUNCT", "SCONJ", "SPACE", "SYM", "VERB", "X",
}  # fmt: skip
_OF_THE_WRITTEN_TOKEN = ("Space", "start_char", "end_char", "TokenRange", "CorrectForm", "Translit")
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
ATTRIBUTE_BREAK = re.compile(r"\||\s+(?=[^\W\d]\w*=)")
"""Some published treebanks have a space in the place of the bar."""

_NUMBERS = tuple(map(str, range(500)))
_NUMBER_SET = frozenset(_NUMBERS)

Lines = list[tuple[int, str]]
Rows = list[tuple[int, list[str]]]
"""The number and the columns of some lines."""


@dataclass(frozen=True, slots=True)
class MultiwordToken:
    """The written form of the words from `start` up to `end`, such as French "du"."""

    start: int
    end: int
    form: str
    misc: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Block:
    """A sentence as its file has it. Without a `sent_id`, its id is its number in the file."""

    sentence: Sentence
    place: str
    lines: tuple[str, ...]
    multiword_tokens: tuple[MultiwordToken, ...]
    newdoc: str | None
    """The name of the document that starts here: "" if it has none, None if none starts."""
    problems: tuple[str, ...] = ()
    """If there is any, the sentence has no tokens."""


def read_blocks(
    path: StrPath,
    encoding: str | None = "utf-8",
    *,
    on_problem: Callable[[str], None] | None = None,
) -> Iterator[Block]:
    """Stream a file's sentences.

    A faulty sentence raises InputError, unless `on_problem` is there to take each of its messages.
    """
    newdoc = None
    for block in scan_blocks(path, encoding):
        newdoc = newdoc if block.newdoc is None else block.newdoc
        for problem in block.problems:
            if on_problem is None:
                raise InputError(problem)
            on_problem(problem)
        if not block.problems:
            yield block if newdoc is None else replace(block, newdoc=newdoc)
            newdoc = None


def scan_blocks(path: StrPath, encoding: str | None, *, parsed: bool = True) -> Iterator[Block]:
    """Every sentence, the faulty ones too. With `parsed=False`, the HEAD column is not read."""
    for number, lines in enumerate(_split_sentences(path, encoding), 1):
        problems: Lines = []
        comments = _read_comments(lines, problems)
        tokens, multiword_tokens = _read_rows(lines, problems, parsed)
        text = comments.get("text") or _spell(tokens, multiword_tokens)
        yield Block(
            Sentence(comments.get("sent_id") or str(number), text, tokens),
            f"{path}:{lines[0][0]}",
            tuple([line for _, line in lines]),
            multiword_tokens,
            comments.get("newdoc id", comments.get("newdoc")),
            tuple(f"{path}:{line}: {problem}" for line, problem in sorted(problems)),
        )


def _split_sentences(path: StrPath, encoding: str | None) -> Iterator[Lines]:
    """A sentence ends at a blank line or, in files joined without one, before the next word 1."""
    lines: Lines = []
    rows = after_last_row = 0
    for number, raw in read_lines(path, encoding):
        line = raw.strip(" \t")
        if not line or line.isspace():
            if rows:
                yield lines
                lines, rows = [], 0
        elif line[0] == "#":
            lines.append((number, line))
        else:
            if (
                rows
                and line.startswith(_FIRST_IDS)
                and _begins_anew(line, lines[after_last_row - 1][1])
            ):
                yield lines[:after_last_row]
                lines, rows = lines[after_last_row:], 0
            # An empty last column is still a column.
            if line != raw and raw.count("\t") == 9 > line.count("\t"):
                line += "\t_"
            lines.append((number, line))
            rows, after_last_row = rows + 1, len(lines)
            if rows > _MAX_SENTENCE_ROWS:
                raise InputError(f"{path}:{lines[0][0]}: {_TOO_LONG}")
    if rows:
        yield lines


_TOO_LONG = (
    f"the sentence is longer than the limit of {MAX_SENTENCE_WORDS:,} words; "
    "split it, with a blank line after each sentence"
)


def _begins_anew(row: str, earlier: str) -> bool:
    """Not after a row that precedes word 1, or has the next file's first comment stuck to it."""
    is_last = not earlier.startswith(("0.", "1-")) and "#" not in earlier.rpartition("\t")[2]
    return is_last and bool(_FIRST_ROW.match(row))


def _read_comments(lines: Lines, problems: Lines) -> dict[str, str]:
    comments = {}
    for number, line in lines:
        if line[0] == "#":
            key, value = parse_pair_value(line[1:])
            comments[key] = value or ""
            if key == "global.columns" and tuple(comments[key].lower().split()) != DEFAULT_FIELDS:
                problems.append((number, "found CoNLL-U Plus columns; keep the ten standard ones"))
    return comments


def _read_rows(
    lines: Lines, problems: Lines, parsed: bool
) -> tuple[tuple[Token, ...], tuple[MultiwordToken, ...]]:
    rows = [(number, line.split("\t")) for number, line in lines if line[0] != "#"]
    ranges: Sequence[tuple[int, MultiwordToken]] = ()
    known_problems = len(problems)
    if not _are_plain_words([columns for _, columns in rows], parsed):
        rows, ranges = _sort_out(rows, problems, parsed)
    if len(problems) > known_problems:
        return (), ()
    if not rows or len(rows) > MAX_SENTENCE_WORDS:
        problems.append((lines[0][0], _TOO_LONG if rows else "the sentence has no words"))
    tokens = _words([columns for _, columns in rows], parsed)
    problems.extend((rows[index][0], fault) for index, fault in head_faults(tokens))
    problems.extend(_range_faults(ranges, len(tokens)))
    if problems:
        return (), ()
    for _, whole in ranges:
        _share_tags(tokens, whole)
    return tuple(tokens), tuple(token for _, token in ranges)


def _are_plain_words(rows: Sequence[Sequence[str]], parsed: bool) -> bool:
    """Whether `_sort_out` would find only sound words, as it does in most sentences."""
    if set(map(len, rows)) != {len(DEFAULT_FIELDS)}:
        return False
    ids, forms, _, _, _, _, heads, *_ = zip(*rows, strict=True)
    has_heads = not parsed or _NUMBER_SET.issuperset(heads)
    return ids == _NUMBERS[1 : len(ids) + 1] and all(forms) and has_heads


def _sort_out(
    rows: Rows, problems: Lines, parsed: bool
) -> tuple[Rows, list[tuple[int, MultiwordToken]]]:
    """The rows of words, and the multiword tokens. Faulty rows go to `problems`."""
    words, ranges = [], []
    last_word, in_step = 0, True
    for number, columns in rows:
        try:
            _require_columns(columns)
            row_id = _row_id(columns[0])
            if isinstance(row_id, int):
                expected, last_word = last_word + 1, row_id
                if in_step and row_id != expected:
                    raise InputError(
                        f"found word {row_id} where word {expected} is due; number each "
                        "sentence's words from 1, with a blank line between sentences only"
                    )
                if parsed:
                    _head(columns[6])
                words.append((number, columns))
            elif row_id[1] == "-":
                misc = attributes(columns[9])
                ranges.append((number, MultiwordToken(row_id[0] - 1, row_id[2], columns[1], misc)))
            in_step = True
        except InputError as error:
            problems.append((number, str(error)))
            in_step = False
    return words, ranges


def _require_columns(columns: Sequence[str]) -> None:
    if len(columns) != len(DEFAULT_FIELDS):
        line = "\t".join(columns)
        raise InputError(
            f"a CoNLL-U row has 10 columns separated by tabs, but found {len(columns)} in "
            f"{line[:60]!r}; write _ in a column without a value"
        )
    if not columns[1]:
        raise InputError("the FORM column is empty; write the word there")


@lru_cache(maxsize=4096)
def _row_id(column: str) -> int | tuple[int, str, int]:
    with suppress(ParseException):
        row_id = parse_id_value(column.strip()) if len(column) < 20 else None
        if row_id is not None:
            return row_id
    raise InputError(f"the ID is {column[:20]!r}; write a word's number, or 1-2, or 1.1")


def _share_tags(tokens: list[Token], whole: MultiwordToken) -> None:
    """Stanza writes an entity tag on the row of a range. Its words take what they lack."""
    for key, value in whole.misc.items():
        if not key.startswith(_OF_THE_WRITTEN_TOKEN):
            for at, tag in enumerate(spread(value, whole.end - whole.start), whole.start):
                tokens[at] = tokens[at].with_misc({key: tag, **tokens[at].misc})


def _words(rows: Sequence[Sequence[str]], parsed: bool) -> list[Token]:
    tokens = []
    for _, form, lemma, upos, xpos, feats, head, deprel, _, misc in rows:
        upos, xpos, deprel, features, others = _annotation(upos, xpos, deprel, feats, misc)
        if lemma == "_" != form:
            lemma = ""
        parent = _head(head) if parsed else None
        tokens.append(Token(form, lemma, upos, xpos, features, parent, deprel, others))
    return tokens


@lru_cache(maxsize=1 << 14)
def _annotation(
    upos: str, xpos: str, deprel: str, feats: str, misc: str
) -> tuple[str, str, str, Mapping[str, str], Mapping[str, str]]:
    """The meaning of these columns. CoNLL-X has a treebank's own tag in the place of UPOS."""
    upos, xpos, deprel = map(_tag, (upos, xpos, deprel))
    if upos.upper() not in _UNIVERSAL_TAGS:
        upos, xpos = "", xpos or upos
    return upos.upper(), xpos, deprel, attributes(feats), attributes(misc)


def _tag(column: str) -> str:
    return "" if column.strip() == "_" else column.strip()


@lru_cache(maxsize=4096)
def _head(column: str) -> int | None:
    if re.fullmatch(r" *[0-9]{1,9} *", column):
        return int(column) - 1 if int(column) else None
    raise InputError(
        f"the HEAD is {column[:20]!r}, not a word's number or 0; "
        "if the file is not parsed yet, run svmtk-bridge parse --from conllu"
    )


@lru_cache(maxsize=4096)
def attributes(column: str) -> Mapping[str, str]:
    parts = (part.partition("=") for part in ATTRIBUTE_BREAK.split(column))
    return {key.strip(): value.strip() for key, _, value in parts if key.strip() not in ("", "_")}


def head_faults(tokens: Sequence[Token]) -> Iterator[tuple[int, str]]:
    reached_from: list[int | None] = [None] * len(tokens)
    for start in range(len(tokens)):
        index = start
        while reached_from[index] is None:
            reached_from[index] = start
            head = tokens[index].head
            if head is None:
                break
            if head >= len(tokens):
                yield index, f"the HEAD is {head + 1}, but the sentence has {len(tokens)} words"
                break
            if reached_from[head] == start:
                yield index, f"the HEAD {head + 1} closes a cycle; every word must lead to HEAD 0"
            index = head


def _range_faults(
    ranges: Sequence[tuple[int, MultiwordToken]], words: int
) -> Iterator[tuple[int, str]]:
    covered = 0
    for number, token in ranges:
        if token.start < covered or token.end > words:
            yield number, f"the range {token.start + 1}-{token.end} overlaps another or lacks words"
        covered = token.end


def _spell(tokens: Sequence[Token], multiword_tokens: Sequence[MultiwordToken]) -> str:
    written = written_forms(tokens, multiword_tokens)
    return "".join(form + " " * space for form, _, space in written).rstrip()


def unescaped(forms: Sequence[str]) -> list[str]:
    """Tokens with brackets in the place of the Penn Treebank's names for them."""
    return [_BRACKETS.get(form, form) for form in forms]


def written_forms(
    tokens: Sequence[Token], multiword_tokens: Sequence[MultiwordToken]
) -> list[tuple[str, int, bool]]:
    """Each form in the text, how many words it stands for, and whether a space follows.

    French "du" stands for two words. English "don't" can be cut into its own two.
    """
    written = [(token.form, 1, token.misc.get("SpaceAfter") != "No") for token in tokens]
    for whole in reversed(multiword_tokens):
        forms = [token.form for token in tokens[whole.start : whole.end]]
        space = whole.misc.get("SpaceAfter") != "No"
        parts = [(form, 1, space and at == len(forms)) for at, form in enumerate(forms, 1)]
        is_cut = "".join(forms) == whole.form
        written[whole.start : whole.end] = parts if is_cut else [(whole.form, len(forms), space)]
    return written
