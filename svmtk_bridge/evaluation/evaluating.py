"""A model's scores on labelled examples, with their signature."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from svmtk_bridge import __version__
from svmtk_bridge.errors import InputError
from svmtk_bridge.evaluation.scores import Scores
from svmtk_bridge.examples import Example, ExampleFile, Notes
from svmtk_bridge.examples.example import file_of
from svmtk_bridge.models import Estimator, Model, as_model
from svmtk_bridge.models.checksum import ExampleChecksum, recipe_checksum


def evaluate(
    examples: Iterable[Example], model: Model | Estimator, notes: Notes | None = None
) -> Scores:
    """Score a model, in memory that does not grow with the examples.

    An `ExampleFile` brings its recipe and misses along. With `stream_examples`, pass its `notes`.
    """
    model = as_model(model)
    notes = examples.notes if isinstance(examples, ExampleFile) else notes or Notes()
    confusion: Counter[tuple[str, str]] = Counter()
    negative = model.classes.negative
    checksum = ExampleChecksum()
    unlabelled = 0
    example = Example()
    for prediction in model.stream(examples, notes):
        example = prediction.example
        if example.target == 0:
            unlabelled += 1
            continue
        gold = model.classes.gold(example)
        if example.target < 0:
            gold = negative = negative or gold
        confusion[gold, prediction.class_name] += 1
        checksum.add(example)
    if not confusion:
        raise InputError(
            f"{file_of(example)}: found no labelled example (a target of 0 means "
            f"unlabelled), so there is nothing to score; use predict"
        )
    misses = notes.misses
    if not model.classes.named and len(model.classes.positive) == 1:
        misses = [replace(miss, class_name=model.classes.positive[0]) for miss in misses]
    recipe = notes.recipe or model.notes.recipe
    settings = {
        "version": __version__,
        "kernel": model.kernel.spec,
        "solver": model.training.get("solver"),
        "c": model.training.get("c"),
        "j": model.training.get("cost_factor"),
        "recipe": recipe_checksum(recipe) if recipe else None,
        "train": model.training.get("checksum"),
        "test": checksum,
        "misses": len(misses),
    }
    signature = "|".join(f"{key}:{value}" for key, value in settings.items() if value is not None)
    return Scores(confusion, negative, tuple(misses), unlabelled, signature)
