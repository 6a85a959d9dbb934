"""Which documents train and which are scored. A document is never divided."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Split:
    """The numbers of documents, in ascending order."""

    train: tuple[int, ...]
    test: tuple[int, ...]


def shuffled(documents: Sequence[int], seed: int, purpose: str, repeat: int) -> list[int]:
    """An order of its own for each seed, purpose and repeat."""
    # NumPy keeps this generator's stream in every release.
    random = np.random.RandomState([seed, repeat, *purpose.encode()])
    return [documents[i] for i in random.permutation(len(documents))]


def folds(order: Sequence[int], count: int) -> list[Split]:
    """Deal the documents out in turn."""
    hands = [set(order[start::count]) for start in range(count)]
    return [Split(tuple(sorted(set(order) - hand)), tuple(sorted(hand))) for hand in hands]


def reduced(split: Split, percent: float, seed: int, repeat: int) -> Split:
    """The split with a share of its training documents. A larger share includes the smaller."""
    order = shuffled(split.train, seed, "learning curve", repeat)
    return Split(tuple(sorted(order[: max(1, round(len(order) * percent / 100))])), split.test)
