"""The counts and reasons that a user should see after a conversion."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from svmtk_bridge.conversion.converter import SentenceCandidates
from svmtk_bridge.conversion.word_vectors import Coverage
from svmtk_bridge.corpora.document import Document
from svmtk_bridge.errors import parameter
from svmtk_bridge.examples import Dialect
from svmtk_bridge.identity import name_identity
from svmtk_bridge.quoting import counted
from svmtk_bridge.tasks import Task, split_direction
from svmtk_bridge.tasks.answers import NUMBERS, SEVERAL, are_many_numbers, classes_in
from svmtk_bridge.tasks.candidates import Gold
from svmtk_bridge.trees.decorations import MISC

_UNRELATED = re.compile(r"no[-_ ]?rel(ation)?|(un|not[-_ ])related|none|null|n/?a|false", re.I)


@dataclass
class Summary:
    """What a conversion made. Each annotation counts as an example, a miss, or as left out."""

    task: Task
    documents: int = 0
    sentences: int = 0
    examples: int = 0
    unlabelled: int = 0
    answered: int = 0
    """The examples that are neither unlabelled nor negative."""
    values: list[float] = field(default_factory=list)
    """In regression, the examples' numbers."""
    has_groups: bool = False
    classes: Sequence[str] = ()
    """The positive classes, in the order of their targets."""
    is_like_earlier: bool = False
    new_classes: Sequence[str] = ()
    """The classes that the training examples did not have."""
    positives: Counter[str] = field(default_factory=Counter)
    """By class."""
    misses: Counter[str] = field(default_factory=Counter)
    """By reason. These count against recall."""
    left_out: Counter[str] = field(default_factory=Counter)
    """By reason. The recipe does not ask for these."""
    remarks: Counter[str] = field(default_factory=Counter)
    """What the reader counted."""
    misc_keys: set[str] = field(default_factory=set)
    coverage: Coverage | None = None
    doubts: list[str] = field(default_factory=list)
    """Signs that the parser is not that of the training examples."""

    def add(self, document: Document, found: Sequence[SentenceCandidates], gold: Gold) -> None:
        """Count one document."""
        self.documents += 1
        self.sentences += len(document.sentences)
        self._add_answers(list(gold.classes.values()))
        self.misses.update(miss.reason for miss in gold.misses)
        self.left_out += gold.left_out
        self.remarks += Counter(document.remarks)
        self.remarks.update(f"skipped ({problem})" for problem in gold.over_limit.values())
        for each in found:
            tokens = each.sentence.tokens
            self.examples += len(each.candidates)
            self.unlabelled += [candidate.class_name for candidate in each.candidates].count("")
            self.has_groups |= bool(each.group)
            self.misc_keys.update(*[token.misc for token in tokens if token.misc])
            if self.task.finds != "classes" and [token.head for token in tokens].count(None) > 1:
                self.remarks["sentences with several roots, joined under one"] += 1

    def _add_answers(self, names: Sequence[str]) -> None:
        self.answered += len(names)
        kind = self.task.options.classes
        if kind == NUMBERS:
            self.values += map(float, names)
        self.positives.update(each for name in names for each in classes_in(name, kind))

    @property
    def negatives(self) -> int:
        return self.examples - self.unlabelled - self.answered

    def lines(self) -> Iterator[str]:
        yield (
            f"{counted(self.examples, 'example')} from {counted(self.sentences, self.task.unit)} "
            f"in {counted(self.documents, 'document')}"
        )
        if self.unlabelled:
            yield _row(self.unlabelled, "unlabelled (0)")
        if self.negatives or self.task.finds != "classes":
            yield _row(self.negatives, f"{self.task.options.negative} (-1)")
        for number, name in enumerate(self.classes, 1):
            if self.positives[name]:
                yield _row(self.positives[name], f"{name} (+{number})")
        if self.values:
            yield _row(
                len(self.values), f"values from {min(self.values):g} to {max(self.values):g}"
            )
        if self.task.options.classes == SEVERAL:
            yield "A text may have several of these classes."
        for heading, counts in (
            ("Annotations without an example, which count as misses:", self.misses),
            ("Annotations that the recipe does not ask for:", self.left_out),
            ("Also:", self.remarks),
        ):
            if counts:
                yield heading
                yield from (_row(count, reason) for reason, count in counts.most_common())
        if self.coverage:
            found, words = self.coverage
            yield f"{found:,} of {counted(words, 'word')} found a vector"

    def warnings(self, dialect: Dialect = "plugin") -> Iterator[str]:
        yield from self.doubts
        yield from self._warnings_on_classes()
        if self.misses and dialect == "tk":
            yield (
                "the tk dialect has no room for annotations without an example, "
                "so scores on this file will not count them as misses."
            )
        if len(self.positives) > 1 and dialect == "tk":
            yield (
                f"SVM-light-TK takes the {len(self.positives)} positive classes as one; "
                f"choose one with {parameter('positive')}."
            )
        for name in self.task.options.decorate or ():
            key = name.removeprefix(MISC)
            if name.startswith(MISC) and key not in self.misc_keys:
                yield f"no word has the MISC key {key!r}, so that decoration adds nothing."

    def _warnings_on_classes(self) -> Iterator[str]:
        options = self.task.options
        if not self.answered:
            warning = "no example is positive"
            if options.positive:
                warning += f" (the class {options.positive!r} does not occur)"
            if self.task.hint():
                warning += f"; {self.task.hint()}"
            yield f"{warning}."
        if are_many_numbers(self.positives) and not self.is_like_earlier:
            yield (
                f"the {len(self.positives)} labels are numbers, and are taken as classes; for "
                f"regression, give {parameter('classes', NUMBERS)}."
            )
        if self.new_classes:
            names = ", ".join(self.new_classes)
            yield f"training had no example of these classes, so none can be found: {names}."
        spellings = Counter(map(name_identity, [*self.positives, options.negative]))
        alike = sorted(name for name in self.positives if spellings[name_identity(name)] > 1)
        if alike:
            yield f"these differ from another class only in case or spelling: {', '.join(alike)}."
        for name in sorted({split_direction(name)[0] for name in self.positives}):
            if self.task.finds == "relations" and _UNRELATED.fullmatch(name):
                yield (
                    f"{name} is learnt and scored as a relation; if it means that there is none, "
                    f"add {parameter('negative', name)}."
                )
        if self.has_groups and self.positives and not self.negatives:
            yield (
                f"no example is negative, so the groups have nothing to rank; name the class of "
                f"wrong answers with {parameter('negative')}."
            )


def syntax_errors(comments: Iterable[str]) -> Counter[str]:
    """The remark on programs or markup that gave a tree in spite of errors, with its count.

    `comments` are those of their examples.
    """
    remark = "texts with syntax errors, which still gave a tree"
    return Counter(remark for comment in comments if " errors=" in comment)


def _row(count: int, text: str) -> str:
    return f"{count:>10,}  {text}"
