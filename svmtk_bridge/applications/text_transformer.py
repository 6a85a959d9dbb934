"""Raw texts as examples: the first step of a scikit-learn pipeline."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from svmtk_bridge.applications.estimators import TreeEstimator
from svmtk_bridge.conversion import Converter, Recipe, vectors_like
from svmtk_bridge.conversion.converter import corpus_batches
from svmtk_bridge.conversion.word_vectors import WordVectors, fit_vectors
from svmtk_bridge.corpora import Document, SpacyParser, make_documents
from svmtk_bridge.corpora.in_memory import is_parsed, is_spacy
from svmtk_bridge.corpora.spacy_parser import Parser
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import ExampleFile, Notes, notes_of
from svmtk_bridge.files import StrPath
from svmtk_bridge.vectors.table import VectorTable

Row = tuple[Any, ...]
"""One text or two."""
_TASKS = {1: "sentences", 2: "pairs"}
_load = lru_cache(maxsize=1)(SpacyParser)  # A search makes a clone for each fold and setting.


class TextToExamples(TransformerMixin, TreeEstimator):  # type: ignore[misc]
    """Makes one `Example` of each text, or pair of texts, as `convert` does of a table's row.

    A text is a string, or a spaCy Doc or Span, which keeps its parse.

    Parameters
    ----------
    parser : a spaCy pipeline, or its name or folder. It is loaded only if a text has no parse.
    tree, decorate, wordnet, vectors, layer, dimensions : as for `Recipe`.

    Attributes
    ----------
    recipe_ : the `Recipe`, with the projection of any word vectors, which `fit` learns.
    """

    def __init__(
        self,
        parser: Parser = "en_core_web_md",
        *,
        tree: str | None = None,
        decorate: Sequence[str] | None = None,
        wordnet: Sequence[str] = (),
        vectors: StrPath | None = None,
        layer: int | None = None,
        dimensions: int | None = None,
    ) -> None:
        self.parser = parser
        self.tree = tree
        self.decorate = decorate
        self.wordnet = wordnet
        self.vectors = vectors
        self.layer = layer
        self.dimensions = dimensions

    def __getstate__(self) -> dict[str, Any]:
        """The source of word vectors is opened again by its name."""
        return {key: value for key, value in super().__getstate__().items() if key != "_vectors"}

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        """Choose between texts and pairs, and fit the projection of any word vectors."""
        rows = _rows(X)
        recipe = self._recipe(rows)
        self._fit(recipe, self._documents(rows, recipe) if recipe.vectors else [])
        return self

    def fit_transform(self, X: Iterable[Any], y: object = None) -> ExampleFile:
        """As `fit` and then `transform`, but parses once."""
        rows = _rows(X)
        recipe = self._recipe(rows)
        self._fit(recipe, documents := self._documents(rows, recipe))
        return self._examples(documents)

    def transform(self, X: Iterable[Any]) -> ExampleFile:
        """An unlabelled example for each sample, in their order."""
        check_is_fitted(self)
        return self._examples(self._documents(_rows(X), self.recipe_))

    def _recipe(self, rows: Sequence[Row]) -> Recipe:
        if not rows:
            raise InputError("there are no texts to fit on")
        options = self.get_params(deep=False)
        del options["parser"]
        return Recipe(task=_TASKS[len(rows[0])], **options)

    def _fit(self, recipe: Recipe, documents: Sequence[Document]) -> None:
        self._vectors = vectors = fit_vectors(recipe, documents)
        self.recipe_ = vectors.recipe if vectors else recipe
        tables = (VectorTable.of([vectors.projection.block()]),) if vectors else ()
        self._notes = Notes(self.recipe_.to_dict(), tables=tables)

    @cached_property
    def _vectors(self) -> WordVectors | None:
        return vectors_like(self._notes)

    def _documents(self, rows: Sequence[Row], recipe: Recipe) -> Sequence[Document]:
        for index, row in enumerate(rows):
            if _TASKS[len(row)] != recipe.task:
                found, own = ("a pair", "single texts") if len(row) == 2 else ("one text", "pairs")
                raise InputError(f"X[{index}] is {found}, and the training samples are {own}")
        parser = None if all(is_parsed(text) for row in rows for text in row) else self.parser
        records = [{"text": row, "name": f"X[{n}]", "spans": []} for n, row in enumerate(rows)]
        documents = make_documents(records, _load(parser) if isinstance(parser, str) else parser)
        documents = list(recipe.rules.arranged(documents))
        for document in documents:  # Before an encoder spends any time.
            recipe.rules.check(document)
        return documents

    def _examples(self, documents: Sequence[Document]) -> ExampleFile:
        if self._vectors:
            self._vectors.prefetch(documents)
        converter = Converter(self.recipe_, vectors=self._vectors)
        batches = corpus_batches(converter, documents, labelled=False)
        examples = [example for batch in batches for example in batch]
        notes = replace(notes_of(examples), size=len(examples))
        if self._vectors:  # One table, with the projection, which a model needs for new text.
            tables = self._notes.tables + notes.tables
            notes.tables = (VectorTable.of(block for table in tables for block in table.blocks),)
        return ExampleFile([replace(example, notes=notes) for example in examples], notes)


def _rows(X: Any) -> list[Row]:
    if isinstance(X, str | bytes | Mapping) or is_spacy(X) or not isinstance(X, Iterable):
        raise InputError(f"X is a single {type(X).__name__}; give a list of texts, or of pairs")
    if len(getattr(X, "shape", ())) == 2:  # Iterating over a data frame would give its headings.
        X = np.asarray(X, dtype=object)
    rows = [tuple(each) if isinstance(each, tuple | list | np.ndarray) else (each,) for each in X]
    for index, row in enumerate(rows):
        if len(row) not in _TASKS:
            raise InputError(f"X[{index}] has {len(row)} parts; a sample is one text, or a pair")
        for text in row:
            if not (isinstance(text, str) or is_spacy(text)):
                raise InputError(f"X[{index}]: found {text!r:.60}; give a string or a spaCy Doc")
            if not str(text).strip():
                raise InputError(f"X[{index}]: a text is empty, and so has no tree; leave it out")
    return rows
