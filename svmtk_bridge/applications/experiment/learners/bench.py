"""What one process keeps from job to job: datasets, and kernel rows within its memory budget."""

import os
from dataclasses import dataclass, field

from svmtk_bridge.applications.experiment.dataset import Dataset
from svmtk_bridge.applications.experiment.jobs import Done, Job, Outcome
from svmtk_bridge.applications.experiment.learners import separate
from svmtk_bridge.applications.experiment.learners.deciding import Task
from svmtk_bridge.applications.experiment.learners.shared_rows import fit_on_rows
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.solvers.memory import GIGABYTE, bytes_of
from svmtk_bridge.solvers.rows import RowStore

_BYTES_PER_PAIR = 20  # All rows in single precision, and two of LIBSVM's matrices in double.
_SPARE_GB = 0.6
_PREPARED_BYTES_PER_EXAMPLE = 3000


@dataclass(eq=False)
class Bench:
    """Runs one job at a time. `memory` is in GB."""

    threads: int
    memory: float
    datasets: dict[str, Dataset] = field(default_factory=dict)
    _stores: dict[tuple[str, str], RowStore] = field(default_factory=dict)
    """The least recently used comes first."""

    def holds(self, job: Job) -> bool:
        return job.rows in self._stores

    def run(self, job: Job) -> Done:
        began = _cpu_seconds()
        dataset = self.datasets[job.data]
        if job.rows is None:
            return Done(self._separately(dataset, job), 0, _cpu_seconds() - began)
        store = self._store(job.rows)
        before = store.values_computed
        outcomes = fit_on_rows(dataset, job.fits, store, self.threads)
        return Done(outcomes, store.values_computed - before, _cpu_seconds() - began)

    def _separately(self, dataset: Dataset, job: Job) -> list[Outcome]:
        task = Task.of(dataset, job.fits[0].split)
        settings = [fit.setting for fit in job.fits]
        if outcome := task.constant():
            return [outcome] * len(settings)
        if job.solver == "liblinear":
            return separate.fit_liblinear(dataset, task, settings)
        if job.solver == "crfsuite":
            return separate.fit_crf(dataset, task, settings)
        self._stores.clear()
        return [separate.fit_svmlight(dataset, task, settings[0], self.threads, self.memory)]

    def _store(self, rows: tuple[str, str]) -> RowStore:
        """The rows of a kernel setting. Those of others stay for as long as there is room."""
        data, spec = rows
        examples = self.datasets[data].examples
        needed = min(self.memory, _BYTES_PER_PAIR * len(examples) ** 2 / GIGABYTE + _SPARE_GB)
        store = self._stores.pop(rows, None)
        while sum(map(_gigabytes, self._stores.values())) > self.memory - needed:
            del self._stores[next(iter(self._stores))]
        if store is None:
            prepared = Kernel(spec, threads=self.threads).prepare(examples)
            store = RowStore(prepared, self.memory, other_bytes=bytes_of(examples))
        self._stores[rows] = store
        return store


def _gigabytes(store: RowStore) -> float:
    rows = 4 * min(store.values_computed, len(store) ** 2)
    return min(store.budget, rows + _PREPARED_BYTES_PER_EXAMPLE * len(store)) / GIGABYTE


def _cpu_seconds() -> float:
    """Of this process and of the programs that it ran."""
    return sum(os.times()[:4])
