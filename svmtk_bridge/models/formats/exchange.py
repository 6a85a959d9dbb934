"""Models to and from SVM-light's own model files."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Example, Notes
from svmtk_bridge.files import StrPath
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.models.classes import Classes
from svmtk_bridge.models.formats.layout import first_vector_only
from svmtk_bridge.models.machines import Items, each_example
from svmtk_bridge.models.model import Model
from svmtk_bridge.solvers import svmlight
from svmtk_bridge.solvers.problem import Floats

_KEEP_AS_IT_IS = "this is svm_learn's model of a built-in kernel; use its file as it is"


class _BuiltInModel(Model):
    """Of `-t 0` to `-t 3`, which take a line without features for a vector of zeros."""

    def chunks(
        self, items: Items, notes: Notes | None = None
    ) -> Iterator[tuple[list[Example], Floats]]:
        return super().chunks(map(first_vector_only, each_example(items)), notes)

    def save(self, path: StrPath) -> None:
        raise InputError(_KEEP_AS_IT_IS)


def export(model: Model, folder: StrPath) -> dict[str, Path]:
    """Write a file that `svm_classify` runs for each positive class, and return them by class."""
    if isinstance(model, _BuiltInModel):
        raise InputError(_KEEP_AS_IT_IS)
    Path(folder).mkdir(parents=True, exist_ok=True)
    paths = {}
    for column, name in enumerate(model.classes.positive):
        # The number keeps apart names that differ only in case or in punctuation.
        stem = re.sub(r"[^\w-]+", "_", name).strip("_")[:50]
        paths[name] = Path(folder, f"{column + 1}-{stem}.model")
        used = np.flatnonzero(model.coefficients[:, column])
        machine = svmlight.HostModel(
            model.kernel.spec,
            [model.support[i] for i in used.tolist()],
            model.coefficients[used, column],
            float(model.biases[column]),
        )
        svmlight.write_model(paths[name], machine)
    return paths


def import_model(path: StrPath, *, threads: int | None, encoding: str) -> Model:
    """What `svm_learn` wrote, as a model of the classes 1 and -1."""
    machine = svmlight.read_model(path, encoding)
    return (_BuiltInModel if machine.built_in else Model)(
        Kernel(machine.spec, threads=threads),
        machine.support,
        np.asarray(machine.coefficients, dtype=np.float64).reshape(-1, 1),
        np.array([machine.bias]),
        Classes(("1",), "-1", named=False),
        training={"solver": "svm_learn"},
    )
