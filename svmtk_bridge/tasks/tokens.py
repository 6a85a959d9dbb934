"""A class for each word: events, answer types, or any label in the MISC column."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, ClassVar

from svmtk_bridge.corpora.document import Document, Mention, Range, Sentence, without_misc
from svmtk_bridge.errors import parameter
from svmtk_bridge.examples import Miss
from svmtk_bridge.tasks.candidates import (
    Candidate,
    Decision,
    Found,
    Gold,
    Info,
    Names,
    Representation,
    Representations,
)
from svmtk_bridge.tasks.styles import roles, word_centred
from svmtk_bridge.tasks.task import Annotation, Task
from svmtk_bridge.tasks.token_features import Column, token_features
from svmtk_bridge.tasks.views import FEATURES, LOWER_LAYER, POOLS, View
from svmtk_bridge.trees import words
from svmtk_bridge.trees.contexts import context_texts
from svmtk_bridge.trees.tree import Tree
from svmtk_bridge.trees.word_trees import neighbourhood

_DEFAULT_SHAPE = ("roles", "ancestors-children", "parent")
"""The tree, pruning and marking for which `context_texts` is a short cut."""


class Tokens(Task):
    """A candidate is a word that is no punctuation."""

    styles: ClassVar = {
        "roles": roles("ancestors-children"),
        "words": word_centred(neighbourhood, "role", "pos"),
    }
    vector_style = "words"
    vector_views = (
        View(FEATURES, "linear@", 0.5),
        View(POOLS, "rbf@:g=0.16", 2),
        View(LOWER_LAYER, "rbf@:g=0.5", 2),
    )
    keys = ("target",)
    ids = ("token",)
    finds = "entities"
    is_sequence = True

    def defaults(self) -> dict[str, object]:
        named = self.options.target is not None or self.options.positive not in (None, "event")
        return {"classes": "types" if named else "binary"}

    def candidates(self, sentence: Sentence) -> list[Candidate]:
        places = _places(len(sentence.tokens))
        return [
            Candidate(indices, ids, (token.form,))
            for (indices, ids), token in zip(places, sentence.tokens, strict=True)
            if self.is_joint or not words.is_punctuation(token)
        ]

    def wanted(self) -> str:
        return "a word other than punctuation"

    def place(self, document: Document, gold: Gold) -> None:
        for number, sentence in enumerate(document.sentences):
            for mention, head in zip(sentence.mentions, words.mention_heads(sentence), strict=True):
                name = self.class_name(mention)
                reason = self.unwanted(mention, name)
                if reason:
                    gold.left_out[reason] += 1
                    continue
                if words.is_punctuation(sentence.tokens[head]):
                    reason = "tagged as punctuation"
                elif (number, (head,)) in gold.classes:
                    reason = "shares its head word with another annotation"
                else:
                    gold.classes[number, (head,)] = name
                    continue
                gold.misses.append(Miss(document.name, mention.id, name, reason))

    def class_name(self, annotation: Annotation) -> str:
        if self.options.classes == "binary":
            return self.options.target or "event"
        return super().class_name(annotation) or "event"

    def hint(self) -> str:
        if self.options.target or self.options.positive:
            return ""
        return f"for CoNLL-U input, name the labels' MISC key with {parameter('target')}"

    def without_answers(self, sentence: Sentence) -> Sentence:
        """New text may have the target's key too, as when a parser's entity tags are relearnt."""
        bare = super().without_answers(sentence)
        return without_misc(bare, self.options.target) if self.options.target else bare

    def feature_columns(self, sentence: Sentence) -> list[Column]:
        return token_features(sentence.tokens, self.options.knowledge)

    def features(self, sentence: Sentence) -> list[Names]:
        """The flat features of each word."""
        return list(map(b"".join, zip(*self.feature_columns(sentence), strict=True)))

    def for_trees(self, sentence: Sentence) -> Sentence:
        """The sentence that its trees are grown from."""
        return sentence

    def representer(self, sentence: Sentence) -> Callable[[Candidate], Representation]:
        whole, features = self.whole_tree(self.for_trees(sentence)), self.features(sentence)

        def represent(candidate: Candidate) -> Representation:
            (index,) = candidate.indices
            aimed = whole.aim(index)
            return Representation((aimed,), (str(self.shape(aimed)),), features[index])

        return represent

    def representations(
        self, sentence: Sentence, candidates: Sequence[Candidate]
    ) -> Representations:
        options = self.options
        shape = options.tree, options.prune, options.mark
        if shape != _DEFAULT_SHAPE or options.operations or options.vectors:
            return super().representations(sentence, candidates)
        trees = context_texts(self.for_trees(sentence), self.decorations)
        features = self.features(sentence)
        indices = [candidate.indices[0] for candidate in candidates]
        return Representations(
            wholes=(),
            trees=[(trees[index],) for index in indices],
            features=[features[index] for index in indices],
            errors=[0] * len(indices),
        )

    def spans(self, sentence: Sentence, candidate: Candidate) -> list[Range]:
        (index,) = candidate.indices
        return [(index, index + 1)]

    def pools(self, sentence: Sentence, candidate: Candidate, whole: Tree) -> list[Sequence[int]]:
        """The word, which counts twice, its two neighbours, its head, and all words before it."""
        (index,) = candidate.indices
        head = sentence.tokens[index].head
        before, after = range(index), range(index + 1, len(sentence.tokens))
        above = [] if head is None else [head]
        return [[index], [index], before[-1:], after[:1], above, before]

    def found(self, sentence: Sentence, decisions: Iterable[Decision]) -> Iterator[Found]:
        for candidate, name, score, probability in decisions:
            (index,) = candidate.indices
            mention = Mention(f"{sentence.id}:{index + 1}", name, index, index + 1)
            yield Found(name, (mention,), candidate.texts, score, probability=probability)

    @classmethod
    def describe(cls, info: Info, class_name: str) -> dict[str, Any]:
        token = info.get("token", "")
        number = int(token) if token.isdecimal() else None
        return {"token": number, "text": info.get("text"), "type": class_name}


@lru_cache(maxsize=256)
def _places(length: int) -> list[tuple[tuple[int], tuple[str]]]:
    """The indices and the ids of a sentence's words, which all sentences of that length share."""
    return [((index,), (str(index + 1),)) for index in range(length)]
