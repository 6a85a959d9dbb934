"""The vectors of a recipe: their source, with the projection that was fitted on training words."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from svmtk_bridge import native
from svmtk_bridge.conversion.recipe import Recipe, recipe_like
from svmtk_bridge.corpora.document import Document, Sentence
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples import Notes
from svmtk_bridge.files import StrPath
from svmtk_bridge.trees.tree import VECTOR
from svmtk_bridge.trees.words import composed
from svmtk_bridge.vectors.projection import Projection
from svmtk_bridge.vectors.sources import open_source
from svmtk_bridge.vectors.table import Block, VectorTable, missing_rows, noted, row_id, table_stream
from svmtk_bridge.vectors.words import Matrix, Source, unit

DIMENSIONS = 128
_SENTENCES_FITTED = 2500


@dataclass(frozen=True)
class WordVectors:
    recipe: Recipe
    """With the source's revision and layer, and the projection's checksum."""
    source: Source
    projection: Projection

    def prefetch(self, documents: Iterable[Document]) -> None:
        """An encoder is several times faster on many sentences at once."""
        self.source.prefetch(_sentences(documents, self.recipe))

    def of(self, sentence: Sentence) -> Matrix:
        return self.projection(self.source.of(sentence))


def fit_vectors(recipe: Recipe, documents: Iterable[Document]) -> WordVectors | None:
    """Open the recipe's vectors, if it has any, and fit their projection on these documents."""
    if recipe.vectors is None:
        return None
    if recipe.projection is not None:
        raise InputError(
            f"this recipe's word vectors need the projection of an earlier conversion; "
            f"give its examples or model as {parameter('like')}"
        )
    source = open_source(recipe.vectors, recipe.layer, recipe.revision)
    if recipe.layer != source.layer and recipe.layer is not None:
        raise InputError(f"{parameter('layer')} is for encoders, and {source.name} has no layers")
    _require_revision(source, recipe)
    if not (sentences := _sentences(documents, recipe)):
        raise InputError(f"no sentence of the input has {recipe.rules.wanted()}")
    size = source.of(sentences[0]).shape[1]
    if (dimensions := recipe.dimensions or min(DIMENSIONS, size)) > size:
        raise InputError(
            f"{parameter('dimensions', dimensions)}: the vectors of {source.name} have only {size}"
        )
    source.prefetch(sentences)
    sample = sentences[:: -(-len(sentences) // _SENTENCES_FITTED)]
    words = np.concatenate([source.of(sentence).astype(np.float16) for sentence in sample])
    words = words[words.any(axis=1)]
    if not (words[1:] != words[:1]).any():
        raise InputError(
            f"{source.name} has vectors for fewer than two words of the input; "
            f"check that it is of the input's language"
        )
    projection = Projection.fit(words, dimensions)
    recipe = replace(
        recipe,
        vectors=source.name,
        revision=source.revision,
        layer=source.layer,
        dimensions=dimensions,
        projection=projection.checksum,
    )
    return WordVectors(recipe, source, projection)


def vectors_like(notes: Notes, moved: StrPath | None = None) -> WordVectors | None:
    """The vectors of earlier examples or a model. `moved` says where their source lies today."""
    recipe, name = recipe_like(notes), None if moved is None else os.fspath(moved)
    if recipe is None or recipe.vectors is None or recipe.projection is None:
        if name is not None:
            raise InputError(
                f"{parameter('vectors', name)}: the training examples were made without "
                f"word vectors, so these must be too"
            )
        return None
    if (block := noted(notes.tables, recipe.projection)) is None:
        raise missing_rows(notes.tables, "the recipe", "the projection of its word vectors")
    is_same = name in (None, recipe.vectors)
    source = open_source(name or recipe.vectors, recipe.layer, recipe.revision if is_same else None)
    _require_revision(source, recipe)
    return WordVectors(recipe, source, Projection(block.rows.astype("<f4")))


def _require_revision(source: Source, recipe: Recipe) -> None:
    if recipe.revision not in (None, source.revision):
        raise InputError(
            f"the word vectors {source.name} (revision {source.revision}) are not those of the "
            f"training examples, {recipe.vectors} (revision {recipe.revision}); use those, or "
            f"convert and train again"
        )


def _sentences(documents: Iterable[Document], recipe: Recipe) -> list[Sentence]:
    task = recipe.rules
    used = [each for document in documents for each in document.sentences if task.candidates(each)]
    return [task.as_seen(composed(each) if recipe.normalize else each) for each in used]


@contextmanager
def table_writer(path: StrPath, vectors: WordVectors | None) -> Iterator[Callable[[Notes], None]]:
    """Write the table of the example file `path` as its batches come, if there are vectors."""
    if vectors is None:
        yield lambda notes: None
        return
    with table_stream(path) as stream:
        stream.write(bytes(vectors.projection.block()))
        yield lambda notes: stream.writelines(table.data for table in notes.tables)


class Rows:
    """The vectors that one batch of examples refers to."""

    def __init__(self) -> None:
        self._rows: dict[int, Matrix] = {}
        self._words: Matrix = np.empty(0)

    def __bool__(self) -> bool:
        return bool(self._words.size)

    def attach(self, sentence: Sentence, words: Matrix) -> Sentence:
        """Give each word the id of its vector, which its node in any tree then shows."""
        self._words = words
        tokens = (
            replace(token, misc={**token.misc, VECTOR: self._id(row)}) if row.any() else token
            for token, row in zip(sentence.tokens, words, strict=True)
        )
        return replace(sentence, tokens=tuple(tokens))

    def pooled(self, pools: Iterable[Sequence[int]]) -> str:
        """A dense vector that joins each pool's mean, of unit length, in the latest sentence."""
        return " ".join([f"@{self._id(self._mean(pool))}" for pool in pools])

    def table(self, texts: Iterable[str]) -> VectorTable:
        """The rows that these trees and vectors refer to."""
        ids = np.unique(native.references(list(texts)))
        rows = [self._rows[each] for each in ids.tolist()]
        return VectorTable.of([Block(ids, np.stack(rows))] if rows else [])

    def _mean(self, pool: Sequence[int]) -> Matrix:
        if len(pool) == 1:
            return np.asarray(self._words[pool[0]])
        return unit(self._words[list(pool)].sum(axis=0, dtype=np.float64)).astype("<f2")

    def _id(self, row: Matrix) -> str:
        self._rows[key := row_id(row)] = row
        return f"{key:016x}"
