"""Classes of words from outside the parse, written into each token's MISC column.

Later steps then need no lexicon, and a stored sentence can be converted again without one.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from svmtk_bridge.corpora.document import Sentence, Token
from svmtk_bridge.trees.decorations import Decoration

Lexicon = Callable[[Token], Sequence[str]]
"""The classes of a word, the finest first."""


def look_up(sentence: Sentence, sources: Mapping[str, Lexicon]) -> Sentence:
    """Store what each source knows of each word, under the source's name."""

    def informed(token: Token) -> Token:
        misc = dict(token.misc)
        for key, source in sources.items():
            found = source(token)
            if found:
                misc[key] = "\t".join(found)
            else:
                misc.pop(key, None)
        return token.with_misc(misc)

    return replace(sentence, tokens=tuple(map(informed, sentence.tokens))) if sources else sentence


def known(token: Token, key: str) -> list[str]:
    """What `look_up` stored, as labels such as `supersense=noun.act`."""
    return [f"{key}={each}" for each in token.misc[key].split("\t")] if key in token.misc else []


def finest(key: str) -> Decoration:
    """The decoration with a word's finest class from one source."""
    return lambda token: known(token, key)[:1]
