"""Predictions as files: decision values, a table with ids, what was found, or SemEval's answers."""

import json
import math
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Any, TextIO

from svmtk_bridge.conversion import recipe_of
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.files import StrPath, plain_name, write_text
from svmtk_bridge.models.classes import Classes
from svmtk_bridge.models.model import Prediction
from svmtk_bridge.quoting import row_writer
from svmtk_bridge.tasks import task_of

_ID_COLUMNS: tuple[str, ...] = ("doc", "sent", "token", "arg1", "arg2")
"""In every table. A task with other ids adds them to its own tables alone."""


def write_predictions(
    path: StrPath, predictions: Iterable[Prediction], classes: Classes, layout: str | None = None
) -> None:
    """Write `values`, `tsv`, `jsonl` or `semeval`: by default as the extension says, or values.

    Parameters
    ----------
    path : the file to write.
    predictions : from `Model.stream`.
    classes : the model's `classes`.
    layout : one of those four.
    """
    if layout is None:
        extension = plain_name(path).suffix.lower().removeprefix(".")
        if extension in ("csv", "json"):
            raise InputError(
                f"{path}: predictions are not written as .{extension}; name a .tsv or .jsonl file, "
                f"or choose with {parameter('layout')}"
            )
        layout = extension if extension in _WRITERS else "values"
    if layout not in _WRITERS:
        raise InputError(f"unknown format {layout!r}; choose from {', '.join(_WRITERS)}")
    with write_text(path) as stream:
        _WRITERS[layout](stream, predictions, classes)


def describe(prediction: Prediction) -> dict[str, Any]:
    """What was found, in the readable form of the example's task."""
    info = prediction.example.info
    record = {
        "document": info.get("doc"),
        "sentence": info.get("sent"),
        **task_of(prediction.example).describe(info, prediction.class_name),
        "score": float(_number(prediction.score)),
        "probability": prediction.probability and float(_number(prediction.probability)),
    }
    return {key: value for key, value in record.items() if value is not None}


def _write_values(stream: TextIO, predictions: Iterable[Prediction], classes: Classes) -> None:
    """Less the threshold, so that the sign is the decision, as it is for `svm_classify`."""
    write_row = row_writer(stream)
    for prediction in predictions:
        values, threshold = prediction.values, prediction.threshold
        if len(values) == 1:
            stream.write(f"{_number(prediction.score - threshold)}\n")
        elif len(values) == 2 and classes.negative is None and not classes.several:
            stream.write(f"{_number((values[0] - values[1]) / 2)}\n")
        else:
            write_row([prediction.class_name, _number(prediction.score - threshold)])


def _write_table(stream: TextIO, predictions: Iterable[Prediction], classes: Classes) -> None:
    write_row, keys, number = row_writer(stream), _ID_COLUMNS, 0
    headings = ["predicted", *(f"value:{name}" for name in classes.positive)]
    for number, prediction in enumerate(predictions, 1):
        info, chances = prediction.example.info, prediction.probabilities or {}
        if number == 1:
            keys = tuple(dict.fromkeys(keys + task_of(prediction.example).ids))
            write_row(["example", *keys, *headings, *(f"probability:{name}" for name in chances)])
        figures = map(_number, (*prediction.values, *chances.values()))
        answer = _number(prediction.score) if classes.is_regression else prediction.class_name
        write_row([number, *(info.get(key, "") for key in keys), answer, *figures])
    if not number:
        write_row(["example", *keys, *headings])


def _write_found(stream: TextIO, predictions: Iterable[Prediction], classes: Classes) -> None:
    found = (each for each in enumerate(predictions, 1) if each[1].class_name != classes.negative)
    for task, own in groupby(found, lambda each: task_of(each[1].example)):
        for record in task.gathered({"example": number, **describe(each)} for number, each in own):
            print(json.dumps(record, ensure_ascii=False), file=stream)


def _write_answers(stream: TextIO, predictions: Iterable[Prediction], classes: Classes) -> None:
    """A line for each sentence. Of its two examples under `ordered`, the better relation wins."""
    answers: dict[str, tuple[float, str]] = {}
    for prediction in predictions:
        example, name = prediction.example, prediction.class_name
        record, recipe = describe(prediction), example.notes and recipe_of(example.notes)
        number = record.get("document", "")
        roles = [record.get(role, {}).get("id") for role in ("arg1", "arg2")]
        if not number.isdecimal() or set(roles) != {"e1", "e2"}:
            raise InputError(
                f"{example.place or 'an example'}: {parameter('layout', 'semeval')} needs "
                f"examples from a SemEval file, in which each sentence has a number of its own"
            )
        directed = record["type"] != name or (
            recipe and recipe.ordered and name not in recipe.symmetric
        )
        label = record["type"] + (f"({','.join(roles)})" if directed else "")
        answer = (prediction.score, label) if name != classes.negative else (-math.inf, "Other")
        answers[number] = max(answers.get(number, answer), answer)
    write_row = row_writer(stream)
    for number, (_, label) in answers.items():
        write_row([number, label])


def _number(value: float) -> str:
    return f"{value:.8g}"


_WRITERS: dict[str, Callable[[TextIO, Iterable[Prediction], Classes], None]] = {
    "values": _write_values,
    "tsv": _write_table,
    "jsonl": _write_found,
    "semeval": _write_answers,
}
