"""Apply a recipe again to one example, to recover what its line leaves out."""

from dataclasses import dataclass

import numpy as np

from svmtk_bridge.conversion.hashing import names_by_index
from svmtk_bridge.conversion.recipe import Recipe
from svmtk_bridge.conversion.stored_sentences import restore
from svmtk_bridge.corpora.document import Document, Sentence
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Example, StoredSentence
from svmtk_bridge.trees.tree import Tree


@dataclass(frozen=True, slots=True)
class Anatomy:
    """An example with the names of its features and the meaning of its nodes."""

    sentence: Sentence
    spans: tuple[tuple[int, int], ...]
    """From which token up to which the target, or each argument, reaches."""
    trees: tuple[Tree, ...]
    wholes: tuple[Tree, ...]
    """The same trees before pruning and marking."""
    features: dict[int, list[str]]
    """For each index of the vector, its name; or its names, where hashes collide."""


def dissect(example: Example, stored: StoredSentence, recipe: Recipe) -> Anatomy:
    """The anatomy of an example that `recipe` made from this sentence. It needs no lexicon."""
    task, sentence, info = recipe.rules, restore(stored), example.info
    task.check(Document(stored.document, (sentence,)))
    for candidate in task.candidates(sentence):
        own = task.info(sentence, candidate)
        if all(own[key] == info.get(key) for key in task.ids):
            encoded = task.encoder(sentence)(candidate)
            if encoded.trees == example.trees:
                spans, wholes = tuple(task.spans(sentence, candidate)), encoded.wholes
                trees = tuple(map(task.shape, wholes))
                blank = np.zeros((len(sentence.tokens), 1))
                more = task.vector_features(sentence, blank) if recipe.vectors else {}
                names = names_by_index({**encoded.features, **more})
                return Anatomy(sentence, spans, trees, wholes, names)
    raise InputError(
        f"{example.place or stored.document}: the recipe does not make this example from "
        f"sentence {stored.id}; the line or an operation has changed, so convert again"
    )
