"""Which documents train and which are scored. A document is never divided."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svmtk_bridge.arrays import Indices
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples import Example

DEFAULT_FOLDS = 5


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


def fold_numbers(examples: Sequence[Example], labels: Indices, count: int) -> Indices:
    """Each example's fold. A `qid` or else a document stays whole; classes are spread evenly."""
    if not isinstance(count, int | np.integer) or count < 2:
        raise InputError(f"{parameter('folds')} is {count!r}; give a whole number from 2 up")
    ids = [each.sentence_id if each.qid is None else (f"qid:{each.qid}", "") for each in examples]
    units = [document or f" {position}" for position, (document, _) in enumerate(ids)]
    if len(set(units)) == 1:
        units = [sentence or f" {position}" for position, (_, sentence) in enumerate(ids)]
        warnings.warn("the examples are of one document, so the folds divide it", stacklevel=3)
    numbers = {unit: number for number, unit in enumerate(sorted(set(units)))}
    if len(numbers) < 2:
        raise InputError("cross-validation needs at least two sentences")
    if len(numbers) < count:
        warnings.warn(f"there are only enough documents for {len(numbers)} folds", stacklevel=3)
    owners = np.array([numbers[unit] for unit in units])
    highest = np.full(len(numbers), labels.min())
    np.maximum.at(highest, owners, labels)
    order = sorted(shuffled(range(len(numbers)), 0, "tuning", 0), key=highest.tolist().__getitem__)
    return np.asarray(np.argsort(order)[owners] % count)


def reduced(split: Split, percent: float, seed: int, repeat: int) -> Split:
    """The split with a share of its training documents. A larger share includes the smaller."""
    order = shuffled(split.train, seed, "learning curve", repeat)
    return Split(tuple(sorted(order[: max(1, round(len(order) * percent / 100))])), split.test)
