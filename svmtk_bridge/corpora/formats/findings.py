"""Tables of what a model found: a row for each thing, after the other columns of its input."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from svmtk_bridge.corpora.columns import plain
from svmtk_bridge.corpora.document import Document, Mention, Predicted, Relation, Row, Sentence
from svmtk_bridge.corpora.output import Output, by_sentence, write_lines
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import write_text
from svmtk_bridge.quoting import row_writer

_ARGUMENT = ("text", "type", "start", "end")
_COLUMNS = {
    "classes": ["class"],
    "entities": ["sentence", "class", "text", "start", "end"],
    "relations": [
        "sentence",
        "class",
        *(f"{role}_{key}" for role in ("head", "tail") for key in _ARGUMENT),
    ],
}
"""By what the model finds. The score and any probability follow."""


def write_csv(output: Output, documents: Iterable[Document], delimiter: str = "") -> None:
    with write_text(output.path) as stream:
        header = None
        for given, findings in _findings(output, documents):
            columns = _header(given, output)
            if header is None:
                header = columns
                write = row_writer(stream, delimiter or given.delimiter)
                write(header)
            order = _order(columns, header, output)
            for finding in findings:
                cells = [*given.cells, *finding]
                write(_cell(cells[index]) for index in order)


def write_jsonl(output: Output, documents: Iterable[Document]) -> None:
    records = (
        dict(zip(_header(given, output), [*given.cells, *finding], strict=True))
        for given, findings in _findings(output, documents)
        for finding in findings
    )
    write_lines(output, records)


def _findings(
    output: Output, documents: Iterable[Document]
) -> Iterator[tuple[Row, list[list[Any]]]]:
    """For each sentence, the cells that its rows begin with, and the further cells of each row."""
    for part in documents:
        for sentence, relations in by_sentence(part):
            if output.finds == "classes":
                yield _whole_row(part, sentence), _classes(sentence, output)
            elif output.finds == "entities":
                yield _other_columns(part), [_entity(part, sentence, m) for m in sentence.mentions]
            else:
                yield _other_columns(part), [_relation(part, sentence, r) for r in relations]


def _whole_row(part: Document, sentence: Sentence) -> Row:
    return part.row or Row(
        ("document", "sentence", "text"), (part.name, sentence.id, sentence.text)
    )


def _other_columns(part: Document) -> Row:
    """The document's name, and its row less the whole text, which would be repeated many times."""
    row = part.row or Row()
    kept = [at for at in range(len(row.cells)) if at not in row.text_columns]
    name = "document" if "document" not in map(plain, row.header) else "predicted_document"
    header = (name, *(row.header[at] for at in kept))
    return replace(row, header=header, cells=(part.name, *(row.cells[at] for at in kept)))


def _classes(sentence: Sentence, output: Output) -> list[list[Any]]:
    if sentence.predicted and output.is_regression:
        return [[float(f"{sentence.predicted[0].score:.6g}")]]
    if sentence.predicted:
        return [[each.name, *_figures(each)] for each in sentence.predicted]
    # A text that could not be labelled keeps its row, unless only the likely rows are wanted.
    return [] if output.is_filtered else [[None] * len(_added_columns(output))]


def _entity(part: Document, sentence: Sentence, mention: Mention) -> list[Any]:
    text, _, start, end = _argument(part, sentence, mention)
    return [sentence.text, mention.type, text, start, end, *_figures(mention)]


def _relation(part: Document, sentence: Sentence, relation: Relation) -> list[Any]:
    mentions = {mention.id: mention for mention in sentence.mentions}
    head = _argument(part, sentence, mentions[relation.first])
    tail = _argument(part, sentence, mentions[relation.second])
    return [sentence.text, relation.type, *head, *tail, *_figures(relation)]


def _argument(part: Document, sentence: Sentence, mention: Mention) -> tuple[str, str, int, int]:
    start, end = sentence.characters(mention)
    text = " ".join(part.text[start:end].split())
    return text, mention.type, part.offset + start, part.offset + end


def _figures(found: Predicted | Mention | Relation) -> list[float]:
    return [round(each, 6) for each in (found.score, found.probability) if each is not None]


def _added_columns(output: Output) -> list[str]:
    if output.is_regression:
        return ["value"]
    figures = ["score", "probability"] if output.has_probabilities else ["score"]
    return [*_COLUMNS[output.finds], *figures]


def _header(given: Row, output: Output) -> list[str]:
    added = _added_columns(output)
    taken = set(map(plain, given.header))
    while not taken.isdisjoint(added):
        added = [f"predicted_{name}" for name in added]
    return [*given.header, *added]


def _order(columns: list[str], header: list[str], output: Output) -> Sequence[int]:
    """Where a row has each column of the table's header."""
    if columns == header:
        return range(len(header))
    if sorted(columns) == sorted(set(header)):
        return [columns.index(name) for name in header]
    raise InputError(
        f"{output.path}: a table has one header, and these rows differ in their columns; "
        f"label each input alone, or write .jsonl"
    )


def _cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict | bool) else value
