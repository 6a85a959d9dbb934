"""Documents in, examples out."""

import hashlib
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Protocol

from svmtk_bridge import progress
from svmtk_bridge.conversion.hashing import hashed_vectors
from svmtk_bridge.conversion.recipe import Recipe, required_recipe
from svmtk_bridge.conversion.stored_sentences import store
from svmtk_bridge.conversion.word_vectors import Rows, WordVectors, fit_vectors, vectors_like
from svmtk_bridge.corpora.document import Document
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples import Example, ExampleFile, Notes, format_info
from svmtk_bridge.files import StrPath
from svmtk_bridge.tasks.options import WORD_CLASS
from svmtk_bridge.tasks.task import Features
from svmtk_bridge.trees import words
from svmtk_bridge.trees.knowledge import Source, look_up
from svmtk_bridge.trees.registry import find_operation
from svmtk_bridge.trees.word_classes import WordClasses
from svmtk_bridge.trees.wordnet import wordnet_source
from svmtk_bridge.vectors.table import VectorTable

MAX_NODES = 20_000
_BATCH = 2000
_UNLABELLED = (0, "")
_Line = tuple[tuple[str, ...], tuple[str, ...], int, str, int | None]
"""An example's trees, pooled vectors, target, comment and qid."""


@dataclass(frozen=True, repr=False)
class Batch(ExampleFile):
    """The examples of some sentences of one document, and their flat features by name."""

    features: Sequence[Features] = ()


class HasNotes(Protocol):
    @property
    def notes(self) -> Notes: ...


class Converter:
    """Applies a recipe to one document after another, in memory that does not grow.

    Positive classes are numbered from 1: those in `classes` first, then the others as they occur.
    """

    def __init__(
        self,
        recipe: Recipe,
        word_classes: WordClasses | None = None,
        classes: Iterable[str] = (),
        negative: str | None = None,
        vectors: WordVectors | None = None,
    ) -> None:
        assert vectors or not recipe.vectors
        self.vectors = vectors
        self.recipe = replace(recipe, negative=negative or recipe.negative)
        self._written = recipe.to_dict()
        self._numbers = {name: number for number, name in enumerate(classes, 1)}
        self._sources = _sources(recipe, word_classes)
        self.can_fork = not (recipe.wordnet or vectors)
        """False where processes would share an open file, and so its position."""
        for name in recipe.operations:
            find_operation(name)

    def batches(self, document: Document, *, labelled: bool = True) -> Iterator[Batch]:
        """The document's examples, in at least one batch of whole sentences.

        Without `labelled`, every target is 0 and no example has a class.
        """
        task = self.recipe.rules
        task.check(document)
        found = task.gold(document) if labelled else None
        notes = Notes(self._written, misses=found.misses if found else [])
        rows: list[_Line] = []
        features: list[Features] = []
        made = Rows()
        if self.vectors:
            self.vectors.prefetch([document])
        for number, given in enumerate(document.sentences):
            notes.labels.update(token.deprel for token in given.tokens if token.deprel)
            if not (chosen := task.candidates(given)):
                continue
            if len(rows) >= _BATCH:
                yield _batch(rows, features, notes, made)
                rows, features, notes, made = [], [], Notes(notes.recipe, set(notes.labels)), Rows()
            plain = words.composed(given) if self.recipe.normalize else given
            sentence = look_up(task.without_answers(task.as_seen(plain)), self._sources)
            more: Features = {}
            if self.vectors:
                matrix = self.vectors.of(sentence)
                more = task.vector_features(sentence, matrix)
                sentence = made.attach(sentence, matrix)
            notes.sentences[document.name, sentence.id] = store(document.name, sentence)
            qid = _qid(group) if (group := task.group(given)) else None
            encode = task.encoder(sentence)
            place = format_info({"doc": document.name, "sent": sentence.id})
            for candidate in chosen:
                encoded = encode(candidate)
                _check_trees(encoded.trees, document.name, sentence.id)
                target, label = _UNLABELLED
                if found and number not in found.unlabelled:
                    target, label = self._class(found.classes.get((number, candidate)))
                info = format_info(task.info(plain, candidate))
                pooled = (made.pooled(task.pools(sentence, candidate, encoded)),) if made else ()
                rows.append((encoded.trees, pooled, target, f"{label}{place} {info}", qid))
                features.append({**encoded.features, **more} if more else encoded.features)
        yield _batch(rows, features, notes, made)

    def _class(self, name: str | None) -> tuple[int, str]:
        """The target, and the start of the comment."""
        if name is None:
            return -1, _class_info(self.recipe.negative)
        return self._numbers.setdefault(name, len(self._numbers) + 1), _class_info(name)


@lru_cache(maxsize=1024)
def _class_info(name: str) -> str:
    return format_info({"class": name}) + " "


def _qid(group: str) -> int:
    """A group's own number, or else a hash of its name, so that all files agree."""
    if re.fullmatch("0|[1-9][0-9]{0,13}", group):
        return int(group)
    return int(hashlib.sha256(group.encode()).hexdigest()[:12], 16)


def _batch(rows: list[_Line], features: list[Features], notes: Notes, made: Rows) -> Batch:
    examples = [
        Example(trees, (vector, *pooled), target, comment, qid, notes=notes)
        for (trees, pooled, target, comment, qid), vector in zip(
            rows, hashed_vectors(features), strict=True
        )
    ]
    if made:
        notes.tables = (made.table(text for row in rows for text in row[0] + row[1]),)
    notes.size = len(examples)
    return Batch(examples, notes, features)


def _check_trees(trees: Iterable[str], document: str, sentence_id: str) -> None:
    for text in trees:
        if len(text) > MAX_NODES and (nodes := text.count("(")) > MAX_NODES:
            raise InputError(
                f"{document}, sentence {sentence_id}: a tree of {nodes:,} nodes, and the limit is "
                f"{MAX_NODES:,}; prune it, or choose fewer decorations"
            )


def _check_names(documents: Iterable[Document]) -> None:
    """Examples find their sentence by its id and the document's name."""
    places = Counter((each.name, sentence.id) for each in documents for sentence in each.sentences)
    for (name, sentence_id), count in places.items():
        if count > 1:
            raise InputError(
                f"{name}, sentence {sentence_id}: occurs {count} times in the input; "
                f"give each document once, under a name of its own"
            )


def _sources(recipe: Recipe, table: WordClasses | None) -> dict[str, Source]:
    if table is None and recipe.word_classes is not None:
        raise InputError(
            f"the recipe uses a table of word classes ({recipe.word_classes}); "
            f"name its file with {parameter('word_classes')}"
        )
    if table is not None and table.checksum != recipe.word_classes:
        raise InputError(
            f"this table of word classes is {table.checksum}, and the recipe was made with "
            f"{recipe.word_classes or 'none'}; use the table that the recipe was made with"
        )
    sources = {name: wordnet_source(name) for name in recipe.wordnet}
    return sources | ({WORD_CLASS: table.of} if table else {})


def corpus_converter(
    documents: Sequence[Document],
    recipe: Recipe,
    word_classes: WordClasses | None = None,
    *,
    labelled: bool = True,
    vectors: WordVectors | None = None,
) -> Converter:
    """Check a whole corpus, and number its classes in alphabetical order.

    Without `vectors` from an earlier conversion, the recipe's are fitted on these documents.
    """
    classes: set[str] = set()
    recipe = replace(recipe, **recipe.rules.fitted(documents))
    negative = recipe.rules.negative(documents)
    task = replace(recipe, negative=negative).rules
    for document in documents:
        task.check(document)
        classes.update(task.gold(document).classes.values() if labelled else ())
    _check_names(documents)
    if vectors:
        vectors.prefetch(documents)
    elif vectors := fit_vectors(recipe, documents):
        recipe = vectors.recipe
    return Converter(recipe, word_classes, sorted(classes), negative, vectors)


def corpus_batches(
    converter: Converter, documents: Sequence[Document], *, labelled: bool = True
) -> Iterator[Batch]:
    done, total = 0, sum(len(document.sentences) for document in documents)
    for document in documents:
        within = done
        for batch in converter.batches(document, labelled=labelled):
            within += len(batch.notes.sentences)
            progress.report("Converting", within, total)
            yield batch
        done += len(document.sentences)


def convert(
    documents: Iterable[Document],
    recipe: Recipe | None = None,
    word_classes: WordClasses | None = None,
    *,
    labelled: bool = True,
    like: HasNotes | None = None,
    vectors: StrPath | None = None,
) -> ExampleFile:
    """One example for each candidate of the documents, with the recipe, sentences and misses.

    In place of a recipe, `like` takes that of earlier examples or of a model, with its projection
    of word vectors. `vectors` then says where their source lies, if it has moved.
    """
    known = None
    if like is not None and recipe is None:
        if not hasattr(like, "notes"):
            raise TypeError("like takes what convert, read_examples, train or load_model returns")
        recipe, known = required_recipe(like.notes, "like"), vectors_like(like.notes, vectors)
    elif recipe is None or like is not None or vectors is not None:
        raise TypeError("give convert either a recipe, such as Recipe(vectors=...), or like=")
    documents = recipe.rules.arranged(list(documents))
    examples: list[Example] = []
    converter = corpus_converter(documents, recipe, word_classes, labelled=labelled, vectors=known)
    notes, blocks = Notes(converter.recipe.to_dict()), []
    for batch in corpus_batches(converter, documents, labelled=labelled):
        examples += batch.examples
        notes.labels |= batch.notes.labels
        notes.sentences |= batch.notes.sentences
        notes.misses += batch.notes.misses
        blocks += [block for table in batch.notes.tables for block in table.blocks]
    if converter.vectors:
        notes.tables = (VectorTable.of([converter.vectors.projection.block(), *blocks]),)
        examples = [replace(example, notes=notes) for example in examples]
        notes.size = len(examples)
    if labelled and recipe.task == Recipe.task and any(each.relations for each in documents):
        warnings.warn(
            f"this recipe labels {recipe.task}, and leaves out the documents' relations; "
            'for those, use Recipe(task="relations")',
            stacklevel=2,
        )
    elif labelled and examples and all(example.target < 0 for example in examples):
        warnings.warn(
            "no example is positive; check the recipe's task and classes, "
            "and for CoNLL-U give read_corpus the target too",
            stacklevel=2,
        )
    return ExampleFile(examples, notes)
