"""A model's findings as records for an annotation tool, in which people then correct them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from svmtk_bridge.corpora.document import Document, Range, Relation, Sentence
from svmtk_bridge.corpora.excerpts import sentence_name
from svmtk_bridge.corpora.output import Output
from svmtk_bridge.corpora.records import Record
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Span
from svmtk_bridge.errors import InputError

PAIR_FIELDS = ("text1", "text2")
"""The tools show one text. A pair is shown as one, and has its two texts in these fields."""
_PAIR_GAP = "\n\n"
_TOOLS_FIELDS = frozenset([
    "text", "label", "labels", "cats", "entities", "relations", "spans", "tokens", "annotations",
    "accept", "answer", "options", "meta", "config", "html", "image", "audio", "video", "Comments",
    "filename", "upload_name", "example_uuid",
])  # fmt: skip
"""Columns of the input with these names would be taken for annotations or for settings."""


@dataclass(frozen=True)
class Suggestion:
    """One text, and what the model found in it."""

    fields: Mapping[str, Any]
    """Its `id`, its `text`, and the input's other columns."""
    classes: Sequence[str] = ()
    mentions: Sequence[Span] = ()
    """By the characters of that text."""
    relations: Sequence[Relation] = ()
    words: Sequence[Range] = field(default=(), repr=False)
    probability: float | None = None
    """That of its least likely finding, if the model has probabilities."""

    @property
    def text(self) -> str:
        return str(self.fields["text"])


def suggestions(output: Output, parts: Iterable[Document]) -> Iterator[Suggestion]:
    """A record for each text that has a class, or else for each document or paragraph."""
    if output.is_regression:
        raise InputError(
            f"{output.path}: an annotation tool cannot be given numbers; write a table"
        )
    for part in parts:
        if output.finds == "classes":
            yield from (_of_class(output, part, sentence) for sentence in part.sentences)
        elif part.sentences:
            yield _of_mentions(output, part)


def text_fields(record: Record, source: Source) -> Sequence[str]:
    """The fields that the user named, or those of a pair that was written here, or else none."""
    texts = [record.get(key) for key in PAIR_FIELDS]
    if source.texts or not all(isinstance(text, str) for text in texts):
        return source.texts
    return PAIR_FIELDS if record.get("text") == _PAIR_GAP.join(texts) else ()


def record_texts(record: Record, source: Source, *usual: str) -> list[str]:
    """The texts in the `text_fields`, or else in the first usual field that the record has."""
    texts = []
    for choice in text_fields(record, source) or [""]:
        key = record.chosen(choice, "text", *usual)
        is_null = isinstance(record.value, dict) and record.value.get(key, "") is None
        texts.append("" if is_null and source.streamed else record.text(key))
    return texts


def _of_class(output: Output, part: Document, sentence: Sentence) -> Suggestion:
    """The mentions of such a sentence are the texts of its row."""
    if len(sentence.mentions) > 1:
        texts = [part.text[slice(*sentence.characters(each))] for each in sentence.mentions]
    elif part.row:
        texts = [part.text or sentence.text]
    else:
        texts = [sentence.text]
    # The document of a ranked row has the name of its group, and its sentence that of the row.
    name = sentence.id if part.row else sentence_name(part, sentence)
    fields = _fields(output, part, name, texts)
    chances = [each.probability for each in sentence.predicted if each.probability is not None]
    classes = [each.name for each in sentence.predicted]
    return Suggestion(fields, classes, probability=min(chances, default=None))


def _of_mentions(output: Output, part: Document) -> Suggestion:
    """A later paragraph of plain text begins with the blank lines before it, which are cut."""
    text = part.text.lstrip() if part.offset else part.text
    shift = len(part.text) - len(text)
    mentions = []
    words: set[Range] = set()
    chances = [relation.probability for relation in part.relations]
    for sentence in part.sentences:
        words.update((start - shift, end - shift) for start, end in sentence.offsets if start < end)
        for mention in sentence.mentions:
            start, end = sentence.characters(mention)
            mentions.append(Span(mention.id, mention.type, max(0, start - shift), end - shift))
            chances.append(mention.probability)
    name = sentence_name(part, part.sentences[0]) if part.offset else part.name
    return Suggestion(
        _fields(output, part, name, [text]),
        mentions=sorted(mentions, key=lambda each: (each.start, each.end)),
        relations=part.relations,
        words=sorted(words),
        probability=min((each for each in chances if each is not None), default=None),
    )


def _fields(output: Output, part: Document, name: str, texts: Sequence[str]) -> dict[str, Any]:
    fields: dict[str, Any] = {"id": name, "text": _PAIR_GAP.join(texts)}
    cells = zip(part.row.header, part.row.cells, strict=True) if part.row else ()
    stripped = {text.strip() for text in texts}
    for key, value in cells:
        is_text = isinstance(value, str) and value.strip() in stripped
        is_plain = isinstance(value, str | int | float) and not key.startswith("_")
        if is_plain and not is_text and key not in _TOOLS_FIELDS and key != output.label_field:
            fields[key] = value
    if fields["id"] == "":
        fields["id"] = name
    if len(texts) == len(PAIR_FIELDS):
        fields.update(zip(PAIR_FIELDS, texts, strict=True))
    if len(texts) == len(output.text_fields):
        named = zip(output.text_fields, texts, strict=True)
        fields.update((key, text) for key, text in named if not key.isdecimal())
    return fields
