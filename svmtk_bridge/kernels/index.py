"""A collection that is prepared once, for many queries."""

from collections.abc import Iterable
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

from svmtk_bridge.arrays import Floats
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.kernels.items import Item, is_one_item
from svmtk_bridge.kernels.kernel import Kernel
from svmtk_bridge.kernels.neighbours import Matches, nearest, nearest_expanded
from svmtk_bridge.kernels.prepared import Columns, Prepared


class _Search(NamedTuple):
    """Columns, and the kernel that prepares queries for them."""

    kernel: Kernel
    columns: Columns


class KernelIndex:
    """The columns of a kernel matrix, so that a query costs only its own row.

    Parameters
    ----------
    kernel : A `Kernel`, or its specification.
    items : The collection, as trees or `Example`s.

    >>> KernelIndex("sst", ["(A (b))", "(C (d))"]).gram(["(C (d))"])
    array([[0., 1.]])
    """

    def __init__(self, kernel: Kernel | str, items: Iterable[Item]) -> None:
        self.kernel = kernel if isinstance(kernel, Kernel) else Kernel(kernel)
        self._examples: Any = items if is_one_item(items) else list(items)
        # Preparing refuses bad examples at once. The first search takes them from here.
        self._unused: Prepared | None = self.kernel.prepare(self._examples)

    def __len__(self) -> int:
        return len(self._examples)

    def __reduce__(self) -> tuple[Any, ...]:
        return KernelIndex, (self.kernel, self._examples)

    def gram(self, X: Iterable[Item]) -> Floats:
        """The kernel values of queries with the collection, as `Kernel.gram(X, items)`.

        Parameters
        ----------
        X : The queries, each of which gets a row.
        """
        return self._plain.columns.rows(self.kernel.prepare(X))

    def similar(
        self,
        queries: Iterable[Item] | None = None,
        top: int = 10,
        *,
        idf: bool = True,
        expand: int = 0,
    ) -> Matches:
        """Find each query's best matches, without ever holding the whole matrix.

        Parameters
        ----------
        queries : Trees or `Example`s. By default, each item is compared with the others.
        top : How many matches to keep for a query. A smaller collection gives all it has.
        idf : Whether the kernel `fragments` weights each fragment by its rarity in the collection.
        expand : If above 0, compare each example together with so many of its nearest neighbours.
            That finds more of a kind, such as programs for one task, and takes longer.

        Returns
        -------
        The arrays `positions`, counted from 0, and `scores`, with a row for each query.
        The best match comes first, and of equal ones the earlier.

        >>> index = KernelIndex("fragments", ["(A (b)(c))", "(X (y))", "(A (b)(d))"])
        >>> index.similar(top=1).positions.tolist()
        [[2], [0], [0]]
        """
        for name, value, least in (("top", top, 1), ("expand", expand, 0)):
            if not isinstance(value, Integral) or value < least:
                raise InputError(
                    f"{parameter(name)} is {value!r}; give a whole number from {least}"
                )
        search = self._search(idf)
        prepared = None if queries is None else search.kernel.prepare(queries)
        if expand:
            return nearest_expanded(search.columns, prepared, top, expand)
        return nearest(search.columns, prepared, top)

    def search_kernel(self, *, idf: bool = True) -> Kernel:
        """The kernel whose values are the scores of `similar`, with its weights if it has any."""
        return self._search(idf).kernel

    def _search(self, idf: bool) -> _Search:
        return self._weighted if idf and self.kernel.uses_fragments else self._plain

    @cached_property
    def _plain(self) -> _Search:
        return _Search(self.kernel, self._take_prepared().columns())

    @cached_property
    def _weighted(self) -> _Search:
        kernel = self.kernel._with_idf(self._examples, self._take_prepared())
        return _Search(kernel, kernel.prepare(self._examples).columns())

    def _take_prepared(self) -> Prepared:
        prepared, self._unused = self._unused, None
        return self.kernel.prepare(self._examples) if prepared is None else prepared
