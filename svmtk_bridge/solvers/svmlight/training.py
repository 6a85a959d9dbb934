"""Training with `svm_learn` and the plugin, on clean files with short names in a scratch folder."""

import math
import tempfile
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from svmtk_bridge import progress
from svmtk_bridge.errors import InputError, ToolError
from svmtk_bridge.examples import Example, write_examples
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.models.formats.layout import highest_index
from svmtk_bridge.models.formats.svmlight import read_model
from svmtk_bridge.solvers.svmlight.programs import find_program, run

_KERNEL_FILE = ".svmtk-scratch.kernel"
_WORKING_SET = 10
_PLUGIN_CACHE_MB = 64
_SMALLEST_CACHE_MB = 5
_FEWEST_CACHED_ROWS = 4 * _WORKING_SET
_KB_PER_EXAMPLE = 6


@dataclass(frozen=True)
class HostSolution:
    """f(x) = sum of coefficients[i] * K(example i, x) - bias."""

    coefficients: NDArray[np.float64]
    """alpha * y for every example; 0 for those that are no support vectors."""
    bias: float
    transduced: str = ""
    """SVM-light's `-l` file: a line for each unlabelled example."""


def learn(
    examples: Sequence[Example],
    spec: str,
    *,
    c: float,
    cost_factor: float = 1,
    epsilon: float | None = None,
    threads: int | None = None,
    memory_gb: float,
    options: Sequence[str] = (),
    listener: Callable[[str], None] | None = None,
) -> HostSolution:
    """Train on the signs of the targets, or on their values if the tube's `epsilon` is given.

    An example's `cost` scales C, and so does `cost_factor` for positive examples. `options` are
    further flags of `svm_learn`. A `listener` hears its output, in place of progress reports.
    """
    program = find_program("svm_learn")
    kernel = Kernel(spec, threads=threads)
    kernel.prepare(examples)  # Errors found here name the user's line, not the scratch file's.
    variables = len(examples) * (1 if epsilon is None else 2)
    command = [
        str(program),
        "-t",
        "4",
        "-u",
        f"@{_KERNEL_FILE}",
        "-m",
        str(_cache_mb(variables, memory_gb)),
    ]
    command += ["-c", repr(float(c)), "-j", repr(float(cost_factor)), "-l", "transduced"]
    if epsilon is not None:
        command += ["-z", "r", "-w", repr(float(epsilon))]
    environment = {"SVMTK_CACHE_MB": str(_PLUGIN_CACHE_MB)}
    if threads is not None:
        environment["SVMTK_THREADS"] = str(threads)

    with tempfile.TemporaryDirectory(prefix="svmtk-") as scratch:
        folder = Path(scratch)
        (folder / _KERNEL_FILE).write_text(spec, encoding="utf-8")
        write_examples(folder / "examples", _padded(_numbered(examples), kernel))
        output = run(
            [*command, *options, "examples", "model"],
            folder,
            creates="model",
            environment=environment,
            listener=listener or _iteration_counter(),
        )
        if "Terminating!" in output:
            warnings.warn("svm_learn gave up before it converged; try a smaller C", stacklevel=2)
        return _solution(folder, len(examples))


def _cache_mb(variables: int, memory_gb: float) -> int:
    """The host's cache: the budget less the examples, but no more than the whole matrix."""
    row_mb = 4 * variables / 2**20
    spare = memory_gb * 1e9 / 2**20 - _PLUGIN_CACHE_MB - variables * _KB_PER_EXAMPLE / 1024
    rows = min(max(spare / row_mb, _FEWEST_CACHED_ROWS), variables)
    return max(math.ceil(rows * row_mb), _SMALLEST_CACHE_MB)


def _numbered(examples: Sequence[Example]) -> list[Example]:
    """The model file keeps comments, so these tell which examples became support vectors."""
    return [replace(example, comment=f"row={row}") for row, example in enumerate(examples)]


def _padded(examples: list[Example], kernel: Kernel) -> list[Example]:
    """Add `10:0`, since the host shrinks its working set to the highest feature index.

    The zero goes into a vector that exists already, or one that the kernel does not read: under
    `poly`, a vector of zeros is not the same as no vector.
    """
    first_vectors = (vector for example in examples for vector in example.vectors[:1])
    if highest_index(first_vectors) >= _WORKING_SET:
        return examples
    for row, example in enumerate(examples):
        if example.vectors or not kernel.uses_vectors:
            first, *rest = example.vectors or ("",)
            examples[row] = replace(example, vectors=(f"{first} {_WORKING_SET}:0".strip(), *rest))
            break
    return examples


def _iteration_counter() -> Callable[[str], None]:
    """A listener that reports the dots which `svm_learn` prints, one for each iteration."""
    iterations = 0
    optimizing = False

    def count(text: str) -> None:
        nonlocal iterations, optimizing
        optimizing = optimizing or "Optimizing" in text
        if optimizing:
            iterations += text.rpartition("Optimizing")[2].count(".")
        progress.report(f"SVM-light, iteration {iterations:,}")

    return count


def _solution(folder: Path, count: int) -> HostSolution:
    try:
        model = read_model(folder / "model")
    except InputError as error:
        raise ToolError(
            f"svm_learn wrote no usable model; the disk may be full, or C too large ({error})"
        ) from error
    coefficients = np.zeros(count)
    rows = np.array([int(example.info["row"]) for example in model.support], dtype=np.intp)
    np.add.at(coefficients, rows, model.coefficients)
    transduced = folder / "transduced"
    return HostSolution(
        coefficients, model.bias, transduced.read_text("ascii") if transduced.exists() else ""
    )
