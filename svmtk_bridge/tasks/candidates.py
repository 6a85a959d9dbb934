"""What a task decides on, what the annotations say of it, and what a model makes of it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from svmtk_bridge.corpora.document import Mention
from svmtk_bridge.examples import Miss
from svmtk_bridge.examples.escaping import escape_info
from svmtk_bridge.native import NAME_END
from svmtk_bridge.trees.tree import Tree

Indices = tuple[int, ...]
"""Within a sentence: the index of a word, those of two mentions, or none for the whole text."""
Features = Mapping[str, float]
Names = bytes
"""Features whose values are all 1, in a quicker form: each name in UTF-8, and then `NAME_END`."""
Info = Mapping[str, str]
"""The `key=value` pairs in the comment of an example."""

_TEXT_KEYS = ((), ("text",), ("text1", "text2"))
"""By the number of texts."""
_TYPE_KEYS = ("type1", "type2")


@dataclass(slots=True)
class Candidate:
    """What one example is about, such as a word or a pair of mentions."""

    indices: Indices
    ids: tuple[str, ...]
    """What tells it from the sentence's other candidates, in the order of its task's `ids`."""
    texts: tuple[str, ...]
    """Its words as they were written: one text or two, or none for a program."""
    types: tuple[str, ...] = ()
    """The entity types of a relation's arguments."""
    class_name: str = ""
    """The gold class, which may be the negative one. It is empty if there is no annotation."""

    def comment(self, id_keys: tuple[str, ...]) -> str:
        """How the comment of its example describes it."""
        values = self.ids + self.texts + self.types
        if not "".join(values).isalnum():
            values = tuple(map(escape_info, values))
        return _comment_pattern(id_keys, len(self.texts), len(self.types)) % values


@cache
def _comment_pattern(id_keys: tuple[str, ...], texts: int, types: int) -> str:
    keys = id_keys + _TEXT_KEYS[texts] + _TYPE_KEYS[:types]
    return " ".join(f"{key}=%s" for key in keys)


class Representation(NamedTuple):
    """The trees and the flat features of one candidate."""

    wholes: tuple[Tree, ...]
    """Its trees with their targets chosen, before `Task.shape` cuts and marks them."""
    trees: tuple[str, ...]
    features: Features | Names
    errors: int = 0
    """The syntax errors of a program, or of markup."""


class Representations(NamedTuple):
    """The same for several candidates, part by part."""

    wholes: Sequence[tuple[Tree, ...]]
    trees: Sequence[tuple[str, ...]]
    features: Sequence[Features | Names]
    errors: Sequence[int]


def as_names(*names: str) -> Names:
    return NAME_END.join([*map(str.encode, names), b""])


def by_name(features: Features | Names) -> Features:
    if isinstance(features, bytes):
        return dict.fromkeys(map(bytes.decode, features.split(NAME_END)[:-1]), 1.0)
    return features


@dataclass
class Gold:
    """What became of each of a document's annotations."""

    classes: dict[tuple[int, Indices], str] = field(default_factory=dict)
    """The classes of the positive candidates, by the index of the sentence and their own."""
    misses: list[Miss] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    """Annotations that the recipe does not ask for, by reason. They do not count against recall."""
    unlabelled: set[int] = field(default_factory=set)
    """The indices of the sentences whose candidates have no class, not even the negative one."""
    over_limit: dict[int, str] = field(default_factory=dict)
    """Why sentences were skipped under `skip_bad`, by their index."""


class Decision(NamedTuple):
    """A model's class for one candidate."""

    candidate: Candidate
    class_name: str
    score: float
    probability: float | None = None
    """Of that class, from a tuned model."""


@dataclass(frozen=True, slots=True)
class Found:
    """An entity, a relation from its first mention to its second, or with none a text's class."""

    type: str
    mentions: tuple[Mention, ...]
    texts: tuple[str, ...]
    score: float
    """The decision value."""
    symmetric: bool = False
    """Whether it is a relation of a type without direction, where other types have one."""
    probability: float | None = None
