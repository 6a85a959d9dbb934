"""The syntax of CoNLL-U, in which all parses come, sentence by sentence.

The `conllu` package reads ids, numbers and comments. Rows and attribute lists are split here,
because it also splits rows at two spaces, accepts short ones, and cuts `Url=a=b` to `a`.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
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
_FIRST_ROW = re.compile(r"(?:1|1-\d+|0\.1)\t")
_UNIVERSAL_TAGS = {
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON",
    "PROPN", "PRT", "PUNCT", "SCONJ", "SPACE", "SYM", "VERB", "X",
}  # fmt: skip
_OF_THE_WRITTEN_TOKEN = ("Space", "start_char", "end_char", "TokenRange", "CorrectForm", "Translit")
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
ATTRIBUTE_BREAK = re.compile(r"\||\s+(?=[^\W\d]\w*=)")
"""Some published treebanks have a space in the place of the bar."""

Lines = list[tuple[int, str]]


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
            tuple(line for _, line in lines),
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
        if line.startswith("#"):
            lines.append((number, line))
        elif not line.strip():
            if rows:
                yield lines
                lines, rows = [], 0
        else:
            if rows and _FIRST_ROW.match(line) and _is_last_row(lines[after_last_row - 1][1]):
                yield lines[:after_last_row]
                lines, rows = lines[after_last_row:], 0
            # An empty last column is still a column.
            lacks_last = line != raw and raw.count("\t") == 9 > line.count("\t")
            lines.append((number, line + "\t_" if lacks_last else line))
            rows, after_last_row = rows + 1, len(lines)
            if rows > _MAX_SENTENCE_ROWS:
                raise InputError(f"{path}:{lines[0][0]}: {_TOO_LONG}")
    if rows:
        yield lines


_TOO_LONG = (
    f"the sentence is longer than the limit of {MAX_SENTENCE_WORDS:,} words; "
    "split it, with a blank line after each sentence"
)


def _is_last_row(row: str) -> bool:
    """False for a row that precedes word 1, or has the next file's first comment stuck to it."""
    return not row.startswith(("0.", "1-")) and "#" not in row.rpartition("\t")[2]


def _read_comments(lines: Lines, problems: Lines) -> dict[str, str]:
    comments = {}
    for number, line in lines:
        if line.startswith("#"):
            key, value = parse_pair_value(line[1:])
            comments[key] = value or ""
            if key == "global.columns" and tuple(comments[key].lower().split()) != DEFAULT_FIELDS:
                problems.append((number, "found CoNLL-U Plus columns; keep the ten standard ones"))
    return comments


def _read_rows(
    lines: Lines, problems: Lines, parsed: bool
) -> tuple[tuple[Token, ...], tuple[MultiwordToken, ...]]:
    tokens: list[Token] = []
    token_lines = []
    ranges: list[tuple[int, MultiwordToken]] = []
    last_word, known_problems = 0, len(problems)
    in_step = True
    for number, line in lines:
        if line.startswith("#"):
            continue
        try:
            columns = _split_row(line)
            row_id = _row_id(columns[0])
            if isinstance(row_id, int):
                expected, last_word = last_word + 1, row_id
                if in_step and row_id != expected:
                    raise InputError(
                        f"found word {row_id} where word {expected} is due; number each "
                        "sentence's words from 1, with a blank line between sentences only"
                    )
                tokens.append(_word(columns, parsed))
                token_lines.append(number)
            elif row_id[1] == "-":
                misc = attributes(columns[9])
                ranges.append((number, MultiwordToken(row_id[0] - 1, row_id[2], columns[1], misc)))
            in_step = True
        except InputError as error:
            problems.append((number, str(error)))
            in_step = False
    if len(problems) == known_problems:
        if not tokens or len(tokens) > MAX_SENTENCE_WORDS:
            problems.append((lines[0][0], _TOO_LONG if tokens else "the sentence has no words"))
        problems.extend((token_lines[index], fault) for index, fault in head_faults(tokens))
        problems.extend(_range_faults(ranges, len(tokens)))
    if problems:
        return (), ()
    for _, whole in ranges:
        _share_tags(tokens, whole)
    return tuple(tokens), tuple(token for _, token in ranges)


def _split_row(line: str) -> list[str]:
    columns = line.split("\t")
    if len(columns) != len(DEFAULT_FIELDS):
        raise InputError(
            f"a CoNLL-U row has 10 columns separated by tabs, but found {len(columns)} in "
            f"{line[:60]!r}; write _ in a column without a value"
        )
    if not columns[1]:
        raise InputError("the FORM column is empty; write the word there")
    return columns


@lru_cache(maxsize=4096)
def _row_id(column: str) -> int | tuple[int, str, int]:
    try:
        if len(column) < 20 and (row_id := parse_id_value(column.strip())) is not None:
            return row_id
    except ParseException:
        pass
    raise InputError(f"the ID is {column[:20]!r}; write a word's number, or 1-2, or 1.1")


def _share_tags(tokens: list[Token], whole: MultiwordToken) -> None:
    """Stanza writes an entity tag on the row of a range. Its words take what they lack."""
    for key, value in whole.misc.items():
        if not key.startswith(_OF_THE_WRITTEN_TOKEN):
            for at, own in enumerate(spread(value, whole.end - whole.start), whole.start):
                tokens[at] = replace(tokens[at], misc={key: own, **tokens[at].misc})


def _word(columns: Sequence[str], parsed: bool) -> Token:
    _, form, lemma, upos, xpos, feats, head, deprel, _, misc = columns
    return Token(
        form,
        lemma if lemma != "_" or form == "_" else "",
        *_tags(upos, xpos),
        attributes(feats),
        _head(head) if parsed else None,
        _tag(deprel),
        attributes(misc),
    )


@lru_cache(maxsize=4096)
def _tag(column: str) -> str:
    return "" if column.strip() == "_" else column.strip()


@lru_cache(maxsize=4096)
def _tags(upos: str, xpos: str) -> tuple[str, str]:
    """CoNLL-X has a treebank's own tag where CoNLL-U has the universal one."""
    if _tag(upos).upper() in _UNIVERSAL_TAGS:
        return _tag(upos).upper(), _tag(xpos)
    return "", _tag(xpos) or _tag(upos)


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
