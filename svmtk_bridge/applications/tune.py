"""From labelled examples to the setting that suits them, and the score to expect from it.

Settings are compared on whole kernel matrices, and so on a sample of large data. The winner is
then cross-validated on all examples, for its threshold, its probabilities and its score.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svmtk_bridge.arrays import Indices
from svmtk_bridge.conversion.views import starting_views
from svmtk_bridge.evaluation.answers import AnswerKey
from svmtk_bridge.evaluation.blocks import Assessed, Blocks
from svmtk_bridge.evaluation.folds import Fold
from svmtk_bridge.evaluation.search import Choices, Search, Setting, Views
from svmtk_bridge.evaluation.ties import Ties
from svmtk_bridge.evaluation.tuning import FoldFit, HeldOut, fit_folds, pooled
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.solvers.matrices import MatrixSet
from svmtk_bridge.solvers.memory import INTERPRETER_BYTES, budget_bytes, bytes_of, room_beside
from svmtk_bridge.solvers.table import Solver
from svmtk_bridge.solvers.training_set import TrainingSet
from svmtk_bridge.tasks.views import FEATURES, WORDS

_LARGEST_SAMPLE = 4000
_SMALLEST_SAMPLE = 300
_SPARE_MATRICES = 5  # Two other decays, the sum, a term on its way into it, and all else.
_SCIPY_BYTES = 40 * 10**6
_BYTES_PER_EXAMPLE = 500
_ENOUGH_HELD_OUT = 12_000
_TOLERANCE = 0.01  # A held-out score does not need the last digits.


@dataclass(frozen=True, eq=False)
class Tuned:
    setting: Setting
    held_out: HeldOut
    """The held-out values of that setting. Any solutions in it are for `data`."""
    data: TrainingSet
    """All examples under the chosen kernel, with the rows that were computed on the way."""
    verdict: dict[str, Any]
    """For a model's `training`."""


@dataclass(frozen=True, eq=False)
class Tuner:
    """Tunes on the examples of `data`, whatever its kernel. The other fields describe them."""

    data: TrainingSet
    key: AnswerKey
    ties: Ties
    folds: Sequence[Fold]
    measure: str
    solver: Solver

    def tune(self, choices: Choices, *, every_fold: bool = False) -> Tuned:
        """Of large data, only as many folds are held out as a score needs, unless `every_fold`."""
        views = starting_views(self.data.examples)
        count = math.ceil(_ENOUGH_HELD_OUT * len(self.folds) / len(self.data.examples))
        folds = self.folds if every_fold else self.folds[:count]
        self.data.reserved = self._bytes_needed(len(folds))
        search = self._search(len(views) + len(choices.kernels), choices)
        search.run(views, math.isqrt(self._room() // 4) / len(self.data.examples))
        setting, trials = search.chosen, search.trials
        bag = _bag_of_words(views, search)
        data = self._under(setting)
        searched = len(search.data.examples)

        if searched == len(data.examples):
            # The search has held out every example, so its trials give the score.
            blocks, finalists, caution = search.blocks, trials, search.caution
            bag_values = search.held_out(bag, search.folds).values if bag else None
            held_out = HeldOut(np.arange(searched), trials[setting].values, {})
        else:
            # The search saw a sample. Its choice, and the next C, are tried on whole folds.
            settings = [setting] if choices.cs else [setting, search.next_cost()]
            del search  # Its matrices make room for kernel rows.
            bag_values = self._on_all(self._under(bag), [bag], folds)[0].values if bag else None
            results = self._on_all(data, settings, folds)
            blocks, caution = self._blocks(results[0].positions), 0
            assessed = [blocks.assess(result.values) for result in results]
            finalists = dict(zip(settings, assessed, strict=True))
            winner = blocks.choose(list(finalists.values()), caution)
            setting, held_out = settings[winner], results[winner]

        chosen = finalists[setting]
        estimate = blocks.estimate(list(finalists.values()), caution)
        bag_score = None
        if bag_values is not None:
            bag_score = blocks.estimate([blocks.assess(bag_values)]).score
        rows = _rows(trials, searched)
        if finalists is not trials:
            rows += _rows(finalists, len(data.examples))
        verdict = {
            "folds": len(self.folds),
            "measure": self.measure,
            "held_out": estimate.score,
            "interval": [estimate.low, estimate.high],
            "held_out_examples": len(held_out.positions),
            "majority": _majority_score(blocks, chosen),
            "bag_of_words": bag_score,
            "views": {} if choices.kernels else {view.name: view.weight for view in setting.views},
            "trials": rows,
        }
        return Tuned(setting, held_out, data, verdict)

    def _bytes_needed(self, folds: int) -> int:
        """The memory that tuning needs beside kernel values.

        For each example, two settings keep two doubles for each fold and class.
        """
        per_example = _BYTES_PER_EXAMPLE + 8 * 4 * (folds + 1) * len(self.key.classes.positive)
        return _SCIPY_BYTES + per_example * len(self.data.examples)

    def _room(self) -> int:
        """The bytes that are left for kernel values, which take 4 each."""
        needed = INTERPRETER_BYTES + bytes_of(self.data.examples) + self.data.reserved
        return room_beside(needed, budget_bytes(self.data.memory), "the examples and their tuning")

    def _search(self, matrices: int, choices: Choices) -> Search:
        """A search on as many examples as there is time and memory for, with so many matrices."""
        data = self.data
        fitting = math.isqrt(self._room() // (4 * (matrices + _SPARE_MATRICES)))
        sample = self._sample(max(_SMALLEST_SAMPLE, min(_LARGEST_SAMPLE, fitting)))
        examples = [data.examples[position] for position in sample.tolist()]
        folds = [fold.within(sample) for fold in self.folds]
        matrix_set = MatrixSet(data.kernel, examples, tolerance=_TOLERANCE, targets=data.targets)
        return Search(matrix_set, folds, self._blocks(sample), choices)

    def _sample(self, size: int) -> Indices:
        """The positions of at most `size` examples, in whole texts or whole rankings.

        Those are numbered by their checksums, so the lowest numbers are a random sample.
        """
        units = self.ties.originals if self.key.has_rankings else self.ties.texts
        order = np.argsort(units, kind="stable")
        if len(order) <= size:
            return np.arange(len(order))
        first, cut_unit = order[:size], units[order[size]]
        whole = first[units[first] != cut_unit]
        return np.sort(whole if 2 * len(whole) >= size else first)

    def _blocks(self, positions: Indices) -> Blocks:
        return Blocks(self.key.take(positions), self.ties.take(positions), self.measure)

    def _under(self, setting: Setting) -> TrainingSet:
        return replace(self.data, kernel=Kernel(setting.kernel, self.data.kernel.threads))

    def _on_all(
        self, data: TrainingSet, settings: Sequence[Setting], folds: Sequence[Fold]
    ) -> list[HeldOut]:
        """Cross-validate settings that differ only in their costs, each from the one before."""
        results: list[HeldOut] = []
        data.tolerance = _TOLERANCE
        trainings = len(settings) * len(folds) + 1  # The last is the model's.
        data.planned = trainings * len(self.key.classes.positive)
        for setting in settings:
            fits = [FoldFit(fold, setting.c, setting.cost_factor) for fold in folds]
            starts = results[-1].solutions if results else None
            results.append(pooled(fit_folds(self.solver, data, self.key.labels, fits, starts)))
        data.tolerance = self.data.tolerance
        return results


def _rows(trials: Mapping[Setting, Assessed], examples: int) -> list[dict[str, Any]]:
    return [
        {
            "kernel": setting.kernel,
            "c": setting.c,
            "cost_factor": setting.cost_factor,
            "threshold": assessed.judgement.threshold,
            "score": assessed.judgement.score,
            "examples": examples,
        }
        for setting, assessed in trials.items()
    ]


def _bag_of_words(views: Views, search: Search) -> Setting | None:
    """A linear SVM on the words alone, or else on the flat features, if there are any."""
    for name in (WORDS, FEATURES):
        bag = tuple(replace(view, weight=1) for view in views if view.name == name)
        if bag:
            return search.like_chosen(bag)
    return None


def _majority_score(blocks: Blocks, chosen: Assessed) -> float | None:
    """The score of the commonest class, or of a random ranking. Regression has none."""
    values = np.random.RandomState(0).random_sample(chosen.values.shape)
    answers = blocks.key.commonest_answers()
    return max(
        (blocks.key.measured(values, each, blocks.measure) for each in answers), default=None
    )
