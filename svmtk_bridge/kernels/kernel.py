"""A kernel, given by its specification."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from svmtk_bridge import native
from svmtk_bridge.batching import batches
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Example
from svmtk_bridge.examples.references import projections_of, require_one_projection
from svmtk_bridge.kernels.fragments import Fragments
from svmtk_bridge.kernels.items import Item, as_example, is_one_item
from svmtk_bridge.kernels.prepared import Prepared
from svmtk_bridge.kernels.tables import read_vectors, with_tables
from svmtk_bridge.resources import usable_cores
from svmtk_bridge.vectors.table import VectorTable

_EXAMPLES_PER_CALL = 4096
_NODE_PAIRS_PER_CALL = 50_000_000


@dataclass(frozen=True)
class Shares:
    """A weighted sum of kernel values, split over the parts of one example."""

    nodes: list[NDArray[np.float64]]
    """For each tree, the fragments rooted at each node, in pre-order."""
    features: list[dict[int, float]]
    """For each vector, what each feature gives through `linear`."""
    rest: float
    """Constants, and the other vector kernels."""
    factor_weights: NDArray[np.float64]
    """A row for each of `Kernel.factors`: the weights with which its own values count."""
    word_matches: NDArray[np.void]
    """The pairs of words within `nodes`: `node`, `other`, `other_node`, `similarity` and `value`.
    `other` is a support vector. An example's nodes are numbered through all its trees."""
    fragments: list[dict[int, float]]
    """For each tree, what each fingerprint gives through the kernel `fragments`. These values are
    within `nodes` too, where the occurrences of a fragment share its value equally."""


class Kernel:
    """A tree kernel, a vector kernel, or sums and products of them.

    >>> Kernel("ptk:l=0.5,m=1,n=0").gram(["(A (b)(c))"], ["(A (b)(x)(c))"])
    array([[1.28125]])

    Parameters
    ----------
    spec : the specification, such as "ptk:l=0.5+2*linear".
    threads : by default all the cores that the process may use. It never changes a result.
    """

    def __init__(self, spec: str, threads: int | None = None) -> None:
        if threads is not None and threads < 1:
            raise InputError(f"threads must be 1 or more, but is {threads}")
        self.spec = spec
        self.threads = threads
        self._handle = native.create_kernel(spec)
        self._word_space: VectorTable | None = None
        self._idf_collection: Sequence[Item] = ()

    def __repr__(self) -> str:
        weights = f" with the IDF of {len(self._idf_collection):,} examples"
        return f"Kernel({self.spec!r}){weights if self._idf_collection else ''}"

    def __reduce__(self) -> tuple[Any, ...]:
        return _kernel_with, (self.spec, self.threads, self._word_space, self._idf_collection)

    def _with_word_space(self, table: VectorTable) -> "Kernel":
        """For a model: `sim=kelp` looks up the words of all examples in this table."""
        return _kernel_with(self.spec, self.threads, table, self._idf_collection)

    def _with_idf(self, collection: Sequence[Item], prepared: Prepared) -> "Kernel":
        """For a `KernelIndex`: fragments are weighted by their IDF in this prepared collection."""
        prepared.require_kernel(self.spec)
        kernel = _kernel_with(self.spec, self.threads, self._word_space, ())
        kernel._idf_collection = collection
        native.weigh_fragments(kernel._handle, prepared.addresses)
        return kernel

    @property
    def canonical(self) -> str:
        """The one spelling of this kernel: no spaces, needless brackets or keys at their default.

        >>> Kernel("(ptk: m=.50, l=0.4) + linear@0e1").canonical
        'ptk:m=0.5+linear@0'
        """
        return native.write_kernel(self._handle)

    @cached_property
    def factors(self) -> tuple[native.Factor, ...]:
        """The named kernels, in the order of the specification."""
        return tuple(native.factors(self._handle))

    @property
    def uses_trees(self) -> bool:
        return any(factor.reads_trees for factor in self.factors)

    @property
    def uses_fragments(self) -> bool:
        return any(factor.lists_fragments for factor in self.factors)

    @property
    def is_explicit(self) -> bool:
        """Whether its features can be listed, so that an SVM needs no kernel rows."""
        return native.is_explicit(self._handle)

    @property
    def uses_vectors(self) -> bool:
        return not all(factor.reads_trees for factor in self.factors)

    @property
    def uses_word_vectors(self) -> bool:
        return any(factor.reads_word_vectors for factor in self.factors)

    def gram(self, X: Iterable[Item], Y: Iterable[Item] | None = None) -> NDArray[np.float64]:
        """The matrix of K(x, y), in double precision. Without `Y`, it is `X` against itself."""
        rows = self.prepare(X)
        if Y is None:
            return rows.columns().square()
        return self.prepare(Y).comparable(rows).columns().rows(rows)

    def prepare(self, items: Iterable[Item]) -> Prepared:
        """Parse and normalise examples once, for any number of rows. Equal ones share memory."""
        if is_one_item(items):
            raise TypeError("expected a list of trees or examples, but found a single one")
        threads = min(self.threads or usable_cores(), 1024)
        examples = list(map(as_example, items))
        first_of: dict[object, int] = {}
        firsts = [first_of.setdefault(_content(each), n) for n, each in enumerate(examples)]

        def place(numbers: Sequence[int], at: int) -> str:
            return examples[numbers[at]].place or f"example {numbers[at]} (counted from 0)"

        addresses = np.zeros(len(examples), np.uintp)
        owners = []
        projections: dict[str, str] = {}
        # Each call is short, so that Ctrl-C is answered between two.
        for numbers in batches(
            first_of.values(), _NODE_PAIRS_PER_CALL, lambda n: self._work(examples[n])
        ):
            batch = [examples[number] for number in numbers]
            for checksum, source in projections_of(batch).items():
                projections.setdefault(checksum, source)
            require_one_projection(projections)
            parts = [(example.trees, example.vectors) for example in batch]
            create = partial(
                native.create_examples, self._handle, parts, threads, partial(place, numbers)
            )
            addresses[numbers], owner = with_tables(create, batch, self._word_space)
            owners.append(owner)
        shared = addresses[firsts]
        return Prepared(self.spec, threads, self._handle, shared, tuple(owners), projections)

    def _work(self, example: Example) -> int:
        """What preparing it costs, in pairs of nodes. A norm can take all of a tree's pairs."""
        pairs = _NODE_PAIRS_PER_CALL // _EXAMPLES_PER_CALL
        for tree in example.trees:
            pairs += tree.count("(") ** 2 if self._compares_nodes else len(tree)
        return pairs

    @cached_property
    def _compares_nodes(self) -> bool:
        return any(each.reads_trees and not each.lists_fragments for each in self.factors)

    def shares(self, item: Item, support: Prepared, weights: ArrayLike) -> Shares:
        """Split the sum of `weights[i] * K(item, support[i])` so that the parts add up.

        The factors of a product share its value equally.
        """
        support.require_kernel(self.spec)
        weights = np.ascontiguousarray(weights, np.float64)
        if weights.shape != (len(support),):
            raise ValueError(
                f"expected {len(support)} weights, but found the shape {weights.shape}"
            )
        example = as_example(item)
        prepared = self.prepare([example])
        sizes = [len(native.tree_nodes(tree, example.place)) for tree in example.trees]
        indices = [each.tolist() for each, _ in read_vectors(example)]
        split = native.split(
            self._handle,
            prepared.addresses,
            support.addresses,
            weights,
            node_count=sum(sizes),
            feature_count=sum(map(len, indices)),
        )
        nodes, fragments = [], []
        root = 0
        for tree, size in zip(example.trees, sizes, strict=True):
            nodes.append(split.nodes[root : root + size])
            shares = (
                split.fragments[split.fragments["root"] == root] if size else split.fragments[:0]
            )
            fragments.append(self._spread_fragments(tree, shares, nodes[-1]))
            root += size
        values = iter(split.features.tolist())
        features = [{index: next(values) for index in vector} for vector in indices]
        return Shares(
            nodes, features, split.rest, split.factor_weights, split.word_matches, fragments
        )

    def _spread_fragments(
        self, tree: str, shares: NDArray[np.void], nodes: NDArray[np.float64]
    ) -> dict[int, float]:
        """Add a tree's shares to the roots of their occurrences, and total them by fingerprint."""
        totals: dict[int, float] = defaultdict(float)
        for factor in np.unique(shares["factor"]).tolist():
            of_factor = shares[shares["factor"] == factor]
            listed = Fragments(tree, self.spec, factor=factor)
            distinct, numbers, counts = np.unique(
                listed.fingerprints, return_inverse=True, return_counts=True
            )
            places = np.searchsorted(distinct, of_factor["fingerprint"])
            values = np.bincount(places, of_factor["value"], len(distinct))
            np.add.at(nodes, listed.roots, (values / counts)[numbers])
            for fingerprint, value in of_factor[["fingerprint", "value"]].tolist():
                totals[fingerprint] += value
        return dict(totals)


def with_defaults(spec: str, defaults: Mapping[str, float]) -> str:
    """The canonical form of `spec` under SVM-light's `-d`, `-g`, `-s` and `-r`.

    >>> with_defaults("poly@0e1 + rbf:g=3", {"d": 2, "g": 0.5, "s": 1, "r": 1})
    'poly@0:d=2+rbf:g=3'
    """
    return native.write_kernel(native.create_kernel(spec, [defaults[key] for key in "dgsr"]))


def _content(example: Example) -> object:
    """What equal examples have in common. Their own table gives the meaning of any references."""
    return example.trees, example.vectors, example.notes.tables[:1] if example.notes else ()


def _kernel_with(
    spec: str, threads: int | None, word_space: VectorTable | None, collection: Sequence[Item]
) -> Kernel:
    """The kernel with all that its specification does not say."""
    kernel = Kernel(spec, threads)
    kernel._word_space = word_space
    return kernel._with_idf(collection, kernel.prepare(collection)) if collection else kernel
