"""The fitted converter: the one way from a document to examples.

It takes two steps. `candidates` finds what is to be decided, with its gold classes, and sets the
annotation apart from what features may read. `batch` then makes an example of each candidate.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from svmtk_bridge.conversion.agreement import note_other_grammar
from svmtk_bridge.conversion.batch import Batch
from svmtk_bridge.conversion.further_views import FurtherView, Subject, packed, unpacked
from svmtk_bridge.conversion.hashing import hashed_vectors
from svmtk_bridge.conversion.recipe import Recipe, recipe_of
from svmtk_bridge.conversion.stored_sentences import store
from svmtk_bridge.conversion.word_vectors import VectorRows, WordVectors, stored_vectors
from svmtk_bridge.corpora.blinding import blinded
from svmtk_bridge.corpora.document import ENTITY_KEY, OPENS, Document, Sentence, without_misc
from svmtk_bridge.corpora.origin import origin_of
from svmtk_bridge.corpora.reading import Reading
from svmtk_bridge.corpora.spacy_parser import SpacyParser, as_parser
from svmtk_bridge.errors import InputError, LimitError, parameter
from svmtk_bridge.examples import ExampleFile, Learnt, Miss, Notes, format_info
from svmtk_bridge.examples.escaping import escape_info
from svmtk_bridge.files import StrPath
from svmtk_bridge.native import MAX_NODES
from svmtk_bridge.tasks import Candidate, Task
from svmtk_bridge.tasks.answers import NUMBERS, classes_in
from svmtk_bridge.tasks.candidates import Features, Gold, Indices, Names, by_name
from svmtk_bridge.tasks.options import WORD_CLASS
from svmtk_bridge.trees import words
from svmtk_bridge.trees.knowledge import Lexicon, look_up
from svmtk_bridge.trees.registry import find_operation
from svmtk_bridge.trees.word_classes import WordClasses
from svmtk_bridge.trees.wordnet import wordnet_source

_UNLABELLED, _NEGATIVE = 0, -1
_NODES_FOR_A_WORD = 8
"""No kind of tree has more, besides its decorations and the brackets of a given tree."""


class SentenceCandidates(NamedTuple):
    """The candidates of one sentence."""

    document: str
    sentence: Sentence
    """All that trees, features and vectors may read. It has no trace of the gold classes."""
    candidates: Sequence[Candidate]
    group: str = ""
    """The name of the group within which the candidates are ranked, if any."""


@dataclass(frozen=True)
class Converter:
    """How a model's examples were made. `Conversion.fit` makes one, and `of` reads one."""

    recipe: Recipe
    reading: Reading = field(default_factory=Reading)
    learnt: Learnt | None = None
    """None before fitting, and where a file of version 1 does not say."""
    dependency_labels: frozenset[str] = frozenset()
    word_classes: WordClasses | None = None
    vectors: WordVectors | None = None
    views: Mapping[str, FurtherView] = field(default_factory=dict)
    composes_accents: bool = True
    """False only for stored models that learnt `é` as two characters."""

    def __post_init__(self) -> None:
        """Refuse a missing table of word classes, or an unknown operation, before any work."""
        _require_word_classes(self.recipe, self.word_classes)
        for name in self.recipe.operations:
            find_operation(name)

    @classmethod
    def of(
        cls,
        notes: Notes,
        place: str,
        word_classes: WordClasses | None = None,
        vectors: StrPath | None = None,
    ) -> "Converter":
        """The converter that made an example file, or the examples of a model.

        `place` is what messages call it. `vectors` says where its word vectors lie, if they moved.
        """
        recipe, learnt = require_recipe(notes, place), notes.learnt
        if learnt:
            grammar = recipe.rules.grammar()
            note_other_grammar(learnt.grammar, grammar)
            learnt = replace(learnt, grammar=grammar)
        return cls(
            recipe,
            notes.reading or Reading(),
            learnt,
            frozenset(notes.labels),
            word_classes,
            stored_vectors(recipe, notes.tables, vectors),
            unpacked(recipe.views or (), notes.views, recipe.view_weights, place),
            composes_accents=(notes.explicit_recipe() or {}).get("normalize") is not False,
        )

    def notes(self) -> Notes:
        """All that example files and models store of the converter. `of` is the inverse."""
        tables = (self.vectors.table(),) if self.vectors else ()
        return Notes(
            self._written_recipe,
            set(self.dependency_labels),
            reading=self.reading,
            learnt=self.learnt,
            views=self._packed_views,
            tables=tables,
        )

    @cached_property
    def task(self) -> Task:
        """The task under the recipe, with the negative class that training had."""
        negative = self.learnt.negative if self.learnt else ""
        return replace(self.recipe, negative=negative or self.recipe.negative).rules

    # From a document to candidates

    def candidates(
        self, document: Document, *, labelled: bool
    ) -> tuple[list[SentenceCandidates], Gold]:
        """The sentences that have candidates, and what became of the document's annotations.

        Without `labelled`, no annotation is read and no candidate has a class.
        """
        task = self.task
        over_limit = self._over_a_limit(document)
        gold = task.gold(document) if labelled else Gold()
        gold.over_limit = over_limit
        found = []
        unclaimed = set(gold.classes)
        classes: dict[int, dict[Indices, str]] = defaultdict(dict)
        for (number, indices), name in gold.classes.items():
            classes[number][indices] = name
        for number, annotated in enumerate(document.sentences):
            if number in over_limit:
                continue
            if self.composes_accents:
                annotated = words.composed(annotated)
            candidates = task.candidates(annotated)
            if not candidates:
                continue
            positive = classes[number]
            if labelled and number not in gold.unlabelled:
                negative = task.options.negative
                for candidate in candidates:
                    candidate.class_name = positive.get(candidate.indices, negative)
            sentence = self._as_features_see(annotated)
            each = SentenceCandidates(document.name, sentence, candidates, task.group(annotated))
            problem = self._too_large_a_tree(each) if origin_of(document).skip_bad else ""
            if problem:
                over_limit[number] = problem
                continue
            found.append(each)
            unclaimed -= {(number, c.indices) for c in candidates if c.indices in positive}
        for number, indices in sorted(unclaimed):
            name = task.missed(gold.classes.pop((number, indices)))
            reason = "its text is over a limit" if number in over_limit else "is on no candidate"
            if name:
                gold.misses.append(Miss(document.name, document.sentences[number].id, name, reason))
        return found, gold

    def _over_a_limit(self, document: Document) -> dict[int, str]:
        """Refuse what the task cannot take. Under `skip_bad`, list what is too large."""
        problems = {}
        for number, sentence in enumerate(document.sentences):
            self._require_same_parser(sentence, document.name)
            try:
                self.task.check(sentence, f"{document.name}, sentence {sentence.id}")
            except LimitError as error:
                if not origin_of(document).skip_bad:
                    raise
                problems[number] = str(error)
        return problems

    def _require_same_parser(self, sentence: Sentence, place: str) -> None:
        expected = self.recipe.tree if self.task.reads_structures else ""
        if sentence.structure != expected:
            raise InputError(
                f"{place}: is read with {sentence.structure or 'a parser of sentences'}, and the "
                f"task {self.recipe.task} here takes the trees of "
                f"{expected or 'a parser of sentences'}; check {parameter('parser')}"
            )

    def _too_large_a_tree(self, found: SentenceCandidates) -> str:
        """What `batch` would refuse the sentence for. Trees are made only if one could be."""
        task, tokens = self.task, found.sentence.tokens
        most_nodes = (_NODES_FOR_A_WORD + len(task.decorations)) * len(tokens)
        most_nodes += sum(len(token.feats) + len(token.misc.get(OPENS, "")) for token in tokens)
        if most_nodes <= MAX_NODES and not task.options.operations:
            return ""
        trees = task.representations(found.sentence, found.candidates).trees
        return _size_problem(trees, found)

    def _as_features_see(self, annotated: Sentence) -> Sentence:
        """The sentence without its answers, blinded if need be, and with its word knowledge."""
        sentence = self.task.without_answers(annotated)
        if self.recipe.blind:
            sentence = blinded(sentence, self._blinding_parser)
        if self.learnt and self.learnt.entity_tags == "absent":
            sentence = without_misc(sentence, ENTITY_KEY)
        return look_up(sentence, self._lexicons)

    # From candidates to examples

    def batch(self, sentences: Sequence[SentenceCandidates]) -> ExampleFile:
        """An example for each candidate. The notes have these sentences and their word vectors."""
        return self.batch_in_parts(sentences).examples()

    def batch_in_parts(self, sentences: Sequence[SentenceCandidates]) -> Batch:
        notes = Notes(
            self._written_recipe, reading=self.reading, learnt=self.learnt, views=self._packed_views
        )
        notes.labels = dependency_labels(found.sentence for found in sentences)
        batch, rows = Batch(notes), VectorRows()
        features: list[Features | Names] = []
        pools: list[str] = []
        for found in sentences:
            new_features, new_pools = self._add_sentence(found, batch, rows)
            features += new_features
            pools += new_pools
        subjects = self.subjects(sentences) if self.views else []
        columns = [hashed_vectors(features)]
        if self.vectors:
            columns.append(pools)
        columns += [view.vectors(subjects, self.vectors, rows) for view in self.views.values()]
        batch.vectors = list(zip(*columns, strict=True))
        notes.size = len(features)
        if self.vectors:
            notes.tables = (rows.table(batch),)
        return batch

    def subjects(self, sentences: Sequence[SentenceCandidates]) -> list[Subject]:
        """What each candidate is about, for the further views."""
        return [
            Subject(each.sentence, self.task.parts(each.sentence, candidate))
            for each in sentences
            for candidate in each.candidates
        ]

    def _add_sentence(
        self, found: SentenceCandidates, batch: Batch, rows: VectorRows
    ) -> tuple[Sequence[Features | Names], Sequence[str]]:
        """Add all but the vectors to the batch. Returns the candidates' flat features and pools."""
        task, sentence, candidates = self.task, found.sentence, found.candidates
        if self.vectors:
            word_vectors = self.vectors.of(sentence)
            sentence = replace(sentence, vector_ids=rows.add_words(word_vectors))
        batch.notes.sentences[found.document, sentence.id] = store(found.document, sentence)
        wholes, trees, features, errors = task.representations(sentence, candidates)
        problem = "" if task.reads_structures else _size_problem(trees, found)
        if problem:
            raise LimitError(problem)
        batch.trees += trees
        batch.qids += [qid_of(found.group)] * len(candidates)
        self._add_descriptions(found, errors, batch)
        if not self.vectors:
            return features, ()

        shared = task.vector_features(sentence, word_vectors)
        if shared:
            features = [{**by_name(each), **shared} for each in features]
        return features, [
            rows.add_pools(word_vectors, task.pools(sentence, candidate, whole[0]))
            for candidate, whole in zip(candidates, wholes, strict=True)
        ]

    def _add_descriptions(
        self, found: SentenceCandidates, errors: Sequence[int], batch: Batch
    ) -> None:
        """Add the candidates' targets and comments to the batch."""
        id_keys = self.task.ids
        place = format_info({"doc": found.document, "sent": found.sentence.id})
        class_names = {candidate.class_name for candidate in found.candidates}
        targets = {name: self._target(name) for name in class_names}
        for candidate, error_count in zip(found.candidates, errors, strict=True):
            target, beginning = targets[candidate.class_name]
            comment = f"{beginning}{place} {candidate.comment(id_keys)}".rstrip()
            batch.targets.append(target)
            batch.comments.append(f"{comment} errors={error_count}" if error_count else comment)

    def _target(self, class_name: str) -> tuple[float, str]:
        """An example's target, and how its comment begins. Of several classes, the first counts."""
        if not class_name:
            return _UNLABELLED, ""
        beginning = f"class={escape_info(class_name)} "
        if self.recipe.classes == NUMBERS:
            return float(class_name), beginning
        first = classes_in(class_name, self.recipe.classes)[0]
        return self._class_numbers[first], beginning

    @cached_property
    def _class_numbers(self) -> dict[str, int]:
        classes = self.learnt.classes if self.learnt else ()
        numbers = {name: number for number, name in enumerate(classes, 1)}
        return numbers | {self.task.options.negative: _NEGATIVE}

    @cached_property
    def _written_recipe(self) -> dict[str, object]:
        return self.recipe.to_dict() | ({} if self.composes_accents else {"normalize": False})

    @cached_property
    def _packed_views(self) -> dict[str, str]:
        return packed(self.views)

    @cached_property
    def _lexicons(self) -> dict[str, Lexicon]:
        lexicons = {name: wordnet_source(name) for name in self.recipe.wordnet}
        if self.word_classes:
            lexicons[WORD_CLASS] = self.word_classes.of
        return lexicons

    @cached_property
    def _blinding_parser(self) -> SpacyParser:
        return as_parser(str(self.recipe.blind))


def dependency_labels(sentences: Iterable[Sentence]) -> set[str]:
    return {token.deprel for sentence in sentences for token in sentence.tokens} - {""}


def require_recipe(notes: Notes, place: str) -> Recipe:
    recipe = recipe_of(notes)
    if recipe is None:
        raise InputError(
            f"{place}: has no recipe, so it does not say how its examples were made; name a "
            f"file that convert wrote in the plugin dialect, or a model that train made of one"
        )
    return recipe


def qid_of(group: str) -> int | None:
    """A group's own number, or else a hash of its name, so that all files agree."""
    if not group:
        return None
    if re.fullmatch("0|[1-9][0-9]{0,13}", group):
        return int(group)
    return int(hashlib.sha256(group.encode()).hexdigest()[:12], 16)


def _size_problem(trees: Iterable[Sequence[str]], found: SentenceCandidates) -> str:
    for text in chain(*trees):
        if len(text) > MAX_NODES and text.count("(") > MAX_NODES:
            return (
                f"{found.document}, sentence {found.sentence.id}: a tree of {text.count('('):,} "
                f"nodes, and the limit is {MAX_NODES:,}; prune it, or choose fewer decorations"
            )
    return ""


def _require_word_classes(recipe: Recipe, table: WordClasses | None) -> None:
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
