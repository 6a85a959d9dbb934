"""A real `dask scheduler` and two `dask worker` processes, which these tests start on loopback."""

import json
import shutil
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from functools import cache

import pytest
from distributed import Client

from svmtk_bridge.applications.experiment import cluster, corpus, running
from svmtk_bridge.errors import ToolError
from tests.experiments.samples import Sample, figures

pytestmark = pytest.mark.usefixtures("no_plots")

TABLES = """
[tuning]\nfolds = 3
[cross_validation]\nfolds = 3\nrepeats = 2\nnested = false
[[system]]\nname = "A"\nkernel = "ptk:l={l}+linear"\ngrid = { l = [0.4, 0.8], c = [1, 10] }
[[system]]\nname = "B"\nsolver = "liblinear"\ngrid.c = [1, 10]
[[system]]\nname = "C"\nsolver = "crfsuite"
[[ablation]]\nname = "D"\nof = "A"\nrecipe.mark = "none"
"""


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """The scheduler's address, the workers' processes by their addresses, and its own process."""
    folder = tmp_path_factory.mktemp("dask")
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1"]
            command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        log = stack.enter_context((folder / "log").open("w"))
        file = folder / "scheduler.json"
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", file.name)
        while not (file.exists() and file.read_text().rstrip().endswith("}")):
            assert scheduler.poll() is None, (folder / "log").read_text()
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        options = "--nthreads", "1", "--no-nanny", "--local-directory", "."
        processes = {name: start("worker", address, "--name", name, *options) for name in "ab"}
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            workers = client.scheduler_info()["workers"]
        yield address, {key: processes[each["name"]] for key, each in workers.items()}, scheduler


def test_workers_with_other_software_are_refused(events, dask, monkeypatch):
    monkeypatch.setattr(cluster, "software", lambda solver: "svmtk-bridge 0.0.1")
    with pytest.raises(ToolError, match=r"this machine has svmtk-bridge 0\.0\.1; install the same"):
        events.run(TABLES, scheduler=dask[0])


@pytest.fixture(scope="module")
def locally(tmp_path_factory):
    sample = Sample(tmp_path_factory.mktemp("local"), "timeml")
    return cache(lambda: (figures(sample.run(TABLES)), sample.predictions("a.folds.tsv")))


@pytest.mark.parametrize("killing", [False, True], ids=["whole", "one worker killed"])
def test_the_results_equal_the_local_ones(events, dask, locally, monkeypatch, killing):
    address, workers, _ = dask
    expected, predictions = locally()
    sent, answered, killed = Counter(), [], []
    submit, result = cluster._Dispatcher._submit, cluster._result

    def read_and_remove(plan):
        """No worker can read the corpus from the disk."""
        documents = corpus.read_parts(plan)
        shutil.rmtree(events.folder)
        return documents

    def watched_submit(self, job, worker, packed):
        sent[worker, job.data] += packed is not None
        future = submit(self, job, worker, packed)
        if killing and not killed and worker in answered and len(answered) >= 3:
            workers[worker].kill()
            killed.append(worker)
        return future

    def watched_result(future):
        worker, done = result(future)
        answered.extend([worker] if done else [])
        return worker, done

    monkeypatch.setattr(running, "read_parts", read_and_remove)
    monkeypatch.setattr(cluster._Dispatcher, "_submit", watched_submit)
    monkeypatch.setattr(cluster, "_result", watched_result)
    results = events.run(TABLES, scheduler=address)
    assert figures(results) == expected
    assert events.predictions("a.folds.tsv") == predictions
    assert len(answered) == results["work"]["jobs"]
    assert set(answered) == set(workers)
    assert max(sent.values()) == 1
    assert len(killed) == killing
    assert answered[-1] not in killed


def test_a_run_that_loses_its_scheduler_says_so_and_resumes_locally(events, dask, monkeypatch):
    """This one comes last, since it ends the cluster."""
    address, _, scheduler = dask
    submit = cluster._Dispatcher._submit

    def fatal_submit(self, *arguments):
        future = submit(self, *arguments)
        if any(events.output.glob("parts/*.npz")):
            scheduler.kill()
        return future

    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 5)
    monkeypatch.setattr(cluster._Dispatcher, "_submit", fatal_submit)
    with pytest.raises(ToolError, match="lost the connection to the Dask scheduler"):
        events.run(TABLES, scheduler=address)
    assert events.run(TABLES)["work"]["jobs_resumed"] == 1


def test_an_address_without_a_scheduler_is_reported(events, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as ours, pytest.raises(ToolError, match="found no Dask scheduler at"):
        ours.bind(("127.0.0.1", 0))  # Bound and not listening, so that it refuses connections.
        events.run(TABLES, scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert not events.output.exists()
