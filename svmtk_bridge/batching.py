"""Long streams in batches, so that memory does not grow with their length."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")


def batches(
    items: Iterable[_Item], size: int, weight: Callable[[_Item], int] | None = None
) -> Iterator[list[_Item]]:
    """The items in lists. Each ends once its weights add up to `size`; by default they are 1.

    >>> list(batches("abcde", 2)), list(batches(["abc", "d", "e"], 2, len))
    ([['a', 'b'], ['c', 'd'], ['e']], [['abc'], ['d', 'e']])
    """
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += weight(item) if weight else 1
        if total >= size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
