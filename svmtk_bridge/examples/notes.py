"""The `#svmtk` lines of an example file. They may stand anywhere, so `cat` and `shuf` are safe."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from svmtk_bridge.corpora.reading import Reading
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.vectors.table import Tables

PREFIX = "#svmtk "
NOTE = re.compile(r"#svmtk\s+(\S*)\s*(.*)", re.DOTALL)
FORMAT_VERSION = 2
CONVERTER_KINDS = ("recipe", "labels", "reading", "learnt", "views")
"""The notes that hold the fitted converter. A model has them in its header."""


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


@dataclass(frozen=True)
class Learnt:
    """What a converter found out from its training documents."""

    classes: Sequence[str] = field(default_factory=list)
    """The positive classes, in the order of their targets."""
    negative: str = ""
    """The name of the negative class, if the documents had classes."""
    names: Sequence[str] = field(default_factory=list)
    """The types of all annotations. Other spellings of them are corrected."""
    entity_tags: str = ""
    """Whether the parses had entity tags: `present` or `absent`, or empty if that is not known."""
    tag_types: Mapping[str, str] = field(default_factory=dict)
    """For each type of those tags, the type of the mentions that it mostly falls on."""
    grammar: str = ""
    """The wheel that parsed the programs, as in `tree-sitter-c==0.23.4`. Several have commas."""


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
    reading: Reading | None = None
    learnt: Learnt | None = None
    """Like `reading`, it is None in files of version 1."""
    views: dict[str, str] = field(default_factory=dict, repr=False)
    """What was fitted for each of the recipe's views, such as the weights of its terms."""
    other_recipes: list[tuple[str, dict[str, Any]]] = field(default_factory=list, compare=False)
    """Later ones that have other keys, with their places. Only their defaults can conflict."""
    size: int = field(default=0, compare=False)
    """The number of examples, which tells a part of the file from the whole."""
    tables: Tables = field(default=(), compare=False, repr=False)
    """Where the word vectors and their projection are."""

    def converter_only(self) -> "Notes":
        """The notes that hold the converter, without sentences, misses or tables."""
        return Notes(
            self.explicit_recipe(),
            set(self.labels),
            reading=self.reading,
            learnt=self.learnt,
            views=self.views,
        )

    def explicit_recipe(self) -> dict[str, Any] | None:
        """The first release left accents as they came, and only its sentences show that."""
        if self.recipe is None or self.learnt or "normalize" in self.recipe:
            return self.recipe
        if all(unicodedata.is_normalized("NFC", each.text) for each in self.sentences.values()):
            return self.recipe
        return self.recipe | {"normalize": False}

    def add_converter(self, other: "Notes", place: str) -> None:
        """Take in the converter of more examples, which must have been made alike."""
        for own_place, recipe in [(place, other.recipe), *other.other_recipes]:
            if recipe is not None:
                self._add_recipe(recipe, own_place)
        if other.reading:
            self._add_reading(other.reading, place)
        if other.learnt:
            self._add_learnt(other.learnt)
        self.labels |= other.labels
        self.views = other.views | self.views

    def _add_recipe(self, recipe: dict[str, Any], place: str) -> None:
        if self.recipe is None:
            self.recipe = recipe
        elif recipe != self.recipe and all(recipe != other for _, other in self.other_recipes):
            refuse_differences(self.recipe, recipe, place, "an earlier line")
            self.other_recipes.append((place, recipe))

    def _add_reading(self, reading: Reading, place: str) -> None:
        self.reading = self.reading or reading
        refuse_swapped_columns(self.reading, reading, place, "an earlier line")

    def _add_learnt(self, new: Learnt) -> None:
        old = self.learnt or new
        self.learnt = (
            old
            if old == new
            else Learnt(
                classes=list(dict.fromkeys([*old.classes, *new.classes])),
                negative=old.negative or new.negative,
                names=sorted({*old.names, *new.names}),
                entity_tags=old.entity_tags if old.entity_tags == new.entity_tags else "",
                tag_types={**new.tag_types, **old.tag_types},
                grammar=", ".join(
                    sorted({*old.grammar.split(", "), *new.grammar.split(", ")} - {""})
                ),
            )
        )

    def read(self, kind: str, payload: str, place: str, *, keep_sentences: bool = True) -> None:
        """Take in the two parts of a line that matches `NOTE`."""
        if kind == "sentence" and not keep_sentences:
            return
        try:
            value = json.loads(payload.rstrip())
        except (ValueError, RecursionError) as error:
            raise InputError(f"{place}: this {PREFIX}{kind} line is damaged: {error}") from error
        if not self.add(kind, value, place):
            raise InputError(f"{place}: this {PREFIX}{kind} line is damaged or of an unknown kind")

    def add(self, kind: str, value: Any, place: str) -> bool:
        """Take in one note, and say whether it was sound."""
        match kind, value:
            case "format", int(version):
                if not 1 <= version <= FORMAT_VERSION:
                    raise InputError(
                        f"{place}: the file has format version {version} and this svmtk-bridge "
                        f"reads up to version {FORMAT_VERSION}; upgrade svmtk-bridge"
                    )
            case "recipe", dict():
                self._add_recipe(value, place)
            case "labels", list() if _are_texts(value):
                self.labels.update(value)
            case "reading", dict() if _fits(value, Reading()):
                self._add_reading(Reading(**value), place)
            case "learnt", dict() if _fits(value, Learnt()):
                self._add_learnt(Learnt(**value))
            case "views", dict() if _are_texts(value.values()):
                self.views = value | self.views
            case "sentence", {"doc": str(), "sent": str(), "text": str(), "parse": str()}:
                key = value["doc"], value["sent"]
                self.sentences[key] = StoredSentence(*key, value["text"], value["parse"])
            case "miss", {"doc": str(), "id": str(), "class": str(), "reason": str()}:
                self.misses.append(Miss(value["doc"], value["id"], value["class"], value["reason"]))
            case _:
                return False
        return True

    def converter_values(self) -> dict[str, Any]:
        """The JSON of those `CONVERTER_KINDS` that these notes have."""
        values = {
            "recipe": self.recipe,
            "labels": sorted(self.labels) or None,
            "reading": self.reading and asdict(self.reading),
            "learnt": self.learnt and _written(self.learnt),
            "views": self.views or None,
        }
        return {kind: value for kind, value in values.items() if value is not None}

    def lines(self) -> Iterator[str]:
        """The lines that `read` takes back in."""
        yield _line("format", FORMAT_VERSION)
        for kind, value in self.converter_values().items():
            yield _line(kind, value)
        for _, recipe in self.other_recipes:
            yield _line("recipe", recipe)
        for miss in self.misses:
            ids = {"doc": miss.document, "id": miss.id}
            yield _line("miss", ids | {"class": miss.class_name, "reason": miss.reason})
        yield from self.sentence_lines()

    def sentence_lines(self) -> Iterator[str]:
        for sentence in self.sentences.values():
            ids = {"doc": sentence.document, "sent": sentence.id}
            yield _line("sentence", ids | {"text": sentence.text, "parse": sentence.parse})


def _line(kind: str, value: object) -> str:
    return f"{PREFIX}{kind} {json.dumps(value, ensure_ascii=False)}"


def _written(learnt: Learnt) -> dict[str, Any]:
    """Only programs have a grammar."""
    return {key: value for key, value in asdict(learnt).items() if value or key != "grammar"}


def _are_texts(values: Any) -> bool:
    return all(isinstance(value, str) for value in values)


def _fits(record: dict[str, Any], defaults: Reading | Learnt) -> bool:
    """Whether each key is a field, with a text, a list of texts or a mapping as its default has."""
    kinds = {key: type(value) for key, value in asdict(defaults).items()}
    return all(
        type(value) is kinds.get(key)
        and _are_texts(value.values() if kinds[key] is dict else value)
        for key, value in record.items()
    )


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
        raise InputError(
            f"{place}: the conversion recipe conflicts with that of {other} "
            f"({'; '.join(differences)}); convert these examples with {parameter('like')}, "
            f"which takes the earlier recipe and all that was learnt with it"
        )


def refuse_swapped_columns(expected: Reading, found: Reading, place: str, other: str) -> None:
    """Columns may have other names. One that has changed its place makes other examples."""
    names = [name.casefold() for name in expected.text]
    for position, name in enumerate(found.text):
        has_moved = name.casefold() in names and names[position : position + 1] != [name.casefold()]
        if has_moved and not name.isdecimal():
            raise InputError(
                f"{place}: the text columns are {', '.join(found.text)}, and those of {other} are "
                f"{', '.join(expected.text)}; give {parameter('text')} in that order"
            )
