"""What every further view can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, Self

from svmtk_bridge.conversion.word_vectors import VectorRows, WordVectors
from svmtk_bridge.corpora.document import Range, Sentence


class Subject(NamedTuple):
    """What one example is about."""

    sentence: Sentence
    spans: Sequence[Range]


class FurtherView(ABC):
    @classmethod
    @abstractmethod
    def fit(cls, subjects: Sequence[Subject], vectors: WordVectors | None) -> Self: ...

    @classmethod
    @abstractmethod
    def from_bytes(cls, data: bytes) -> Self:
        """The inverse of `bytes`. Other data raises ValueError."""

    @abstractmethod
    def __bytes__(self) -> bytes: ...

    @abstractmethod
    def vectors(
        self, subjects: Sequence[Subject], vectors: WordVectors | None, rows: VectorRows
    ) -> list[str]:
        """A vector for each subject. Dense ones refer to the `rows`."""

    @classmethod
    def names(cls, subject: Subject) -> dict[int, list[str]]:
        """What the indices of a subject's vector stand for, if they stand for anything alone."""
        return {}


def by_sentence(subjects: Sequence[Subject]) -> Iterator[tuple[Sentence, list[Subject]]]:
    """Each sentence with its subjects, so that what they share is made once."""
    for _, run in groupby(subjects, lambda subject: id(subject.sentence)):
        members = list(run)
        yield members[0].sentence, members
