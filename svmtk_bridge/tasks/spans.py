"""Entities of any number of words, as a tag for each word.

A word begins a span (B), is inside it (I), is its last (L), or is a span alone (U). Separate SVMs
learn these tags better than B and I only, since the ends of a span get classes of their own.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from math import fsum
from typing import TYPE_CHECKING, Any

from svmtk_bridge.corpora.document import Document, Mention, Sentence, Unplaced
from svmtk_bridge.corpora.tags import has_prefix, tagged_spans
from svmtk_bridge.examples import Miss
from svmtk_bridge.tasks.candidates import Decision, Found, Gold
from svmtk_bridge.tasks.task import Annotation, Task
from svmtk_bridge.tasks.token_features import Column, edge_features
from svmtk_bridge.tasks.tokens import Tokens
from svmtk_bridge.trees import words

if TYPE_CHECKING:
    from numpy.typing import NDArray

_LAST_RESORT = -1e9
_REPEAT = "repeats a span of the same class"
_OVERLAP = "overlaps a span that is longer or earlier"
_INEXACT = "has a gap, or ends inside a word or in another sentence"


class Spans(Tokens):
    """A candidate is a word or a punctuation mark."""

    is_joint = True

    def defaults(self) -> dict[str, object]:
        return {"classes": "types"}

    def wanted(self) -> str:
        return "a word"

    def gold(self, document: Document) -> Gold:
        """`positive` is a type, or one tag for a single SVM, whose words are then scored alone."""
        tag = self.options.positive or ""
        if has_prefix(tag):
            gold = Spans(replace(self.options, positive=tag[2:])).gold(document)
            of_tag = {key: name for key, name in gold.classes.items() if name == tag}
            return replace(gold, classes=of_tag)
        lost = document.unplaced_mentions
        if self.options.target:
            lost = tuple(_lost_spans(lost))
        return super().gold(replace(document, unplaced=lost))

    def place(self, document: Document, gold: Gold) -> None:
        """Of spans that overlap, the longest is learnt, and of equally long ones the first."""
        for number, sentence in enumerate(document.sentences):
            seen = set()
            for mention in sorted(self._entities(sentence), key=_longest_first):
                name = self.class_name(mention)
                # Two inexact mentions on the same tokens may differ in the text.
                span = mention.start, mention.end, name, None if mention.is_exact else mention.id
                keys = [(number, (index,)) for index in range(mention.start, mention.end)]
                reason = self.unwanted(mention, name)
                if reason or span in seen:
                    gold.left_out[reason or _REPEAT] += 1
                    continue
                seen.add(span)
                if not mention.is_exact:
                    gold.misses.append(Miss(document.name, mention.id, name, _INEXACT))
                elif any(key in gold.classes for key in keys):
                    gold.misses.append(Miss(document.name, mention.id, name, _OVERLAP))
                else:
                    gold.classes.update(zip(keys, _tags(name, len(keys)), strict=True))

    def missed(self, class_name: str) -> str:
        """A span is missed once, at its first word."""
        return class_name[2:] if class_name.startswith(("B-", "U-")) else ""

    def _entities(self, sentence: Sentence) -> Sequence[Mention]:
        """With a `target`, the sentence's mentions are single words, and their types are tags."""
        if self.options.target is None:
            return sentence.mentions
        tagged = {each.start: each for each in sentence.mentions}
        tags = [tagged[i].type if i in tagged else "O" for i in range(len(sentence.tokens))]
        return [
            replace(tagged[start], type=name, end=end) for name, start, end in tagged_spans(tags)
        ]

    def class_name(self, annotation: Annotation) -> str:
        if self.options.classes == "binary":
            return "entity"
        return Task.class_name(self, annotation) or "entity"

    def for_trees(self, sentence: Sentence) -> Sentence:
        """Punctuation marks are candidates too, and a tree keeps them only as mentions."""
        marks = (i for i, token in enumerate(sentence.tokens) if words.is_punctuation(token))
        return replace(sentence, mentions=tuple(map(_one_word, marks)))

    def feature_columns(self, sentence: Sentence) -> list[Column]:
        return super().feature_columns(sentence) + edge_features(sentence.tokens)

    @classmethod
    def decode(
        cls,
        values: "NDArray[Any]",
        names: Sequence[str],
        threshold: float | None,
        sentences: "NDArray[Any] | None" = None,
    ) -> "NDArray[Any]":
        """In each sentence, the legal sequence of tags with the highest sum of values (Viterbi)."""
        import numpy as np

        if len(names) == 1:
            return super().decode(values, names, threshold)
        outside = np.full(len(values), _LAST_RESORT if threshold is None else threshold)
        cuts = np.flatnonzero(np.diff([] if sentences is None else sentences)) + 1
        starts, ends = np.append(0, cuts), np.append(cuts, len(values))
        tags = _viterbi(
            np.column_stack([values, outside]), _transitions(tuple(names)), starts, ends
        )
        return np.where(tags == len(names), -1, tags)

    def found(self, sentence: Sentence, decisions: Iterable[Decision]) -> Iterator[Found]:
        """A span's score and probability are the means over its words."""
        by_word = {each.candidate.indices[0]: each for each in decisions}
        tags = [by_word[i].class_name if i in by_word else "" for i in range(len(sentence.tokens))]
        for (start, end), name in _spans(tags).items():
            mention = Mention(f"{sentence.id}:{start + 1}", name, start, end)
            inside = [by_word[index] for index in range(start, end)]
            text = words.text(sentence.tokens[start:end])
            score = _mean([each.score for each in inside])
            chances = [each.probability for each in inside if each.probability is not None]
            probability = _mean(chances) if chances else None
            yield Found(name, (mention,), (text,), score, probability=probability)

    @classmethod
    def gathered(cls, records: Iterable[dict[str, Any]]) -> Iterable[dict[str, Any]]:
        """A span has its first word's ids and its words' means. A single tag's words stay apart."""
        run: list[dict[str, Any]] = []
        for record in records:
            prefix = record["type"][:2]
            if prefix in ("B-", "U-"):
                yield from run
                run = []
            run.append(record)
            first_prefix = run[0]["type"][:2]
            if (first_prefix, prefix) in (("B-", "L-"), ("U-", "U-")):
                yield _span_record(run)
                run = []
        yield from run

    @classmethod
    def outcomes(
        cls, gold: Sequence[str], predicted: Sequence[str], negative: str
    ) -> Iterable[tuple[str, str]]:
        """A pair for each span of either side, and one for each word that both leave outside."""
        true, said = _spans(gold), _spans(predicted)
        for span in true | said:
            yield true.get(span, negative), said.get(span, negative)
        for gold_tag, predicted_tag in zip(gold, predicted, strict=True):
            if gold_tag == predicted_tag == negative:
                yield negative, negative


def _mean(values: Sequence[float]) -> float:
    return fsum(values) / len(values)  # The module statistics is slow to import.


@lru_cache(maxsize=1024)
def _one_word(index: int) -> Mention:
    return Mention("", "", index, index + 1)


def _longest_first(mention: Mention) -> tuple[int, int]:
    return mention.start - mention.end, mention.start


def _tags(name: str, length: int) -> list[str]:
    """The tags of the words of one span."""
    if length == 1:
        return [f"U-{name}"]
    return [f"B-{name}", *[f"I-{name}"] * (length - 2), f"L-{name}"]


def _span_record(of_words: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """One span's record, from those of its words."""
    first, last = of_words[0], of_words[-1]
    text = " ".join(each["text"] for each in of_words)
    record = first | {"text": text, "type": last["type"][2:], "last_token": last["token"]}
    for key in ("score", "probability"):
        if key in last:
            record[key] = float(f"{_mean([each[key] for each in of_words]):.8g}")
    return record


def _lost_spans(tagged: Sequence[Unplaced]) -> Iterator[Unplaced]:
    """The spans of tagged words that have no token. Such a word's id ends in its number."""

    def run_of(numbered: tuple[int, Unplaced]) -> tuple[str, int | str]:
        """Neighbours in a sentence get one key, since number and position rise together."""
        position, word = numbered
        sentence, _, number = word.id.rpartition(":")
        if re.fullmatch("[0-9]{1,9}", number):
            return sentence, int(number) - position
        return sentence, number

    for _, run in groupby(enumerate(tagged), run_of):
        neighbours = [word for _, word in run]
        for name, start, _end in tagged_spans(word.type for word in neighbours):
            yield replace(neighbours[start], type=name)


def _spans(tags: Sequence[str]) -> dict[tuple[int, int], str]:
    legal = [tag if has_prefix(tag) else "O" for tag in tags]
    return {(start, end): name for name, start, end in tagged_spans(legal)}


def _viterbi(
    scores: "NDArray[Any]",
    transitions: "NDArray[Any]",
    starts: "NDArray[Any]",
    ends: "NDArray[Any]",
) -> "NDArray[Any]":
    """Each word's column of `scores` on its sentence's best path. The last is for no span.

    All sentences take each step together, and one that has ended keeps its last totals.
    """
    import numpy as np

    totals = np.full((len(starts), len(transitions)), -np.inf)
    totals[:, -1] = 0
    best_before = np.empty(scores.shape, np.int32)
    longest = int((ends - starts).max())
    for offset in range(longest):
        alive = starts + offset < ends
        rows = starts[alive] + offset
        paths = totals[alive, :, None] + transitions
        best_before[rows] = paths.argmax(axis=1)
        totals[alive] = paths.max(axis=1) + scores[rows]

    tags = np.empty(len(scores), np.intp)
    current = (totals + transitions[:, -1]).argmax(axis=1)
    for offset in reversed(range(longest)):
        alive = starts + offset < ends
        rows = starts[alive] + offset
        tags[rows] = current[alive]
        current[alive] = best_before[rows, current[alive]]
    return tags


@lru_cache(maxsize=16)
def _transitions(names: tuple[str, ...]) -> "NDArray[Any]":
    """0 where the column's tag may follow the row's, and -inf elsewhere.

    The last row and column are for no span, which is also how each sentence begins and ends.
    """
    import numpy as np

    left_open = [tag[2:] if tag[:2] in ("B-", "I-") else None for tag in (*names, "")]
    continued = [tag[2:] if tag[:2] in ("I-", "L-") else None for tag in (*names, "")]
    return np.array([[0 if a == b else -np.inf for b in continued] for a in left_open])
