"""The counts and reasons that a user should see after a conversion."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from svmtk_bridge.conversion.recipe import Recipe
from svmtk_bridge.corpora.document import Document
from svmtk_bridge.errors import parameter
from svmtk_bridge.examples import Dialect
from svmtk_bridge.tasks import split_direction
from svmtk_bridge.trees.decorations import MISC

_UNRELATED = re.compile(r"no[-_ ]?rel(ation)?|(un|not[-_ ])related|none|null|n/?a|false", re.I)


@dataclass
class Summary:
    """Each annotation is a positive example, a miss, or left out."""

    recipe: Recipe
    documents: int = 0
    sentences: int = 0
    examples: int = 0
    unlabelled: int = 0
    has_groups: bool = False
    positives: Counter[str] = field(default_factory=Counter)
    """By class."""
    misses: Counter[str] = field(default_factory=Counter)
    """By reason. These count against recall."""
    left_out: Counter[str] = field(default_factory=Counter)
    """By reason. The recipe does not ask for these."""
    remarks: Counter[str] = field(default_factory=Counter)
    """What the reader counted."""
    absent_keys: list[str] = field(default_factory=list)
    """MISC keys that the recipe decorates with, and that no word has."""
    dialect: Dialect = "plugin"

    @property
    def negatives(self) -> int:
        return self.examples - self.unlabelled - self.positives.total()

    def lines(self) -> Iterator[str]:
        yield (
            f"{_count(self.examples, 'example')} from {_count(self.sentences, 'sentence')} "
            f"in {_count(self.documents, 'document')}"
        )
        if self.unlabelled:
            yield _row(self.unlabelled, "unlabelled (0)")
        if self.negatives or self.recipe.rules.finds != "classes":
            yield _row(self.negatives, f"{self.recipe.negative} (-1)")
        for number, name in enumerate(sorted(self.positives), 1):
            yield _row(self.positives[name], f"{name} (+{number})")
        for heading, counts in (
            ("Annotations without an example, which count as misses:", self.misses),
            ("Annotations that the recipe does not ask for:", self.left_out),
            ("Also:", self.remarks),
        ):
            if counts:
                yield heading
                yield from (_row(count, reason) for reason, count in counts.most_common())

    def warnings(self) -> Iterator[str]:
        if not self.positives:
            name, hint = self.recipe.positive, self.recipe.rules.hint()
            absent = f" (the class {name!r} does not occur)" if name else ""
            yield f"no example is positive{absent}{hint and f'; {hint}'}."
        if len(self.positives) > 1:
            yield (
                f"there are {len(self.positives)} positive classes. `svmtk-bridge train` tells "
                f"them apart, but svm_learn takes them as one; for it, choose one with "
                f"{parameter('positive')}."
            )
        spellings = Counter(map(_plain, (*self.positives, self.recipe.negative)))
        if alike := sorted(name for name in self.positives if spellings[_plain(name)] > 1):
            yield f"these differ from another class only in case or spelling: {', '.join(alike)}."
        types = {split_direction(name)[0] for name in self.positives}
        for name in sorted(types) if self.recipe.rules.finds == "relations" else ():
            if _UNRELATED.fullmatch(name):
                yield (
                    f"{name} is learnt and scored as a relation; if it means that there is none, "
                    f"add {parameter('negative', name)}."
                )
        if self.has_groups and self.positives and not self.negatives:
            yield (
                f"no example is negative, so the groups have nothing to rank; name the class of "
                f"wrong answers with {parameter('negative')}."
            )
        if self.misses and self.dialect == "tk":
            yield (
                "the tk dialect has no room for annotations without an example, "
                "so scores on this file will not count them as misses."
            )
        for key in self.absent_keys:
            yield f"no word has the MISC key {key!r}, so that decoration adds nothing."


def _plain(name: str) -> str:
    """One spelling for `Sí` and `sí.`, however the accent is written, and for `1` and `1.0`."""
    return re.sub(r"\.0*$", "", unicodedata.normalize("NFKC", name).casefold())


def _count(number: int, unit: str) -> str:
    return f"{number:,} {unit}{'' if number == 1 else 's'}"


def _row(count: int, text: str) -> str:
    return f"{count:>10,}  {text}"


def summarise(documents: Sequence[Document], recipe: Recipe) -> Summary:
    """What `convert` makes of these documents. It builds no tree, so it is quick."""
    recipe = replace(recipe, negative=recipe.rules.negative(documents))
    summary, task = Summary(recipe, len(documents)), recipe.rules
    for document in documents:
        found = task.gold(document)
        summary.sentences += len(document.sentences)
        summary.examples += sum(len(task.candidates(each)) for each in document.sentences)
        summary.unlabelled += len(found.unlabelled)
        summary.has_groups |= any(map(task.group, document.sentences))
        summary.positives.update(found.classes.values())
        summary.misses.update(miss.reason for miss in found.misses)
        summary.left_out += found.left_out
        summary.remarks += Counter(document.remarks)
        for sentence in document.sentences:
            if task.finds != "classes" and sum(t.head is None for t in sentence.tokens) > 1:
                summary.remarks["sentences with several roots, joined under one"] += 1
            if recipe.normalize and not unicodedata.is_normalized("NFC", sentence.text):
                summary.remarks[
                    f"sentences whose accents were composed; for a model that release 0.1.0 "
                    f"trained on such text, add {parameter('normalize', False)}"
                ] += 1
    for name in recipe.decorate or ():
        tokens = (t for each in documents for sentence in each.sentences for t in sentence.tokens)
        key = name.removeprefix(MISC)
        if name.startswith(MISC) and not any(key in token.misc for token in tokens):
            summary.absent_keys.append(key)
    return summary
