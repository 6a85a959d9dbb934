"""Calls on the workers of a Dask cluster, with no shared disk.

Each worker has one call at a time, and a dead worker's call goes to another. A call travels without
its `Shared` arguments. A worker that lacks one says so, gets it with the call, and keeps it.
"""

import secrets
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from typing import Any, TypeVar

from svmtk_bridge import __version__, progress
from svmtk_bridge.errors import (
    Spelling,
    ToolError,
    current_spelling,
    import_extra,
    spelling_parameters,
)

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_CONNECT_SECONDS = 10
_POLL_SECONDS = 1
_MOST_DEATHS = 3
_ITEMS_AHEAD_PER_WORKER = 3


@dataclass(frozen=True)
class Shared:
    """An argument that each worker makes only once, by calling `make`."""

    make: Callable[[], Any] | None
    key: str = field(default_factory=lambda: secrets.token_hex(8))


@dataclass(eq=False)
class Call:
    function: Callable[..., Any]
    arguments: Sequence[Any]
    tag: Any = None
    """For the caller; it does not travel."""
    deaths: int = 0


Choice = Callable[[Sequence[Call], str, set[str]], int]
"""Which of the waiting calls an idle worker is to get, given it and all living workers."""


@contextmanager
def connect(address: str, libraries: Sequence[str] = (), advice: str = "") -> Iterator["Cluster"]:
    """Workers must have our versions of the `libraries`. `advice` ends the message of a failure."""
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ToolError(
            f"found no Dask scheduler at {address} ({error}); start one with `dask scheduler`, "
            f"and give its address as tcp://HOST:PORT"
        ) from error
    run = _Run(secrets.token_hex(8), tuple(libraries), _software(*libraries), current_spelling())
    with client:
        yield Cluster(client, run, advice)
        with suppress(OSError):
            client.run(_forget, run.token, on_error="ignore")


@dataclass(frozen=True)
class _Run:
    token: str
    libraries: tuple[str, ...]
    software: str
    spelling: Spelling


@dataclass(eq=False)
class Cluster:
    _client: Any
    _run: _Run
    _advice: str

    def map(
        self, function: Callable[[Any, _Item], _Result], shared: Shared, items: Iterable[_Item]
    ) -> Iterator[_Result]:
        """`function(shared, item)` for each item, in order. Only a few items are read ahead."""
        calls = (Call(function, (shared, item), number) for number, item in enumerate(items))
        waiting: list[Call] = []
        finished: dict[int, _Result] = {}
        read = given = 0

        def read_ahead(workers: int) -> None:
            nonlocal read
            new = list(islice(calls, max(0, given + _ITEMS_AHEAD_PER_WORKER * workers - read)))
            waiting.extend(new)
            read += len(new)

        for call, result in self.completed(waiting, lambda *_: 0, read_ahead):
            finished[call.tag] = result
            while given in finished:
                yield finished.pop(given)
                given += 1

    def completed(
        self, waiting: list[Call], choose: Choice, refill: Callable[[int], None] = lambda _: None
    ) -> Iterator[tuple[Call, Any]]:
        """Empty `waiting`, and yield calls with their results as they end."""
        wait = import_extra("distributed", "cluster").wait
        running: dict[str, tuple[Call, Any]] = {}
        while True:
            with self._connected():
                workers = self._workers()
            refill(max(1, len(workers)))
            if not (waiting or running):
                return
            with self._connected():
                # Dask itself would hold a call for a dead worker's address for ever.
                for worker in running.keys() - workers:
                    waiting.insert(0, self._orphaned(*running.pop(worker)))
                for worker in sorted(workers - running.keys())[: len(waiting)]:
                    call = waiting.pop(choose(waiting, worker, workers))
                    running[worker] = call, self._submit(call, worker, whole=False)
                if not workers:
                    progress.report("Waiting for a Dask worker")
                    self._client.wait_for_workers(1)
                    continue
                with suppress(TimeoutError), self._client.as_current():
                    futures = [future for _, future in running.values()]
                    wait(futures, timeout=_POLL_SECONDS, return_when="FIRST_COMPLETED")
            for worker, (call, future) in list(running.items()):
                with self._connected():
                    answer = self._answer(future, worker) if future.done() else None
                    if answer and answer.missing:
                        running[worker] = call, self._submit(call, worker, whole=True)
                if answer and not answer.missing:
                    del running[worker]
                    for warning in answer.warnings:
                        warnings.warn(warning, stacklevel=2)
                    yield call, answer.result

    def _workers(self) -> set[str]:
        if self._client.status != "running":
            raise ConnectionError(self._client.status)
        return set(self._client.nthreads())

    def _submit(self, call: Call, worker: str, *, whole: bool) -> Any:
        arguments = [
            replace(each, make=None) if isinstance(each, Shared) and not whole else each
            for each in call.arguments
        ]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # Inside a `Call`, Dask does not search the arguments for its own tasks.
            parcel = Call(call.function, arguments)
            return self._client.submit(_work, parcel, self._run, workers=[worker], pure=False)

    def _answer(self, future: Any, worker: str) -> "_Answer | None":
        """None if the worker died before it handed its answer over."""
        from distributed import KilledWorker

        patience = _POLL_SECONDS
        while True:
            try:
                answer: _Answer = future.result(timeout=patience)
                return answer
            except KilledWorker:
                raise self._deadly() from None
            except TimeoutError:
                if worker not in self._workers():
                    return None
                patience *= 2

    def _orphaned(self, call: Call, future: Any) -> Call:
        future.cancel()
        call.deaths += 1
        if call.deaths == _MOST_DEATHS:
            raise self._deadly()
        return call

    def _deadly(self) -> ToolError:
        problem = "several Dask workers died on the same job; give them more memory"
        return ToolError(problem + self._advice)

    @contextmanager
    def _connected(self) -> Iterator[None]:
        from distributed import CancelledError
        from distributed.comm.core import CommClosedError

        try:
            yield
        except (CancelledError, CommClosedError, ConnectionError) as error:
            raise ToolError(f"lost the connection to the Dask scheduler{self._advice}") from error


def worker_threads() -> int:
    """Inside a call: the threads that it may use."""
    from distributed import get_worker

    return int(get_worker().state.nthreads)


@cache
def _software(*libraries: str) -> str:
    from importlib.metadata import PackageNotFoundError, version  # Slow to import.

    def release(library: str) -> str:
        try:
            return f"{library} {version(library)}"
        except PackageNotFoundError:
            return f"no {library}"

    return ", ".join([f"svmtk-bridge {__version__}", *map(release, libraries)])


@dataclass(frozen=True)
class _Answer:
    missing: bool
    """Whether the worker needs the shared arguments first."""
    result: Any = None
    warnings: Sequence[Warning | str] = ()


_lock = threading.Lock()
_kept: dict[str, dict[str, Any]] = {}
"""On a worker: the shared arguments of the latest run, by its token and their keys."""


def _work(call: Call, run: _Run) -> _Answer:
    from distributed import get_worker

    if (software := _software(*run.libraries)) != run.software:
        raise ToolError(
            f"the worker {get_worker().address} has {software}, and this machine has "
            f"{run.software}; install the same versions on both"
        )
    with _lock, spelling_parameters(run.spelling), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        if run.token not in _kept:
            _kept.clear()
        kept = _kept.setdefault(run.token, {})
        shared = [each for each in call.arguments if isinstance(each, Shared)]
        if any(each.key not in kept and not each.make for each in shared):
            return _Answer(True)
        kept |= {each.key: each.make() for each in shared if each.key not in kept and each.make}
        arguments = (
            kept[each.key] if isinstance(each, Shared) else each for each in call.arguments
        )
        return _Answer(False, call.function(*arguments), [each.message for each in caught])


def _forget(token: str) -> None:
    _kept.pop(token, None)
