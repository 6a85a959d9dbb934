"""The fragments that weigh most for each class of a model, whatever the example.

The kernel `fragments` is a dot product, so each fragment has one weight in a class's SVM: the sum
of the coefficients of the support vectors that have it, each divided by that vector's norm.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any

import numpy as np
from rich.text import Text

from svmtk_bridge import progress
from svmtk_bridge.applications.draw.terminal import Shown
from svmtk_bridge.applications.explain.distinct_fragments import apart
from svmtk_bridge.applications.explain.fragments import Fragment
from svmtk_bridge.applications.explain.terminal import class_lines
from svmtk_bridge.arrays import Floats
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.kernels import Fragments
from svmtk_bridge.models import Model


class ClassFragments(Shown, dict[str, list[Fragment]]):
    """For each class, its heaviest fragments. `str` gives them as text."""

    def as_dict(self) -> dict[str, Any]:
        """What `explain MODEL --json` prints."""
        return {
            name: [{"text": each.text, "value": each.value, "tree": each.tree} for each in listed]
            for name, listed in self.items()
        }

    def lines(self) -> Iterator[Text]:
        return class_lines(self)


def class_fragments(model: Model, only: str | None, top: int, min_nodes: int) -> ClassFragments:
    """For each class, or `only` one, the `top` fragments that speak most for it."""
    by_class = dict(zip(model.classes.positive, model.coefficients.T, strict=True))
    if len(by_class) == 1 and model.classes.negative:
        # What speaks against the only SVM's class speaks for the other.
        by_class[model.classes.negative] = -model.coefficients[:, 0]
    if only is not None:
        if only not in by_class:
            raise InputError(
                f"the class {only!r} has no weights in the model; choose from {', '.join(by_class)}"
            )
        by_class = {only: by_class[only]}
    sources = list(_fragment_sets(model))
    found = ClassFragments()
    for name, coefficients in by_class.items():
        progress.report("Weighing fragments", len(found), len(by_class))
        fragments: list[Fragment] = []
        for source in sources:
            fragments += islice(source.heaviest_first(coefficients, min_nodes), top)
        found[name] = sorted(fragments, key=lambda fragment: -fragment.value)[:top]
    return found


@dataclass
class _FragmentSets:
    """The fragments of the support vectors' trees at one position, under one factor."""

    model: Model
    factor: int
    position: int
    weight: float
    """Of the factor in the kernel's sum."""

    def __post_init__(self) -> None:
        vectors = range(len(self.model.support))
        self._sets = [np.unique(self._listing(vector).fingerprints) for vector in vectors]
        self._sizes = np.array([len(each) for each in self._sets])
        self._scales = np.full(len(vectors), self.weight)
        if self.model.kernel.factors[self.factor].keys["n"] != "0":
            self._scales /= np.sqrt(np.maximum(self._sizes, 1))

    def heaviest_first(self, coefficients: Floats, min_nodes: int) -> Iterator[Fragment]:
        vectors = np.flatnonzero(coefficients)
        if not len(vectors):
            return
        owners = np.repeat(vectors, self._sizes[vectors])
        fingerprints, first, numbers = np.unique(
            np.concatenate([self._sets[vector] for vector in vectors]),
            return_index=True,
            return_inverse=True,
        )
        weights = np.bincount(numbers, (coefficients * self._scales)[owners])
        witnesses = owners[first]
        positive = np.flatnonzero(weights > 0)
        order = positive[np.lexsort((witnesses[positive], -weights[positive]))]
        for (weight, witness), tied in groupby(
            order, lambda each: (weights[each], witnesses[each])
        ):
            for name in self._names_apart(witness, fingerprints[list(tied)].tolist(), min_nodes):
                yield Fragment(name, float(weight), self.position)

    def _names_apart(self, vector: int, fingerprints: list[int], min_nodes: int) -> Iterator[str]:
        """Fragments that always occur together mostly overlap. The smallest stands for the rest."""
        listing = self._listing(vector)
        occurrences = [listing.occurrences(fingerprint)[0] for fingerprint in fingerprints]
        sizes = {each: len(listing.nodes(each)) for each in occurrences}
        large = sorted((size, each) for each, size in sizes.items() if size >= min_nodes)
        return map(listing.name, apart(listing, (each for _, each in large)))

    def _listing(self, vector: int) -> Fragments:
        trees = self.model.support[vector].trees
        tree = trees[self.position] if self.position < len(trees) else ""
        return Fragments(tree, self.model.kernel.spec, factor=self.factor)


def _fragment_sets(model: Model) -> Iterator[_FragmentSets]:
    kernel = model.kernel
    if not kernel.uses_fragments:
        raise InputError(
            f"the model's kernel is {kernel.spec}, and only under the kernel fragments does a "
            f"model have a list of weighted fragments; give examples to explain, or train with "
            f"{parameter('kernel', 'fragments')}"
        )
    if not model.support:
        return
    tree_count = max(len(example.trees) for example in model.support)
    # In a sum, a factor counts with the same weight against every support vector.
    ones = np.ones(len(model.support))
    factor_weights = kernel.shares(model.support[0], model.prepared, ones).factor_weights
    for number, factor in enumerate(kernel.factors):
        if not factor.lists_fragments:
            continue
        weights = factor_weights[number]
        is_paired = tree_count > 1 and factor.position is None and factor.keys["pair"] != "position"
        if is_paired or not np.allclose(weights, weights[0]):
            raise InputError(
                f"under the kernel {kernel.spec}, a fragment's weight depends on the rest of the "
                f"example; give examples to explain"
            )
        for position in range(tree_count):
            if factor.position in (None, position):
                yield _FragmentSets(model, number, position, float(weights[0]))
