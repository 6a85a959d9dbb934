"""Flat features as the tests write and read them."""

from svmtk_bridge.conversion import Conversion
from svmtk_bridge.examples.example import format_number
from svmtk_bridge.tasks.candidates import by_name


def format_vector(features):
    return " ".join(f"{index}:{format_number(features[index])}" for index in sorted(features))


def named_features(documents, recipe, word_classes=None):
    """The features before hashing, for each example of `convert` in its order."""
    conversion = Conversion.fit(list(documents), recipe, word_classes, labelled=False)
    return [
        by_name(conversion.converter.task.representer(each.sentence)(candidate).features)
        for each in conversion.sentences
        for candidate in each.candidates
    ]
