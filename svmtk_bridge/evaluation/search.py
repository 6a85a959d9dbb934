"""Which settings `train` tries: the costs, the views' weights and the tree kernel's decay.

The first trial is the default. Each later one changes one thing in the choice so far, and replaces
it only by a gain that the folds can tell from chance.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from svmtk_bridge import progress
from svmtk_bridge.conversion.views import kernel_of
from svmtk_bridge.evaluation.blocks import Assessed, Blocks
from svmtk_bridge.evaluation.folds import Fold
from svmtk_bridge.evaluation.tuning import FoldFit, HeldOut, fit_folds, judge, pooled
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.solvers.matrices import ON_MATRIX, MatrixSet
from svmtk_bridge.solvers.one_against_all import Solutions
from svmtk_bridge.tasks.views import CHARACTERS, FEATURES, TREE, WORDS, View

Views = tuple[View, ...]

USUAL_COST = 2.25
"""C times the examples' variance under the kernel, so that a kernel's scale does not matter."""

_CAUTION, _CAUTION_WITH_FEW = 1.0, 2.0
"""The standard errors by which a setting must beat the default."""
_FEW_EXAMPLES = 400
_COST_STEP = 3
_MOST_COST_STEPS = 3
_OTHER_COST_FACTOR = 3.0
_WEIGHT_STEP = 4
_PLAIN_MIXTURES = ({WORDS, CHARACTERS}, {FEATURES, WORDS, CHARACTERS})
"""TF-IDF alone, and all that owes nothing to a tree or an encoder."""
_DECAY_FACTORS = (2, 0.5)
_HIGHEST_DECAY = 0.9
_LEAST_VARIANCE = 1e-6
_EARLY_FOLDS = 2
_FEWEST_TO_DROP_EARLY = 1000


@dataclass(frozen=True)
class Setting:
    views: Views
    c: float
    cost_factor: float = 1

    @property
    def kernel(self) -> str:
        return kernel_of(self.views)


@dataclass(frozen=True)
class Choices:
    """What the user has fixed or listed. Where a list is empty, the search goes its own way."""

    kernels: Sequence[str] = ()
    cs: Sequence[float] = ()
    cost_factors: Sequence[float] = ()

    @property
    def has_alternatives(self) -> bool:
        return max(map(len, (self.kernels, self.cs, self.cost_factors))) > 1


@dataclass(eq=False)
class Search:
    data: MatrixSet
    folds: Sequence[Fold]
    blocks: Blocks
    choices: Choices
    trials: dict[Setting, Assessed] = field(default_factory=dict)
    _dropped: set[Setting] = field(default_factory=set)
    _starts: dict[Fold, Solutions] = field(default_factory=dict)

    @property
    def caution(self) -> float:
        """The standard errors that a gain must exceed. Among listed settings, the best wins."""
        if self.choices.has_alternatives:
            return 0
        return _CAUTION_WITH_FEW if self._has_few_examples else _CAUTION

    @property
    def _has_few_examples(self) -> bool:
        """With so few, each further trial is mostly one more chance for noise to win."""
        return len(self.data.examples) < _FEW_EXAMPLES

    @property
    def chosen(self) -> Setting:
        number = self.blocks.choose(list(self.trials.values()), self.caution)
        return list(self.trials)[number]

    def run(self, views: Views, room_for_support: float) -> None:
        """Fill `trials`. The `views` are searched unless the user has named kernels.

        `room_for_support` is the share of all examples whose kernel matrix fits in memory.
        """
        choices = self.choices
        named: list[Views] = [(View(spec, spec),) for spec in choices.kernels]
        for kernel in named or self._starting_mixtures(views, room_for_support):
            cs = sorted(choices.cs) or [self._usual_cost(kernel)]
            settings = [Setting(kernel, *each) for each in product(cs, choices.cost_factors or [1])]
            for setting in settings:
                self._try(setting)
            self._try_costs(max(settings, key=self._score))
        if not choices.kernels:
            for mixture in self._mixtures():
                self._try_views(mixture)
            self._try_costs(self.chosen)

    def like_chosen(self, views: Views) -> Setting:
        """A setting of other views with the chosen costs, where C is rescaled to their variance."""
        chosen = self.chosen
        c = chosen.c * self._scale(chosen.views) / self._scale(views)
        return Setting(views, _rounded(c), chosen.cost_factor)

    def next_cost(self) -> Setting:
        """The choice with a higher C if that scored better, and otherwise with a lower one."""
        chosen = self.chosen
        higher = replace(chosen, c=self._stepped(chosen.c * _COST_STEP))
        lower = replace(chosen, c=self._stepped(chosen.c / _COST_STEP))
        return higher if self._score(higher) > self._score(chosen) else lower

    def held_out(self, setting: Setting, folds: Sequence[Fold]) -> HeldOut:
        self.data.weigh({view.kernel: view.weight for view in setting.views if view.weight})
        fits = [FoldFit(fold, setting.c, setting.cost_factor) for fold in folds]
        labels, columns = self.blocks.key.labels, len(self.blocks.key.classes.positive)
        held_out = pooled(fit_folds(ON_MATRIX, self.data, labels, fits, self._starts, columns))
        self._starts |= held_out.solutions
        return held_out

    def _starting_mixtures(self, views: Views, room_for_support: float) -> list[Views]:
        """The default mixture, and then any that may replace it.

        Where the support vectors outgrow the memory, kernel rows are computed over and over.
        The views that need no rows are then the default, and the tree must earn its time.
        """
        explicit = tuple(map(_without_rows, views))
        if room_for_support >= 1 or explicit == views or not any(view.weight for view in explicit):
            return [views]
        if self._support_share(views) <= room_for_support:
            return [views]
        trees, *_ = views
        if trees.kernel.startswith("sptk"):  # It would take hours.
            return [explicit]
        return [explicit, (trees, *explicit[1:])]

    def _support_share(self, views: Views) -> float:
        """The share of the first fold's training examples that are any class's support vectors."""
        fold = self.folds[0]
        solutions = self.held_out(Setting(views, self._usual_cost(views)), [fold]).solutions[fold]
        support = set().union(*(solution.support.tolist() for solution in solutions.values()))
        return len(support) / max(len(fold.train), 1)

    def _usual_cost(self, views: Views) -> float:
        return _rounded(USUAL_COST / self._scale(views))

    def _try_costs(self, start: Setting) -> None:
        """Try other values of C and of the cost factor, unless the user has listed them."""
        best = start
        if not self.choices.cs:
            best = self._climb(best, _COST_STEP)
            best = self._climb(best, 1 / _COST_STEP)
        if not self.choices.cost_factors:
            self._try(replace(best, cost_factor=_OTHER_COST_FACTOR))

    def _climb(self, best: Setting, step: float) -> Setting:
        """Multiply C by `step` for as long as the score rises, and return the best setting."""
        for _ in range(_MOST_COST_STEPS):
            setting = replace(best, c=self._stepped(best.c * step))
            self._try(setting)
            if self._score(setting) <= self._score(best):
                break
            best = setting
        return best

    def _stepped(self, c: float) -> float:
        """A C that was tried already, if one differs only by rounding; otherwise `c`, rounded."""
        tried = [each.c for each in self.trials if abs(each.c / c - 1) < 0.06]
        return tried[0] if tried else _rounded(c)

    def _mixtures(self) -> Iterator[Views]:
        """The other weights and decays to try. A later one varies the best setting so far."""
        default = self.chosen.views
        for names in _PLAIN_MIXTURES:
            yield tuple(view if view.name in names else replace(view, weight=0) for view in default)
        for position, view in enumerate(default):
            yield self._with(position, weight=0)
            if not self._has_few_examples:
                yield self._with(position, weight=_WEIGHT_STEP * view.weight)
                if self.chosen.views[position].weight > view.weight:
                    yield self._with(position, weight=_WEIGHT_STEP**2 * view.weight)
        for position, view in enumerate(self.chosen.views):
            if view.weight:
                for kernel in _other_decays(view.kernel):
                    yield self._with(position, kernel=kernel)

    def _with(self, position: int, **changes: object) -> Views:
        views = list(self.chosen.views)
        views[position] = replace(views[position], **changes)  # type: ignore[arg-type]
        return tuple(views)

    def _try_views(self, views: Views) -> None:
        tried = [_proportions(setting.views) for setting in (*self.trials, *self._dropped)]
        if any(view.weight for view in views) and _proportions(views) not in tried:
            setting = self.like_chosen(views)
            self._try(replace(setting, c=self.chosen.c) if self.choices.cs else setting)

    def _try(self, setting: Setting) -> None:
        if setting in self.trials or setting in self._dropped:
            return
        progress.report(f"Tuning: {setting.kernel} at C {setting.c:g}")
        early, late = self.folds[:_EARLY_FOLDS], self.folds[_EARLY_FOLDS:]
        parts = [self.held_out(setting, early)]
        if self._is_hopeless(parts[0]):
            self._dropped.add(setting)
            return
        if late:
            parts.append(self.held_out(setting, late))
        self.trials[setting] = self.blocks.assess(pooled(parts).values)

    def _is_hopeless(self, early: HeldOut) -> bool:
        """Whether a setting is behind the choice on so many examples that it cannot win clearly."""
        if not (self.trials and self.caution) or len(early.values) < _FEWEST_TO_DROP_EARLY:
            return False
        key, measure = self.blocks.key.take(early.positions), self.blocks.measure
        rival = self.trials[self.chosen].values[early.positions]
        return judge(key, early.values, measure).score < judge(key, rival, measure).score

    def _score(self, setting: Setting) -> float:
        return self.trials[setting].judgement.score if setting in self.trials else -float("inf")

    def _scale(self, views: Views) -> float:
        """The examples' variance under these views, or 1 if they make all examples alike."""
        total = sum(view.weight * self.data.variance(view.kernel) for view in views if view.weight)
        return total if total > _LEAST_VARIANCE else 1


def _without_rows(view: View) -> View:
    """A view under a kernel that needs no rows: a vector's becomes linear, and a tree's goes."""
    if Kernel(view.kernel).is_explicit:
        return view
    if view.name == TREE:
        return replace(view, weight=0)
    _, position = view.kernel.partition(":")[0].split("@")
    return replace(view, kernel=f"linear@{position}")


def _proportions(views: Views) -> dict[str, float]:
    """The same for all mixtures that differ only by a factor."""
    total = sum(view.weight for view in views)
    return {view.kernel: round(view.weight / total, 6) for view in views if view.weight}


def _other_decays(spec: str) -> list[str]:
    """A tree kernel's term with other values of its key `l`."""
    factor = Kernel(spec).factors[0]
    if not factor.reads_trees or "l" not in factor.keys:
        return []
    name, _, keys = spec.partition(":")
    others = [key for key in keys.split(",") if key and not key.startswith("l=")]
    decays = [min(float(factor.keys["l"]) * each, _HIGHEST_DECAY) for each in _DECAY_FACTORS]
    return [f"{name}:{','.join([f'l={decay:g}', *others])}" for decay in decays]


def _rounded(c: float) -> float:
    """To two digits."""
    return float(f"{c:.2g}")
