"""A model's decisions, computed on the workers of a Dask cluster."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import tee

from svmtk_bridge.arrays import Floats
from svmtk_bridge.cluster import Cluster, Shared, connect, worker_threads
from svmtk_bridge.examples import Example
from svmtk_bridge.models import Model
from svmtk_bridge.models.model import Chunk


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _RemoteModel(Model):
    cluster: Cluster
    shared: Shared

    def summed(self, chunks: Iterable[list[Example]]) -> Iterator[Chunk]:
        sent, kept = tee(chunks)
        return ((next(kept), sums) for sums in self.cluster.map(_sums, self.shared, sent))


@contextmanager
def on_cluster(model: Model, scheduler: str) -> Iterator[Model]:
    """The same model, whose kernel sums are left to the scheduler's workers."""
    shared = Shared(partial(on_worker, model))
    with connect(scheduler) as cluster:
        yield _RemoteModel(**model.__getstate__(), cluster=cluster, shared=shared)


def on_worker(model: Model) -> Model:
    """A worker's copy of a model, with that worker's threads."""
    model.kernel.threads = worker_threads()
    return model


def _sums(model: Model, chunk: Sequence[Example]) -> Floats:
    return model.joined(model.summed([list(chunk)]))
