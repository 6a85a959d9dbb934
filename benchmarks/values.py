"""The cost of one kernel value on one thread, on each instruction set."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from benchmarks.bench import Bench
from benchmarks.measuring import columns_on, time_rows
from benchmarks.tables import agreement, nanoseconds, print_table, times
from benchmarks.workloads import Workload, workloads
from svmtk_bridge import native
from svmtk_bridge.models import Model
from svmtk_bridge.models.formats.layout import SIGNS
from svmtk_bridge.models.formats.tk import model_lines

# Decision values are of the order of 0.1. 1.5-rer leaves out child subsequences longer than 5.
_TOLERANCE = 1e-3


def seeded_coefficients(workload: Workload) -> NDArray[np.float64]:
    count = len(workload.columns)
    return np.random.default_rng(0).normal(scale=count**-0.5, size=count)


def time_baseline(bench: Bench, workload: Workload) -> tuple[float, NDArray[np.float64]]:
    """Seconds per value, and the decisions of a model with all columns as its support vectors.

    The peer is a black box, so a run on one test example measures its start, which is taken off.
    """
    coefficients = seeded_coefficients(workload)
    if not bench.peer:
        kernel = workload.flags.kernel(threads=1)
        columns = columns_on("pair", kernel.prepare(workload.columns))
        seconds, rows = time_rows(columns, kernel.prepare(workload.queries))
        return seconds, rows @ coefficients
    model = Model(
        workload.flags.kernel(), workload.columns, coefficients[:, None], np.zeros(1), SIGNS
    )
    lines = "".join(f"{line}\n" for line in model_lines(model, workload.flags))
    (bench.work / "seeded.model").write_text(lines, encoding="utf-8")
    start, whole = (
        bench.run_baseline(
            "svm_classify", bench.write_tk("queries.dat", part), "seeded.model", "out", repeats=3
        )
        for part in (workload.queries[:1], workload.queries)
    )
    count = (len(workload.queries) - 1) * len(workload.columns)
    return (whole.seconds - start.seconds) / count, bench.decisions("out")


def run(bench: Bench) -> None:
    paths = native.instruction_sets()[:0:-1]
    variants = [*((path, np.float32) for path in paths), (paths[0], np.float64)]

    def row(workload: Workload) -> Iterator[str]:
        theirs, expected = time_baseline(bench, workload)
        kernel = workload.flags.kernel(threads=1)
        columns, queries = kernel.prepare(workload.columns), kernel.prepare(workload.queries)
        yield from (workload.name, nanoseconds(theirs))
        decisions = []
        for path, dtype in variants:
            ours, rows = time_rows(columns_on(path, columns), queries, dtype)
            decisions.append(rows @ seeded_coefficients(workload))
            yield f"{nanoseconds(ours)}, {times(theirs / ours)}"
        yield agreement(decisions, [expected] * len(variants), _TOLERANCE)

    print_table(
        "One kernel value, on one thread, in single precision but for the last",
        ["Kernel and trees", bench.baseline, *paths, f"{paths[0]}, double", "Decisions differ by"],
        (list(row(workload)) for workload in workloads(bench)),
    )
