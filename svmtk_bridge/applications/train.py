"""From labelled examples to a model: one SVM for each class, against all the others."""

import warnings
from collections.abc import Iterable, Sequence

import numpy as np

from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples import Example, ExampleFile, Notes
from svmtk_bridge.examples.example import file_of
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.models.checksum import ExampleChecksum
from svmtk_bridge.models.classes import NEGATIVE, Classes, find_classes
from svmtk_bridge.models.model import Model, each_example
from svmtk_bridge.solvers.memory import DEFAULT_MEMORY_GB
from svmtk_bridge.solvers.one_against_all import Part, Training, train_each
from svmtk_bridge.solvers.table import DEFAULT_SOLVER, model_solver
from svmtk_bridge.solvers.training_set import TrainingSet, require_positive


def train(
    examples: Iterable[Example],
    kernel: str | None = None,
    *,
    c: float = 1,
    cost_factor: float = 1,
    solver: str = DEFAULT_SOLVER,
    threads: int | None = None,
    memory: float = DEFAULT_MEMORY_GB,
) -> Model:
    """Train on the labelled examples; those with target 0 are counted and left out.

    `kernel` defaults to the one that suits the examples. `cost_factor` weighs errors on a class's
    own examples against the others, as SVM-light's `-j`. `memory` is in GB.
    """
    notes = examples.notes if isinstance(examples, ExampleFile) else Notes()
    given = list(each_example(examples))
    labelled = [example for example in given if example.target != 0]
    classes = find_classes(labelled)
    _require_two(classes, given)
    numbers = {name: number for number, name in enumerate(classes.positive)}
    gold = np.array([numbers[classes.gold(e)] if e.target > 0 else NEGATIVE for e in labelled])
    chosen = Kernel(default_kernel(labelled, notes) if kernel is None else kernel, threads=threads)
    check_kind_of_tree(chosen, notes, labelled[0])
    data = TrainingSet(chosen, labelled, require_positive("the memory budget", memory), notes)
    costs = require_positive("C", c), require_positive("the cost factor", cost_factor)
    method = model_solver(solver)
    data.require_substance()
    (solutions,) = train_each(method, data, [Training(Part(np.arange(len(gold)), gold), *costs)])
    checksum = ExampleChecksum()
    for example in labelled:
        checksum.add(example)
    training = {
        "solver": solver,
        "c": float(c),
        "cost_factor": float(cost_factor),
        "examples": len(labelled),
        "unlabelled": len(given) - len(labelled),
        "checksum": str(checksum),
    }
    return data.model(list(solutions.values()), classes, training=training)


def default_kernel(examples: Sequence[Example], notes: Notes) -> str:
    """The tree kernel that suits the recipe, plus `linear` if the examples have vectors."""
    if not any(example.trees for example in examples):
        return "linear"
    trees = "path-dtk" if (notes.recipe or {}).get("tree") == "features" else "ptk"
    return f"{trees}+linear" if any(any(e.vectors) for e in examples) else trees


def check_kind_of_tree(kernel: Kernel, notes: Notes, first: Example) -> None:
    """Relation kernels read labels as lists of features, and the others compare them whole."""
    tree = (notes.recipe or {}).get("tree")
    if any(factor.reads_relations for factor in kernel.factors):
        if tree == "roles":
            raise InputError(
                f"{first.place or 'an example'}: the kernel {kernel.spec} needs both arguments in "
                f"a tree of node features; convert relations with "
                f"{parameter('tree', 'features')}, or choose ptk"
            )
    elif tree == "features" and kernel.uses_trees:
        warnings.warn(
            f"the kernel {kernel.spec} matches two of these nodes only if all their features are "
            f"equal; for trees that suit it, convert with {parameter('tree', 'roles')}",
            stacklevel=3,
        )


def _require_two(classes: Classes, examples: Sequence[Example]) -> None:
    if not examples:
        raise InputError("there are no examples to train on")
    names = [name for name in (classes.negative, *classes.positive) if name is not None]
    if len(names) < 2:
        found = f"only the class {names[0]}" if names else "no labelled example"
        zeros = any(example.target == 0 for example in examples)
        hint = " (a target of 0 means unlabelled; the negative class is -1)" if zeros else ""
        raise InputError(
            f"{file_of(examples[0])}: found {found}{hint}; training needs at least two classes"
        )
