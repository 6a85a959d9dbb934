"""A whole corpus on its way through a converter."""

import warnings
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from svmtk_bridge import progress
from svmtk_bridge.batching import batches
from svmtk_bridge.cluster import Cluster
from svmtk_bridge.conversion import learning
from svmtk_bridge.conversion.agreement import ParseDoubts, require_fit
from svmtk_bridge.conversion.candidate_search import find_candidates
from svmtk_bridge.conversion.converter import Converter, SentenceCandidates, dependency_labels
from svmtk_bridge.conversion.recipe import Recipe, for_parser, with_blinding
from svmtk_bridge.conversion.summary import Summary, syntax_errors
from svmtk_bridge.conversion.word_vectors import fit_vectors
from svmtk_bridge.corpora.document import Document
from svmtk_bridge.corpora.origin import origin_of, parsed_for
from svmtk_bridge.corpora.reading import Reading
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Example, ExampleFile, Learnt, Miss, Notes, StoredSentence
from svmtk_bridge.files import StrPath
from svmtk_bridge.tasks.answers import are_many_numbers, doubt_about_classes
from svmtk_bridge.trees.word_classes import WordClasses
from svmtk_bridge.vectors.table import VectorTable

_EXAMPLES_IN_A_BATCH = 800


class HasNotes(Protocol):
    @property
    def notes(self) -> Notes: ...


@dataclass(frozen=True)
class Conversion:
    """The candidates of a corpus, and the converter that makes their examples."""

    converter: Converter
    sentences: Sequence[SentenceCandidates]
    misses: list[Miss]
    summary: Summary
    passed: Sequence[StoredSentence] = ()
    """The annotated sentences without a candidate, stored so that nobody labels them again."""

    @classmethod
    def fit(
        cls,
        documents: Sequence[Document],
        recipe: Recipe,
        word_classes: WordClasses | None = None,
        *,
        labelled: bool = True,
        cluster: Cluster | None = None,
    ) -> "Conversion":
        """Fit a converter on training documents. A `cluster` does the blinding and the encoding."""
        reading = _reading_of(documents)
        recipe = _settled_blinding(for_parser(recipe, reading.parser), documents)
        task = recipe.rules
        documents = task.arranged(parsed_for(task.mention_role, documents))
        if labelled:
            documents, names = learning.with_one_spelling(documents, task)
        recipe = replace(recipe, **task.fitted(documents))
        learnt = learning.from_annotations(documents, recipe.rules, names) if labelled else Learnt()
        unfitted = Converter(recipe, reading, learnt, word_classes=word_classes)
        conversion = cls._with_candidates(unfitted, documents, labelled, cluster)

        sentences = [each.sentence for each in conversion.sentences]
        converter = learning.with_parses(conversion.converter, sentences)
        if recipe.vectors:
            vectors = fit_vectors(recipe, sentences, cluster=cluster)
            converter = replace(converter, recipe=vectors.describe(recipe), vectors=vectors)
        converter = learning.with_views(converter, conversion.sentences)
        return replace(conversion, converter=converter)._with_vectors_ready(cluster)

    @classmethod
    def like(
        cls,
        converter: Converter,
        documents: Sequence[Document],
        *,
        labelled: bool = True,
        cluster: Cluster | None = None,
    ) -> "Conversion":
        """Convert more documents as a fitted converter converted its own."""
        task, trained = converter.task, converter.notes()
        converter = replace(converter, reading=_reading_of(documents))
        documents = task.arranged(parsed_for(task.mention_role, documents))
        if converter.learnt and converter.learnt.negative:
            documents = learning.respelled(documents, converter.learnt.names)
        elif labelled:  # The converter does not know the classes, so these documents tell them.
            converter = learning.with_annotations(converter, documents)
        conversion = cls._with_candidates(converter, documents, labelled, cluster)

        require_fit(trained, conversion.notes(), "the input", "the training examples")
        summary = conversion.summary
        summary.is_like_earlier = True
        doubts = ParseDoubts(trained)
        for each in conversion.sentences:
            summary.doubts += doubts.add(each.sentence)
        if trained.learnt and trained.learnt.classes:
            summary.new_classes = sorted(summary.positives.keys() - trained.learnt.classes)
        return conversion._with_vectors_ready(cluster)

    @classmethod
    def _with_candidates(
        cls,
        converter: Converter,
        documents: Sequence[Document],
        labelled: bool,
        cluster: Cluster | None,
    ) -> "Conversion":
        """Find all candidates. Classes that are new to the converter get the next numbers."""
        _require_distinct_names(documents)
        summary = Summary(converter.task)
        sentences, misses, passed = [], [], []
        results = find_candidates(converter, documents, labelled, cluster)
        for document, (found, gold) in zip(documents, results, strict=True):
            sentences += found
            misses += gold.misses
            summary.add(document, found, gold)
            if labelled:
                passed += _without_candidates(document, found, gold.over_limit)
        learnt = converter.learnt or Learnt()
        summary.classes = list(dict.fromkeys([*learnt.classes, *sorted(summary.positives)]))
        converter = replace(converter, learnt=replace(learnt, classes=summary.classes))
        return cls(converter, sentences, misses, summary, passed)

    def _with_vectors_ready(self, cluster: Cluster | None) -> "Conversion":
        """Encode all sentences now, since an encoder is several times faster on many at once."""
        if self.converter.vectors:
            sentences = [each.sentence for each in self.sentences]
            self.converter.vectors.source.prefetch(sentences, cluster)
            self.summary.coverage = self.converter.vectors.coverage(sentences)
        return self

    def notes(self) -> Notes:
        """The converter's notes, with these documents' own dependency labels and misses."""
        labels = dependency_labels(each.sentence for each in self.sentences)
        passed = {(each.document, each.id): each for each in self.passed}
        return replace(self.converter.notes(), labels=labels, misses=self.misses, sentences=passed)

    def parts(self) -> list[Sequence[SentenceCandidates]]:
        """The sentences in runs, each of which makes one batch of examples."""

        def work(found: SentenceCandidates) -> int:
            return max(len(found.candidates), found.sentence.size)

        return list(batches(self.sentences, _EXAMPLES_IN_A_BATCH, work))

    def batches(self) -> Iterator[ExampleFile]:
        parts = self.parts()
        for done, part in enumerate(parts):
            progress.report("Converting", done, len(parts))
            yield self.converter.batch(part)

    def examples(self) -> ExampleFile:
        """All batches as one file in memory."""
        notes = self.notes()
        examples: list[Example] = []
        tables = list(notes.tables)
        for batch in self.batches():
            examples += batch
            notes.sentences |= batch.notes.sentences
            tables += batch.notes.tables
        if tables:
            notes.tables = (VectorTable.of(block for table in tables for block in table.blocks),)
        notes.size = len(examples)
        return ExampleFile([replace(example, notes=notes) for example in examples], notes)


def convert(
    documents: Iterable[Document],
    recipe: Recipe | None = None,
    word_classes: WordClasses | None = None,
    *,
    labelled: bool = True,
    like: HasNotes | None = None,
    vectors: StrPath | None = None,
) -> ExampleFile:
    """Make one example of each candidate in the documents.

    Parameters
    ----------
    documents : from `read_corpus` or `make_documents`.
    recipe : how to convert training documents. A converter is fitted on them.
    word_classes : the table that the recipe names, from `read_word_classes`.
    labelled : whether to read the annotations. If not, every target is 0.
    like : in place of a recipe, earlier examples or a model, whose converter is used.
    vectors : with `like`, where the source of its word vectors lies, if that has moved.
    """
    documents = list(documents)
    if like is not None and recipe is None:
        if not hasattr(like, "notes"):
            raise TypeError("like takes what convert, read_examples, train or Model.load returns")
        converter = Converter.of(like.notes, "like", word_classes, vectors)
        conversion = Conversion.like(converter, documents, labelled=labelled)
    elif recipe is not None and like is None and vectors is None:
        conversion = Conversion.fit(documents, recipe, word_classes, labelled=labelled)
    else:
        raise TypeError("give convert either a recipe, such as Recipe(vectors=...), or like=")
    warning = _warning_on_classes(conversion.summary, documents, recipe, labelled)
    if warning:
        warnings.warn(warning, stacklevel=2)
    for doubt in conversion.summary.doubts:
        warnings.warn(doubt, stacklevel=2)
    examples = conversion.examples()
    for remark, count in syntax_errors(each.comment for each in examples).items():
        warnings.warn(f"{remark}: {count:,}", stacklevel=2)
    return examples


def _warning_on_classes(
    summary: Summary, documents: Sequence[Document], recipe: Recipe | None, labelled: bool
) -> str:
    """Why the classes are probably not those that were meant, or the empty string."""
    has_default_task = recipe is not None and recipe.task == Recipe.task
    if labelled and has_default_task and any(each.relations for each in documents):
        return (
            f"this recipe labels {Recipe.task}, and leaves out the documents' relations; "
            'for those, use Recipe(task="relations")'
        )
    if summary.negatives and not (summary.answered or summary.unlabelled):
        return (
            "no example is positive; check the recipe's task and classes, "
            "and for CoNLL-U give read_corpus the target too"
        )
    if recipe and are_many_numbers(summary.positives):
        return (
            f"the {len(summary.positives)} labels are numbers, and are taken as classes; "
            'for regression, use Recipe(classes="numbers")'
        )
    if recipe and summary.task.finds == "classes":
        kind = summary.task.options.classes
        return doubt_about_classes(list(summary.positives), None if kind == "types" else kind)
    return ""


def _without_candidates(
    document: Document, found: Sequence[SentenceCandidates], skipped: Container[int]
) -> list[StoredSentence]:
    """The document's sentences that are neither among those found, nor skipped by their index."""
    found_ids = {each.sentence.id for each in found}
    return [
        StoredSentence(document.name, sentence.id, sentence.text)
        for number, sentence in enumerate(document.sentences)
        if sentence.id not in found_ids and number not in skipped
    ]


def _settled_blinding(recipe: Recipe, documents: Sequence[Document]) -> Recipe:
    """Ready parses may name a parser that is not installed, so they are blinded only on request."""
    reading = _reading_of(documents)
    if recipe.blind or any(origin_of(each).parser for each in documents):
        recipe = with_blinding(recipe, reading.format, reading.parser)
    return replace(recipe, blind=recipe.blind or None)


def _reading_of(documents: Sequence[Document]) -> Reading:
    return origin_of(documents[0]).reading if documents else Reading()


def _require_distinct_names(documents: Iterable[Document]) -> None:
    """Examples find their sentence by its id and the document's name."""
    places = Counter((each.name, sentence.id) for each in documents for sentence in each.sentences)
    for (name, sentence_id), count in places.items():
        if count > 1:
            raise InputError(
                f"{name}, sentence {sentence_id}: occurs {count} times in the input; "
                f"give each document once, under a name of its own"
            )
