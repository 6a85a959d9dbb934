"""A model's scores on labelled examples, with their signature."""

import sys
import warnings
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from svmtk_bridge.arrays import Floats
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.evaluation.answers import AnswerKey
from svmtk_bridge.evaluation.numbers import NumberScores
from svmtk_bridge.evaluation.overlap import Overlap
from svmtk_bridge.evaluation.ranking import calibration_error
from svmtk_bridge.evaluation.scores import Scores
from svmtk_bridge.evaluation.several import SetKey
from svmtk_bridge.examples import Example, Miss, Notes, SentenceId, notes_of
from svmtk_bridge.examples.example import file_of
from svmtk_bridge.identity import known_spellings
from svmtk_bridge.models import Classes, Estimator, Model, Prediction, as_model
from svmtk_bridge.models.checksum import ExampleChecksum, recipe_checksum
from svmtk_bridge.tasks.answers import NUMBERS, answer_kind, is_labelled, members, set_name
from svmtk_bridge.version import __version__

CLASS_ZERO = "A target of 0 means unlabelled; if it is a class, make it -1, or count classes from 1"
_MOST_NAMED = 10


def evaluate(examples: Iterable[Example], model: Model | Estimator) -> Scores:
    """Score a model on labelled examples, of which only a few numbers each are kept.

    A warning counts the texts that the model was trained on.

    Parameters
    ----------
    examples : an example file, a selection from one, or a stream. They bring their recipe and
        their misses along.
    model : a `Model`, or a fitted estimator. One of regression gets `pearson`, `spearman` and
        `mean_absolute_error`.
    """
    model = as_model(model)
    run = _Run(model)
    for prediction in model.stream(examples):
        run.add(prediction)
    source = file_of(run.last)
    if not run.gold:
        raise InputError(
            f"{source}: found no labelled example (a target of 0 means "
            f"unlabelled), so there is nothing to score; use predict"
        )
    run.overlap.warn(source)
    notes = notes_of(examples) if isinstance(examples, Sequence) else run.last.notes or Notes()
    if model.classes.is_regression:
        scores = _of_numbers(run, notes)
    elif model.classes.several:
        scores = _of_sets(run, notes)
    else:
        scores = _of_classes(run, notes)
    signature = _signature(model, notes, run.checksum)
    return replace(scores, unlabelled=run.unlabelled, signature=signature)


class _Run:
    """What is kept of the predictions for the labelled examples."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.negative = model.classes.negative
        self.gold: list[str] = []
        self.predicted: list[str] = []
        self.qids: list[int | None] = []
        self.sentences, self.chances = array("q"), array("d")
        self.values = array("d" if model.classes.is_regression else "f")
        self.checksum, self.overlap = ExampleChecksum(), Overlap(model)
        self.unlabelled = 0
        self.last = Example()
        self._sentence_numbers: dict[SentenceId, int] = {}

    def add(self, prediction: Prediction) -> None:
        example = self.last = prediction.example
        # A file of values from elsewhere has no way to say that one is unknown.
        is_value = self.model.classes.is_regression and not answer_kind(example)
        if not (is_value or is_labelled(example)):
            self.unlabelled += 1
            return
        self.gold.append(sys.intern(self.model.classes.gold(example)))
        if example.target < 0 and self.negative is None:
            self.negative = self.gold[-1]
        self.predicted.append(prediction.class_name)
        self.qids.append(example.qid)
        numbers = self._sentence_numbers
        self.sentences.append(numbers.setdefault(example.sentence_id, len(numbers)))
        self.values.extend(prediction.values.tolist())
        if prediction.probability is not None:
            self.chances.append(prediction.probability)
        self.checksum.add(example)
        self.overlap.add(example)

    @property
    def matrix(self) -> Floats:
        return np.array(self.values).reshape(len(self.gold), -1)


def _of_classes(run: _Run, notes: Notes) -> Scores:
    if run.unlabelled and run.negative is None:
        warnings.warn(f"{run.unlabelled:,} examples are not scored. {CLASS_ZERO}", stacklevel=3)
    known = Classes(run.model.classes.positive, run.negative)
    spellings = _spellings(set(run.gold), known, file_of(run.last))
    classes, labels = known.number([spellings[name] for name in run.gold])
    _, winners = classes.number(run.predicted)
    groups = None if None in run.qids else np.array(run.qids)
    misses = misses_of(notes, run.model.classes)
    key = AnswerKey(run.model.task, classes, labels, np.array(run.sentences), groups, misses)
    scores = key.ranked(key.scores(winners), run.matrix)
    if not run.chances:
        return scores
    error = calibration_error(np.array(run.chances), labels == winners)
    return replace(scores, calibration_error=error)


def _of_sets(run: _Run, notes: Notes) -> Scores:
    known = replace(run.model.classes, negative=run.negative)
    sets = {name: [] if name == run.negative else members(name) for name in set(run.gold)}
    spellings = _spellings(set(chain(*sets.values())), known, file_of(run.last))
    gold = [set_name(spellings[each] for each in sets[name]) for name in run.gold]
    key = replace(SetKey.of_names(gold, known, run.model.task), misses=notes.misses)
    predicted = SetKey.of_names(run.predicted, key.classes, run.model.task).gold
    return key.ranked(key.scores(predicted), run.matrix)


def _of_numbers(run: _Run, notes: Notes) -> Scores:
    if answer_kind(run.last) not in ("", NUMBERS):
        raise InputError(
            f"{file_of(run.last)}: has classes, and this is a model of regression; "
            f"convert with {parameter('classes', NUMBERS)}"
        )
    gold = np.array(run.gold, float)
    return NumberScores({}, misses=tuple(notes.misses), gold=gold, predicted=run.matrix[:, 0])


def _spellings(names: set[str], classes: Classes, source: str) -> dict[str, str]:
    """The model's name for each gold class, and a note of those that it does not know."""
    spellings = {name: name for name in names} | known_spellings(names, classes.names)
    unknown = sorted(set(spellings.values()) - set(classes.names))
    if unknown:
        warnings.warn(
            f"{source}: the model does not know these classes, so their examples count as wrong: "
            f"{', '.join(unknown[:_MOST_NAMED])}{', …' if unknown[_MOST_NAMED:] else ''}",
            stacklevel=3,
        )
    return spellings


def misses_of(notes: Notes, classes: Classes) -> list[Miss]:
    """A file's misses. For a model whose one class has no name, all are of that class."""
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
