"""The mistakes in an experiment file that show only against the corpus. They are found at once."""

from svmtk_bridge.applications.experiment.corpus import Corpus
from svmtk_bridge.applications.experiment.dataset import NEGATIVE
from svmtk_bridge.conversion import Recipe, convert
from svmtk_bridge.errors import InputError, ToolError
from svmtk_bridge.examples import Example
from svmtk_bridge.kernels import Kernel


def check_against_corpus(corpus: Corpus) -> None:
    try:
        _check_folds(corpus)
        _check_classes(corpus)
        _check_systems(corpus)
    except InputError as error:
        raise InputError(f"{corpus.plan.path}: {error}") from None


def _check_folds(corpus: Corpus) -> None:
    plan, count = corpus.plan, len(corpus.train)
    if wanted := plan.cross_validation:
        _require_documents("cross_validation.folds", wanted.folds, count)
        count -= -(-count // wanted.folds) if wanted.nested else 0
    if any(len(system.settings) > 1 for system in plan.systems):
        _require_documents("tuning.folds", plan.tuning_folds, count)


def _require_documents(key: str, folds: int, count: int) -> None:
    if folds > count:
        raise InputError(
            f"{key}: {folds} folds need as many documents, and there are {count} to divide; "
            f"use fewer folds, or divide the corpus into more documents"
        )


def _check_classes(corpus: Corpus) -> None:
    gold = corpus.gold
    labels = set(gold.dataset.labels[gold.dataset.positions(corpus.train)].tolist())
    if len(labels) < 2:
        found = f"only the class {gold.classes[min(labels)]}" if labels else "no example"
        raise InputError(
            f"corpus.train: found {found}, and training needs two classes; check [recipe]"
        )
    if (
        corpus.test
        and not (gold.dataset.labels[gold.dataset.positions(corpus.test)] != NEGATIVE).any()
    ):
        raise InputError("corpus.test: found no positive example, so there is nothing to score")


def _check_systems(corpus: Corpus) -> None:
    """Try every recipe and kernel on the first document that has examples."""
    plan = corpus.plan
    document = corpus.parts["train"][corpus.gold.dataset.documents[0]]
    samples: dict[Recipe, list[Example]] = {}
    for system in plan.systems:
        try:
            for recipe, spec in dict.fromkeys((s.recipe, s.kernel) for s in system.settings):
                if recipe not in samples:
                    table = plan.word_classes.get(recipe.word_classes or "")
                    samples[recipe] = list(convert([document], recipe, table, labelled=False))
                _try_kernel(spec, samples[recipe])
        except (InputError, ToolError) as error:
            raise InputError(f"{system.key}: {error}") from None


def _try_kernel(spec: str, examples: list[Example]) -> None:
    try:
        seen = Kernel(spec, threads=1).prepare(examples).diagonal().any()
    except InputError as error:
        raise InputError(f"the kernel {spec} does not suit the recipe's trees: {error}") from None
    if not seen:
        raise InputError(f"the kernel {spec} is 0 on this recipe's examples; choose another")
