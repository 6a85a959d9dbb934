"""Training with `svm_learn` and the plugin, on clean files with short names in a scratch folder."""

import math
import tempfile
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TextIO

import numpy as np

from svmtk_bridge import progress
from svmtk_bridge.arrays import Floats
from svmtk_bridge.errors import InputError, ToolError
from svmtk_bridge.examples import Example, write_examples
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.models.formats import read_model
from svmtk_bridge.models.formats.layout import SIGNS, highest_index
from svmtk_bridge.solvers.memory import left_for_host
from svmtk_bridge.solvers.problem import Problem, Solution
from svmtk_bridge.solvers.svmlight.programs import find_program, run
from svmtk_bridge.solvers.training_set import TrainingSet
from svmtk_bridge.vectors.table import VARIABLE, table_path

_KERNEL_FILE = ".svmtk-scratch.kernel"
_WORKING_SET = 10
_PLUGIN_CACHE_MB = 64
_SMALLEST_CACHE_MB = 5
_FEWEST_CACHED_ROWS = 4 * _WORKING_SET
_KB_PER_EXAMPLE = 6


def solve(data: TrainingSet, problems: Sequence[Problem]) -> list[Solution]:
    """One run of `svm_learn` for each problem."""
    solutions = []
    for number, problem in enumerate(problems):
        progress.report("Training with SVM-light", number, len(problems))
        used = np.flatnonzero(problem.upper_bounds)
        columns = used if problem.columns is None else problem.columns[used]
        c = problem.upper_bounds.max()
        costs = (problem.upper_bounds[used] / c).tolist()
        lines = zip(columns.tolist(), problem.targets[used].tolist(), costs, strict=True)
        coefficients = np.zeros(len(data.examples))
        coefficients[columns], bias = learn(
            [replace(data.examples[i], target=target, cost=cost) for i, target, cost in lines],
            data.kernel.spec,
            c=c,
            epsilon=problem.epsilon,
            threads=data.kernel.threads,
            memory_gb=left_for_host(data.memory, data.examples, data.prepared),
        )
        model = data.model([Solution(coefficients, bias, np.empty(0))], SIGNS)
        decisions = model.joined(model.unchecked_chunks(data.examples))[:, 0]
        solutions.append(Solution(coefficients, bias, decisions))
    return solutions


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
    transduced: TextIO | None = None,
) -> tuple[Floats, float]:
    """Each example's alpha * y, and the bias. With the tube's `epsilon`, this is regression.

    An example's `cost` scales C, and so does `cost_factor` for positive examples. `options` are
    further flags of `svm_learn`. A `listener` hears its output, in place of progress reports.
    `transduced` gets its `-l` file, which has a line for each unlabelled example.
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
    environment = {"SVMTK_CACHE_MB": str(_PLUGIN_CACHE_MB), VARIABLE: ""}
    if threads is not None:
        environment["SVMTK_THREADS"] = str(threads)

    with tempfile.TemporaryDirectory(prefix="svmtk-") as scratch:
        folder = Path(scratch)
        (folder / _KERNEL_FILE).write_text(spec, encoding="utf-8")
        write_examples(folder / "examples", _padded(_numbered(examples), kernel))
        if (table := table_path(folder / "examples")).exists():
            environment[VARIABLE] = table.name
        output = run(
            [*command, *options, "examples", "model"],
            folder,
            creates="model",
            environment=environment,
            listener=listener or _iteration_counter(),
        )
        if "Terminating!" in output:
            warnings.warn("svm_learn gave up before it converged; try a smaller C", stacklevel=2)
        if transduced:
            transduced.write((folder / "transduced").read_text("ascii"))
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


def _solution(folder: Path, count: int) -> tuple[Floats, float]:
    try:
        model = read_model(folder / "model")
    except InputError as error:
        raise ToolError(
            f"svm_learn wrote no usable model; the disk may be full, or C too large ({error})"
        ) from error
    coefficients = np.zeros(count)
    rows = np.array([int(example.info["row"]) for example in model.support], dtype=np.intp)
    np.add.at(coefficients, rows, model.coefficients[:, 0])
    return coefficients, float(model.biases[0])
