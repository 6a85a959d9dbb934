"""Finished jobs on disk, under the checksums of all that decided them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np

from svmtk_bridge import progress
from svmtk_bridge.applications.experiment.corpus import Corpus
from svmtk_bridge.applications.experiment.dataset import Dataset
from svmtk_bridge.applications.experiment.jobs import Done, Fit, Job, Values, grouped
from svmtk_bridge.applications.experiment.runners import Runner
from svmtk_bridge.files import replacing


@dataclass(eq=False)
class Checkpoints:
    """Answers for fits: from the folder where it has them, and otherwise from the runner."""

    folder: Path
    corpus: Corpus
    runner: Runner
    done: dict[Job, Done] = field(default_factory=dict)
    resumed: int = 0

    def decisions(self, stage: str, batches: Sequence[Sequence[Fit]]) -> list[list[Values]]:
        """Those of each fit. Fits of different batches never share a job."""
        datasets: dict[str, Dataset] = {}

        def job_of(fits: tuple[Fit, ...]) -> Job:
            dataset = self.corpus.dataset(fits[0].setting.recipe)
            datasets.setdefault(dataset.checksum, dataset)
            return Job(dataset.checksum, fits)

        jobs = [[job_of(fits) for fits in grouped(batch)] for batch in batches]
        self._finish(stage, dict.fromkeys(job for own in jobs for job in own), datasets)
        found = (
            {f: o for job in own for f, o in zip(job.fits, self.done[job].decisions, strict=True)}
            for own in jobs
        )
        return [[own[fit] for fit in batch] for batch, own in zip(batches, found, strict=True)]

    def work(self) -> dict[str, float]:
        """What the results cost, in this run and in those that it resumed."""
        return {
            "fits": sum(len(job.fits) for job in self.done),
            "jobs": len(self.done),
            "jobs_resumed": self.resumed,
            "kernel_values": sum(done.kernel_values for done in self.done.values()),
            "cpu_seconds": round(sum(done.cpu_seconds for done in self.done.values()), 1),
        }

    def _finish(self, stage: str, jobs: Iterable[Job], datasets: Mapping[str, Dataset]) -> None:
        missing = []
        for job in (job for job in jobs if job not in self.done):
            if done := self._read(job):
                self.done[job] = done
                self.resumed += 1
            else:
                missing.append(job)
        if missing:
            progress.report(stage, 0, len(missing))
            for number, (job, done) in enumerate(self.runner(missing, datasets), 1):
                self._write(job, done)
                self.done[job] = done
                progress.report(stage, number, len(missing))

    def _read(self, job: Job) -> Done | None:
        """A part that is absent or damaged is no answer."""
        try:
            with self._path(job).open("rb") as stream, np.load(stream) as part:
                cost = int(part["kernel_values"]), float(part["cpu_seconds"])
                return Done(np.split(part["decisions"], part["ends"][:-1]), *cost)
        except (FileNotFoundError, BadZipFile, ZlibError, EOFError, KeyError, ValueError):
            return None

    def _write(self, job: Job, done: Done) -> None:
        arrays: dict[str, Any] = {
            "decisions": np.concatenate(done.decisions),
            "ends": np.cumsum(list(map(len, done.decisions))),
            "kernel_values": done.kernel_values,
            "cpu_seconds": done.cpu_seconds,
        }
        with replacing(self._path(job)) as scratch:
            np.savez_compressed(scratch, **arrays)

    def _path(self, job: Job) -> Path:
        return self.folder / f"{job.key()}.npz"
