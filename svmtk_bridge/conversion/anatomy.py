"""Apply a recipe again to one example, to recover what its line leaves out."""

from dataclasses import dataclass

import numpy as np

from svmtk_bridge.conversion.further_views import FURTHER_VIEWS, Subject
from svmtk_bridge.conversion.hashing import names_by_index
from svmtk_bridge.conversion.recipe import Recipe
from svmtk_bridge.conversion.stored_sentences import restore
from svmtk_bridge.corpora.document import Sentence
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Example, StoredSentence
from svmtk_bridge.tasks.candidates import by_name
from svmtk_bridge.trees.tree import Tree


@dataclass(frozen=True, slots=True)
class Anatomy:
    """An example with the names of its features and the meaning of its nodes."""

    sentence: Sentence
    spans: tuple[tuple[int, int], ...]
    """The range of tokens of the target, or of each argument."""
    trees: tuple[Tree, ...]
    wholes: tuple[Tree, ...]
    """The same trees before pruning and marking."""
    features: list[dict[int, list[str]]]
    """For each vector and each of its indices, the name; or the names, where hashes collide."""
    views: list[str]
    """The name of each vector."""


def dissect(example: Example, stored: StoredSentence, recipe: Recipe) -> Anatomy:
    """The anatomy of an example that `recipe` made from this sentence. It needs no lexicon."""
    task, sentence, info = recipe.rules, restore(stored), example.info
    task.check(sentence, f"{stored.document}, sentence {stored.id}")
    ids = tuple(info.get(key) for key in task.ids)
    for candidate in task.candidates(sentence):
        if candidate.ids != ids:
            continue
        representation = task.representer(sentence)(candidate)
        if representation.trees != example.trees:
            continue
        wholes, features = representation.wholes, by_name(representation.features)
        if recipe.vectors:  # Only the names of these features are needed, so any vectors will do.
            blank = np.zeros((len(sentence.tokens), 1))
            features = {**features, **task.vector_features(sentence, blank)}
        spans, trees = tuple(task.spans(sentence, candidate)), tuple(map(task.shape, wholes))
        views = [each.name for each in task.chosen_views]
        names = [names_by_index(features)]
        subject = Subject(sentence, task.parts(sentence, candidate))
        for view in views[1:]:
            names.append(FURTHER_VIEWS[view].names(subject) if view in FURTHER_VIEWS else {})
        return Anatomy(sentence, spans, trees, wholes, names, views)
    raise InputError(
        f"{example.place or stored.document}: the recipe does not make this example from "
        f"sentence {stored.id}; the line or an operation has changed, so convert again"
    )
