"""The same jobs on a Dask cluster, with no shared disk.

Each worker has one job at a time, by preference one whose kernel rows it holds. A job travels
without its dataset. A worker that lacks the dataset says so, gets it with the job, and keeps it. So
nothing here needs to know which workers are new or dead: Dask moves a dead worker's job to another.
"""

import secrets
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from svmtk_bridge import progress
from svmtk_bridge.applications.experiment.dataset import Dataset, unpack
from svmtk_bridge.applications.experiment.jobs import Done, Job, software
from svmtk_bridge.applications.experiment.learners import Bench
from svmtk_bridge.applications.experiment.parts import Runner
from svmtk_bridge.errors import ToolError, import_extra

_CONNECT_SECONDS = 10
_POLL_SECONDS = 2
_RESUME = "finished parts are kept, so the same command resumes"


@contextmanager
def cluster_runner(address: str, memory: float) -> Iterator[Runner]:
    """`memory` is each worker's budget, in GB."""
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise ToolError(
            f"found no Dask scheduler at {address} ({error}); start one with `dask scheduler`, "
            f"and give its address as tcp://HOST:PORT"
        ) from error
    with client, _failures_explained():
        dispatcher = _Dispatcher(client, memory)
        yield dispatcher.run
        with suppress(OSError):
            client.run(_forget, dispatcher.token, on_error="ignore")


class _Dispatcher:
    def __init__(self, client: Any, memory: float) -> None:
        self.token = secrets.token_hex(8)
        self._client = client
        self._memory = memory
        self._rows_on: dict[str, set[tuple[str, str]]] = defaultdict(set)

    def run(
        self, jobs: Sequence[Job], datasets: Mapping[str, Dataset]
    ) -> Iterator[tuple[Job, Done]]:
        wait = import_extra("distributed", "cluster").wait
        waiting = list(jobs)
        running: dict[Any, tuple[Job, str]] = {}
        while waiting or running:
            workers = self._workers()
            for worker in sorted(workers - {worker for _, worker in running.values()}):
                if waiting:
                    job = waiting.pop(self._choose(waiting, worker, workers))
                    running[self._submit(job, worker, None)] = job, worker
            if not workers:
                progress.report("Waiting for a Dask worker")
                self._client.wait_for_workers(1)
                continue
            with suppress(TimeoutError):
                wait(list(running), timeout=_POLL_SECONDS, return_when="FIRST_COMPLETED")
            for future in [future for future in running if future.done()]:
                job, _ = running.pop(future)
                worker, done = _result(future)
                if done is None:
                    running[self._submit(job, worker, datasets[job.data].packed)] = job, worker
                else:
                    yield job, done

    def _workers(self) -> set[str]:
        if self._client.status != "running":
            raise ConnectionError(self._client.status)
        return set(self._client.nthreads())

    def _choose(self, waiting: Sequence[Job], worker: str, workers: set[str]) -> int:
        """Its own rows, or rows that nobody has; only rather than stay idle, another's rows."""
        own, taken = self._rows_on[worker], set().union(*map(self._rows_on.__getitem__, workers))
        ranks = [(job.rows not in own, job.rows in taken, job.rows is None) for job in waiting]
        return ranks.index(min(ranks))

    def _submit(self, job: Job, worker: str, packed: bytes | None) -> Any:
        if job.rows:
            self._rows_on[worker].add(job.rows)
        arguments = job, packed, self.token, software(job.solver), self._memory
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(
                _work, *arguments, workers=[worker], allow_other_workers=True, pure=False
            )


def _result(future: Any) -> tuple[str, Done | None]:
    worker, done = future.result()
    return worker, done


@contextmanager
def _failures_explained() -> Iterator[None]:
    from distributed import CancelledError, KilledWorker
    from distributed.comm.core import CommClosedError

    try:
        yield
    except KilledWorker as error:
        raise ToolError(
            f"several Dask workers died on the same job; give them more memory, or lower "
            f"--memory; {_RESUME}"
        ) from error
    except (CancelledError, CommClosedError, ConnectionError) as error:
        raise ToolError(f"lost the connection to the Dask scheduler; {_RESUME}") from error


_lock = threading.Lock()
_benches: dict[str, Bench] = {}
"""On a worker: the bench of the latest experiment, by its token."""


def _work(
    job: Job, packed: bytes | None, token: str, expected: str, memory: float
) -> tuple[str, Done | None]:
    from distributed import get_worker

    worker = get_worker()
    if software(job.solver) != expected:
        raise ToolError(
            f"the worker {worker.address} has {software(job.solver)}, and this machine has "
            f"{expected}; install the same versions on both"
        )
    with _lock:
        if token not in _benches:
            _benches.clear()
        bench = _benches.setdefault(token, Bench(worker.state.nthreads, memory))
        if packed is not None:
            bench.datasets[job.data] = unpack(packed)
        return worker.address, bench.run(job) if job.data in bench.datasets else None


def _forget(token: str) -> None:
    _benches.pop(token, None)
