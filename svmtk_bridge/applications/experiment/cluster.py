"""Jobs on a Dask cluster, by preference on the worker that holds their kernel rows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from svmtk_bridge.applications.cluster import Call, Shared, connect, worker_threads
from svmtk_bridge.applications.experiment.dataset import Dataset, unpack
from svmtk_bridge.applications.experiment.jobs import Done, Job
from svmtk_bridge.applications.experiment.learners import Bench
from svmtk_bridge.applications.experiment.parts import Runner
from svmtk_bridge.applications.experiment.plans import Plan


@contextmanager
def cluster_runner(address: str, memory: float, plan: Plan) -> Iterator[Runner]:
    """`memory` is each worker's budget, in GB."""
    bench = Shared(partial(_bench, memory))
    rows_on: dict[str, set[tuple[str, str] | None]] = defaultdict(set)

    def choose(waiting: Sequence[Call], worker: str, workers: set[str]) -> int:
        """Its own rows, or rows that nobody has; only rather than stay idle, another's rows."""
        own, taken = rows_on[worker], set().union(*map(rows_on.__getitem__, workers))
        rows = [call.tag.rows for call in waiting]
        best = min(rows, key=lambda each: (each not in own, each in taken, each is None))
        own.update({best} - {None})
        return rows.index(best)

    def run(jobs: Sequence[Job], datasets: Mapping[str, Dataset]) -> Iterator[tuple[Job, Done]]:
        shared = {key: Shared(partial(unpack, each.packed), key) for key, each in datasets.items()}
        calls = [Call(_run, (bench, shared[job.data], job), job) for job in jobs]
        return ((call.tag, done) for call, done in cluster.completed(calls, choose))

    crf = any(each.solver == "crfsuite" for system in plan.systems for each in system.settings)
    advice = "; finished parts are kept, so the same command resumes"
    with connect(address, ["scikit-learn", *["python-crfsuite"] * crf], advice) as cluster:
        yield run


def _bench(memory: float) -> Bench:
    return Bench(worker_threads(), memory)


def _run(bench: Bench, dataset: Dataset, job: Job) -> Done:
    bench.datasets[job.data] = dataset
    return bench.run(job)
