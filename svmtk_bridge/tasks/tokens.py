"""A class for each word: events, answer types, or any label in the MISC column."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from svmtk_bridge.corpora.document import Document, Mention, Sentence
from svmtk_bridge.errors import parameter
from svmtk_bridge.examples import Miss
from svmtk_bridge.tasks.styles import roles, word_centred
from svmtk_bridge.tasks.task import (
    Annotation,
    Candidate,
    Decision,
    Encoded,
    Found,
    Gold,
    Info,
    Task,
)
from svmtk_bridge.tasks.token_features import token_features
from svmtk_bridge.trees import words
from svmtk_bridge.trees.contexts import context_texts
from svmtk_bridge.trees.word_trees import neighbourhood

_USUAL = ("roles", "ancestors-children", "parent", ())


class Tokens(Task):
    """A candidate is the index of a word that is no punctuation."""

    styles: ClassVar = {
        "roles": roles("ancestors-children"),
        "words": word_centred(neighbourhood, "role", "pos"),
    }
    vector_style = "words"
    vector_kernel = "{trees}+0.5*linear@0+2*rbf@1:g=0.16"
    keys = ("target",)
    ids = ("token",)
    finds = "entities"
    is_sequence = True

    def defaults(self) -> dict[str, object]:
        named = self.options.target is not None or self.options.positive not in (None, "event")
        return {"classes": "types" if named else "binary"}

    def candidates(self, sentence: Sentence) -> list[Candidate]:
        return [(i,) for i, token in enumerate(sentence.tokens) if not words.is_punctuation(token)]

    def wanted(self) -> str:
        return "a word other than punctuation"

    def place(self, document: Document, gold: Gold) -> None:
        for number, sentence in enumerate(document.sentences):
            for mention, head in zip(sentence.mentions, words.mention_heads(sentence), strict=True):
                name = self.class_name(mention)
                if reason := self.unwanted(mention, name):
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
        key = self.options.target
        tokens = tuple(
            replace(token, misc={k: v for k, v in token.misc.items() if k != key})
            if key in token.misc
            else token
            for token in sentence.tokens
        )
        return Sentence(sentence.id, sentence.text, tokens)

    def encoder(self, sentence: Sentence) -> Callable[[Candidate], Encoded]:
        options, whole = self.options, self.whole_tree(sentence)
        features = token_features(sentence.tokens, options.knowledge)
        usual = (options.tree, options.prune, options.mark, options.operations) == _USUAL
        usual = usual and not options.vectors
        texts = context_texts(whole) if usual else {}

        def encode(candidate: Candidate) -> Encoded:
            (index,) = candidate
            aimed = whole.aim(index)
            text = texts[index] if usual else str(self.shape(aimed))
            return Encoded((aimed,), (text,), features[index])

        return encode

    def info(self, sentence: Sentence, candidate: Candidate) -> Info:
        return {"token": str(candidate[0] + 1), "text": sentence.tokens[candidate[0]].form}

    def spans(self, sentence: Sentence, candidate: Candidate) -> list[tuple[int, int]]:
        return [(candidate[0], candidate[0] + 1)]

    def pools(
        self, sentence: Sentence, candidate: Candidate, encoded: Encoded
    ) -> list[Sequence[int]]:
        """The word, which counts twice, its two neighbours, its head, and all words before it."""
        (index,) = candidate
        head, every = sentence.tokens[index].head, range(len(sentence.tokens))
        before, after = every[:index], every[index + 1 :]
        return [[index], [index], before[-1:], after[:1], [] if head is None else [head], before]

    def found(self, sentence: Sentence, decisions: Iterable[Decision]) -> Iterator[Found]:
        for info, name, score, probability in decisions:
            end = int(info["token"])
            mention = Mention(f"{sentence.id}:{end}", name, end - 1, end)
            yield Found(name, (mention,), (info["text"],), score, probability=probability)

    @classmethod
    def describe(cls, info: Info, class_name: str) -> dict[str, Any]:
        token = info.get("token", "")
        number = int(token) if token.isdecimal() else None
        return {"token": number, "text": info.get("text"), "type": class_name}
