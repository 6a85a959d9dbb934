"""KeLP's example files (.klp): labels, then named trees, vectors and texts, or pairs of them."""

import hashlib
import math
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples.example import Example, format_info
from svmtk_bridge.examples.lines import format_line, parse_line
from svmtk_bridge.examples.notes import Notes
from svmtk_bridge.files import StrPath, plain_name
from svmtk_bridge.vectors.table import NAMES, VectorTable, noted

_KINDS = {"T": "tree", "V": "vector", "DV": "dense vector", "S": "text", "SQ": "sequence"}
_USABLE = ("T", "V", "DV")
_MARKER = re.compile(r"\|(B(?:T|V|DV|S|SQ)(?::[^|]*)?|E(?:T|V|DV|S|SQ)|[<,>])\|")
_ONLY_IN_KELP = re.compile(r"[^|#]*\|(B(T|V|DV|S|SQ):[^|]*|BDV|BS|BSQ|<)\|")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_INDEX = re.compile(r"[1-9][0-9]{0,7}")
_DENSE_SEPARATOR = re.compile(r"\s*[,;]\s*|\s+")
_HASHES = 99_999_999
"""SVM-light's highest index. Models depend on it, so it never changes."""
_KEY = "representations"


@dataclass(frozen=True)
class Choice:
    """What to take from a file in which examples have named representations."""

    names: Sequence[str] = ()
    like: Sequence[Example] = ()
    """A model's support vectors, whose representations are the default."""
    every: bool = False
    """Without `names`, take all trees and vectors, where otherwise the user must choose."""
    several_labels: bool = False
    """Take an example with several labels as unlabelled, where otherwise it is refused."""
    word_space: StrPath | None = None


class _Representation(NamedTuple):
    name: str
    kind: str
    text: str


def recognises(path: StrPath, line: str) -> bool:
    return plain_name(path).suffix.lower() == ".klp" or bool(_ONLY_IN_KELP.match(line))


def word_space(path: StrPath) -> VectorTable:
    """The table in which `sptk:sim=kelp` looks up the words of trees."""
    from svmtk_bridge.vectors.static import read_word_space  # Slow to import.

    names, rows = read_word_space(path)
    if not any("::" in name for name in names):
        raise InputError(
            f"{path}: a KeLP word space names its words as lemma::pos, and this begins with "
            f"{names[0]!r:.40}; other word vectors are for convert"
        )
    return VectorTable.of_names(names, rows)


def has_word_space(examples: Sequence[Example]) -> bool:
    notes = examples[0].notes if examples else None
    return bool(notes and notes.recipe is None and noted(notes.tables[:1], NAMES))


def representations_of(examples: Sequence[Example]) -> list[str]:
    """The names of the representations that these examples were read from, if they had any."""
    names = examples[0].info.get(_KEY) if examples else None
    return [] if names is None else names.split("|")


def note_other_representations(support: Sequence[Example], example: Example) -> None:
    trained_on, given = representations_of(support), representations_of([example])
    if given and trained_on and given != trained_on:
        warnings.warn(
            f"the model was trained on the representations {', '.join(trained_on)}, and is given "
            f"{', '.join(given)}",
            stacklevel=3,
        )


@dataclass
class Reader:
    """Takes a file's lines in order. The first example settles what all must have."""

    notes: Notes
    choice: Choice
    _names: Sequence[str] = ()
    _shape: Sequence[str] = ()
    _label_kind: str | None = None
    _targets: dict[str, int] = field(default_factory=lambda: {"-1": -1})
    _indices: dict[str, int] = field(default_factory=dict)
    _features: dict[int, str] = field(default_factory=dict)
    _blank: str = ""

    def __call__(self, line: str, place: str) -> Example | None:
        if not line.strip():
            self._blank = self._blank or place
            return None
        if self._blank:
            note = "KeLP stops at a blank line; here the examples after it are read too"
            warnings.warn(f"{place.rpartition(':')[0]}: {note}", stacklevel=2)
            self._blank = ""
        try:
            example = self._example(line)
        except InputError as error:
            raise InputError(f"{place}: {error}") from error
        self.notes.size += 1
        return parse_line(format_line(replace(example, place=place)), place, self.notes)

    def _example(self, line: str) -> Example:
        labels, *rest = _MARKER.split(line)
        if "|" in labels or not rest:
            raise InputError(
                f"expected labels and then a representation, such as |BT:name| (a (b)) |ET|, and "
                f"found {line[max(0, labels.find('|')) :][:40]!r}"
            )
        found = list(_representations(rest))
        self._names = self._names or self._choose(found)
        chosen = [each for name in self._names for each in _named(name, found)]
        trees, vectors, shape = [], [], []
        for each in chosen:
            if each.kind == "T":
                trees.append(each.text)
            else:
                vectors.append(self._vector(each))
            size = f" of {vectors[-1].count(':')}" if each.kind == "DV" else ""
            shape.append(f"{each.name} ({_KINDS[each.kind]}{size})")
        # Kernels pair the parts by position, so a missing one would shift the others.
        self._shape = self._shape or shape
        if shape != self._shape:
            raise InputError(
                f"this example has {', '.join(shape)}, and the first has {', '.join(self._shape)}"
            )
        target, info = self._target(labels.split())
        if texts := [each.text for each in found if each.kind == "S"]:
            info["text"] = " | ".join(texts)
        info[_KEY] = "|".join(self._names)
        return Example(tuple(trees), tuple(vectors), target, format_info(info))

    def _choose(self, found: Sequence[_Representation]) -> Sequence[str]:
        if names := self.choice.names or representations_of(self.choice.like):
            return names
        usable = {each.name: each.kind for each in found if each.kind in _USABLE}
        if not usable:
            raise InputError(f"the example has no tree and no vector, only {_listed(found)}")
        trees = [*usable.values()].count("T")
        if max(trees, len(usable) - trees) > 1 and not self.choice.every:
            raise InputError(
                f"the example has {_listed(found)}; choose among them with "
                f"{parameter('representations')}"
            )
        return list(usable)

    def _target(self, labels: Sequence[str]) -> tuple[float, dict[str, str]]:
        labels = list(dict.fromkeys("1" if label == "+1" else label for label in labels))
        if len(labels) > 1 and not self.choice.several_labels:
            raise InputError(
                f"the example has several labels ({' '.join(labels)[:80]}), and a model learns "
                f"one class or one number; keep one label"
            )
        if len(labels) != 1:
            return 0, {"labels": " ".join(labels)} if labels else {}
        name, colon, number = labels[0].partition(":")
        if colon and not _NUMBER.fullmatch(number):
            raise InputError(
                f"the label {labels[0]!r:.60} has a colon, so it must be a regression target, "
                f"such as score:0.5; in a class's name, use another character"
            )
        kind = f"the regression target {name}" if colon else "a class"
        self._label_kind = self._label_kind or kind
        if kind != self._label_kind and not self.choice.several_labels:
            raise InputError(f"this example has {kind}, and an earlier one has {self._label_kind}")
        if colon:
            return _number(number, name), {}
        return self._targets.setdefault(name, len(self._targets)), {"class": name}

    def _vector(self, vector: _Representation) -> str:
        if vector.kind == "DV":
            if "," in vector.text and re.search(r";|[0-9]\s+[-+.0-9]", vector.text):
                raise InputError(
                    f"{vector.name} has commas beside other separators; write decimal points"
                )
            numbers = _DENSE_SEPARATOR.split(vector.text.rstrip(",;")) if vector.text else []
            values = {i: _number(text, vector.name) for i, text in enumerate(numbers, 1)}
        else:
            values = {}
            for item in vector.text.split():
                feature, _, number = item.rpartition(":")
                if not feature:
                    raise InputError(f"{vector.name}: expected name:value, and found {item!r:.40}")
                values[self._index(feature)] = _number(number, vector.name)
        return " ".join(f"{index}:{value!r}" for index, value in sorted(values.items()))

    def _index(self, feature: str) -> int:
        """A number stands for itself, and a name for its hash, so that all files agree."""
        if feature not in self._indices:
            digest = int.from_bytes(hashlib.blake2b(feature.encode(), digest_size=8).digest())
            index = int(feature) if _INDEX.fullmatch(feature) else 1 + digest % _HASHES
            if self._features.setdefault(index, feature) != feature:
                note = "some features' names have the same hash, and count as one feature"
                warnings.warn(note, stacklevel=2)
            self._indices[feature] = index
        return self._indices[feature]


def _representations(parts: Sequence[str]) -> Iterator[_Representation]:
    """From markers and the texts after them. A pair gives its members', and then its own."""
    steps = zip(parts[::2], parts[1::2], strict=True)
    names: set[str] = set()
    expected: list[str] = []
    for marker, text in steps:
        if marker[0] == "B":
            kind, colon, name = marker[1:].partition(":")
            end, after = next(steps, ("", ""))
            if end != f"E{kind}":
                raise InputError(f"|{marker}| is not closed by |E{kind}|")
            name = name if colon else str(len(names))
            if name in names:
                raise InputError(f"two representations have the name {name}")
            names.add(name)
            yield _Representation(name, kind, text.strip())
            text = after
        elif marker == "<" or (expected and marker == expected.pop()):
            expected += [">", ","] * (marker == "<")
            names = set()
            if marker != ">" and "|" not in text:
                continue  # The member's own labels.
        else:
            raise InputError(f"|{marker}| is out of place")
        if text.strip():
            raise InputError(f"found {text.strip()!r:.40} outside any representation")
    if expected:
        raise InputError("the pair is not whole; write |<| example |,| example |>|")


def _named(name: str, found: Sequence[_Representation]) -> list[_Representation]:
    named = [each for each in found if each.name == name]
    if not named:
        raise InputError(f"the example has no representation {name!r:.60}; it has {_listed(found)}")
    for each in named:
        if each.kind not in _USABLE:
            raise InputError(f"{name} is a {_KINDS[each.kind]}; kernels take trees and vectors")
    return named


def _listed(found: Sequence[_Representation]) -> str:
    return ", ".join(dict.fromkeys(f"{each.name} ({_KINDS[each.kind]})" for each in found))[:400]


def _number(text: str, name: str) -> float:
    if not _NUMBER.fullmatch(text) or not math.isfinite(value := float(text)):
        raise InputError(f"{name}: expected a number with a decimal point, and found {text!r:.40}")
    return value
