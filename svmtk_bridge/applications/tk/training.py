"""`svmtk-learn`: from an example file to a model, on the embedded solver where that can do it."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np

from svmtk_bridge.applications.tk.summary import Lengths, training_lines
from svmtk_bridge.arrays import Floats
from svmtk_bridge.errors import InputError, ToolError
from svmtk_bridge.examples import Choice, Example
from svmtk_bridge.files import write_text
from svmtk_bridge.kernels import Kernel, Prepared
from svmtk_bridge.models import Model
from svmtk_bridge.models.formats.layout import SIGNS, highest_index
from svmtk_bridge.models.formats.tk import model_lines
from svmtk_bridge.models.formats.tk_flags import KernelFlags
from svmtk_bridge.solvers import svmlight
from svmtk_bridge.solvers.memory import DEFAULT_MEMORY_GB, left_for_host, read_within
from svmtk_bridge.solvers.problem import Problem
from svmtk_bridge.solvers.table import DEFAULT_SOLVER, SOLVERS
from svmtk_bridge.solvers.training_set import TrainingSet
from svmtk_bridge.tasks.answers import number_in

Printer = Callable[[str], None]
"""Takes text with its own line ends."""


@dataclass(frozen=True)
class LearningFlags:
    """The defaults are SVM-light-TK's."""

    task: str = "c"  # -z
    c: float = 0.0  # -c; 0 is the default C
    epsilon: float = 0.1  # -w
    cost_factor: float = 1.0  # -j
    biased: int = 1  # -b
    remove_inconsistent: int = 0  # -i
    leave_one_out: int = 0  # -x
    rho: float = 1.0  # -o
    depth: int = 0  # -k
    tolerance: float = 0.001  # -e
    verbosity: int = 1  # -v
    host_options: Sequence[str] = ()  # -p -q -n -h -f, as given
    transduced: Path = Path("trans_predictions")  # -l
    alphas: Path | None = None  # -a
    threads: int | None = None
    memory_gb: float = DEFAULT_MEMORY_GB

    @property
    def tube(self) -> float | None:
        return self.epsilon if self.task == "r" else None


def learn(
    example_file: Path,
    model_file: Path,
    kernel_flags: KernelFlags,
    flags: LearningFlags,
    say: Printer,
    encoding: str = "utf-8",
    representations: Sequence[str] = (),
) -> None:
    """Train and write the model, and `say` what SVM-light-TK prints."""
    kernel = kernel_flags.kernel(flags.threads)
    examples = list(read_within(example_file, encoding, Choice(representations), flags.memory_gb))
    _check_parts(examples, kernel_flags, kernel, example_file)
    examples = [kernel_flags.as_seen(example) for example in examples]
    targets = _targets(examples, flags.task, example_file)
    transductive = flags.task == "c" and not targets.all()
    host_need = "transduction (target 0)" if transductive else _flag_for_host(flags)
    if host_need:
        _require_host(host_need)
    data = TrainingSet(kernel, examples, flags.memory_gb, tolerance=flags.tolerance)
    lengths = _lengths(data.prepared, kernel_flags, kernel, example_file)

    with ExitStack() as outputs:  # Opened first, so that a bad path costs no training.
        model_stream = outputs.enter_context(write_text(model_file))
        alpha_stream = outputs.enter_context(write_text(flags.alphas)) if flags.alphas else None
        label_stream = outputs.enter_context(write_text(flags.transduced)) if transductive else None
        if host_need:
            coefficients, bias = _on_host(data, kernel_flags, lengths, flags, say, label_stream)
        else:
            coefficients, bias = _on_embedded_solver(data, targets, lengths, flags, say)
        model = Model(kernel, examples, coefficients[:, None], np.array([bias]), SIGNS)
        model_stream.writelines(f"{line}\n" for line in model_lines(model, kernel_flags))
        if alpha_stream:
            alpha_stream.writelines(_alpha_lines(coefficients, flags.task))
    if not host_need:
        say("Writing model file...done\n")


def _check_parts(
    examples: Sequence[Example], flags: KernelFlags, kernel: Kernel, path: Path
) -> None:
    """Refuse a kernel that finds nothing to read, and point out what a default leaves unread."""
    has_trees = any(example.trees for example in examples)
    has_vectors = any(vector.strip() for example in examples for vector in example.vectors)
    if flags.built_in and not has_vectors:
        raise InputError(f"{path}: no example has features for -t {flags.kind}; trees need -t 5")
    if not kernel.uses_vectors and not has_trees:
        raise InputError(f"{path}: no example has a tree; for vectors alone use -t 0, or -t 5 -C V")
    if flags.built_in and has_trees:
        warnings.warn(f"-t {flags.kind} ignores the trees; -t 5 uses them", stacklevel=3)
    if flags.kind == 5 and not kernel.uses_vectors and has_vectors:
        warnings.warn("-C T, the default, ignores the vectors; -C + uses them", stacklevel=3)


def _targets(examples: Sequence[Example], task: str, path: Path) -> Floats:
    targets = np.array([example.target for example in examples], dtype=np.float64)
    if task == "r":
        _refuse_class_numbers(examples)
    if task != "c":
        return targets
    if not (targets.min() < 0 < targets.max()):
        missing = "negative" if targets.min() >= 0 else "positive"
        raise InputError(
            f"{path}: no target is {missing}. Two classes are +1 and -1; for more classes use "
            f"svmtk-bridge train, and for regression -z r"
        )
    if len(set(targets.tolist()) - {0}) > 2:
        warnings.warn("only the targets' signs count, so classes are merged", stacklevel=3)
    return np.sign(targets)


def _refuse_class_numbers(examples: Sequence[Example]) -> None:
    """`convert` numbers classes from 1, and regression would learn those numbers."""
    for example in examples:
        name = example.info.get("class", "")
        if number_in(name) not in (None, example.target):
            raise InputError(
                f"{example.place}: the target {example.target:g} is the number of the class "
                f"{name}, and not a value; for regression, run "
                f"svmtk-bridge convert --classes numbers"
            )


def _flag_for_host(flags: LearningFlags) -> str:
    """The first flag that the embedded solver cannot honour, or nothing."""
    needs = {
        "-z p": flags.task == "p",
        "-x 1": flags.task == "c" and flags.leave_one_out,
        "-k": flags.task == "c" and flags.depth,
        "-b 0": not flags.biased,
        "-i 1": flags.remove_inconsistent,
        "-j with -z r": flags.task == "r" and flags.cost_factor != 1,
    }
    return next((name for name, needed in needs.items() if needed), "")


def _require_host(need: str) -> None:
    try:
        SOLVERS["svmlight"].require()
    except ToolError as error:
        raise ToolError(f"{need}: {error}") from error


def _lengths(prepared: Prepared, flags: KernelFlags, kernel: Kernel, path: Path) -> Lengths:
    squares = prepared.diagonal()
    if not squares.any():
        raise InputError(
            f"{path}: the kernel {kernel.spec} is 0 for every example; the examples lack the "
            f"trees or vectors that these flags select"
        )
    distances = squares
    if flags.built_in:
        origin = kernel.prepare([Example(vectors=("",))])
        distances = squares - 2 * origin.columns().rows(prepared)[:, 0] + origin.diagonal()
    return Lengths(np.sqrt(np.maximum(squares, 0)), np.sqrt(np.maximum(distances, 0)))


def _regularization(flags: LearningFlags, lengths: Lengths, say: Printer) -> float:
    if flags.c:
        return flags.c
    if not lengths.radii.any():
        raise InputError("this kernel has no default C on these examples; give one with -c")
    c = float(lengths.radii.mean() ** -2)
    say(f"Setting default regularization parameter C={c:.4f}\n")
    return c


def _on_embedded_solver(
    data: TrainingSet, targets: Floats, lengths: Lengths, flags: LearningFlags, say: Printer
) -> tuple[Floats, float]:
    examples = data.examples
    features = highest_index(vector for example in examples for vector in example.vectors)
    say("Scanning examples...done\n")
    say(f"Reading examples into memory...OK. ({len(examples)} examples read)\n\n")
    say(f"Number of examples: {len(examples)}, linear space size: {features}\n\n")
    started = time.process_time()
    costs = data.bounds(targets, _regularization(flags, lengths, say), flags.cost_factor)
    problem = Problem(targets, costs, epsilon=flags.tube)
    (solution,) = SOLVERS[DEFAULT_SOLVER].solve(data, [problem])
    say("Optimizing...done.\n")
    seconds = time.process_time() - started
    for line in training_lines(
        problem, solution, lengths, rho=flags.rho, tolerance=flags.tolerance, seconds=seconds
    ):
        say(f"{line}\n")
    say(f"Number of kernel evaluations: {data.values_computed}\n")
    return solution.coefficients, solution.bias


def _on_host(
    data: TrainingSet,
    kernel: KernelFlags,
    lengths: Lengths,
    flags: LearningFlags,
    say: Printer,
    transduced: TextIO | None,
) -> tuple[Floats, float]:
    options = {
        "-z": flags.task,
        "-b": flags.biased,
        "-i": flags.remove_inconsistent,
        "-x": flags.leave_one_out,
        "-o": flags.rho,
        "-k": flags.depth,
        "-e": flags.tolerance,
        "-v": max(flags.verbosity, 1),
    }
    if kernel.built_in and flags.task != "p":
        # The host's estimates measure from an empty vector, which the plugin takes for no vector.
        # Linear ranking is left to the plugin: the host's own would merge pairs of examples.
        stock = {"-d": kernel.degree, "-g": kernel.gamma, "-s": kernel.scale, "-r": kernel.offset}
        options |= {"-t": kernel.kind, **stock}
    return svmlight.learn(
        data.examples,
        data.kernel.spec,
        # The default C of ranking comes from differences of examples, which the host forms.
        c=flags.c if flags.task == "p" else _regularization(flags, lengths, say),
        cost_factor=flags.cost_factor,
        epsilon=flags.tube,
        threads=flags.threads,
        memory_gb=left_for_host(data.memory, data.examples, data.prepared),
        options=[*(str(part) for pair in options.items() for part in pair), *flags.host_options],
        listener=say,
        transduced=transduced,
    )


def _alpha_lines(coefficients: Floats, task: str) -> Iterator[str]:
    """alpha * y. Regression has two for each example: the upper ones, then the lower in reverse."""
    if task == "r":
        upper, lower = np.maximum(coefficients, 0), np.minimum(coefficients, 0)
        coefficients = np.concatenate([upper, lower[::-1]])
    return (f"{value:.8g}\n" for value in coefficients)
