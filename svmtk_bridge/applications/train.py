"""From labelled examples to a model: one SVM for each class, against all the others."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from svmtk_bridge.applications.tune import Tuner
from svmtk_bridge.conversion import default_kernel, style_of
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.evaluation.answers import AnswerKey
from svmtk_bridge.evaluation.evaluating import CLASS_ZERO, misses_of
from svmtk_bridge.evaluation.folds import DEFAULT_FOLDS, even_folds
from svmtk_bridge.evaluation.keys import answer_key
from svmtk_bridge.evaluation.search import Choices
from svmtk_bridge.evaluation.ties import Ties, find_ties
from svmtk_bridge.evaluation.tuning import HeldOut
from svmtk_bridge.examples import Example, ExampleFile, Notes, notes_of
from svmtk_bridge.examples.example import file_of
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.kernels.tables import note_unread_word_space
from svmtk_bridge.models.checksum import ExampleChecksum
from svmtk_bridge.models.classes import NEGATIVE, Classes, sentence_numbers
from svmtk_bridge.models.model import Model, each_example
from svmtk_bridge.solvers.memory import DEFAULT_MEMORY_GB
from svmtk_bridge.solvers.one_against_all import Part, Solutions, Training, train_each
from svmtk_bridge.solvers.table import DEFAULT_SOLVER, model_solver
from svmtk_bridge.solvers.training_set import TrainingSet, require_positive
from svmtk_bridge.tasks.answers import is_labelled

_FEWEST_TEXTS_TO_TUNE = 10
_FEWEST_RICH_TEXTS, _EXAMPLES_OF_RICH_TEXTS = 3, 50
"""A few sentences will do if they give so many examples, as their words or pairs of mentions."""
_FEWEST_EXAMPLES_PER_CLASS = 2
_C_FOR_TINY_DATA = 10.0
_THRESHOLD_FOR_TINY_DATA = -0.3
"""For mostly negative examples: an SVM with so few positive ones finds too little at 0."""

_Value = TypeVar("_Value")


def train(
    examples: Iterable[Example],
    kernel: str | Sequence[str] | None = None,
    *,
    c: float | Sequence[float] | None = None,
    cost_factor: float | Sequence[float] | None = None,
    tune: bool | None = None,
    folds: int | None = None,
    measure: str | None = None,
    solver: str = DEFAULT_SOLVER,
    threads: int | None = None,
    memory: float = DEFAULT_MEMORY_GB,
) -> Model:
    """Train a model on labelled examples. Those with target 0 are counted and left out.

    Cross-validation chooses the views' weights, the tree kernel's decay, the costs and the
    threshold, and gives the model probabilities. `model.training` then has the verdict.

    Parameters
    ----------
    examples : an example file, or any examples.
    kernel : a specification, or several to choose from. By default, a sum of the examples' views.
    c : the cost of a margin error. Giving it turns tuning off; with `tune=True`, it may be a list.
    cost_factor : how much more an error on a class's own examples costs, as SVM-light's `-j`;
        or several to choose from.
    tune : by default, whenever there is no `c` and there are enough texts for folds.
        With False, `c` and `cost_factor` default to 1.
    folds : the number of folds; by default 5.
    measure : the score that tuning raises; by default the task's, or "map" for ranked answers.
    solver : "embedded", "libsvm" or "svmlight".
    threads : the number of threads; by default all cores.
    memory : the budget, in GB.
    """
    model, _ = train_and_hold_out(
        examples,
        kernel,
        c=c,
        cost_factor=cost_factor,
        tune=tune,
        folds=folds,
        measure=measure,
        solver=solver,
        threads=threads,
        memory=memory,
        every_fold=False,
    )
    return model


def train_and_hold_out(
    examples: Iterable[Example],
    kernel: str | Sequence[str] | None = None,
    *,
    c: float | Sequence[float] | None = None,
    cost_factor: float | Sequence[float] | None = None,
    tune: bool | None = True,
    folds: int | None = None,
    measure: str | None = None,
    solver: str = DEFAULT_SOLVER,
    threads: int | None = None,
    memory: float = DEFAULT_MEMORY_GB,
    every_fold: bool = True,
) -> tuple[Model, HeldOut | None]:
    """As `train`, with the held-out values of the model's setting, or None if it was not tuned.

    Their positions count the labelled examples. With `every_fold`, all of those have values.
    """
    may_tune = c is None if tune is None else tune
    choices = Choices(
        _listed("kernel", kernel, may_tune, lambda spec: Kernel(spec).spec),
        _listed("c", c, may_tune, partial(require_positive, "C")),
        _listed("cost_factor", cost_factor, may_tune, partial(require_positive, "the cost factor")),
    )
    for name, value in ("folds", folds), ("measure", measure):
        if value is not None and not may_tune:
            raise InputError(f"{parameter(name)} is for tuning; add {parameter('tune', True)}")
    method, memory = model_solver(solver), require_positive("the memory budget", memory)

    given = list(each_example(examples))
    notes = notes_of(examples if isinstance(examples, ExampleFile) else given)
    labelled = list(filter(is_labelled, given))
    key = _answer_key(labelled, given)
    if measure not in (None, *key.measures):
        raise InputError(f"unknown measure {measure!r}; choose from {', '.join(key.measures)}")
    classes, labels = key.classes, key.labels
    if classes.is_regression:
        if choices.cost_factors:
            raise InputError(f"{parameter('cost_factor')} weighs a class, and regression has none")
        choices = replace(choices, cost_factors=[1.0])
    record = _record(labelled, len(given) - len(labelled), classes)
    # Each kernel is checked now, so that a mistake in the last does not wait for the first.
    specs = choices.kernels or [default_kernel(labelled)]
    data, *_ = [
        training_set(Kernel(spec, threads), labelled, memory, notes, targets=key.targets)
        for spec in specs
    ]

    def fitted(data: TrainingSet, c: float, factor: float, start: Solutions) -> Model:
        """The model of all examples. The solver begins at the solutions in `start`, if any."""
        whole = Part(np.arange(len(labels)), labels)
        (solved,) = train_each(method, data, [Training(whole, c, factor)], {whole: start})
        training = {"solver": solver, "c": c, "cost_factor": factor, **record}
        return key.in_users_units(data.model(list(solved.values()), classes, training=training))

    factor = choices.cost_factors[0] if choices.cost_factors else 1.0
    if not may_tune:
        return fitted(data, choices.cs[0] if choices.cs else 1.0, factor, {}), None
    ties = find_ties(labelled, labels)
    if tune is None and folds is None and _is_tiny(ties, key):
        warnings.warn(
            f"too few examples to tune on, so C is {_C_FOR_TINY_DATA:g}, and the model has no "
            f"held-out score and no probabilities",
            stacklevel=3,
        )
        model = fitted(data, _C_FOR_TINY_DATA, factor, {})
        is_mostly_negative = np.mean(labels == NEGATIVE) > 2 / 3
        return model.with_threshold(_THRESHOLD_FOR_TINY_DATA if is_mostly_negative else None), None

    sentences = sentence_numbers(labelled) if key.task.is_joint else None
    key = replace(key, sentences=sentences, misses=misses_of(notes, classes))
    if measure in ("map", "mrr") and not key.has_rankings:
        raise InputError(
            f"{measure} needs groups (qid:) with both right and wrong answers, and there are none; "
            f"choose another {parameter('measure')}"
        )
    parts = even_folds(ties, labels, DEFAULT_FOLDS if folds is None else folds)
    tuner = Tuner(data, key, ties, parts, measure or key.usual_measure, method)
    tuned = tuner.tune(choices, every_fold=every_fold)
    setting, held_out = tuned.setting, tuned.held_out
    model = fitted(tuned.data, setting.c, setting.cost_factor, held_out.solutions.get(parts[0], {}))
    model = key.calibrated(model, held_out.positions, held_out.values, tuner.measure)
    model = replace(model, training={**model.training, **tuned.verdict})
    return model, held_out


def _is_tiny(ties: Ties, key: AnswerKey) -> bool:
    """Whether folds would have too few texts, or would mostly hold out classes they never saw."""
    texts = ties.texts.max() + 1
    has_rich_texts = texts >= _FEWEST_RICH_TEXTS and len(key.labels) >= _EXAMPLES_OF_RICH_TEXTS
    if texts < _FEWEST_TEXTS_TO_TUNE and not has_rich_texts:
        return True
    if key.targets is not None:  # A rare number, or a rare set of classes, can still be learnt.
        return False
    _, sizes = np.unique(key.labels, return_counts=True)
    in_learnable_classes = sizes[sizes >= _FEWEST_EXAMPLES_PER_CLASS]
    return bool(len(in_learnable_classes) < 2 or 2 * in_learnable_classes.sum() < len(key.labels))


def _record(labelled: Sequence[Example], unlabelled: int, classes: Classes) -> dict[str, Any]:
    """What a model's `training` says of its data. Warns of unlabelled examples."""
    if unlabelled:
        left_out = f"Unlabelled examples (target 0), left out: {unlabelled:,}"
        warnings.warn(left_out + ("" if classes.negative else f". {CLASS_ZERO}"), stacklevel=4)
    checksum = ExampleChecksum()
    for example in labelled:
        checksum.add(example)
    return {"examples": len(labelled), "unlabelled": unlabelled, "checksum": str(checksum)}


def training_set(
    kernel: Kernel, examples: Sequence[Example], memory: float, notes: Notes, **rest: Any
) -> TrainingSet:
    """Refuses a kernel that cannot read the examples, and warns of one that reads them badly."""
    style = style_of(examples)
    if any(factor.reads_relations for factor in kernel.factors):
        if style and not style.has_node_features:
            raise InputError(
                f"{examples[0].place or 'an example'}: the kernel {kernel.spec} needs both "
                f"arguments in a tree of node features; convert relations with "
                f"{parameter('tree', 'features')}, or choose {style.kernel}"
            )
    elif style and style.has_node_features and kernel.uses_trees:
        warnings.warn(
            f"the kernel {kernel.spec} matches two of these nodes only if all their features are "
            f"equal; choose {style.kernel}, or convert with {parameter('tree', 'roles')}",
            stacklevel=4,
        )
    note_unread_word_space(kernel.factors, examples)
    data = TrainingSet(kernel, examples, memory, notes, **rest)
    data.require_substance()
    return data


def _listed(name: str, given: Any, tune: bool, checked: Callable[[Any], _Value]) -> list[_Value]:
    """A parameter's values as a checked list, whether it was given as none, one or several."""
    if given is None:
        return []
    values = list(given) if np.ndim(given) else [given]
    if len(values) > 1 and not tune:
        raise InputError(
            f"{parameter(name)} has {len(values)} values; give one, or add "
            f"{parameter('tune', True)} to choose among them by cross-validation"
        )
    return list(map(checked, values))


def _answer_key(labelled: Sequence[Example], examples: Sequence[Example]) -> AnswerKey:
    """Refuses examples from which nothing can be learnt."""
    if not examples:
        raise InputError("there are no examples to train on")
    found = "no labelled example"
    if labelled:
        key = answer_key(labelled)
        if len(np.unique(key.labels)) > 1:
            return key
        found = f"only the class {labelled[0].info.get('class') or key.classes.names[0]}"
    zeros = any(example.target == 0 for example in examples)
    hint = " (a target of 0 means unlabelled; the negative class is -1)" if zeros else ""
    raise InputError(
        f"{file_of(examples[0])}: found {found}{hint}; training needs at least two classes"
    )
