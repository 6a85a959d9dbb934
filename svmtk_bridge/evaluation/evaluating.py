"""A model's scores on labelled examples, with their signature."""

import warnings
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from svmtk_bridge.errors import InputError
from svmtk_bridge.evaluation.answers import AnswerKey
from svmtk_bridge.evaluation.overlap import Overlap
from svmtk_bridge.evaluation.ranking import calibration_error
from svmtk_bridge.evaluation.scores import Scores
from svmtk_bridge.examples import Example, Miss, Notes, SentenceId, notes_of
from svmtk_bridge.examples.example import file_of
from svmtk_bridge.models import Classes, Estimator, Model, as_model
from svmtk_bridge.models.checksum import ExampleChecksum, recipe_checksum
from svmtk_bridge.models.classes import NEGATIVE
from svmtk_bridge.version import __version__


def evaluate(
    examples: Iterable[Example], model: Model | Estimator, notes: Notes | None = None
) -> Scores:
    """Score a model. Of each example only a few numbers are kept.

    Examples bring their recipe and misses along. With `stream_examples`, pass its `notes`.
    """
    model = as_model(model)
    model.classes.refuse_regression()
    if isinstance(examples, Sequence) and (notes is None or hasattr(examples, "notes")):
        notes = notes_of(examples)
    classes, negative = model.classes, model.classes.negative
    numbers = {name: number for number, name in enumerate(classes.positive)}
    sentences: dict[SentenceId, int] = {}
    rows, values, chances = array("q"), array("f"), array("d")
    checksum, overlap, unlabelled, example = ExampleChecksum(), Overlap(model), 0, Example()
    grouped = True
    for prediction in model.stream(examples, notes):
        example = prediction.example
        if example.target == 0:
            unlabelled += 1
            continue
        gold = classes.gold(example)
        if example.target < 0:
            negative = negative or gold
        else:
            numbers.setdefault(gold, len(numbers))
        label = (
            numbers.get(gold, NEGATIVE) if example.target > 0 or gold == classes.negative else -1
        )
        sentence = example.sentence_id
        number = sentences.setdefault(sentence, len(sentences))
        rows.extend([label, numbers.get(prediction.class_name, NEGATIVE), number, example.qid or 0])
        grouped = grouped and example.qid is not None
        values.extend(prediction.values.tolist())
        chances.extend([] if prediction.probability is None else [prediction.probability])
        checksum.add(example)
        overlap.add(example, sentence)
    if not rows:
        raise InputError(
            f"{file_of(example)}: found no labelled example (a target of 0 means "
            f"unlabelled), so there is nothing to score; use predict"
        )
    notes = notes or example.notes or Notes()
    overlap.warn(sentences, notes, file_of(example))
    if unlabelled and negative is None:
        warnings.warn(f"{unlabelled:,} examples are not scored. {CLASS_ZERO}", stacklevel=2)
    labels, predicted, places, groups = np.array(rows, np.intp).reshape(-1, 4).T
    misses = misses_of(notes, classes)
    known = Classes(tuple(numbers), negative)
    key = AnswerKey(model.task, known, labels, places, groups if grouped else None, misses)
    scores = key.ranked(key.scores(predicted), np.array(values).reshape(len(labels), -1))
    return replace(
        scores,
        unlabelled=unlabelled,
        signature=_signature(model, notes, checksum),
        calibration_error=(
            calibration_error(np.array(chances), labels == predicted) if chances else None
        ),
    )


CLASS_ZERO = "A target of 0 means unlabelled; if it is a class, make it -1, or count classes from 1"


def misses_of(notes: Notes, classes: Classes) -> list[Miss]:
    """A file's misses in the terms of some classes."""
    if classes.named or len(classes.positive) > 1:
        return notes.misses
    return [replace(miss, class_name=classes.positive[0]) for miss in notes.misses]


def _signature(model: Model, notes: Notes, checksum: ExampleChecksum) -> str:
    recipe = notes.recipe or model.notes.recipe
    settings = {
        "version": __version__,
        "kernel": model.kernel.spec,
        "solver": model.training.get("solver"),
        "c": model.training.get("c"),
        "j": model.training.get("cost_factor"),
        "threshold": model.threshold or None,
        "recipe": recipe_checksum(recipe) if recipe else None,
        "train": model.training.get("checksum"),
        "test": checksum,
        "misses": len(notes.misses),
    }
    return "|".join(f"{key}:{value}" for key, value in settings.items() if value is not None)
