"""What every writer is told, and the files of formats that have one for each document."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, TextIO

from svmtk_bridge.corpora.document import Document, Relation, Sentence
from svmtk_bridge.corpora.listing import distinct
from svmtk_bridge.files import write_text

_LONGEST_NAME = 200


@dataclass(frozen=True, slots=True)
class Output:
    path: Path
    key: str = "Event"
    """The key of CoNLL-U's MISC column that takes the mentions' types."""
    typed: bool = True
    """False if the mentions are only marked, so that their type says nothing."""
    tagged: bool = False
    """Whether mentions may have several words, so that a word's label is a BIO tag."""
    finds: str = "relations"
    """What the model finds: `entities`, `relations` or `classes`."""
    classes: Sequence[str] = ()
    """The names of its classes."""
    text_fields: Sequence[str] = ()
    """Where the training data had its texts, if that was in the format to be written."""
    label_field: str = ""
    """The same for its classes."""
    is_regression: bool = False
    has_probabilities: bool = False
    is_filtered: bool = False
    """Whether unlikely findings were left out."""


def write_lines(output: Output, records: Iterable[Mapping[str, Any]]) -> None:
    """Write the records as JSON Lines."""
    with write_text(output.path) as stream:
        for record in records:
            stream.write(json.dumps(record, ensure_ascii=False) + "\n")


def by_file(parts: Iterable[Document]) -> Iterator[tuple[str, str, Iterator[Document]]]:
    """For each document: a file name that differs in more than case, its name, and its parts."""
    taken: Counter[str] = Counter()
    for name, its_parts in groupby(parts, lambda part: part.name):
        stem = re.sub(r"[^\w .~+,()-]", "_", name).lstrip(". ") or "_"
        stem = stem.encode()[:_LONGEST_NAME].decode(errors="ignore")
        number = distinct(stem.casefold(), taken).removeprefix(stem.casefold())
        yield stem + number, name, its_parts


def by_sentence(part: Document) -> Iterator[tuple[Sentence, list[Relation]]]:
    """Each sentence, with the relations whose first mention it has."""
    homes = {m.id: at for at, sentence in enumerate(part.sentences) for m in sentence.mentions}
    relations: list[list[Relation]] = [[] for _ in part.sentences]
    for relation in part.relations:
        relations[homes[relation.first]].append(relation)
    return zip(part.sentences, relations, strict=True)


def new_file(path: Path) -> TextIO:
    return path.open("x", encoding="utf-8", newline="\n")
