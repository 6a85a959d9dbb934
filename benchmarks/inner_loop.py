"""Cells of the PTK's dynamic programme per cycle, against what the instructions allow."""

import random
import subprocess
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.measuring import columns_on, time_rows
from benchmarks.tables import figure, print_table
from benchmarks.workloads import timebank
from svmtk_bridge import native
from svmtk_bridge.examples import Example
from svmtk_bridge.kernels import Kernel

_LANES = {"portable": 4, "avx2": 8, "avx512": 16}
# A cell is 4 multiplications, 3 of them with an addition, and a core has two units for them.
_CYCLES_PER_VECTOR = 2
_WIDTH = 24


def _cycles_per_second(bench: Bench) -> float:
    program = bench.work / "clock"
    subprocess.run(["cc", "-O2", Path(__file__).with_name("clock.c"), "-o", program], check=True)
    return float(subprocess.check_output(program))


def _dense_trees(count: int, seed: int) -> list[Example]:
    """Distinct wide trees over two labels, in which no cell can be shared or skipped."""
    generator = random.Random(seed)
    children = ("".join(generator.choices(["(a)", "(b)"], k=_WIDTH)) for _ in range(count))
    return [Example(trees=(f"(root {text})",)) for text in children]


def _children_by_label(examples: Iterable[Example]) -> Counter[str]:
    trees = (native.tree_nodes(example.trees[0]) for example in examples)
    return Counter(nodes[parent][0] for nodes in trees for _, parent in nodes[1:])


def _cells_per_value(columns: Iterable[Example], queries: Iterable[Example], pairs: int) -> float:
    """A pair of nodes with equal labels and m and n children has m times n cells."""
    ours, theirs = _children_by_label(queries), _children_by_label(columns)
    return sum(count * theirs[label] for label, count in ours.items()) / pairs


def run(bench: Bench) -> None:
    rate = _cycles_per_second(bench)
    kernel = Kernel("ptk", threads=1)
    real = timebank(bench, is_pruned=True)
    sets = [(_dense_trees(4096, 0), _dense_trees(100, 1)), (real.columns, real.queries)]

    def row(path: str) -> Iterator[str]:
        yield from (path, figure(_LANES[path] / _CYCLES_PER_VECTOR))
        for columns, queries in sets:
            seconds, rows = time_rows(
                columns_on(path, kernel.prepare(columns)), kernel.prepare(queries)
            )
            yield figure(_cells_per_value(columns, queries, rows.size) / (seconds * rate))

    print_table(
        f"Cells per cycle, in single precision, at a measured {rate / 1e9:.2f} GHz",
        ["Path", "Limit", "Dense trees", "TimeBank, with the shared and skipped cells"],
        (list(row(path)) for path in native.instruction_sets()[:0:-1]),
    )
