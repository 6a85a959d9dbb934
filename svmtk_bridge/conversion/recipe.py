"""The choices that shape examples and classes. Example files and models carry them."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any, ClassVar, get_args

from svmtk_bridge import corpora
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples.notes import Notes, refuse_differences
from svmtk_bridge.structures import is_structure_parser
from svmtk_bridge.tasks import TASKS, Task
from svmtk_bridge.tasks.answers import NUMBERS, SEVERAL
from svmtk_bridge.tasks.options import Classes, Options
from svmtk_bridge.tasks.views import FURTHER
from svmtk_bridge.trees.decorations import MISC, decoration
from svmtk_bridge.trees.operations import Marking, Pruning

_STYLES = [(name, style) for task in TASKS.values() for name, style in task.styles.items()]
CHOICES: dict[str, tuple[str, ...]] = {
    "task": tuple(TASKS),
    "tree": tuple(dict(_STYLES)),
    "mark": get_args(Marking),
    "prune": get_args(Pruning),
    "classes": get_args(Classes),
    "views": FURTHER,
    "wordnet": ("hypernym", "supersense"),
    "precision": ("int8", "bfloat16", "float32"),
}
_DEFAULTS = {each.name: each.default for each in fields(Options)}
_ALWAYS_WRITTEN = list(_DEFAULTS)[: list(_DEFAULTS).index("word_classes") + 1]
"""The keys of the first release. Later ones are written only where they are not the default."""
_OF_VECTORS = ("layer", "dimensions", "precision", "fingerprint", "revision", "projection")
_OF_WORDS = ("vectors", "decorate", "operations", "wordnet", "word_classes")
_UNLESS_CHOSEN = {"prune": "none", "decorate": (), "views": ()}
"""The defaults of options for which neither the task nor the tree has one."""


@dataclass(frozen=True, kw_only=True)
class Recipe(Options):
    """How documents become examples. Two recipes are equal if they convert alike.

    The parameters are the options of `svmtk-bridge convert`. `tree`, `prune`, `decorate` and
    `classes`, left at None, get the default that suits the task.

    Parameters
    ----------
    task : "tokens", "spans", "relations", "sentences" or "pairs". With a parser of programs or
        markup, "sentences" becomes "structures", whose `tree` is that parser.
    tree : one of the task's kinds of tree.
    mark, prune : how a tree of roles points out its target, and what it keeps around it.
    decorate : the names of the features below each word.
    operations : the names of your own operations on trees.
    target : the MISC key that the labels of words come from.
    classes : "binary", "types" or "subtypes"; for texts also "several" or "numbers".
    positive : keep only this class, and make all others negative.
    negative : the name of the negative class.
    directed, symmetric, ordered : whether relations have a direction, the types that have none,
        and whether each pair is taken in both orders.
    implicit, mention_types, type_pairs : which relations and mentions count.
    blind : whether to parse each sentence again with its mentions' names hidden, or the name of
        the parser to do so. By default, that is done where "ppi" files were read with a parser.
    wordnet : "hypernym", "supersense", or both, in a list.
    word_classes : the `checksum` of a table from `read_word_classes`.
    vectors, layer, dimensions : the source of word vectors, an encoder's layer, and the number of
        dimensions that they are projected to.
    views : the names of the further views to add, such as "words" or "attention"; by default
        all that the task and the vectors offer, but "context" only with vectors or blinding.
    precision : "int8", "bfloat16" or "float32" for an encoder; by default the fastest here.
    revision, fingerprint, projection, type_pairs_seen, view_weights : conversion fills them in.
    """

    _chosen_views: ClassVar[tuple[str, ...] | None]
    """The views as they were given, since blinding changes their default."""

    def __post_init__(self) -> None:
        for key, default in _DEFAULTS.items():
            if default is not None or getattr(self, key) is not None:
                object.__setattr__(self, key, _checked(key, getattr(self, key)))
        object.__setattr__(self, "_chosen_views", self.views)
        self._refuse_foreign_options()
        self._fill_in_defaults()
        self._refuse_contradictions()

    def _refuse_foreign_options(self) -> None:
        """Refuse the options for words where a task has none, and another task's tree."""
        task = self.rules
        for key in _OF_WORDS:
            if task.reads_structures and getattr(self, key):
                raise InputError(f"{key}: applies to sentences, and not to programs or markup")
        if self.tree not in (None, *task.styles):
            trees = ", ".join(map(repr, task.styles))
            raise InputError(f"tree: found {self.tree!r}; the task {self.task} has only {trees}")

    def _fill_in_defaults(self) -> None:
        """An option that does not apply to this task and tree must stay at its default."""
        for key, default in self._defaults().items():
            if getattr(self, key) is None:
                object.__setattr__(self, key, default)
            elif key == "blind" and self.blind is False:
                continue  # No task minds that.
            elif getattr(self, key) != default and self._conflict(key):
                raise InputError(f"{key}: applies only where {self._conflict(key)}")

    def _refuse_contradictions(self) -> None:
        task = self.rules
        if self.target is not None and MISC + self.target in (self.decorate or ()):
            raise InputError(
                f"decorate: {MISC}{self.target} is the target, and would put the answer in the tree"
            )
        for key in _OF_VECTORS:
            if self.vectors is None and getattr(self, key) is not None:
                raise InputError(f"{key}: applies only with {parameter('vectors')}")
        offered = task.further_views
        if not set(self.views or ()) <= set(offered):
            raise InputError(
                f"views: found {', '.join(self.views or ())}; under these options, the task "
                f"{self.task} has only {', '.join(offered) or 'none'}"
            )
        if self.classes in (SEVERAL, NUMBERS) and (task.finds != "classes" or self.positive):
            raise InputError(f"classes: {self.classes} is for whole texts, and without positive")
        if self.positive == self.negative:
            raise InputError(f"positive: {self.positive!r} is the name of the negative class")

    @property
    def rules(self) -> Task:
        """The task, under this recipe."""
        return TASKS[self.task](self)

    def _defaults(self) -> dict[str, object]:
        task = self.rules
        of_task = {"tree": task.default_tree, "views": task.further_views}
        return {**_DEFAULTS, **_UNLESS_CHOSEN, **of_task, **task.style.defaults, **task.defaults()}

    def _conflict(self, key: str) -> str:
        """Why the key does not apply to this task and tree, or the empty string."""
        for choice, rows in (("task", TASKS.items()), ("tree", _STYLES)):
            owners = dict.fromkeys(name for name, row in rows if key in row.keys)
            chosen = getattr(self, choice)
            if owners and chosen not in owners:
                return f"{choice} is {' or '.join(map(repr, owners))}, and here it is {chosen!r}"
        return ""

    def values(self) -> dict[str, Any]:
        """All options that apply to the task and the tree, as JSON has them."""
        values = {key: getattr(self, key) for key in _DEFAULTS if not self._conflict(key)}
        return {key: list(v) if isinstance(v, tuple) else v for key, v in values.items()}

    def to_dict(self) -> dict[str, Any]:
        """The flat JSON object of `Notes.recipe`, with the keys that apply to the task and tree."""
        return {
            key: value
            for key, value in self.values().items()
            if key in _ALWAYS_WRITTEN or getattr(self, key) not in (_DEFAULTS[key], (), False)
        }

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Recipe":
        """A recipe from its options by name. Those that are left out get their defaults."""
        unknown = values.keys() - _DEFAULTS.keys()
        if unknown:
            raise InputError(
                f"{min(unknown)}: not a key of a recipe; the keys are {', '.join(_DEFAULTS)}"
            )
        return cls(**values)

    @classmethod
    def for_format(cls, corpus_format: str, /, **values: Any) -> "Recipe":
        """A recipe with the task, and the name of the negative class, of a corpus format.

        Parameters
        ----------
        corpus_format : the name of a format, such as "semeval".
        values : any other parameters of `Recipe`.
        """
        row = corpora.format_named(corpus_format)
        return cls.from_dict({"task": row.task, "negative": row.negative or cls.negative, **values})


def with_blinding(recipe: Recipe, corpus_format: str, parser: str) -> Recipe:
    """The recipe with the parser's name as `blind`, if that is asked for or usual in the format."""
    if recipe.blind is True and not parser:
        raise InputError(f"blind: parses the sentences anew, so it needs {parameter('parser')}")
    is_usual = corpus_format in corpora.FORMATS and corpora.FORMATS[corpus_format].blinds
    is_default = recipe.blind is None and is_usual and recipe.rules.needs_mentions
    if parser and (is_default or recipe.blind is True):
        return replace(recipe, blind=parser, views=recipe._chosen_views)
    return recipe


def for_parser(recipe: Recipe, parser: str) -> Recipe:
    """With a parser of programs or markup, a recipe for whole texts takes that parser's trees."""
    if not is_structure_parser(parser) or recipe.task not in ("sentences", "structures"):
        return recipe
    defaults = Recipe(task=recipe.task).values()
    chosen = {key: value for key, value in recipe.values().items() if value != defaults.get(key)}
    return Recipe.from_dict({"tree": parser.lower(), **chosen, "task": "structures"})


def recipe_of(notes: Notes | None) -> Recipe | None:
    """The recipe of a file or a model, if it has one."""
    if notes is None or notes.recipe is None:
        return None
    recipe = _stored(notes.recipe)
    for place, other in notes.other_recipes:
        refuse_differences(recipe.values(), _stored(other).values(), place, "an earlier line")
    return recipe


def _stored(values: Mapping[str, Any]) -> Recipe:
    """The inverse of `to_dict`. The key `normalize` is left for `Converter.of` to read."""
    options = {key: value for key, value in values.items() if key != "normalize"}
    return Recipe.from_dict({"views": []} | options)


def require_choices(recipe: Recipe, choices: Mapping[str, Any], place: str) -> None:
    """Refuse options that contradict the recipe which `like` has taken from `place`."""
    for key, value in choices.items():
        stored = getattr(recipe, key)
        if key == "type_pairs" and recipe.type_pairs_seen and "seen" in value:
            continue
        if _checked(key, value) != stored:
            raise InputError(
                f"{place}: was made with {key} {json.dumps(stored)}, and "
                f"{parameter('like')} takes the whole recipe; leave out {parameter(key)}"
            )


def _checked(key: str, value: object) -> object:
    """A value in its one canonical form, so that equal choices make equal recipes."""
    if isinstance(_DEFAULTS[key], bool):
        if not isinstance(value, bool):
            raise InputError(f"{key}: found {value!r}; expected true or false")
        return value
    if key in ("layer", "dimensions"):
        if isinstance(value, bool) or not isinstance(value, Integral) or value < 1:
            raise InputError(f"{key}: found {value!r}; expected a whole number from 1")
        return int(value)
    if key == "blind" and isinstance(value, bool):
        return value
    if key in ("vectors", "blind") and isinstance(value, os.PathLike):
        return os.fspath(value)
    if not isinstance(_UNLESS_CHOSEN.get(key, _DEFAULTS[key]), tuple):
        return _name(key, value)
    if not isinstance(value, list | tuple):
        raise InputError(f"{key}: found {value!r}; expected a list of names")
    names = [_name(key, each) for each in value]
    if key == "type_pairs":
        names = [":".join(sorted(map(str.strip, name.split(":")))) for name in names]
        for name in names:
            if name != "seen" and ":" not in name:
                raise InputError(f"{key}: found {name!r}; write seen, or pairs such as Org:Person")
    if key == "views":
        return tuple(name for name in FURTHER if name in names)
    if key == "operations":
        return tuple(names)
    if key == "decorate":
        return tuple(dict.fromkeys(names))
    if key == "mention_types":
        names = [name.upper() for name in names]
    return tuple(sorted(set(names)))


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
