"""Flat features as the tests write and read them."""

from svmtk_bridge.conversion.converter import Converter, corpus_batches
from svmtk_bridge.examples.example import format_number


def format_vector(features):
    return " ".join(f"{index}:{format_number(features[index])}" for index in sorted(features))


def named_features(documents, recipe, word_classes=None):
    """The features before hashing, for each example of `convert` in its order."""
    batches = corpus_batches(Converter(recipe, word_classes), list(documents), labelled=False)
    return [features for batch in batches for features in batch.features]
