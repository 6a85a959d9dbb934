"""Predictions as files: bare decision values, a table with ids, or what was found as JSON Lines."""

import csv
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TextIO

from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.files import StrPath, write_text
from svmtk_bridge.models.classes import Classes, split_direction
from svmtk_bridge.models.model import Prediction

_IDS = ("doc", "sent", "token", "arg1", "arg2")


def write_predictions(
    path: StrPath, predictions: Iterable[Prediction], classes: Classes, layout: str | None = None
) -> None:
    """Write `values`, `tsv` or `jsonl`: by default what the extension says, or else `values`."""
    if layout is None:
        extension = Path(path).suffix.lower().removeprefix(".")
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
    """A relation or a token in readable form. A relation's `arg1` is the one in the first role."""
    info = prediction.example.info
    record: dict[str, Any] = {"document": info.get("doc"), "sentence": info.get("sent")}
    if "arg1" in info:
        name, direction = split_direction(prediction.class_name)
        record["type"] = name
        for role, n in zip(("arg1", "arg2"), "21" if direction == "(2,1)" else "12", strict=True):
            keys = {"id": f"arg{n}", "text": f"text{n}", "type": f"type{n}"}
            record[role] = {field: info.get(key) for field, key in keys.items()}
    else:
        token = info.get("token", "")
        record["token"] = int(token) if token.isdecimal() else None
        record |= {"text": info.get("text"), "type": prediction.class_name}
    record["score"] = float(_number(prediction.score))
    return {key: value for key, value in record.items() if value is not None}


def _write_values(stream: TextIO, predictions: Iterable[Prediction], classes: Classes) -> None:
    for prediction in predictions:
        values = prediction.values
        if len(values) == 1:
            print(_number(values[0]), file=stream)
        elif len(values) == 2 and classes.negative is None:
            print(_number((values[0] - values[1]) / 2), file=stream)
        else:
            csv.writer(stream, delimiter="\t", lineterminator="\n").writerow(
                [prediction.class_name, _number(prediction.score)]
            )


def _write_table(stream: TextIO, predictions: Iterable[Prediction], classes: Classes) -> None:
    table = csv.writer(stream, delimiter="\t", lineterminator="\n")
    table.writerow(["example", *_IDS, "predicted", *(f"value:{c}" for c in classes.positive)])
    for number, prediction in enumerate(predictions, 1):
        info = prediction.example.info
        ids = (info.get(key, "") for key in _IDS)
        table.writerow([number, *ids, prediction.class_name, *map(_number, prediction.values)])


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
