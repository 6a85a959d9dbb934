"""What gives words their vectors."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from svmtk_bridge.corpora.document import Sentence

Matrix = NDArray[np.floating]
"""A row for each word. A word without a vector has zeros."""


class Source(Protocol):
    @property
    def name(self) -> str:
        """What opens it again from any folder."""

    @property
    def revision(self) -> str:
        """A commit or a checksum, which changes whenever the vectors do."""

    @property
    def layer(self) -> int | None: ...

    def prefetch(self, sentences: Sequence[Sentence]) -> None:
        """Do at once whatever is slower sentence by sentence."""

    def of(self, sentence: Sentence) -> Matrix:
        """The vectors of the sentence's words, of unit length."""


def unit(rows: ArrayLike) -> NDArray[np.float32]:
    """Each row scaled to unit length. Zeros stay."""
    matrix = np.asarray(rows, np.float64)
    lengths = np.linalg.norm(matrix, axis=-1, keepdims=True)
    return np.asarray(matrix / np.where(lengths > 0, lengths, 1), np.float32)
