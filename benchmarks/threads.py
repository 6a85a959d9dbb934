"""Kernel rows on two threads against one."""

from benchmarks.bench import Bench
from benchmarks.measuring import time_rows
from benchmarks.tables import agreement, nanoseconds, print_table, times
from benchmarks.workloads import Workload, workloads


def _row(workload: Workload) -> list[str]:
    (one, alone), (two, shared) = (
        time_rows(kernel.prepare(workload.columns).columns(), kernel.prepare(workload.queries))
        for kernel in map(workload.flags.kernel, (1, 2))
    )
    agreement(shared, alone, tolerance=0)
    return [workload.name, nanoseconds(one), nanoseconds(two), times(one / two)]


def run(bench: Bench) -> None:
    print_table(
        "One kernel value on two threads; the values are equal to the last bit",
        ["Kernel and trees", "One thread", "Two threads", "Gain"],
        map(_row, workloads(bench)),
    )
