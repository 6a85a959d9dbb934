"""A class for each pair of texts: paraphrase, entailment, or answers ranked within a group."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar

from svmtk_bridge.arrays import Floats
from svmtk_bridge.corpora.document import Document, Sentence
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.tasks.sentences import Sentences, quoted
from svmtk_bridge.tasks.task import Candidate, Encoded, Features, Info
from svmtk_bridge.tasks.text_features import alignment_features, content_lemmas, similarity_features
from svmtk_bridge.trees import words
from svmtk_bridge.trees.sentence_trees import SHARED, part


class Pairs(Sentences):
    """Each text has a tree, in which the content words that the other has too are marked."""

    styles: ClassVar = {"shallow": Sentences.styles["shallow"], **Sentences.styles}
    vector_style = "shallow"
    vector_kernel = "{trees}+4*linear@0+2*rbf@1:g=0.5"
    measure = "f1"
    texts = 2

    def check(self, document: Document) -> None:
        super().check(document)
        for sentence in document.sentences:
            parts = [each.id for each in sentence.mentions if each.start < each.end]
            if parts != ["text1", "text2"]:
                raise InputError(
                    f"{document.name}, text {sentence.id}: is no pair; pairs come from a table, "
                    f"with two columns for {parameter('text')}"
                )

    def encoder(self, sentence: Sentence) -> Callable[[Candidate], Encoded]:
        first, second = _texts(sentence)
        shared = content_lemmas(first.tokens) & content_lemmas(second.tokens)
        wholes = tuple(self.whole_tree(_marked(text, shared)) for text in (first, second))
        trees = tuple(str(self.shape(whole)) for whole in wholes)
        features = similarity_features(first.tokens, second.tokens)
        return lambda candidate: Encoded(wholes, trees, features)

    def info(self, sentence: Sentence, candidate: Candidate) -> Info:
        return {f"text{n}": quoted(text.text) for n, text in enumerate(_texts(sentence), 1)}

    def spans(self, sentence: Sentence, candidate: Candidate) -> list[tuple[int, int]]:
        return [(each.start, each.end) for each in sentence.mentions[1:]]

    def pools(
        self, sentence: Sentence, candidate: Candidate, encoded: Encoded
    ) -> list[Sequence[int]]:
        return [range(each.start, each.end) for each in sentence.mentions]

    def vector_features(self, sentence: Sentence, vectors: Floats) -> Features:
        cut = sentence.mentions[1].start
        return alignment_features(sentence.tokens, cut, vectors)

    def quotes(self, sentence: Sentence) -> tuple[str, ...]:
        return tuple(text.text for text in _texts(sentence))


def _texts(sentence: Sentence) -> list[Sentence]:
    return [part(sentence, each.start, each.end) for each in sentence.mentions]


def _marked(text: Sentence, shared: set[str]) -> Sentence:
    tokens = (
        replace(token, misc={**token.misc, SHARED: ""}) if words.lemma(token) in shared else token
        for token in text.tokens
    )
    return replace(text, tokens=tuple(tokens))
