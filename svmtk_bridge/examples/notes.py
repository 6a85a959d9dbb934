"""The `#svmtk` lines of an example file. They may stand anywhere, so `cat` and `shuf` are safe."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.vectors.table import Tables

PREFIX = "#svmtk "
NOTE = re.compile(r"#svmtk\s+(\S*)\s*(.*)", re.DOTALL)
FORMAT_VERSION = 1


class SentenceId(NamedTuple):
    document: str
    sentence: str


@dataclass(frozen=True, slots=True)
class StoredSentence:
    """A sentence behind some examples. `parse` lets the converter apply its recipe again."""

    document: str
    id: str
    text: str
    parse: str = ""


@dataclass(frozen=True, slots=True)
class Miss:
    """A gold annotation that produced no example, and so counts against recall."""

    document: str
    id: str
    class_name: str
    reason: str


@dataclass
class Notes:
    """All that an example file says besides its examples."""

    recipe: dict[str, Any] | None = None
    """As it is written. `conversion.recipe_of` gives its meaning, by which alone it is compared."""
    labels: set[str] = field(default_factory=set)
    """The dependency labels of the parses."""
    sentences: dict[tuple[str, str], StoredSentence] = field(default_factory=dict)
    """By document and sentence id."""
    misses: list[Miss] = field(default_factory=list)
    other_recipes: list[tuple[str, dict[str, Any]]] = field(default_factory=list, compare=False)
    """Later ones that have other keys, with their places. Only their defaults can conflict."""
    size: int = field(default=0, compare=False)
    """The number of examples, which tells a part of the file from the whole."""
    tables: Tables = field(default=(), compare=False, repr=False)
    """Where the word vectors and their projection are."""

    def add_recipe(self, recipe: dict[str, Any], place: str) -> None:
        if self.recipe is None:
            self.recipe = recipe
        elif recipe != self.recipe and all(recipe != other for _, other in self.other_recipes):
            refuse_differences(self.recipe, recipe, place, "an earlier line")
            self.other_recipes.append((place, recipe))

    def read(self, kind: str, payload: str, place: str, *, keep_sentences: bool = True) -> None:
        """Take in the two parts of a line that matches `NOTE`."""
        if kind == "sentence" and not keep_sentences:
            return
        try:
            value = json.loads(payload.rstrip())
        except (ValueError, RecursionError) as error:
            raise InputError(f"{place}: this {PREFIX}{kind} line is damaged: {error}") from error
        match kind, value:
            case "format", int(version):
                if version != FORMAT_VERSION:
                    raise InputError(
                        f"{place}: the file has format version {version} and this svmtk-bridge "
                        f"reads version {FORMAT_VERSION}; upgrade svmtk-bridge"
                    )
            case "recipe", dict():
                self.add_recipe(value, place)
            case "labels", list() if all(isinstance(label, str) for label in value):
                self.labels.update(value)
            case "sentence", {
                "doc": str(doc),
                "sent": str(id_),
                "text": str(text),
                "parse": str(parse),
            }:
                self.sentences[doc, id_] = StoredSentence(doc, id_, text, parse)
            case "miss", {
                "doc": str(doc),
                "id": str(id_),
                "class": str(name),
                "reason": str(reason),
            }:
                self.misses.append(Miss(doc, id_, name, reason))
            case _:
                raise InputError(
                    f"{place}: this {PREFIX}{kind} line is damaged or of an unknown kind"
                )

    def lines(self) -> Iterator[str]:
        """The lines that `read` takes back in."""
        yield _line("format", FORMAT_VERSION)
        if self.recipe is not None:
            yield _line("recipe", self.recipe)
        yield from (_line("recipe", other) for _, other in self.other_recipes)
        if self.labels:
            yield _line("labels", sorted(self.labels))
        for miss in self.misses:
            yield _line(
                "miss",
                {
                    "doc": miss.document,
                    "id": miss.id,
                    "class": miss.class_name,
                    "reason": miss.reason,
                },
            )
        for sentence in self.sentences.values():
            yield _line(
                "sentence",
                {
                    "doc": sentence.document,
                    "sent": sentence.id,
                    "text": sentence.text,
                    "parse": sentence.parse,
                },
            )


def _line(kind: str, value: object) -> str:
    return f"{PREFIX}{kind} {json.dumps(value, ensure_ascii=False)}"


def refuse_differences(
    expected: dict[str, Any], found: dict[str, Any], place: str, other: str
) -> None:
    """Refuse a recipe at `place` that has another value for a key than that of `other`."""
    differences = [
        f"{key} is {json.dumps(found[key])} here and {json.dumps(expected[key])} there"
        for key in sorted(expected.keys() & found.keys())
        if expected[key] != found[key]
    ]
    if differences:
        cure = "both with the same options"
        if expected.get("projection") != found.get("projection"):
            cure = f"these examples with {parameter('like')}, which takes the earlier vectors"
        raise InputError(
            f"{place}: the conversion recipe conflicts with that of {other} "
            f"({'; '.join(differences)}); convert {cure}"
        )
