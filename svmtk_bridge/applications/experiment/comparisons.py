"""Significance tests between every two systems, and between each ablation and its system."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from itertools import combinations
from typing import Any

from svmtk_bridge.applications.experiment.corpus import Corpus
from svmtk_bridge.applications.experiment.protocols import Findings, Run
from svmtk_bridge.evaluation import Scores
from svmtk_bridge.evaluation.significance import corrected_t_test, mcnemar, paired_bootstrap


def compare(corpus: Corpus, findings: Sequence[Findings]) -> list[dict[str, Any]]:
    """A later system comes first, since files tend to list the baselines ahead of the rest."""
    plan = corpus.plan
    by_name = {each.system.name: each for each in findings}
    systems = [each for each in findings if each.system.of is None]
    pairs = [(later, earlier) for earlier, later in combinations(systems, 2)]
    pairs += [(each, by_name[each.system.of]) for each in findings if each.system.of]
    gold = corpus.gold.dataset.labels[corpus.gold.dataset.positions(corpus.test)]

    @cache
    def by_document(run: Run) -> list[Scores]:
        return corpus.document_scores(corpus.test, run.outcomes[0].labels)

    @cache
    def by_fold(found: Findings) -> list[float]:
        return [getattr(s, plan.measure) for run in found.repeats for s in run.fold_scores(corpus)]

    def tests(first: Findings, second: Findings) -> dict[str, Any]:
        found: dict[str, Any] = dict.fromkeys(("mcnemar", "bootstrap", "corrected_t"))
        if first.test and second.test:
            runs = first.test, second.test
            found["mcnemar"] = asdict(mcnemar(*(run.outcomes[0].labels == gold for run in runs)))
            if len(corpus.test) > 1:
                a, b = map(by_document, runs)
                found["bootstrap"] = asdict(
                    paired_bootstrap(a, b, plan.measure, resamples=plan.resamples, seed=plan.seed)
                )
        if plan.cross_validation:
            folds = plan.cross_validation.folds
            found["corrected_t"] = asdict(corrected_t_test(by_fold(first), by_fold(second), folds))
        return found

    return [{"first": a.system.name, "second": b.system.name, **tests(a, b)} for a, b in pairs]
