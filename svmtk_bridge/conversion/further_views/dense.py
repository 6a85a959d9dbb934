"""The further views that are made of word vectors, or of an encoder's other outputs."""

from abc import abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np

from svmtk_bridge.conversion.further_views.view import FurtherView, Subject, by_sentence
from svmtk_bridge.conversion.word_vectors import VectorRows, WordVectors, fitting_sample
from svmtk_bridge.vectors.encoder import Encoder
from svmtk_bridge.vectors.projection import Projection
from svmtk_bridge.vectors.words import Matrix, VectorSource, unit

_MOST_FITTED = 5000
"""So many examples give a mean and a spread well enough."""
_LOWER_DIMENSIONS = 256


class _Standardised(FurtherView):
    """One vector, standardised. Unscaled, a few of its dimensions drown all others."""

    def __init__(self, mean: Matrix, spread: Matrix) -> None:
        self._mean, self._spread = mean.astype("<f4"), spread.astype("<f4")

    @staticmethod
    @abstractmethod
    def encoded(subject: Subject, source: VectorSource) -> Matrix: ...

    @classmethod
    def _matrix(cls, subjects: Sequence[Subject], vectors: WordVectors | None) -> Matrix:
        assert vectors
        return np.array([cls.encoded(each, vectors.source) for each in subjects], np.float64)

    @classmethod
    def fit(cls, subjects: Sequence[Subject], vectors: WordVectors | None) -> Self:
        matrix = cls._matrix(subjects[:: len(subjects) // _MOST_FITTED + 1], vectors)
        spread = matrix.std(axis=0)
        # A dimension that hardly varies in training must not swell in other texts.
        return cls(matrix.mean(axis=0), np.maximum(spread, max(spread.mean() / 10, 1e-6)))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        mean, spread = np.frombuffer(data, "<f4").reshape(2, -1)
        return cls(mean, spread)

    def __bytes__(self) -> bytes:
        return self._mean.tobytes() + self._spread.tobytes()

    def vectors(
        self, subjects: Sequence[Subject], vectors: WordVectors | None, rows: VectorRows
    ) -> list[str]:
        standardised = unit((self._matrix(subjects, vectors) - self._mean) / self._spread)
        return [rows.add_dense(row) for row in standardised.astype("<f2")]


class TextVector(_Standardised):
    @staticmethod
    def encoded(subject: Subject, source: VectorSource) -> Matrix:
        assert isinstance(source, Encoder)
        return source.text_vector(subject.sentence)


class Attention(_Standardised):
    @staticmethod
    def encoded(subject: Subject, source: VectorSource) -> Matrix:
        """Most shares of attention are tiny, and the root spreads them out."""
        assert isinstance(source, Encoder)
        return np.sqrt(source.attention(subject.sentence, *subject.spans).astype(np.float64))


class FirstText(_Standardised):
    @staticmethod
    def encoded(subject: Subject, source: VectorSource) -> Matrix:
        start, end = subject.spans[0]
        return unit(source.of(subject.sentence)[start:end].sum(axis=0, dtype=np.float64))


class SentenceVector(_Standardised):
    @staticmethod
    def encoded(subject: Subject, source: VectorSource) -> Matrix:
        return unit(source.of(subject.sentence).sum(axis=0, dtype=np.float64))

    def vectors(
        self, subjects: Sequence[Subject], vectors: WordVectors | None, rows: VectorRows
    ) -> list[str]:
        texts = []
        for _, members in by_sentence(subjects):
            texts += super().vectors(members[:1], vectors, rows) * len(members)
        return texts


class LowerLayer(FurtherView):
    """Pools of the lower layer's word vectors: each span, and the words between two spans."""

    def __init__(self, projection: Projection) -> None:
        self._projection = projection

    @classmethod
    def fit(cls, subjects: Sequence[Subject], vectors: WordVectors | None) -> Self:
        assert vectors and isinstance(vectors.source, Encoder)
        sample = fitting_sample([sentence for sentence, _ in by_sentence(subjects)])
        words = np.concatenate([vectors.source.lower_vectors(each) for each in sample])
        return cls(Projection.fit(words[words.any(axis=1)], _LOWER_DIMENSIONS))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        numbers = np.frombuffer(data, "<f4")
        return cls(Projection(numbers[1:].reshape(int(numbers[0]), -1)))

    def __bytes__(self) -> bytes:
        matrix = self._projection.matrix
        return np.append(len(matrix), matrix).astype("<f4").tobytes()

    def vectors(
        self, subjects: Sequence[Subject], vectors: WordVectors | None, rows: VectorRows
    ) -> list[str]:
        assert vectors and isinstance(vectors.source, Encoder)
        texts = []
        for sentence, members in by_sentence(subjects):
            word_vectors = self._projection(vectors.source.lower_vectors(sentence))
            for subject in members:
                pools = [range(start, end) for start, end in subject.spans]
                for (_, end), (start, _) in pairwise(sorted(subject.spans)):
                    pools.append(range(end, start))
                texts.append(rows.add_pools(word_vectors, pools))
        return texts
