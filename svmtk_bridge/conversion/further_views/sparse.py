"""The further views that are made of words, and whose indices have names."""

from collections.abc import Sequence
from typing import ClassVar, Self

from svmtk_bridge.batching import batches
from svmtk_bridge.conversion.further_views.view import FurtherView, Subject, by_sentence
from svmtk_bridge.conversion.hashing import hashed_vectors, names_by_index
from svmtk_bridge.conversion.term_weights import Analyser, TermWeights, term_names
from svmtk_bridge.conversion.word_vectors import VectorRows, WordVectors
from svmtk_bridge.tasks.relation_context import Context

_HASHED_AT_ONCE = 100
"""A sentence may have thousands of pairs, whose names take far more memory than their vectors."""


class _Terms(FurtherView):
    analyser: ClassVar[Analyser]
    prefix: ClassVar[str]

    def __init__(self, weights: TermWeights) -> None:
        self._weights = weights

    @classmethod
    def fit(cls, subjects: Sequence[Subject], vectors: WordVectors | None) -> Self:
        return cls(TermWeights.fit(cls.analyser, [each.sentence.text for each in subjects]))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(TermWeights.from_bytes(cls.analyser, data))

    def __bytes__(self) -> bytes:
        return bytes(self._weights)

    def vectors(
        self, subjects: Sequence[Subject], vectors: WordVectors | None, rows: VectorRows
    ) -> list[str]:
        return self._weights.vectors([each.sentence.text for each in subjects])

    @classmethod
    def names(cls, subject: Subject) -> dict[int, list[str]]:
        terms = term_names(cls.analyser, subject.sentence.text)
        return {index: [f'{cls.prefix}="{term}"' for term in terms[index]] for index in terms}


class Words(_Terms):
    analyser: ClassVar = {"ngram_range": (1, 2)}
    prefix = "words"


class Characters(_Terms):
    analyser: ClassVar = {"analyzer": "char_wb", "ngram_range": (2, 5)}
    prefix = "characters"


class RelationContext(FurtherView):
    """Its features are hashed, so there is nothing to fit."""

    @classmethod
    def fit(cls, subjects: Sequence[Subject], vectors: WordVectors | None) -> Self:
        return cls()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls()

    def __bytes__(self) -> bytes:
        return b""

    def vectors(
        self, subjects: Sequence[Subject], vectors: WordVectors | None, rows: VectorRows
    ) -> list[str]:
        texts = []
        for sentence, members in by_sentence(subjects):
            context = Context(sentence)
            for some in batches(members, _HASHED_AT_ONCE):
                texts += hashed_vectors([context.features(*each.spans) for each in some])
        return texts

    @classmethod
    def names(cls, subject: Subject) -> dict[int, list[str]]:
        return names_by_index(Context(subject.sentence).features(*subject.spans))
