"""What readers produce and writers take: parsed sentences, with annotations on their tokens."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

Range = tuple[int, int]
"""From a start up to an end."""
_CHARACTERS_FOR_A_WORD = 100
"""So much of a program takes about as long to convert as one word of a sentence."""

ENTITY_KEY = "NER"
"""The MISC key with the parser's entity tags. Stanza spells it in lower case."""
OPENS, CLOSES = "Opens", "Closes"
"""The MISC keys of a bracketed tree's leaves: the labels of the nodes that begin at a leaf, and a
bracket for each that ends there."""


@dataclass(slots=True)
class Token:
    """A syntactic word. A column that CoNLL-U leaves unspecified is the empty string.

    Tokens and their mappings are shared, and never changed. A frozen class would be slow to make.
    """

    form: str
    lemma: str
    upos: str
    xpos: str
    feats: Mapping[str, str]
    head: int | None
    """The head's index in the sentence, from 0; None for a root. There may be several roots."""
    deprel: str
    misc: Mapping[str, str]

    def with_misc(self, misc: Mapping[str, str]) -> "Token":
        """As `dataclasses.replace` would give it, in a tenth of the time."""
        return Token(
            self.form, self.lemma, self.upos, self.xpos, self.feats, self.head, self.deprel, misc
        )


@dataclass(frozen=True, slots=True)
class Mention:
    """An event, a labelled token or an entity mention: the tokens from `start` up to `end`."""

    id: str
    type: str
    start: int
    end: int
    subtype: str = ""
    mention_type: str = ""
    """NAM, NOM, PRO or PRE, where the corpus says."""
    characters: Range | None = field(default=None, compare=False)
    """The annotation's own place in the document's text, if it came with one."""
    is_exact: bool = field(default=True, compare=False)
    """False if the annotation has gaps, is part of a token, or is cut by a sentence break."""
    score: float | None = None
    """The decision value, if a model found it."""
    probability: float | None = None


@dataclass(frozen=True, slots=True)
class Relation:
    """A relation from the mention with the id `first` to the one with the id `second`."""

    type: str
    first: str
    second: str
    subtype: str = ""
    implicit: bool = False
    id: str = ""
    symmetric: bool = False
    """Whether it has no direction, so that the order of its mentions means nothing."""
    score: float | None = None
    probability: float | None = None


class Predicted(NamedTuple):
    """A class that a model gave a text. In regression, the score is the value."""

    name: str
    score: float
    probability: float | None


@dataclass(frozen=True, slots=True)
class Sentence:
    """A dependency parse without cycles. `id` is unique in the document."""

    id: str
    text: str
    tokens: tuple[Token, ...]
    mentions: tuple[Mention, ...] = ()
    pairs: frozenset[frozenset[str]] | None = None
    """The candidates for relations, by their mentions' ids, if the corpus lists them."""
    offsets: tuple[Range, ...] = field(default=(), compare=False, repr=False)
    """Each token's place in the document's text. It is empty for one that a parser rewrote."""
    lines: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """The sentence as its file had it, if the input was CoNLL-U."""
    label: str = ""
    """The class of the whole sentence, or as `classes.label_of` lists them, its several."""
    group: str = ""
    """Within which it is ranked."""
    predicted: tuple[Predicted, ...] = ()
    """The classes that a model gave it."""
    vector_ids: tuple[str, ...] = field(default=(), repr=False)
    """For each token, the id of its word vector or the empty string; none before conversion."""
    structure: str = ""
    """If it is a whole program or page of markup, the parser for that. It then has no tokens."""

    @property
    def size(self) -> int:
        """About how much work it is, in words."""
        return len(self.text) // _CHARACTERS_FOR_A_WORD if self.structure else len(self.tokens)

    def characters(self, mention: Mention) -> Range:
        """Where one of its mentions is in the document's text."""
        return mention.characters or (
            self.offsets[mention.start][0],
            self.offsets[mention.end - 1][1],
        )


def is_bracketed(sentence: Sentence) -> bool:
    return all(OPENS in token.misc for token in sentence.tokens)


def without_misc(sentence: Sentence, key: str) -> Sentence:
    """The sentence without this key in its MISC column, in any letter case."""
    spellings = set[str]().union(*[token.misc for token in sentence.tokens if token.misc])
    unwanted = {name for name in spellings if name.casefold() == key.casefold()}
    if not unwanted:
        return sentence
    tokens = list(sentence.tokens)
    for index, token in enumerate(tokens):
        if token.misc and not unwanted.isdisjoint(token.misc):
            misc = {name: value for name, value in token.misc.items() if name not in unwanted}
            tokens[index] = token.with_misc(misc)
    return replace(sentence, tokens=tuple(tokens))


@dataclass(frozen=True, slots=True)
class Unplaced:
    """A gold annotation that could not be put on tokens, and why."""

    id: str
    type: str
    reason: str
    subtype: str = ""
    implicit: bool = False
    mention_types: tuple[str, ...] = ()
    symmetric: bool = False


@dataclass(frozen=True, slots=True)
class Row:
    """What makes a document one example: its texts and its class, and the cells that had them."""

    header: tuple[str, ...] = ()
    cells: tuple[object, ...] = ()
    texts: tuple[Range, ...] = ()
    label: str = ""
    group: str = ""
    delimiter: str = ","
    text_columns: tuple[int, ...] = ()
    """The indices of the cells that hold the texts."""


@dataclass(frozen=True, slots=True)
class Document:
    """Mention ids are unique in the document, and a relation may join two sentences.

    A streamed document comes in parts, one after the other, that have the same name.
    """

    name: str
    sentences: tuple[Sentence, ...] = ()
    relations: tuple[Relation, ...] = ()
    unplaced: tuple[Unplaced, ...] = ()
    """Relations, or in a corpus of events or labelled words, those."""
    remarks: Mapping[str, int] = field(default_factory=dict)
    """Counts of whatever else the user should hear of, by description."""
    unplaced_mentions: tuple[Unplaced, ...] = ()
    """Mentions of any kind."""
    text: str = field(default="", compare=False, repr=False)
    """What the offsets of its tokens and mentions count in."""
    offset: int = 0
    """Of a part: the length of the text of the parts before it."""
    row: Row | None = None
