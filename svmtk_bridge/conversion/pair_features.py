"""Flat features of a pair of mentions: the two, the words between them, and their path."""

from collections.abc import Sequence

from svmtk_bridge.conversion.hashing import Features
from svmtk_bridge.corpora.document import Mention, Sentence
from svmtk_bridge.trees.tree import Tree


def pair_features(
    sentence: Sentence, first: Mention, second: Mention, tree: Tree, knowledge: Sequence[str] = ()
) -> Features:
    return {"x": 1}
