"""Tuning, the test set, cross-validation and learning curves, as lists of fits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from svmtk_bridge.applications.experiment.checkpoints import Checkpoints
from svmtk_bridge.applications.experiment.corpus import Corpus
from svmtk_bridge.applications.experiment.jobs import Fit, Values
from svmtk_bridge.applications.experiment.plans import Setting, System
from svmtk_bridge.applications.experiment.splits import Documents
from svmtk_bridge.arrays import Indices
from svmtk_bridge.evaluation import Scores
from svmtk_bridge.evaluation.folds import Split, reduced
from svmtk_bridge.models.classes import NEGATIVE
from svmtk_bridge.tasks import Task

Grid = tuple[tuple[Setting, ...], Documents]
"""Settings to choose from, and the training documents to do it on."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """For each example of some test documents."""

    labels: Indices
    decisions: Values

    @property
    def best(self) -> Indices:
        """The positive class with the highest decision value, whether or not it was predicted."""
        return Task.decode(self.decisions, (), -np.inf)

    @property
    def values(self) -> Values:
        """That value; -1 where no positive class was trained on."""
        return np.asarray(np.nan_to_num(self.decisions.max(axis=1), neginf=-1))


@dataclass(frozen=True, eq=False)
class Run:
    """Fits whose test documents do not overlap, and are scored together."""

    fits: Sequence[Fit]
    outcomes: Sequence[Outcome]
    thresholds: Sequence[float]

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        fits: Sequence[Fit],
        decisions: Sequence[Values],
        thresholds: Sequence[float],
    ) -> "Run":
        outcomes = []
        for fit, values, threshold in zip(fits, decisions, thresholds, strict=True):
            key, trained = corpus.key(fit.split.test), corpus.labels(fit.split.train)
            cut = threshold if NEGATIVE in trained or not len(trained) else None
            labels = key.task.decode(values, key.classes.positive, cut, key.sentences)
            outcomes.append(Outcome(labels, values))
        return cls(fits, outcomes, thresholds)

    def pooled(self, corpus: Corpus) -> tuple[list[int], Outcome]:
        """The documents, and the outcome for their examples in the corpus's order."""
        positions = [corpus.gold.dataset.positions(fit.split.test) for fit in self.fits]
        order = np.argsort(np.concatenate(positions))
        labels = np.concatenate([each.labels for each in self.outcomes])[order]
        decisions = np.concatenate([each.decisions for each in self.outcomes])[order]
        documents = sorted(document for fit in self.fits for document in fit.split.test)
        return documents, Outcome(labels, decisions)

    def scores(self, corpus: Corpus) -> Scores:
        return _scores(corpus, *self.pooled(corpus))

    def fold_scores(self, corpus: Corpus) -> list[Scores]:
        pairs = zip(self.fits, self.outcomes, strict=True)
        return [_scores(corpus, fit.split.test, outcome) for fit, outcome in pairs]


def _scores(corpus: Corpus, documents: Sequence[int], outcome: Outcome) -> Scores:
    key = corpus.key(documents)
    return key.ranked(key.scores(outcome.labels), outcome.decisions)


@dataclass(frozen=True)
class Search:
    """A grid search on some training documents."""

    chosen: int = 0
    scores: Sequence[Scores] = ()
    """For each setting; empty if there was nothing to choose."""
    runs: Sequence[Run] = ()

    @property
    def threshold(self) -> float:
        return self.runs[self.chosen].thresholds[0] if self.runs else 0


@dataclass(eq=False)
class Findings:
    """All that was measured for one system."""

    system: System
    search: Search
    """On the whole training part. An ablation has that of its system."""
    own: Search
    """The search on the whole training part that gave this system its threshold."""
    test: Run | None = None
    repeats: list[Run] = field(default_factory=list)
    curve: dict[float, list[Run]] = field(default_factory=dict)


def carry_out(corpus: Corpus, checkpoints: Checkpoints) -> list[Findings]:
    """One system after another would leave a cluster idle, so each stage covers all of them."""
    plan, repeats = corpus.plan, corpus.splits.repeats
    nested = bool(plan.cross_validation and plan.cross_validation.nested)
    trainings = [corpus.train, *(split.train for splits in repeats for split in splits if nested)]
    grids = {system.name: system.settings for system in plan.systems if system.of is None}
    searches = _tune(corpus, checkpoints, ((g, own) for own in trainings for g in grids.values()))
    given = [Split(corpus.train, corpus.test)] if corpus.test else []

    def search(system: System, documents: Documents) -> Search:
        return searches[grids[system.of or system.name], documents]

    def fit(system: System, split: Split, tuned_on: Documents) -> tuple[Fit, Grid]:
        """With the search that gives its threshold."""
        setting = system.settings[search(system, tuned_on).chosen]
        return Fit(setting, split), ((setting,) if system.of else system.settings, tuned_on)

    def sampled(whole: tuple[Fit, Grid], percent: float, repeat: int) -> tuple[Fit, Grid]:
        setting, split = whole[0].setting, reduced(whole[0].split, percent, plan.seed, repeat)
        return whole if percent == 100 else (Fit(setting, split), ((setting,), split.train))

    batches: dict[tuple[str, str, float], list[tuple[Fit, Grid]]] = {}
    for system in plan.systems:
        test = batches[system.name, "test", 0] = [fit(system, s, corpus.train) for s in given]
        for repeat, splits in enumerate(repeats):
            batches[system.name, "repeat", repeat] = [
                fit(system, split, split.train if nested else corpus.train) for split in splits
            ]
        if plan.curve and system.name in plan.curve.systems:
            for percent in plan.curve.percent:
                batches[system.name, "curve", percent] = [
                    sampled(each, percent, repeat)
                    for repeat in range(1 if percent == 100 else plan.curve.repeats)
                    for each in test or batches[system.name, "repeat", 0]
                ]
    whole = {s.name: fit(s, Split((), ()), corpus.train)[1] for s in plan.systems}
    needed = [*whole.values(), *(grid for batch in batches.values() for _, grid in batch)]
    searches |= _tune(corpus, checkpoints, (grid for grid in needed if grid not in searches))

    findings = {
        system.name: Findings(system, search(system, corpus.train), searches[whole[system.name]])
        for system in plan.systems
    }
    step = len(given or repeats[0])
    fits = [[each for each, _ in batch] for batch in batches.values()]
    decisions = checkpoints.decisions("Training and scoring", fits)
    for ((name, kind, number), batch), own, values in zip(
        batches.items(), fits, decisions, strict=True
    ):
        thresholds = [searches[grid].threshold for _, grid in batch]
        if kind == "curve":
            findings[name].curve[number] = [
                Run.of(corpus, own[part], values[part], thresholds[part])
                for part in _slices(len(own), step)
            ]
        elif kind == "repeat":
            findings[name].repeats.append(Run.of(corpus, own, values, thresholds))
        elif own:
            findings[name].test = Run.of(corpus, own, values, thresholds)
    return list(findings.values())


def _tune(corpus: Corpus, checkpoints: Checkpoints, grids: Iterable[Grid]) -> dict[Grid, Search]:
    """The best setting and threshold for each set of training documents, from those alone."""
    plan, searches = corpus.plan, dict.fromkeys(grids, Search())
    batches = {
        (settings, documents): [Fit(setting, split) for setting in settings for split in splits]
        for settings, documents in searches
        if (len(settings) > 1 or plan.tuning.threshold)
        and (splits := corpus.splits.tuning(documents))
    }
    decisions = checkpoints.decisions("Tuning", list(batches.values()))
    for (grid, fits), values in zip(batches.items(), decisions, strict=True):
        parts = _slices(len(fits), len(fits) // len(grid[0]))
        runs = [_held_out(corpus, fits[part], values[part]) for part in parts]
        scores = [run.scores(corpus) for run in runs]
        best = np.argmax([getattr(each, plan.measure) or 0 for each in scores])
        searches[grid] = Search(int(best), scores, runs)
    return searches


def _held_out(corpus: Corpus, fits: Sequence[Fit], decisions: Sequence[Values]) -> Run:
    run = Run.of(corpus, fits, decisions, [0] * len(fits))
    documents, outcome = run.pooled(corpus)
    key = corpus.key(documents)
    if not corpus.plan.tuning.threshold or NEGATIVE not in key.labels:
        return run
    threshold = key.best_threshold(outcome.decisions.astype(np.float64), corpus.plan.measure)
    return Run.of(corpus, fits, decisions, [threshold] * len(fits))


def _slices(count: int, step: int) -> list[slice]:
    return [slice(start, start + step) for start in range(0, count, step)]
