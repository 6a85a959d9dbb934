"""Table 2 of Reichartz et al. (2009), the ways to the child subsequence kernel, with our rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.bench import Bench
from benchmarks.measuring import columns_on, time_rows
from benchmarks.tables import agreement, figure, nanoseconds, print_table
from benchmarks.workloads import sample
from svmtk_bridge import native
from svmtk_bridge.examples import Example, read_examples
from svmtk_bridge.kernels import Kernel

_KERNELS = ("dtk", "all-pairs", "path-dtk")
_TOLERANCE = 1e-5


def _rows(columns: Sequence[Example], queries: Sequence[Example]) -> Iterator[list[str]]:
    def measure(algorithm: str, path: str) -> Iterator[tuple[float, np.ndarray]]:
        for name in _KERNELS:
            kernel = Kernel(f"{name}:algorithm={algorithm}", threads=1)
            yield time_rows(columns_on(path, kernel.prepare(columns)), kernel.prepare(queries))

    baseline = list(measure("2", "pair"))
    yield ["Algorithm 2", *(f"{nanoseconds(seconds)}, 1" for seconds, _ in baseline)]
    for label, algorithm, path in (
        ("Algorithm 1", "1", "pair"),
        ("O(mn^3), after Zelenko et al.", "zelenko", "pair"),
        ("O(mn), pair by pair", "fast", "pair"),
        *((f"O(mn), rows, {path}", "fast", path) for path in native.instruction_sets()[1:]),
    ):
        cells = [label]
        for (seconds, rows), (unit, expected) in zip(
            measure(algorithm, path), baseline, strict=True
        ):
            agreement(rows, expected, _TOLERANCE)
            relative = figure(seconds / unit) if seconds > unit else f"1/{figure(unit / seconds)}"
            cells.append(f"{nanoseconds(seconds)}, {relative}")
        yield cells


def run(bench: Bench) -> None:
    examples = sample(read_examples(bench.conll04()), 8100)
    print_table(
        "One kernel value on CoNLL04, on one thread, and its time relative to Algorithm 2",
        ["Algorithm", *_KERNELS],
        _rows(examples[100:], examples[:100]),
    )
