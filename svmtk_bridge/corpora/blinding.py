"""Sentences parsed again with their mentions' names hidden.

A parser stumbles over names such as `IL-2 receptor beta`, and a model learns them by heart.
"""

from dataclasses import replace
from functools import lru_cache

from svmtk_bridge.corpora.document import Sentence, Token
from svmtk_bridge.corpora.passages import Passage
from svmtk_bridge.corpora.spacy_parser import SpacyParser

PLACEHOLDER = "Entity"
_load = lru_cache(maxsize=1)(SpacyParser)


def blinded(sentence: Sentence, parser: str) -> Sentence:
    """Each mention becomes one word, or where mentions overlap, one word for each part."""
    edges = {edge for each in sentence.mentions for edge in (each.start, each.end)}
    hidden = {index for each in sentence.mentions for index in range(each.start, each.end)}
    text, space = "", ""
    words: list[tuple[int, int]] = []
    words_before = []
    for index, token in enumerate(sentence.tokens):
        words_before.append(len(words))
        if index in edges or index not in hidden:
            form = PLACEHOLDER if index in hidden else token.form
            text += space + form
            words.append((len(text) - len(form), len(text)))
        space = "" if token.misc.get("SpaceAfter") == "No" else " "
    words_before.append(len(words))
    tokens = _parse(Passage(text, True, tuple(words), origins=range(len(text))), parser)
    mentions = tuple(
        replace(each, start=words_before[each.start], end=words_before[each.end])
        for each in sentence.mentions
    )
    return replace(sentence, tokens=tokens, mentions=mentions, offsets=(), lines=())


@lru_cache(maxsize=4096)  # Word vectors ask for a sentence before the trees do.
def _parse(passage: Passage, parser: str) -> tuple[Token, ...]:
    (((sentence,), _),) = _load(parser).parse_passages([(passage, None)])
    return sentence.tokens
