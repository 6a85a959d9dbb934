"""Predictions as files: bare decision values, a table with ids, or what was found as JSON Lines."""

import json
from collections.abc import Callable, Iterable
from typing import Any, TextIO

from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.files import StrPath, plain_name, write_text
from svmtk_bridge.models.classes import Classes
from svmtk_bridge.models.model import Prediction
from svmtk_bridge.quoting import row_writer
from svmtk_bridge.tasks import ID_KEYS, task_of


def write_predictions(
    path: StrPath, predictions: Iterable[Prediction], classes: Classes, layout: str | None = None
) -> None:
    """Write `values`, `tsv` or `jsonl`: by default what the extension says, or else `values`."""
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
        values = prediction.values - prediction.threshold
        if len(values) == 1:
            print(_number(values[0]), file=stream)
        elif len(values) == 2 and classes.negative is None:
            print(_number((values[0] - values[1]) / 2), file=stream)
        else:
            write_row([prediction.class_name, _number(prediction.score - prediction.threshold)])


def _write_table(stream: TextIO, predictions: Iterable[Prediction], classes: Classes) -> None:
    write_row = row_writer(stream)
    headings = ["example", *ID_KEYS, "predicted", *(f"value:{name}" for name in classes.positive)]
    number = 0
    for number, prediction in enumerate(predictions, 1):
        info, chances = prediction.example.info, prediction.probabilities or {}
        if number == 1:
            write_row([*headings, *(f"probability:{name}" for name in chances)])
        figures = map(_number, (*prediction.values, *chances.values()))
        write_row([number, *(info.get(k, "") for k in ID_KEYS), prediction.class_name, *figures])
    if not number:
        write_row(headings)


def _write_found(stream: TextIO, predictions: Iterable[Prediction], classes: Classes) -> None:
    for number, prediction in enumerate(predictions, 1):
        if prediction.class_name != classes.negative:
            record = {"example": number, **describe(prediction)}
            print(json.dumps(record, ensure_ascii=False), file=stream)


def _number(value: float) -> str:
    return f"{value:.8g}"


_WRITERS: dict[str, Callable[[TextIO, Iterable[Prediction], Classes], None]] = {
    "values": _write_values,
    "tsv": _write_table,
    "jsonl": _write_found,
}
