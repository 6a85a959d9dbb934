"""Sentences as CoNLL-U text, each with its closing blank line."""

from collections.abc import Mapping, Sequence

from svmtk_bridge.corpora.conllu import Block
from svmtk_bridge.corpora.document import Sentence, Token
from svmtk_bridge.errors import InputError


def format_sentence(sentence: Sentence, newdoc: str | None = None) -> str:
    """A sentence from scratch. `newdoc` names the document that it begins."""
    comments = {"newdoc id": newdoc, "sent_id": sentence.id, "text": sentence.text}
    lines = [f"# {key} = {' '.join(value.split())}" for key, value in comments.items() if value]
    lines += [_format_word(number, token) for number, token in enumerate(sentence.tokens, 1)]
    return "\n".join(lines) + "\n\n"


def format_block(block: Block, key: str = "", values: Mapping[int, str] | None = None) -> str:
    """A sentence as it was read: comments, ranges, empty nodes and all.

    With a `key`, the words whose indices (from 0) are in `values` get it in MISC; the rest lose it.
    """
    if not key:
        return "\n".join(block.lines) + "\n\n"
    rows = []
    for index, (_, columns) in enumerate(_word_rows(block)):
        parts = [p for p in columns[9].split("|") if p.partition("=")[0].strip() not in (key, "_")]
        if values and index in values:
            parts.append(_format_attributes({key: values[index]}))
        rows.append("\t".join([*columns[:9], "|".join(parts) or "_"]))
    return _with_word_rows(block, rows)


def format_reparsed(block: Block, tokens: Sequence[Token]) -> str:
    """A sentence as it was read, but with these tokens in the place of its words."""
    return _with_word_rows(block, [_format_word(n, token) for n, token in enumerate(tokens, 1)])


def _word_rows(block: Block) -> list[tuple[int, list[str]]]:
    rows = (line.split("\t") for line in block.lines)
    return [(at, columns) for at, columns in enumerate(rows) if columns[0].strip().isdigit()]


def _with_word_rows(block: Block, rows: Sequence[str]) -> str:
    lines = list(block.lines)
    for (at, _), row in zip(_word_rows(block), rows, strict=True):
        lines[at] = row
    return "\n".join(lines) + "\n\n"


def _format_word(number: int, token: Token) -> str:
    columns = (
        str(number),
        token.form,
        token.lemma,
        token.upos,
        token.xpos,
        _format_attributes(token.feats),
        str(0 if token.head is None else token.head + 1),
        token.deprel,
        "",
        _format_attributes(token.misc),
    )
    return "\t".join(column.translate(_ROW_BREAKS) or "_" for column in columns)


_ROW_BREAKS = str.maketrans("\t\n\r", "   ")


def _format_attributes(attributes: Mapping[str, str]) -> str:
    for key, value in attributes.items():
        if "=" in key or "|" in key + value:
            raise InputError(
                f"CoNLL-U cannot hold the attribute {key!r} with the value {value!r}; "
                "choose a name without = or |, and a value without |"
            )
    pairs = (f"{key}={value}" if value else key for key, value in attributes.items())
    return "|".join(pairs).translate(_ROW_BREAKS)
