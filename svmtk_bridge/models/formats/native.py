"""Reading and writing models. The format is specified in formats/model/README.md."""

import hashlib
import json
import math
import re
from base64 import b64decode, b64encode
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

import numpy as np

from svmtk_bridge.errors import InputError, ManyProblems, problems_of, read_each
from svmtk_bridge.examples import Notes, StoredSentence
from svmtk_bridge.examples.example import written_example
from svmtk_bridge.examples.notes import CONVERTER_KINDS
from svmtk_bridge.files import StrPath, open_bytes, write_text
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.models.calibration import Calibration
from svmtk_bridge.models.classes import Classes
from svmtk_bridge.models.contents import Contents
from svmtk_bridge.models.formats.layout import ModelReader
from svmtk_bridge.vectors.table import VectorTable

MAGIC = "svmtk-bridge model "
FORMAT_VERSION = 2
_CHECKSUM = "sha256 "
_TABLE_BYTES_A_LINE = 3 << 14
_BASE64 = re.compile("[A-Za-z0-9+/]*={0,2}")
_SUPPORT_KEYS = ("coefficients", "target", "trees", "vectors", "comment")
_DECODER = json.JSONDecoder()
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


def write(path: StrPath, model: Contents) -> None:
    refuse_built_in(model)
    lines = [f"{MAGIC}{FORMAT_VERSION}"]
    lines += map(_ENCODER.encode, _records(model))
    with write_text(path) as stream:
        stream.writelines(f"{line}\n" for line in [*lines, _checksum_line(lines)])


def refuse_built_in(model: Contents) -> None:
    if model.built_in:
        raise InputError("this is svm_learn's model of a built-in kernel; use its file as it is")


def read(reader: ModelReader) -> Contents:
    first, threads = reader.first, reader.threads
    if first not in [f"{MAGIC}{version}" for version in range(1, FORMAT_VERSION + 1)]:
        raise InputError(
            f"{reader.place}: the model has format version {first.removeprefix(MAGIC)[:30]} and "
            f"this svmtk-bridge reads up to version {FORMAT_VERSION}; upgrade svmtk-bridge"
        )
    body = [(reader.place, line) for line in reader.lines]
    records = [record for record in body if not record[1].startswith(_CHECKSUM)]
    last = body[-1][1] if body else first
    if not records or not last.startswith(_CHECKSUM):
        damage = "does not end with its checksum, so it was cut short or added to"
    elif last != _checksum_line([first, *(line for _, line in body[:-1])]):
        damage = "does not match its checksum, so it was damaged or edited"
    else:
        return _assemble(records, threads)
    problems = [f"{reader.place}: the model {damage}; copy or train it again"]
    try:
        if records:
            _assemble(records, threads)
    except InputError as error:
        problems += problems_of(error)
    raise ManyProblems(problems)


def is_model(path: StrPath) -> bool:
    """Whether there is a file that begins as our models do, which are always UTF-8."""
    if not Path(path).is_file():
        return False
    with open_bytes(path) as stream:
        return stream.read(100).removeprefix(BOM_UTF8).lstrip().startswith(MAGIC.encode())


def _checksum_line(lines: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for line in lines:
        digest.update(f"{line}\n".encode())
    return _CHECKSUM + digest.hexdigest()


def _records(model: Contents) -> Iterator[dict[str, Any]]:
    yield {
        "kernel": model.kernel.spec,
        "positive": model.classes.positive,
        "negative": model.classes.negative,
        "named": model.classes.named,
        **({"several": True} if model.classes.several else {}),
        "biases": model.biases.tolist(),
        **model.notes.converter_values(),
        "training": dict(model.training),
        **({"threshold": model.threshold} if model.threshold else {}),
        **({"calibration": astuple(model.calibration)} if model.calibration else {}),
        **({"trained_on": sorted(model.trained_on)} if model.trained_on else {}),
    }
    for example, coefficients in zip(model.support, model.coefficients.tolist(), strict=True):
        yield {
            "coefficients": coefficients,
            "target": float(example.target),
            "trees": example.trees,
            "vectors": example.vectors,
            "comment": example.comment,
        }
    for sentence in model.notes.sentences.values():  # Only a model of version 1 has any.
        yield {"doc": sentence.document, "sent": sentence.id, "text": sentence.text}
    for data in (table.data for table in model.notes.tables):
        for start in range(0, len(data), _TABLE_BYTES_A_LINE):
            yield {"table": b64encode(data[start : start + _TABLE_BYTES_A_LINE]).decode()}


def _assemble(records: list[tuple[str, str]], threads: int | None) -> Contents:
    header = _header(*records[0], threads)
    biases, notes = header.biases, header.notes
    support, rows, table = [], [], bytearray()

    def add(numbered: tuple[str, str]) -> None:
        place, line = numbered
        record = _decode(place, line)
        row, target, trees, vectors, comment = map(record.get, _SUPPORT_KEYS)
        if _is_support_vector(row, target, trees, vectors, comment) and len(row) == len(biases):
            example = written_example(
                trees, vectors, float(target), comment, None, None, place, notes
            )
            support.append(example)
            rows.append(row)
            return
        match record:
            case {"doc": str(document), "sent": str(id_), "text": str(text)}:
                notes.sentences[document, id_] = StoredSentence(document, id_, text)
            case {"table": str(text)} if _BASE64.fullmatch(text) and len(text) % 4 == 0:
                table.extend(b64decode(text))
            case _:
                raise _malformed(place, "a support vector or a sentence")

    read_each(add, records[1:])
    notes.recipe = notes.explicit_recipe()
    if table:
        notes.tables = (VectorTable(bytes(table), records[0][0].rpartition(":")[0]),)
    coefficients = np.array(rows, dtype=np.float64).reshape(len(rows), len(biases))
    return replace(header, support=support, coefficients=coefficients)


def _header(place: str, line: str, threads: int | None) -> Contents:
    """The model without its support vectors."""
    record = _decode(place, line, is_header=True)
    optional: Any = {"threshold": 0, "calibration": None, "trained_on": [], "several": False}
    match optional | record:
        case {
            "kernel": str(spec),
            "positive": [_, *_] as positive,
            "negative": str() | None as negative,
            "named": bool(named),
            "several": bool(several),
            "biases": list(biases),
            "training": dict(training),
            "threshold": threshold,
            "calibration": None | [_, _] as calibration,
            "trained_on": list(trained_on),
        } if (
            _texts([*positive, *trained_on])
            and len(biases) == len(set(positive))
            and _numbers([*biases, threshold, *(calibration or ())])
        ):
            try:
                kernel = Kernel(spec, threads=threads)
            except InputError as error:
                raise InputError(f"{place}: {error}") from error
            return Contents(
                kernel,
                [],
                np.empty(0),
                np.array(biases, dtype=np.float64),
                Classes(tuple(dict.fromkeys(positive)), negative, named, several=several),
                _converter_notes(record, place),
                training,
                float(threshold),
                Calibration(*map(float, calibration)) if calibration else None,
                frozenset(trained_on),
            )
    raise _malformed(place, "the model's header")


def _converter_notes(header: dict[str, Any], place: str) -> Notes:
    notes = Notes()
    for kind in CONVERTER_KINDS:
        if header.get(kind) is not None and not notes.add(kind, header[kind], place):
            raise _malformed(place, "the model's header")
    return notes


def _decode(place: str, line: str, *, is_header: bool = False) -> Any:
    """The line's object. Any other value counts as an empty one."""
    try:
        record, end = _DECODER.raw_decode(line)
        if is_header or "\\" in line:
            # What could not be written again: half a surrogate pair, or NaN among free values.
            _ENCODER.encode(record).encode()
    except (ValueError, RecursionError) as error:
        raise _malformed(place, "a JSON object") from error
    if end < len(line):
        raise _malformed(place, "a JSON object")
    return record if isinstance(record, dict) else {}


def _is_support_vector(row: Any, target: Any, trees: Any, vectors: Any, comment: Any) -> bool:
    if not type(row) is type(trees) is type(vectors) is list:
        return False
    return _numbers([*row, target]) and _texts([*trees, *vectors, comment])


def _numbers(values: list[Any]) -> bool:
    try:
        return all(map(math.isfinite, values))
    except (TypeError, OverflowError):
        return False


def _texts(values: list[Any]) -> bool:
    return {str}.issuperset(map(type, values))


def _malformed(place: str, expected: str) -> InputError:
    return InputError(f"{place}: expected {expected} on this line; train the model again")
