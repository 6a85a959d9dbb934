"""Tuning, the test set, cross-validation and learning curves, as lists of fits."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from svmtk_bridge.applications.experiment.checkpoints import Checkpoints
from svmtk_bridge.applications.experiment.corpus import Corpus
from svmtk_bridge.applications.experiment.jobs import Fit, Outcome, joined
from svmtk_bridge.applications.experiment.plans import System
from svmtk_bridge.evaluation import Scores
from svmtk_bridge.evaluation.folds import Split, folds, reduced, shuffled

Documents = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Run:
    """Fits whose test documents do not overlap, and are scored together."""

    fits: Sequence[Fit]
    outcomes: Sequence[Outcome]

    def pooled(self, corpus: Corpus) -> tuple[list[int], Outcome]:
        """The documents, and the outcome for their examples in the corpus's order."""
        positions = [corpus.gold.dataset.positions(fit.split.test) for fit in self.fits]
        order = np.argsort(np.concatenate(positions))
        outcome = Outcome(**{name: each[order] for name, each in joined(self.outcomes).items()})
        return sorted(document for fit in self.fits for document in fit.split.test), outcome

    def scores(self, corpus: Corpus) -> Scores:
        documents, outcome = self.pooled(corpus)
        return corpus.scores(documents, outcome.labels)

    def fold_scores(self, corpus: Corpus) -> list[Scores]:
        pairs = zip(self.fits, self.outcomes, strict=True)
        return [corpus.scores(fit.split.test, outcome.labels) for fit, outcome in pairs]


@dataclass(frozen=True)
class Search:
    """A grid search on some training documents."""

    chosen: int = 0
    scores: Sequence[Scores] = ()
    """For each setting; empty if there was only one."""


@dataclass(eq=False)
class Findings:
    """All that was measured for one system."""

    system: System
    search: Search
    """On the whole training part."""
    test: Run | None = None
    repeats: list[Run] = field(default_factory=list)
    curve: dict[float, list[Run]] = field(default_factory=dict)


def carry_out(corpus: Corpus, checkpoints: Checkpoints) -> list[Findings]:
    """One system after another would leave a cluster idle, so each stage covers all of them."""
    plan = corpus.plan
    repeats = _repeats(corpus)
    nested = bool(plan.cross_validation and plan.cross_validation.nested)
    inner = [split.train for splits in repeats for split in splits] if nested else []
    searches = _tune(corpus, checkpoints, [corpus.train, *inner])
    given = [Split(corpus.train, corpus.test)] if corpus.test else []

    def fit(system: System, split: Split, tuned_on: Documents) -> Fit:
        return Fit(system.settings[searches[system.of or system.name, tuned_on].chosen], split)

    batches: dict[tuple[str, str, float], list[Fit]] = {}
    for system in plan.systems:
        test = [fit(system, split, corpus.train) for split in given]
        batches[system.name, "test", 0] = test
        for repeat, splits in enumerate(repeats):
            batches[system.name, "repeat", repeat] = [
                fit(system, split, split.train if nested else corpus.train) for split in splits
            ]
        if plan.curve and system.name in plan.curve.systems:
            whole = test or batches[system.name, "repeat", 0]
            for percent in plan.curve.percent:
                batches[system.name, "curve", percent] = [
                    Fit(each.setting, reduced(each.split, percent, plan.seed, repeat))
                    for repeat in range(1 if percent == 100 else plan.curve.repeats)
                    for each in whole
                ]

    findings = {
        system.name: Findings(system, searches[system.of or system.name, corpus.train])
        for system in plan.systems
    }
    step = len(given or repeats[0])
    outcomes = checkpoints.outcomes("Training and scoring", list(batches.values()))
    for ((name, kind, number), fits), own in zip(batches.items(), outcomes, strict=True):
        if kind == "curve":
            findings[name].curve[number] = _runs(fits, own, step)
        elif kind == "repeat":
            findings[name].repeats.append(Run(fits, own))
        elif fits:
            findings[name].test = Run(fits, own)
    return list(findings.values())


def _repeats(corpus: Corpus) -> list[list[Split]]:
    if not (wanted := corpus.plan.cross_validation):
        return []
    return [
        folds(shuffled(corpus.train, corpus.plan.seed, "cross-validation", repeat), wanted.folds)
        for repeat in range(wanted.repeats)
    ]


def _tune(
    corpus: Corpus, checkpoints: Checkpoints, trainings: Sequence[Documents]
) -> dict[tuple[str, Documents], Search]:
    """Each system's best setting for each set of training documents, from those alone."""
    plan = corpus.plan
    searches: dict[tuple[str, Documents], Search] = {}
    batches: dict[tuple[str, Documents], list[Fit]] = {}
    for documents in trainings:
        splits = folds(shuffled(documents, plan.seed, "tuning", 0), plan.tuning_folds)
        for system in plan.systems:
            if len(system.settings) == 1:
                searches[system.name, documents] = Search()
            elif system.of is None:
                batches[system.name, documents] = [
                    Fit(setting, split) for setting in system.settings for split in splits
                ]
    outcomes = checkpoints.outcomes("Tuning", list(batches.values()))
    for (key, fits), own in zip(batches.items(), outcomes, strict=True):
        scores = [run.scores(corpus) for run in _runs(fits, own, plan.tuning_folds)]
        best = np.argmax([getattr(each, plan.measure) for each in scores])
        searches[key] = Search(int(best), scores)
    return searches


def _runs(fits: Sequence[Fit], outcomes: Sequence[Outcome], step: int) -> list[Run]:
    return [Run(fits[i : i + step], outcomes[i : i + step]) for i in range(0, len(fits), step)]
