"""From predictions to the figures of results.json, which `formats/experiment` specifies."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from svmtk_bridge.applications.experiment.corpus import Corpus
from svmtk_bridge.applications.experiment.protocols import Findings, Run
from svmtk_bridge.evaluation import Counts, Scores
from svmtk_bridge.evaluation.answers import RANKING_MEASURES
from svmtk_bridge.evaluation.scores import FIGURES, RATIOS
from svmtk_bridge.evaluation.significance import corrected_t_test, mcnemar, paired_bootstrap
from svmtk_bridge.identity import text_identity
from svmtk_bridge.models.checksum import recipe_checksum
from svmtk_bridge.version import __version__

RESULTS_VERSION = 1
_CURVE_POINTS = 100

Json = dict[str, Any]


def analyse(corpus: Corpus, findings: Sequence[Findings]) -> Json:
    plan = corpus.plan
    return {
        "format": "svmtk-bridge results",
        "version": RESULTS_VERSION,
        "title": plan.title,
        "protocol": {
            "seed": plan.seed,
            "measure": plan.measure,
            "tuning_folds": plan.tuning.folds,
            "tuned_threshold": plan.tuning.threshold,
            "cross_validation": plan.cross_validation and plan.cross_validation.model_dump(),
            "resamples": plan.resamples,
        },
        "data": {name: _part(corpus, name) for name in corpus.parts},
        "systems": [_system(corpus, each) for each in findings],
        "comparisons": _comparisons(corpus, findings),
    }


def _figures(corpus: Corpus) -> tuple[str, ...]:
    return (*FIGURES, "map", "mrr") if corpus.plan.measure in RANKING_MEASURES else FIGURES


def _part(corpus: Corpus, name: str) -> Json:
    numbers = corpus.train if name == "train" else corpus.test
    perfect = corpus.key(numbers).scores(corpus.labels(numbers))
    texts = {
        part: [text_identity(each.text) for document in documents for each in document.sentences]
        for part, documents in corpus.parts.items()
    }
    trained = set(texts["train"])
    remarks: Counter[str] = Counter()
    for document in corpus.parts[name]:
        remarks.update(document.remarks)
    if name == "train":
        remarks["sentences that repeat an earlier one"] = len(texts[name]) - len(trained)
    else:
        remarks["sentences that are also trained on"] = sum(t in trained for t in texts[name])
    return {
        "documents": len(numbers),
        "sentences": len(texts[name]),
        "examples": len(corpus.labels(numbers)),
        "gold": {type_: counts.gold for type_, counts in perfect.types.items()},
        "misses": len(perfect.misses),
        "remarks": dict(+remarks),
    }


def _system(corpus: Corpus, found: Findings) -> Json:
    system, search, setting = found.system, found.search, found.setting
    tuning = f"tuning{corpus.plan.tuning.folds}"
    return {
        "name": system.name,
        "ablation_of": system.of,
        "chosen": dict(system.points[search.chosen]),
        "setting": {**setting.parameters(), "recipe": setting.recipe.to_dict()},
        "threshold": found.threshold_search.threshold,
        "grid": [
            {
                "point": dict(point),
                **{name: getattr(run.scores, name) for name in _figures(corpus)},
                "threshold": run.thresholds[0],
                "signature": _signature(corpus, [run], tuning),
            }
            for point, run in zip(system.points, search.runs, strict=False)
            if system.of is None
        ],
        "test": _test(corpus, found.test) if found.test else None,
        "cross_validation": _cross_validation(corpus, found) if found.repeats else None,
        "learning_curve": [_step(corpus, percent, runs) for percent, runs in found.curve.items()],
    }


def _test(corpus: Corpus, run: Run) -> Json:
    return {
        **run.scores.as_dict(),
        "precision_recall": _precision_recall(corpus, run),
        "signature": _signature(corpus, [run], "test"),
    }


def _cross_validation(corpus: Corpus, found: Findings) -> Json:
    runs, system, wanted = found.repeats, found.system, corpus.plan.cross_validation
    assert wanted
    scores = [run.scores for run in runs]
    types = dict.fromkeys(name for each in scores for name in each.types)
    protocol = f"{'nested' if wanted.nested else 'cv'}{wanted.repeats}x{wanted.folds}"
    return {
        **_means(scores, _figures(corpus)),
        **_means(
            scores, [n for n in RANKING_MEASURES if None not in (getattr(s, n) for s in scores)]
        ),
        "classes": {
            name: _means([each.types.get(name, Counts()) for each in scores], RATIOS)
            for name in types
        },
        "folds": [
            {
                "repeat": repeat,
                "fold": number,
                "chosen": dict(system.points[system.settings.index(fold.fits[0].setting)]),
                "f1": fold.scores.f1,
                "macro_f1": fold.scores.macro_f1,
                "auc": fold.scores.auc,
                corpus.plan.measure: getattr(fold.scores, corpus.plan.measure) or 0.0,
                "threshold": fold.thresholds[0],
            }
            for repeat, run in enumerate(runs, 1)
            for number, fold in enumerate(run.folds, 1)
        ],
        "precision_recall": _precision_recall(corpus, runs[0]),
        "signature": _signature(corpus, runs, protocol),
    }


def _step(corpus: Corpus, percent: float, runs: Sequence[Run]) -> Json:
    positions = corpus.gold.dataset.positions
    return {
        "percent": percent,
        "examples": statistics.fmean(len(positions(f.split.train)) for r in runs for f in r.fits),
        **_means([run.scores for run in runs], _figures(corpus)),
        "signature": _signature(corpus, runs, f"curve{len(runs)}x{percent:g}%"),
    }


def _means(repeats: Sequence[Scores] | Sequence[Counts], names: Sequence[str]) -> Json:
    def summary(values: list[float]) -> Json:
        error = statistics.stdev(values) / math.sqrt(len(values)) if len(values) > 1 else None
        return {"mean": statistics.fmean(values), "standard_error": error, "repeats": values}

    return {name: summary([getattr(each, name) or 0.0 for each in repeats]) for name in names}


def _precision_recall(corpus: Corpus, run: Run) -> Json:
    """Micro precision and recall, as the threshold on the highest decision value falls."""
    if corpus.task.is_joint:  # No example has a decision of its own.
        return {"precision": [], "recall": []}
    order = np.argsort(-run.highest, kind="stable")
    order = order[np.isfinite(run.values.max(axis=1))[order]]
    correct = np.cumsum((run.values.argmax(axis=1) == corpus.labels(run.documents))[order])
    ends = np.flatnonzero(np.diff(run.highest[order], append=-np.inf))
    if len(ends):
        steps = np.linspace(0, correct[-1], _CURVE_POINTS + 1)[1:]
        ends = np.unique(ends[np.searchsorted(correct[ends], steps)])
    return {
        "precision": (correct[ends] / (ends + 1)).round(4).tolist(),
        "recall": (correct[ends] / max(1, run.scores.micro.gold)).round(4).tolist(),
    }


def _comparisons(corpus: Corpus, findings: Sequence[Findings]) -> list[Json]:
    """A later system comes first, since files tend to list the baselines ahead of the rest."""
    plan = corpus.plan
    by_name = {each.system.name: each for each in findings}
    systems = [each for each in findings if each.system.of is None]
    pairs = [(later, earlier) for earlier, later in combinations(systems, 2)]
    pairs += [(each, by_name[each.system.of]) for each in findings if each.system.of]
    gold = corpus.labels(corpus.test)

    @cache
    def by_document(run: Run) -> list[Scores]:
        return [
            key.scores_for(run.values[rows], run.predicted[rows], plan.measure)
            for rows, key in corpus.test_keys
        ]

    def by_fold(found: Findings) -> list[float]:
        folds = [fold for run in found.repeats for fold in run.folds]
        return [getattr(fold.scores, plan.measure) or 0 for fold in folds]

    def tests(first: Findings, second: Findings) -> Json:
        found: dict[str, Any] = dict.fromkeys(("mcnemar", "bootstrap", "corrected_t"))
        if first.test and second.test:
            found["mcnemar"] = mcnemar(first.test.predicted == gold, second.test.predicted == gold)
            if len(corpus.test) > 1:
                found["bootstrap"] = paired_bootstrap(
                    by_document(first.test),
                    by_document(second.test),
                    plan.measure,
                    resamples=plan.resamples,
                    seed=plan.seed,
                )
        if plan.cross_validation:
            folds = plan.cross_validation.folds
            found["corrected_t"] = corrected_t_test(by_fold(first), by_fold(second), folds)
        return {name: test and asdict(test) for name, test in found.items()}

    return [{"first": a.system.name, "second": b.system.name, **tests(a, b)} for a, b in pairs]


def _signature(corpus: Corpus, runs: Sequence[Run], protocol: str) -> str:
    """Where folds chose differently, a key has all their values, with slashes between."""
    plan = corpus.plan
    used = ((f.setting, t) for run in runs for f, t in zip(run.fits, run.thresholds, strict=True))
    parts = [
        {
            "version": __version__,
            "data": corpus.checksum(setting.recipe),
            "recipe": recipe_checksum(setting.recipe.to_dict()),
            **setting.parameters(),
            **({"threshold": threshold} if plan.tuning.threshold else {}),
            "protocol": protocol,
            **({"folds": corpus.splits.checksum} if corpus.splits.checksum else {}),
            "seed": plan.seed,
        }
        for setting, threshold in dict.fromkeys(used)
    ]
    return "|".join(
        f"{key}:{'/'.join(dict.fromkeys(_short(part[key]) for part in parts))}" for key in parts[0]
    )


def _short(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
