"""From long vectors to short ones: standardised, projected by PCA, and of unit length."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from svmtk_bridge.identity import checksum_name
from svmtk_bridge.vectors.table import Block, row_id
from svmtk_bridge.vectors.words import Matrix, unit


@dataclass(frozen=True, eq=False)
class Projection:
    matrix: NDArray[np.float32]
    """A row for each new dimension: its weights, and then its offset."""

    @classmethod
    def fit(cls, words: Matrix, dimensions: int) -> "Projection":
        """The first principal components of these vectors."""
        mean = words.mean(axis=0, dtype=np.float64)
        covariance = np.zeros((len(mean), len(mean)))
        # Threads change the last digits, and with few words even which axes are found.
        with threadpool_limits(1, "blas"):
            for part in np.array_split(words, len(words) // 4096 + 1):
                centred = part - mean
                covariance += centred.T @ centred / len(words)
            spread = np.sqrt(covariance.diagonal())
            spread = np.where(spread > 1e-6, spread, 1)
            _, axes = np.linalg.eigh(covariance / np.outer(spread, spread))
        weights = axes[:, ::-1][:, :dimensions].T / spread
        return cls(np.column_stack([weights, -weights @ mean]).astype("<f4"))

    def __call__(self, words: Matrix) -> NDArray[np.float16]:
        """Words without a vector stay without."""
        projected = words @ self._weights + self.matrix[:, -1]
        return unit(projected * words.any(axis=1, keepdims=True)).astype("<f2")

    @cached_property
    def _weights(self) -> NDArray[np.float64]:
        """In double precision, so that the order of the sums does not show in a vector's id."""
        return np.ascontiguousarray(self.matrix[:, :-1].T, np.float64)

    @cached_property
    def checksum(self) -> str:
        return checksum_name(hashlib.sha256(self.matrix.tobytes()).hexdigest())

    def block(self) -> Block:
        """How a table holds it."""
        ids = np.array([row_id(row) for row in self.matrix], np.uint64)
        return Block(ids, self.matrix, self.checksum)
