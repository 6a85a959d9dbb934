"""Which table gives each example its word vectors."""

import warnings
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from svmtk_bridge import native
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Example
from svmtk_bridge.examples.kelp import has_word_space
from svmtk_bridge.examples.references import referred_rows
from svmtk_bridge.vectors.table import VectorTable

_Result = TypeVar("_Result")
Handles = list[native.Handle | None]


def with_tables(
    work: Callable[[Handles], _Result],
    examples: Sequence[Example],
    word_space: VectorTable | None = None,
) -> _Result:
    """Do the work with each example's own table, and only if that fails search the others."""
    notes = {id(each.notes): each.notes for each in examples if each.notes}
    firsts = {key: each.tables[0] for key, each in notes.items() if each.tables}
    handles = {key: table.handle for key, table in firsts.items() if table.exists}
    lent = word_space.handle if word_space else None
    try:
        return work([lent or handles.get(id(each.notes)) for each in examples])
    except InputError:
        if not (blocks := referred_rows(examples)):
            raise
    return work([VectorTable.of(blocks).handle] * len(examples))


def note_unread_word_space(factors: Sequence[native.Factor], examples: Sequence[Example]) -> None:
    if all(factor.keys.get("sim") != "kelp" for factor in factors) and has_word_space(examples):
        warnings.warn("the word space is not used; only sptk:sim=kelp reads it", stacklevel=3)


def read_vectors(example: Example) -> list[tuple[NDArray[np.uint64], NDArray[np.float64]]]:
    """The indices and the values of each of its vectors, the pooled ones too."""
    return with_tables(
        lambda tables: [native.read_vector(v, tables[0], example.place) for v in example.vectors],
        [example],
    )
