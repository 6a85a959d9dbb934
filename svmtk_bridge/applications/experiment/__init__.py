"""A whole evaluation from one TOML file: its plan, the jobs that it needs, and the reports."""

import math
from pathlib import Path
from typing import Any

from svmtk_bridge import progress
from svmtk_bridge.applications.experiment.checkpoints import Checkpoints
from svmtk_bridge.applications.experiment.corpus import load_corpus
from svmtk_bridge.applications.experiment.plans import read_plan
from svmtk_bridge.applications.experiment.protocols import carry_out
from svmtk_bridge.applications.experiment.reports.folder import claim_folder, write_outputs
from svmtk_bridge.applications.experiment.results import analyse
from svmtk_bridge.applications.experiment.runners import cluster_runner, local_runner
from svmtk_bridge.applications.experiment.saved_models import trained_models
from svmtk_bridge.errors import InputError, import_extra, parameter
from svmtk_bridge.files import StrPath
from svmtk_bridge.resources import usable_cores
from svmtk_bridge.solvers.memory import DEFAULT_MEMORY_GB


def run_experiment(
    file: StrPath,
    output: StrPath,
    *,
    data: StrPath | None = None,
    scheduler: str | None = None,
    threads: int | None = None,
    memory: float = DEFAULT_MEMORY_GB,
) -> dict[str, Any]:
    """Run what a TOML file describes, and return the results that it writes to results.json.

    Parameters
    ----------
    file : the TOML file.
    output : the folder to fill. Parts that an earlier run left there are not computed again.
    data : the folder that the file's corpus paths start from.
    scheduler : the address of a Dask scheduler, whose workers then do the training.
    threads : the number of cores to use here; by default all.
    memory : the budget in GB for training, here or on each worker.
    """
    if not 0 < memory < math.inf:
        raise InputError(f"{parameter('memory')} is {memory}; give a positive number of GB")
    if threads is not None and (threads < 1 or scheduler is not None):
        raise InputError(
            f"{parameter('threads')} must be 1 or more, and on a cluster is set with "
            f"`dask worker --nthreads`"
        )
    plan = read_plan(file, data)
    import_extra("matplotlib", "experiments")
    with (
        local_runner(threads or usable_cores(), memory)
        if scheduler is None
        else cluster_runner(scheduler, memory, plan)
    ) as run:
        corpus = load_corpus(plan)
        checkpoints = Checkpoints(claim_folder(Path(output)), corpus, run)
        findings = carry_out(corpus, checkpoints)
    progress.report("Writing the report")
    results = {**analyse(corpus, findings), "work": checkpoints.work()}
    del checkpoints, run  # And with them the kernel rows.
    models = trained_models(corpus, findings, threads, memory) if plan.save_models else ()
    write_outputs(Path(output), results, corpus, findings, models)
    return results
