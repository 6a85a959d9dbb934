"""A collection that is prepared once, for many queries."""

from collections.abc import Iterable
from typing import Any

from svmtk_bridge.arrays import Floats
from svmtk_bridge.kernels.items import Item, is_one_item
from svmtk_bridge.kernels.kernel import Kernel


class KernelIndex:
    """The columns of a kernel matrix, so that a query costs only its own row.

    >>> KernelIndex("sst", ["(A (b))", "(C (d))"]).gram(["(C (d))"])
    array([[0., 1.]])
    """

    def __init__(self, kernel: Kernel | str, items: Iterable[Item]) -> None:
        self.kernel = kernel if isinstance(kernel, Kernel) else Kernel(kernel)
        self._examples: Any = items if is_one_item(items) else list(items)
        self._columns = self.kernel.prepare(self._examples).columns()

    def __len__(self) -> int:
        return len(self._columns)

    def __reduce__(self) -> tuple[Any, ...]:
        return KernelIndex, (self.kernel, self._examples)

    def gram(self, X: Iterable[Item]) -> Floats:
        """As `Kernel.gram(X, items)`."""
        return self._columns.rows(self.kernel.prepare(X).comparable(self._columns.examples))
