"""Tokens with entity tags: columns as in CoNLL-2003, or JSON records of tokens and tags."""

import re
from collections.abc import Iterator, Sequence
from itertools import count, groupby
from pathlib import Path

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.records import records_in
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Standoff, joined_sentences
from svmtk_bridge.corpora.tags import checked_spans, is_tag, tagged_spans
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import read_text

_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_DOCUMENT = "-DOCSTART-"

_Row = tuple[str, list[str]]
"""A line's place and columns."""
_Tagged = tuple[Sequence[str], Iterator[tuple[str, int, int]]]
"""A sentence's tokens and entities."""


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    text = read_text(path, source.encoding)
    if _JSON.match(text):
        for record, numbered in records_in(text, path, name):
            tokens = record.strings(record.which("tokens", "words"))
            tags = record.field(record.which("tags", "ner_tags", "labels"), list)
            tagged = tokens, checked_spans(tags, len(tokens), record.place)
            yield _standoff(record.name("id", numbered), record.place, [tagged])
        return
    sentences = list(_sentences(path, text))
    rows = [row for _, own in sentences for row in own]
    for place, columns in rows:
        if len(columns) != max(2, len(rows[0][1])) or not is_tag(columns[-1]):
            raise InputError(
                f"{place}: found {' '.join(columns)[:60]!r}; every row needs as many columns as "
                "the first, with the token first and last a tag such as O, B-Type or I-Type"
            )
    # Some files number the tokens in their first column.
    at = all(
        len(c) > 2 and c[0] == str(n) for _, own in sentences for n, (_, c) in enumerate(own, 1)
    )
    has_documents, numbers = len({document for document, _ in sentences}) > 1, count()
    groups = groupby(sentences, lambda each: each[0] if has_documents else next(numbers))
    for number, (_, group) in enumerate(groups, 1):
        members = [own for _, own in group]
        parts = [([c[at] for _, c in own], tagged_spans(c[-1] for _, c in own)) for own in members]
        yield _standoff(f"{name}-{number}", members[0][0][0], parts)


def _sentences(path: Path, text: str) -> Iterator[tuple[int, list[_Row]]]:
    """Each sentence's rows, after the number of -DOCSTART- lines before it."""
    document = 0
    rows: list[_Row] = []
    for number, raw in enumerate([*text.split("\n"), ""], 1):
        line = raw.strip(" \t\ufeff")
        columns = re.split(r" *\t[ \t]*" if "\t" in line else " +", line)
        if line.strip() and not line.startswith(_DOCUMENT):
            if rows or not line.startswith("# ") or is_tag(columns[-1]):  # Else a comment.
                rows.append((f"{path}:{number}", columns))
            continue
        if rows:
            yield document, rows
        document, rows = document + line.startswith(_DOCUMENT), []


def _standoff(name: str, place: str, sentences: Sequence[_Tagged]) -> Standoff:
    text, words, body = joined_sentences([tokens for tokens, _ in sentences])
    annotations, before = Annotations(name, skip_bad=None), 0
    for tokens, entities in sentences:
        for kind, start, end in entities:
            id_ = f"T{len(annotations.spans) + 1}"
            annotations.add_words(place, id_, kind, words, before + start, before + end)
        before += len(tokens)
    layout = {"words": words, "body": body, "is_split": True, "is_record": len(sentences) == 1}
    return annotations.on(name, text, place, **layout)
