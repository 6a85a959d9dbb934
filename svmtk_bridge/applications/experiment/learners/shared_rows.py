"""Many fits of the embedded solver on one store of kernel rows.

Each machine starts from the examples near the margin of a similar one: the same fold at the
previous cost, or else the job's first fold. That only shortens the way. The solver still goes on
until all of the machine's own training examples meet the optimality conditions.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from svmtk_bridge.applications.experiment.dataset import Dataset
from svmtk_bridge.applications.experiment.jobs import Fit, Outcome
from svmtk_bridge.applications.experiment.learners.deciding import Task
from svmtk_bridge.evaluation.folds import Split
from svmtk_bridge.solvers.embedded import Problem, RowStore, Solution, solve_all

_NEAR_MARGIN = 1.1
_NEARLY_ALL = 0.6
_MACHINES_AT_ONCE = 100  # Each takes room from the rows while it is being solved.

Machines = dict[int, tuple[Problem, Solution]]
"""By class."""


def fit_on_rows(
    dataset: Dataset, fits: Sequence[Fit], store: RowStore, threads: int
) -> list[Outcome]:
    tasks = {fit.split: Task.of(dataset, fit.split) for fit in fits}
    outcomes = {fit: outcome for fit in fits if (outcome := tasks[fit.split].constant())}
    latest: dict[Split, Machines] = {}

    def solve(wanted: list[tuple[Fit, int]]) -> None:
        first = next(iter(latest.values()), {})
        pending: list[tuple[Machines, int, Problem]] = []
        for fit, label in wanted:
            own = latest.setdefault(fit.split, {})
            problem = _problem(fit, tasks[fit.split], label, own if label in own else first)
            if label not in own or not _still_optimal(*own[label], problem):
                pending.append((own, label, problem))
        solutions = solve_all(store, [problem for *_, problem in pending], threads=threads)
        for (own, label, problem), solution in zip(pending, solutions, strict=True):
            own[label] = problem, solution

    for wave in _waves([fit for fit in fits if fit not in outcomes]):
        wanted = [(fit, label) for fit in wave for label in tasks[fit.split].classes]
        if not latest:
            solve([wanted.pop(0)])
        for start in range(0, len(wanted), _MACHINES_AT_ONCE):
            solve(wanted[start : start + _MACHINES_AT_ONCE])
        for fit in wave:
            task = tasks[fit.split]
            values = [latest[fit.split][label][1].decisions[task.test] for label in task.classes]
            outcomes[fit] = task.decide(np.column_stack(values))
    return [outcomes[fit] for fit in fits]


def _waves(fits: list[Fit]) -> list[list[Fit]]:
    """The first fit alone, then all folds of one setting at a time."""
    later = [list(wave) for _, wave in groupby(fits[1:], key=lambda fit: fit.setting)]
    return [fits[:1], *later] if fits else []


def _problem(fit: Fit, task: Task, label: int, solved: Machines) -> Problem:
    """Another class's machine tells only whether nearly every example lies near the margin."""
    targets = task.targets(label)
    bounds = fit.setting.c * np.where(targets > 0, fit.setting.cost_factor, 1)
    if not solved:
        return Problem(targets, bounds, task.train)
    model = label if label in solved else min(solved)
    near = task.targets(model) * solved[model][1].decisions[task.train] < _NEAR_MARGIN
    seed = task.train if near.mean() > _NEARLY_ALL else task.train[near] if model == label else None
    return Problem(targets, bounds, task.train, seed=seed)


def _still_optimal(solved: Problem, solution: Solution, new: Problem) -> bool:
    """Bounds that no coefficient reaches, before or after, play no part in the solution."""
    sizes = np.abs(solution.coefficients[solved.columns])
    return bool((sizes < 0.999 * np.minimum(solved.upper_bounds, new.upper_bounds)).all())
