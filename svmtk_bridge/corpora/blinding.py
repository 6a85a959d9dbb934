"""Sentences parsed again with their mentions' names hidden.

A parser stumbles over names such as `IL-2 receptor beta`, and a model learns them by heart.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from svmtk_bridge.corpora.document import Sentence, Token
from svmtk_bridge.corpora.passages import Passage
from svmtk_bridge.corpora.spacy_parser import SpacyParser

PLACEHOLDER = "Entity"
_NAME_KEY = "HiddenName"
"""In a placeholder's MISC: a number that the sentence's equal names share."""


def blinded(sentence: Sentence, parser: SpacyParser) -> Sentence:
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
    passage = Passage(text, is_sentence=True, words=tuple(words), origins=range(len(text)))
    (parse,), _ = next(parser.parse_passages([(passage, None)]))
    mentions = tuple(
        replace(each, start=words_before[each.start], end=words_before[each.end])
        for each in sentence.mentions
    )
    tokens = list(parse.tokens)
    numbers: dict[tuple[str, ...], int] = {}
    for start, end in pairwise(sorted(edges)):
        if start in hidden:
            number = numbers.setdefault(name_of(sentence.tokens[start:end]), len(numbers) + 1)
            word = words_before[start]
            tokens[word] = tokens[word].with_misc({**tokens[word].misc, _NAME_KEY: str(number)})
    return replace(sentence, tokens=tuple(tokens), mentions=mentions, offsets=(), lines=())


def name_of(tokens: Sequence[Token]) -> tuple[str, ...]:
    """What is equal for two mentions of one name in a sentence, whether or not it is blinded."""
    return tuple(token.misc.get(_NAME_KEY) or token.form.casefold() for token in tokens)
