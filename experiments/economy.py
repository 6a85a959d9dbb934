"""Estimate what a finished experiment would cost if every SVM were trained and applied on its own.

    python experiments/economy.py FILE.toml DATA OUTPUT/results.json [SVMS_PER_SYSTEM]

For each system on the embedded solver, this times a sample of its settings, folds and classes from
scratch, on one thread, with either solver. It leaves out curves and nested tuning.
"""

import json
import os
import random
import sys
from pathlib import Path

import numpy as np

from svmtk_bridge.applications.experiment.corpus import Corpus, load_corpus
from svmtk_bridge.applications.experiment.jobs import Fit
from svmtk_bridge.applications.experiment.plans import System, read_plan
from svmtk_bridge.evaluation.folds import Split
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.models.formats.layout import SIGNS
from svmtk_bridge.solvers.problem import Problem
from svmtk_bridge.solvers.table import model_solver
from svmtk_bridge.solvers.training_set import TrainingSet

SOLVERS = ("embedded", "svmlight")


def fits_of(corpus: Corpus, system: System, chosen: int) -> list[Fit]:
    final = [Split(corpus.train, corpus.test)] if corpus.test else []
    final += [split for splits in corpus.splits.repeats for split in splits]
    tuning = corpus.splits.tuning(corpus.train)
    grid = system.settings if len(system.settings) > 1 and system.of is None else ()
    return [
        *(Fit(setting, split) for setting in grid for split in tuning),
        *(Fit(system.settings[chosen], split) for split in final),
    ]


def cpu_seconds(corpus: Corpus, fit: Fit, label: int, solver: str) -> float:
    dataset = corpus.dataset(fit.setting.recipe)
    train, test = map(dataset.positions, (fit.split.train, fit.split.test))
    began = sum(os.times()[:4])
    data = TrainingSet(Kernel(fit.setting.kernel, threads=1), [dataset.examples[i] for i in train])
    targets = np.where(dataset.labels[train] == label, 1.0, -1.0)
    problem = Problem(targets, data.bounds(targets, fit.setting.c, fit.setting.cost_factor))
    model = data.model(model_solver(solver).solve(data, [problem]), SIGNS)
    model.decision_function([dataset.examples[i] for i in test])
    return sum(os.times()[:4]) - began


def main(file: str, data: str, results_file: str, size: str = "5") -> None:
    corpus = load_corpus(read_plan(file, data))
    results = json.loads(Path(results_file).read_text(encoding="utf-8"))
    labels = range(len(corpus.gold.classes) - 1)
    totals = dict.fromkeys(SOLVERS, 0.0)
    draw = random.Random(0)
    for system, found in zip(corpus.plan.systems, results["systems"], strict=True):
        if system.settings[0].solver != "embedded":
            continue
        fits = fits_of(corpus, system, system.points.index(found["chosen"]))
        sample = [(draw.choice(fits), labels[n % len(labels)]) for n in range(int(size))]
        count = len(fits) * len(labels)
        for solver in SOLVERS:
            mean = sum(cpu_seconds(corpus, *each, solver) for each in sample) / len(sample)
            totals[solver] += count * mean
            print(f"{system.name}, {solver}: {count:,} SVMs of {mean:.2f} s", flush=True)
    shared = results["work"]["cpu_seconds"]
    for solver, total in totals.items():
        print(f"{solver}: {total:,.0f} s, or {total / shared:.1f} times the jobs' {shared:,.0f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
