"""Jobs on this machine's cores.

Jobs of the embedded solver run one after another on threads, so that all cores work on one copy of
the kernel rows. The other solvers have one thread each, and get a process for each core.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextvars import Context
from functools import lru_cache

from svmtk_bridge.applications.experiment.dataset import Dataset, unpack
from svmtk_bridge.applications.experiment.jobs import Done, Job
from svmtk_bridge.applications.experiment.learners import Bench

_FEWEST_EXAMPLES_FOR_PROCESSES = 2000  # Below this, starting Python takes longer than the jobs.
_GB_PER_PROCESS = 0.5


class LocalRunner:
    def __init__(self, threads: int, memory: float) -> None:
        self._bench = Bench(threads, memory)

    def __call__(
        self, jobs: Sequence[Job], datasets: Mapping[str, Dataset]
    ) -> Iterator[tuple[Job, Done]]:
        bench = self._bench
        bench.datasets.update(datasets)
        apart = [job for job in jobs if job.rows is None]
        processes = min(bench.threads, len(apart), int(bench.memory / _GB_PER_PROCESS))
        if processes > 1 and len(datasets[apart[0].data].examples) > _FEWEST_EXAMPLES_FOR_PROCESSES:
            from joblib import Parallel, delayed

            yield from Parallel(processes, return_as="generator_unordered", batch_size=1)(
                delayed(_run_apart)(job, datasets[job.data].packed, bench.memory / processes)
                for job in apart
            )
            jobs = [job for job in jobs if job.rows]
        for job in sorted(jobs, key=lambda job: (not bench.holds(job), job.rows or ())):
            # In an empty context, the solver's own progress does not hide that of the experiment.
            yield job, Context().run(bench.run, job)


_unpack_latest = lru_cache(maxsize=1)(unpack)


def _run_apart(job: Job, packed: bytes, memory: float) -> tuple[Job, Done]:
    return job, Bench(1, memory, {job.data: _unpack_latest(packed)}).run(job)
