"""The choices that shape examples and classes. Example files and models carry them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

from svmtk_bridge.errors import InputError
from svmtk_bridge.trees.decorations import MISC, decoration
from svmtk_bridge.trees.operations import Marking, Pruning

Task = Literal["tokens", "relations"]
TreeStyle = Literal["roles", "features"]
Classes = Literal["binary", "types", "subtypes"]

WORD_CLASS = "word-class"
CHOICES: dict[str, tuple[str, ...]] = {
    "task": get_args(Task),
    "tree": get_args(TreeStyle),
    "mark": get_args(Marking),
    "prune": get_args(Pruning),
    "classes": get_args(Classes),
    "wordnet": ("hypernym", "supersense"),
}
_TABLE_1 = ("pos", "surface", "lemma", "semantic", "parse")
_LISTS = ("decorate", "operations", "wordnet", "mention_types")
_FLAGS = ("directed", "implicit")
_MAY_BE_UNSET = ("target", "positive", "word_classes")
_ONLY_WITH = {
    "mark": ("tree", "roles"),
    "prune": ("tree", "roles"),
    "target": ("task", "tokens"),
    "directed": ("task", "relations"),
    "implicit": ("task", "relations"),
    "mention_types": ("task", "relations"),
}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How documents become examples. The defaults are the papers' best.

    `tree`, `prune`, `decorate` and `classes`, left at None, get the default that suits the task.
    """

    task: Task = "tokens"
    tree: TreeStyle | None = None
    """`roles` suits `ptk`; `features`, the default for relations, suits the relation kernels."""
    mark: Marking = "parent"
    prune: Pruning | None = None
    decorate: tuple[str, ...] | None = None
    """In a `features` tree, these become further features of each node."""
    operations: tuple[str, ...] = ()
    """The names of the user's own operations, which run last and in this order."""
    target: str | None = None
    """The MISC key that token labels come from."""
    classes: Classes | None = None
    positive: str | None = None
    """Keep only this class, and make all others negative."""
    negative: str = "none"
    """The name of the negative class. Annotations of this type are negative."""
    directed: bool = True
    implicit: bool = True
    """Whether implicit relations count."""
    mention_types: tuple[str, ...] = ()
    """If any, the only mention types that can be arguments: `("NAM",)` is named-named."""
    wordnet: tuple[str, ...] = ()
    word_classes: str | None = None
    """The checksum of a table of word classes, as `WordClasses.checksum` gives it."""

    def __post_init__(self) -> None:
        for key, default in self._task_defaults().items():
            if getattr(self, key) is None:
                object.__setattr__(self, key, default)
        for each in fields(self):
            object.__setattr__(self, each.name, _checked(each.name, getattr(self, each.name)))
        self._refuse_conflicts()

    def _task_defaults(self) -> dict[str, object]:
        if self.task != "relations":
            named = self.target is not None or self.positive not in (None, "event")
            classes, pruning = "types" if named else "binary", "ancestors-children"
            return {"tree": "roles", "prune": pruning, "decorate": _TABLE_1, "classes": classes}
        if self.tree == "roles":
            return {"prune": "modifiers", "decorate": _TABLE_1, "classes": "types"}
        return {"tree": "features", "prune": "none", "decorate": (), "classes": "types"}

    def _applies(self, key: str) -> bool:
        return key not in _ONLY_WITH or getattr(self, _ONLY_WITH[key][0]) == _ONLY_WITH[key][1]

    def _refuse_conflicts(self) -> None:
        if self.task == "tokens" and self.tree != "roles":
            raise InputError("tree: token examples have only the tree 'roles'")
        for key, (other, value) in _ONLY_WITH.items():
            default = self._task_defaults().get(key, getattr(Recipe, key))
            if not self._applies(key) and getattr(self, key) != default:
                raise InputError(
                    f"{key}: applies only where {other} is {value!r}, "
                    f"and here it is {getattr(self, other)!r}"
                )
        if self.target is not None and MISC + self.target in (self.decorate or ()):
            raise InputError(
                f"decorate: {MISC}{self.target} is the target, and would put the answer in the tree"
            )
        if self.positive == self.negative:
            raise InputError(f"positive: {self.positive!r} is the name of the negative class")

    @property
    def knowledge(self) -> tuple[str, ...]:
        """The names of the sources of word knowledge."""
        return (*self.wordnet, WORD_CLASS) if self.word_classes else self.wordnet

    def to_dict(self) -> dict[str, Any]:
        """The flat JSON object of `Notes.recipe`, with the keys that apply to the task and tree."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {
            key: list(value) if key in _LISTS else value
            for key, value in values.items()
            if self._applies(key)
        }

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Recipe":
        """The inverse of `to_dict`. Keys that are left out get their defaults."""
        known = [each.name for each in fields(cls)]
        for key in values:
            if key not in known:
                raise InputError(f"{key}: not a key of a recipe; the keys are {', '.join(known)}")
        return cls(**values)

    @classmethod
    def for_format(cls, corpus_format: str, /, **values: Any) -> "Recipe":
        """A recipe with the task, and the name of the negative class, of a corpus format."""
        from svmtk_bridge.corpora import FORMATS

        if corpus_format not in FORMATS:
            raise InputError(f"unknown format {corpus_format!r}; choose from {', '.join(FORMATS)}")
        negative = "Other" if corpus_format == "semeval" else cls.negative
        return cls.from_dict({"task": FORMATS[corpus_format].task, "negative": negative, **values})


def _checked(key: str, value: object) -> object:
    """A value in its one canonical form, so that equal choices make equal recipes."""
    if key in _FLAGS:
        if not isinstance(value, bool):
            raise InputError(f"{key}: found {value!r}; expected true or false")
        return value
    if key not in _LISTS:
        return None if value is None and key in _MAY_BE_UNSET else _name(key, value)
    if not isinstance(value, list | tuple):
        raise InputError(f"{key}: found {value!r}; expected a list of names")
    names = [_name(key, each) for each in value]
    if key == "mention_types":
        return tuple(sorted({name.upper() for name in names}))
    if key == "wordnet":
        return tuple(sorted(set(names)))
    return tuple(names if key == "operations" else dict.fromkeys(names))


def _name(key: str, value: object) -> str:
    if key in CHOICES and value not in CHOICES[key]:
        raise InputError(f"{key}: found {value!r}; choose from {', '.join(CHOICES[key])}")
    if not isinstance(value, str) or not value:
        raise InputError(f"{key}: found {value!r}; expected a name")
    if key == "word_classes" and not re.fullmatch("sha256:[0-9a-f]{16}", value):
        raise InputError(f"{key}: found {value!r}; expected read_word_classes(path).checksum")
    if key == "decorate":
        try:
            decoration(value)
        except InputError as error:
            raise InputError(f"{key}: {error}") from None
    return value
