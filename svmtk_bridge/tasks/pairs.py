"""A class for each pair of texts: paraphrase, entailment, or answers ranked within a group."""

from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

from svmtk_bridge.arrays import Floats
from svmtk_bridge.corpora.document import Range, Sentence
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.tasks.candidates import Candidate, Features, Representation
from svmtk_bridge.tasks.sentences import Sentences
from svmtk_bridge.tasks.text_features import alignment_features, content_lemmas, similarity_features
from svmtk_bridge.tasks.views import ATTENTION, FEATURES, FIRST_TEXT, POOLS, View
from svmtk_bridge.trees import words
from svmtk_bridge.trees.sentence_trees import SHARED, part


class Pairs(Sentences):
    """Each text has a tree, in which the content words that the other has too are marked."""

    styles: ClassVar = {"shallow": Sentences.styles["shallow"], **Sentences.styles}
    vector_style = "shallow"
    views = (View(FEATURES, "linear@"),)
    vector_views = (
        View(FEATURES, "linear@", 4),
        View(POOLS, "rbf@:g=0.5", 2),
        View(ATTENTION, "rbf@:g=0.5", 4),
        View(FIRST_TEXT, "linear@", 2),
    )
    measure = "f1"
    texts_in_row = 2

    def check(self, sentence: Sentence, place: str) -> None:
        super().check(sentence, place)
        parts = [each.id for each in sentence.mentions if each.start < each.end]
        if parts != ["text1", "text2"]:
            raise InputError(
                f"{place}: is no pair; pairs come from a table, "
                f"with two columns for {parameter('text')}"
            )

    def representer(self, sentence: Sentence) -> Callable[[Candidate], Representation]:
        first, second = (part(sentence, each.start, each.end) for each in sentence.mentions)
        shared = content_lemmas(first.tokens) & content_lemmas(second.tokens)
        wholes = tuple(self.whole_tree(_marked(text, shared)) for text in (first, second))
        trees = tuple(str(self.shape(whole)) for whole in wholes)
        features = similarity_features(first.tokens, second.tokens)
        return lambda candidate: Representation(wholes, trees, features)

    def spans(self, sentence: Sentence, candidate: Candidate) -> list[Range]:
        """Only the second text, such as an answer."""
        return self.parts(sentence, candidate)[1:]

    def parts(self, sentence: Sentence, candidate: Candidate) -> list[Range]:
        return [(each.start, each.end) for each in sentence.mentions]

    def vector_features(self, sentence: Sentence, vectors: Floats) -> Features:
        cut = sentence.mentions[1].start
        return alignment_features(sentence.tokens, cut, vectors)

    def texts(self, sentence: Sentence) -> tuple[str, ...]:
        return tuple(words.text(sentence.tokens[m.start : m.end]) for m in sentence.mentions)


def _marked(text: Sentence, shared: set[str]) -> Sentence:
    tokens = (
        token.with_misc({**token.misc, SHARED: ""}) if words.lemma(token) in shared else token
        for token in text.tokens
    )
    return replace(text, tokens=tuple(tokens))
