"""The model files of SVM-light 6.02."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Example, format_line, parse_line
from svmtk_bridge.examples.example import format_number
from svmtk_bridge.files import StrPath, read_text, write_text
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.models.formats.layout import (
    STOCK_KERNELS,
    STOCK_KEYS,
    VERSION_PREFIX,
    ModelReader,
    count_lines,
    first_vector_only,
    highest_index,
    weighted,
)

_VERSION = "V6.02"
_USER_KERNEL = 4
_MAX_U_BYTES = 49
_DEFAULTS = {"d": 3.0, "g": 1.0, "s": 1.0, "r": 1.0}
_SETTING = r"\w+=(?:[eE]\+|[^,+*()])+"
_VECTOR_FACTOR = re.compile(rf"\b(poly|rbf|sigmoid)(@\d+)?(?::({_SETTING}(?:,{_SETTING})*))?")


@dataclass(frozen=True)
class HostModel:
    """f(x) = sum of coefficients[i] * K(support[i], x) - bias, with the kernel `spec`."""

    spec: str
    support: Sequence[Example]
    coefficients: NDArray[np.float64]
    bias: float
    built_in: bool = False
    """Trained with `-t 0` to `-t 3`. Pass examples through `as_seen` before scoring them."""

    def as_seen(self, example: Example) -> Example:
        """The built-in kernels take a line without features for a vector of zeros."""
        return first_vector_only(example) if self.built_in else example


def read_model(path: StrPath, encoding: str = "utf-8") -> HostModel:
    """Read what `svm_learn` wrote, with a built-in kernel or with the plugin."""
    reader = ModelReader(path, encoding)
    version = reader.version()
    if not version.startswith("V6."):
        advice = "run it with svmtk-classify" if "TK" in version else "train it again"
        raise InputError(
            f"{reader.place}: this model is of version {version}, not SVM-light 6; {advice}"
        )
    kind = reader.integer("the kernel type")
    if not 0 <= kind <= _USER_KERNEL:
        raise reader.damaged("a kernel type from 0 to 4", str(kind))
    settings = {key: reader.real(f"the parameter -{key}") for key in _DEFAULTS}
    custom = reader.text("the parameter -u")
    built_in = kind != _USER_KERNEL
    try:
        spec = f"{STOCK_KERNELS[kind]}@0:n=0" if built_in else _resolve(custom, Path(path))
        Kernel(spec)  # while it has its spaces, without which `1 5` would be 15
        spec = _with_defaults(spec, settings)
        Kernel(spec)
    except InputError as error:
        raise InputError(f"{reader.place}: {error}") from error
    found = reader.expansion(_parse_plain if built_in else parse_line)
    return HostModel(spec, found.support, found.coefficients, found.bias, built_in)


def _parse_plain(line: str, place: str) -> Example:
    """Under a built-in kernel, what follows `#` is anybody's text."""
    features, _, comment = line.partition("#")
    return replace(first_vector_only(parse_line(features, place)), comment=comment.strip())


def _resolve(custom: str, model: Path) -> str:
    """The specification in `-u`. `@FILE` is sought where it points, and beside the model."""
    if not custom.startswith("@"):
        return custom
    named = Path(custom[1:])
    files = [path for path in (named, model.parent / named.name) if path.is_file()]
    specs = {" ".join(read_text(path).split()) for path in files}
    if not specs:
        raise InputError(
            f"the model's kernel is in the file {named}, which is missing; put it beside the model"
        )
    if len(specs) > 1:
        raise InputError(
            f"the model's kernel is in {files[0]} or in {files[1]}, and they differ; "
            f"rename the one that it was not trained with"
        )
    return specs.pop()


def _with_defaults(spec: str, settings: Mapping[str, float]) -> str:
    """Write the host's `-d`, `-g`, `-s` and `-r` into the factors that leave them open."""

    def complete(factor: re.Match[str]) -> str:
        name, position, given = factor.groups("")
        keys = given.split(",") if given else []
        taken = {key.partition("=")[0] for key in keys}
        keys += [
            f"{key}={format_number(settings[key])}"
            for key in STOCK_KEYS[name]
            if key not in taken and settings[key] != _DEFAULTS[key]
        ]
        return f"{name}{position}:{','.join(keys)}" if keys else factor[0]

    return _VECTOR_FACTOR.sub(complete, "".join(spec.split()))


def write_model(path: StrPath, model: HostModel) -> Path | None:
    """Write a model for `svm_classify`, leaving out examples whose coefficient is 0.

    A specification too long for `-u` goes into a file beside the model, which is returned.
    """
    lines = weighted(model.support, model.coefficients)
    custom = spec = "".join(model.spec.split())
    kernel_file = None
    if len(spec.encode()) > _MAX_U_BYTES:
        # Named after its content, so that no other model's kernel can take its place.
        kernel_file = Path(path).with_name(f"{hashlib.sha256(spec.encode()).hexdigest()[:8]}.k")
        custom = _reference(kernel_file)
    features = highest_index(vector for line in lines for vector in line.vectors[:1])
    header = [
        f"{VERSION_PREFIX}{_VERSION}",
        f"{_USER_KERNEL} # kernel type",
        *(f"{value:g} # kernel parameter -{key} " for key, value in _DEFAULTS.items()),
        f"{custom}# kernel parameter -u ",
        *count_lines(features, len(model.support), len(lines), model.bias),
    ]
    with write_text(path) as stream:
        stream.writelines(f"{line}\n" for line in header)
        stream.writelines(f"{format_line(line)}\n" for line in lines)
        if kernel_file:
            with write_text(kernel_file) as kernel_stream:
                kernel_stream.write(f"{spec}\n")
    return kernel_file


def _reference(kernel_file: Path) -> str:
    """The `@FILE` that fits into `-u` and holds from the most folders."""
    for name in (str(kernel_file.absolute()), os.path.relpath(kernel_file)):
        if len(os.fsencode(name)) < _MAX_U_BYTES and name.isprintable() and "#" not in name:
            return f"@{name}"
    return f"@{kernel_file.name}"
