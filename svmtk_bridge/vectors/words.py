"""What gives words their vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from svmtk_bridge.corpora.document import Sentence

if TYPE_CHECKING:
    from svmtk_bridge.cluster import Cluster

Matrix = NDArray[np.floating]
"""A row for each word. A word without a vector has zeros."""


@dataclass(frozen=True)
class Wants:
    """What an encoder is to compute beside its words' vectors, in the same pass.

    Parameters
    ----------
    text : A vector of the whole sentence. It needs all of the encoder's layers.
    attention : The attention between the sentence's mentions.
    lower : The words' vectors in the layer that is half as high, rounded down.
    """

    text: bool = False
    attention: bool = False
    lower: bool = False


ONLY_WORDS = Wants()


class VectorSource(Protocol):
    """Static vectors, or an encoder. A recipe records its five properties."""

    @property
    def name(self) -> str:
        """What opens it again from any folder."""

    @property
    def revision(self) -> str:
        """A commit or a checksum, which changes whenever the vectors do."""

    @property
    def fingerprint(self) -> str | None:
        """A checksum that an encoder shares with its copies, however they were saved."""

    @property
    def layer(self) -> int | None:
        """The layer of an encoder whose states are the words' vectors."""

    @property
    def precision(self) -> str | None:
        """The numbers that an encoder computes with."""

    def prefetch(self, sentences: Sequence[Sentence], cluster: "Cluster | None" = None) -> None:
        """Do at once whatever is slower sentence by sentence, on the cluster if there is one."""

    def of(self, sentence: Sentence) -> Matrix:
        """The vectors of the sentence's words, of unit length."""


def unit(rows: ArrayLike) -> NDArray[np.float32]:
    """Each row scaled to unit length. Zeros stay."""
    matrix = np.asarray(rows, np.float64)
    lengths = np.linalg.norm(matrix, axis=-1, keepdims=True)
    return np.asarray(matrix / np.where(lengths > 0, lengths, 1), np.float32)
