"""Experiments on a real Dask cluster."""

import shutil
import socket
from collections import Counter
from functools import cache

import pytest

from svmtk_bridge.applications import cluster, experiment
from svmtk_bridge.applications.experiment import corpus
from svmtk_bridge.errors import ToolError
from tests.applications.experiment.samples import Sample, figures
from tests.cluster import LoopbackCluster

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
    with LoopbackCluster(tmp_path_factory.mktemp("dask")) as started:
        yield started.fill(2)


def test_workers_with_other_software_are_refused(events, dask, monkeypatch):
    monkeypatch.setattr(cluster, "_software", lambda *libraries: "svmtk-bridge 0.0.1")
    with pytest.raises(ToolError, match=r"this machine has svmtk-bridge 0\.0\.1; install the same"):
        events.run(TABLES, scheduler=dask.address)


@pytest.fixture(scope="module")
def locally(tmp_path_factory):
    sample = Sample(tmp_path_factory.mktemp("local"), "timeml")
    return cache(lambda: (figures(sample.run(TABLES)), sample.predictions("a.folds.tsv")))


@pytest.mark.parametrize("killing", [False, True], ids=["whole", "one worker killed"])
def test_the_results_equal_the_local_ones(events, dask, locally, monkeypatch, killing):
    address, workers = dask.address, set(dask.workers)
    expected, predictions = locally()
    sent, answered, killed = Counter(), [], []
    submit, result = cluster.Cluster._submit, cluster.Cluster._answer

    def read_and_remove(plan):
        """No worker can read the corpus from the disk."""
        documents = corpus.load_corpus(plan)
        shutil.rmtree(events.folder)
        return documents

    def watched_submit(self, call, worker, whole):
        sent[worker, call.tag.data] += whole
        future = submit(self, call, worker, whole=whole)
        if killing and not killed and worker in answered and len(answered) >= 3:
            dask.kill(worker)
            killed.append(worker)
        return future

    def watched_result(self, future, worker):
        answer = result(self, future, worker)
        answered.extend([worker] if answer and not answer.missing else [])
        return answer

    monkeypatch.setattr(experiment, "load_corpus", read_and_remove)
    monkeypatch.setattr(cluster.Cluster, "_submit", watched_submit)
    monkeypatch.setattr(cluster.Cluster, "_answer", watched_result)
    results = events.run(TABLES, scheduler=address)
    assert figures(results) == expected
    assert events.predictions("a.folds.tsv") == predictions
    assert len(answered) == results["work"]["jobs"]
    assert set(answered) == set(workers)
    assert max(sent.values()) == 1
    assert len(killed) == killing
    assert answered[-1] not in killed


def test_the_run_goes_on_when_its_only_worker_is_replaced(events, dask, locally, monkeypatch):
    """As a nanny replaces it: the new worker has another address."""
    for worker in list(dask.workers)[1:]:
        dask.kill(worker)
    submit, used = cluster.Cluster._submit, []

    def fatal_submit(self, call, worker, whole):
        used.append(worker)
        if len(used) == 5:
            dask.kill(worker)
        future = submit(self, call, worker, whole=whole)
        if len(used) == 5:
            dask.fill(1)
        return future

    monkeypatch.setattr(cluster.Cluster, "_submit", fatal_submit)
    assert figures(events.run(TABLES, scheduler=dask.address)) == locally()[0]
    assert used[4] != used[-1]


def test_a_run_that_loses_its_scheduler_says_so_and_resumes_locally(events, dask, monkeypatch):
    """This one comes last, since it ends the cluster."""
    address, scheduler = dask.address, dask.scheduler
    submit = cluster.Cluster._submit

    def fatal_submit(self, *arguments, whole):
        future = submit(self, *arguments, whole=whole)
        if any(events.output.glob("parts/*.npz")):
            scheduler.kill()
        return future

    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 5)
    monkeypatch.setattr(cluster.Cluster, "_submit", fatal_submit)
    with pytest.raises(ToolError, match="lost the connection to the Dask scheduler"):
        events.run(TABLES, scheduler=address)
    assert events.run(TABLES)["work"]["jobs_resumed"] == 1


def test_an_address_without_a_scheduler_is_reported(events, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as ours, pytest.raises(ToolError, match="found no Dask scheduler at"):
        ours.bind(("127.0.0.1", 0))  # Bound and not listening, so that it refuses connections.
        events.run(TABLES, scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert not events.output.exists()
