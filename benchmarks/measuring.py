"""Time and peak memory of programs, and time of kernel rows."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import click
import numpy as np
from numpy.typing import DTypeLike, NDArray

from benchmarks.tables import figure, megabytes
from svmtk_bridge.kernels import Columns, Prepared

# A child's peak starts at its parent's size, so a bare interpreter stands between us and it.
_LAUNCHER = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\n", time.perf_counter() - began, usage.ru_maxrss, usage.ru_utime + usage.ru_stime)
sys.exit(status != 0)
"""
_PEAK_UNIT = 1 if sys.platform == "darwin" else 1024
_LEAST_SECONDS = 1.0


@dataclass(frozen=True)
class Usage:
    """Wall-clock time, and the largest resident size in bytes."""

    seconds: float
    peak: int
    cpu_seconds: float = 0

    def __str__(self) -> str:
        return (
            f"{figure(self.seconds)} s (CPU {figure(self.cpu_seconds)} s), {megabytes(self.peak)}"
        )


def run_program(
    command: Sequence[str | Path], folder: Path, repeats: int = 1, **environment: str
) -> Usage:
    """The median of some runs."""
    usages = []
    for _ in range(repeats):
        result = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, *command],
            cwd=folder,
            env={**os.environ, **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        if result.returncode:
            words = " ".join(map(str, command))
            raise click.ClickException(f"failed: {words}\n{result.stdout[-1000:]}")
        seconds, peak, cpu = result.stdout.split()[-3:]
        usages.append(Usage(float(seconds), int(peak) * _PEAK_UNIT, float(cpu)))
    return median_usage(usages)


def median_usage(usages: Sequence[Usage]) -> Usage:
    return sorted(usages, key=lambda usage: usage.seconds)[len(usages) // 2]


def median_seconds(work: Callable[[], object]) -> float:
    """The median of at least three runs, which together take at least a second."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < _LEAST_SECONDS:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def columns_on(path: str, examples: Prepared) -> Columns:
    """Columns for one of `native.instruction_sets()`."""
    with mock.patch.dict(os.environ, SVMTK_ISA=path):
        return examples.columns()


def time_rows(
    columns: Columns, queries: Prepared, dtype: DTypeLike = np.float32
) -> tuple[float, NDArray[np.float64]]:
    """Seconds per kernel value, and the values."""
    rows = np.zeros((len(queries), len(columns)), dtype)
    seconds = median_seconds(lambda: columns.rows(queries, out=rows))
    return seconds / rows.size, rows.astype(np.float64)
