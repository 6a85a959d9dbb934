"""Whether examples were made as a model's were. Whatever scores examples asks here."""

import warnings
from collections import Counter

from svmtk_bridge.conversion.recipe import recipe_of
from svmtk_bridge.corpora.document import Sentence
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples.notes import Notes, refuse_differences, refuse_swapped_columns
from svmtk_bridge.trees import words

ENOUGH_WORDS = 2000
"""A parser is judged after so many words."""
_TOLERATED = 0.1
"""The share of words that may have a new label, since a small training set lacks some rare ones."""
_LISTED = 8
_SCHEMES = {
    "Universal Dependencies": {"obj", "obl", "nsubj:pass", "aux:pass"},
    "spaCy's English or Stanford's": {"dobj", "pobj", "prep", "nsubjpass", "auxpass", "poss"},
    "TIGER's": {"sb", "oa", "nk", "mo"},
}
"""Frequent dependency labels, each of which only one scheme has."""


def require_fit(expected: Notes, found: Notes, place: str, other: str) -> None:
    """Refuse the examples at `place` if they were made otherwise than those of `other`."""
    if expected.recipe != found.recipe or found.other_recipes:
        _require_same_recipe(expected, found, place, other)
    if expected.reading and found.reading:
        refuse_swapped_columns(expected.reading, found.reading, place, other)
    if expected.learnt and found.learnt:
        note_other_grammar(expected.learnt.grammar, found.learnt.grammar)
    known, used = _schemes(expected.labels), _schemes(found.labels)
    if known and used and not known & used:
        raise InputError(
            f"{place}: the dependency labels are {_described(found.labels)}, and those of {other} "
            f"are {_described(expected.labels)}; use the parser that made the training parses, "
            f"or train again on this parser's"
        )


def note_other_grammar(trained: str, used: str) -> None:
    """A new version mostly changes few trees, and the old one may be gone, so this is no error."""
    if trained and used and trained != used:
        warnings.warn(
            f"these programs are parsed with {used}, and those of training were with {trained}; "
            f"some trees may differ, so install that version, or convert and train again",
            stacklevel=2,
        )


def _require_same_recipe(expected: Notes, found: Notes, place: str, other: str) -> None:
    try:
        expected_recipe, found_recipe = recipe_of(expected), recipe_of(found)
    except InputError as error:
        raise InputError(f"{place}: a recipe cannot be applied: {error}") from error
    if not (expected_recipe and found_recipe):
        return
    refuse_differences(expected_recipe.values(), found_recipe.values(), place, other)
    # Files of version 1, which have no `learnt`, need not say whether their accents are composed.
    if found.learnt and _keeps_accents_apart(expected) != _keeps_accents_apart(found):
        raise InputError(
            f"{place}: accents are spelt otherwise than in {other}; "
            f"convert these examples with {parameter('like')}"
        )


def _keeps_accents_apart(notes: Notes) -> bool:
    return (notes.recipe or {}).get("normalize") is False


def _schemes(labels: set[str]) -> set[str]:
    return {name for name, telling in _SCHEMES.items() if not telling.isdisjoint(labels)}


def _described(labels: set[str]) -> str:
    name = min(_schemes(labels))
    return f"{name} ({', '.join(sorted(_SCHEMES[name] & labels))})"


class ParseDoubts:
    """Looks at the first words of some input for signs of another parser than training had."""

    def __init__(self, trained: Notes) -> None:
        self._trained = trained
        self._labels: Counter[str] = Counter()
        self._words = 0
        self._has_entity_tags = False

    def add(self, sentence: Sentence) -> list[str]:
        """The warnings, once there have been enough words; before and after that, none."""
        if self._words >= ENOUGH_WORDS:
            return []
        self._words += len(sentence.tokens)
        self._labels.update(token.deprel or "_" for token in sentence.tokens)
        self._has_entity_tags |= any(map(words.entity_tag, sentence.tokens))
        return self._warnings() if self._words >= ENOUGH_WORDS else []

    def _warnings(self) -> list[str]:
        found = []
        known, learnt = self._trained.labels, self._trained.learnt
        unknown = Counter({label: n for label, n in self._labels.items() if label not in known})
        if known and unknown.total() > _TOLERATED * self._words:
            names = ", ".join(label for label, _ in unknown.most_common(_LISTED))
            found.append(
                f"the parse's dependency labels are not the model's: {unknown.total():,} of the "
                f"first {self._words:,} words have one that training never saw ({names}); use the "
                f"parser that made the training parses, or train again on this parser's"
            )
        if learnt and learnt.entity_tags == "present" and not self._has_entity_tags:
            found.append(
                f"the model uses entity tags (NER= in the MISC column), and the first "
                f"{self._words:,} words have none; use the parser that made the training parses"
            )
        return found
