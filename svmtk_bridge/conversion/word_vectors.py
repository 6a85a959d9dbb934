"""The word vectors of a converter: their source, and the projection that was fitted on them."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from svmtk_bridge import native
from svmtk_bridge.cluster import Cluster
from svmtk_bridge.conversion.batch import Batch
from svmtk_bridge.conversion.recipe import Recipe
from svmtk_bridge.corpora.document import Sentence
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.files import StrPath
from svmtk_bridge.tasks.views import ATTENTION, LOWER_LAYER, OF_ENCODERS, TEXT_VECTOR
from svmtk_bridge.vectors.encoder import FASTEST, Encoder
from svmtk_bridge.vectors.projection import Projection
from svmtk_bridge.vectors.sources import open_source
from svmtk_bridge.vectors.table import Block, Tables, VectorTable, missing_rows, noted, row_id
from svmtk_bridge.vectors.words import Matrix, VectorSource, Wants, unit

DIMENSIONS = 128
_SENTENCES_FITTED = 2500
_LEAST_COVERAGE = 0.05


class Coverage(NamedTuple):
    """How many words found a vector in a table of words. Numbers and marks do not count."""

    found: int
    words: int


@dataclass(frozen=True)
class WordVectors:
    source: VectorSource
    projection: Projection

    def of(self, sentence: Sentence) -> Matrix:
        return self.projection(self.source.of(sentence))

    def describe(self, recipe: Recipe) -> Recipe:
        """The recipe, with all that identifies these vectors filled in."""
        views = recipe.views or ()
        if not isinstance(self.source, Encoder):
            views = tuple(name for name in views if name not in OF_ENCODERS)
        return replace(
            recipe,
            views=views,
            vectors=self.source.name,
            revision=self.source.revision,
            fingerprint=self.source.fingerprint,
            layer=self.source.layer,
            precision=self.source.precision,
            dimensions=len(self.projection.matrix),
            projection=self.projection.checksum,
        )

    def table(self) -> VectorTable:
        """The table in which example files and models store the projection."""
        return VectorTable.of([self.projection.block()])

    def coverage(self, sentences: Iterable[Sentence]) -> Coverage | None:
        return _coverage(self.source, sentences)


def fit_vectors(
    recipe: Recipe,
    sentences: Sequence[Sentence],
    source: VectorSource | None = None,
    cluster: Cluster | None = None,
) -> WordVectors:
    """Open the recipe's vectors, and fit their projection on the words of these sentences."""
    if recipe.projection is not None:
        raise InputError(
            f"this recipe's word vectors need the projection of an earlier conversion; "
            f"give its examples or model as {parameter('like')}"
        )
    if source is None:
        source = _open(recipe, recipe.precision or FASTEST)
    if source.layer is None:
        _refuse_options_of_encoders(recipe, source.name)
    if not sentences:
        raise InputError(f"no sentence of the input has {recipe.rules.wanted()}")
    source.prefetch(sentences[:1], cluster)
    size = source.of(sentences[0]).shape[1]
    dimensions = recipe.dimensions or min(DIMENSIONS, size)
    if dimensions > size:
        raise InputError(
            f"{parameter('dimensions', dimensions)}: the vectors of {source.name} have only {size}"
        )
    source.prefetch(sentences, cluster)
    sample = fitting_sample(sentences)
    words = np.concatenate([source.of(sentence).astype(np.float16) for sentence in sample])
    words = words[words.any(axis=1)]
    coverage = _coverage(source, sample)
    has_different_vectors = (words[1:] != words[:1]).any()
    covers_too_few = coverage and coverage.found < _LEAST_COVERAGE * coverage.words
    if covers_too_few or not has_different_vectors:
        count = f"only {coverage.found:,} of {coverage.words:,}" if coverage else "fewer than two"
        raise InputError(
            f"{source.name} has vectors for {count} words of the input; check that it is of the "
            f"input's language, and that its keys are plain words"
        )
    return WordVectors(source, Projection.fit(words, dimensions))


def _refuse_options_of_encoders(recipe: Recipe, table: str) -> None:
    """The default views are no choice, and `describe` leaves out those that need an encoder."""
    chosen = [parameter(key) for key in ("layer", "precision") if getattr(recipe, key)]
    if recipe.views != recipe.rules.further_views:
        chosen += [f"the view {name}" for name in recipe.views or () if name in OF_ENCODERS]
    if chosen:
        raise InputError(f"{chosen[0]} is for encoders, and {table} has no layers")


def fitting_sample(sentences: Sequence[Sentence]) -> Sequence[Sentence]:
    """As many of the sentences as a projection needs, evenly spread."""
    return sentences[:: math.ceil(len(sentences) / _SENTENCES_FITTED)]


def stored_vectors(recipe: Recipe, tables: Tables, moved: StrPath | None) -> WordVectors | None:
    """The vectors of earlier examples or a model. `moved` says where their source lies today."""
    name = None if moved is None else os.fspath(moved)
    if recipe.vectors is None or recipe.projection is None:
        if name is not None:
            raise InputError(
                f"{parameter('vectors', name)}: the training examples were made without "
                f"word vectors, so these must be too"
            )
        return None
    block = noted(tables, recipe.projection)
    if block is None:
        raise missing_rows(tables, "the recipe", "the projection of its word vectors")
    return WordVectors(_open(recipe, recipe.precision, name), Projection(block.rows.astype("<f4")))


def _open(recipe: Recipe, precision: str | None, moved: str | None = None) -> VectorSource:
    views = recipe.views or ()
    source = open_source(
        str(recipe.vectors),
        recipe.layer,
        recipe.revision,
        precision,
        fingerprint=recipe.fingerprint,
        moved=moved,
        wants=Wants(
            text=TEXT_VECTOR in views, attention=ATTENTION in views, lower=LOWER_LAYER in views
        ),
    )
    if recipe.revision not in (None, source.revision):
        raise InputError(
            f"the word vectors {source.name} (revision {source.revision}) are not those of the "
            f"training examples, {recipe.vectors} (revision {recipe.revision}); use those, or "
            f"convert and train again"
        )
    return source


def _coverage(source: VectorSource, sentences: Iterable[Sentence]) -> Coverage | None:
    """None for an encoder, which makes a vector of any word."""
    if source.layer is not None:
        return None
    found = words = 0
    for sentence in sentences:
        is_word = [any(map(str.isalpha, token.form)) for token in sentence.tokens]
        found += int(source.of(sentence)[is_word].any(axis=1).sum())
        words += sum(is_word)
    return Coverage(found, words)


class VectorRows:
    """The rows that one batch of examples refers to, by their ids."""

    def __init__(self) -> None:
        self._rows: dict[int, Matrix] = {}

    def add_words(self, word_vectors: Matrix) -> tuple[str, ...]:
        """The id of each word's vector, which is empty for a word that has none."""
        return tuple(self._add(row) if row.any() else "" for row in word_vectors)

    def add_pools(self, word_vectors: Matrix, pools: Iterable[Sequence[int]]) -> str:
        """A dense vector that joins each pool's mean, of unit length."""
        return " ".join([self.add_dense(_mean(word_vectors, pool)) for pool in pools])

    def add_dense(self, row: Matrix) -> str:
        """The vector that is this one row."""
        return f"@{self._add(row)}"

    def table(self, batch: Batch) -> VectorTable:
        """The rows that the batch's examples refer to. A tree need not show all words."""
        texts = [text for trees in batch.trees for text in trees]
        texts += [text for vectors in batch.vectors for text in vectors[1:]]
        ids_by_size = defaultdict(list)
        for each in np.unique(native.references(texts)).tolist():
            ids_by_size[len(self._rows[each])].append(each)
        return VectorTable.of(
            Block(np.array(ids, np.uint64), np.stack([self._rows[each] for each in ids]))
            for ids in ids_by_size.values()
        )

    def _add(self, row: Matrix) -> str:
        key = row_id(row)
        self._rows[key] = row
        return f"{key:016x}"


def _mean(word_vectors: Matrix, pool: Sequence[int]) -> Matrix:
    if len(pool) == 1:
        return np.asarray(word_vectors[pool[0]])
    return unit(word_vectors[list(pool)].sum(axis=0, dtype=np.float64)).astype("<f2")
