"""What every reader produces: parsed sentences, with the gold annotations on their tokens."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Token:
    """A syntactic word. A column that CoNLL-U leaves unspecified is the empty string."""

    form: str
    lemma: str
    upos: str
    xpos: str
    feats: Mapping[str, str]
    head: int | None
    """The head's index in the sentence, from 0; None for a root. There may be several roots."""
    deprel: str
    misc: Mapping[str, str]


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


@dataclass(frozen=True, slots=True)
class Relation:
    """A relation from the mention with the id `first` to the one with the id `second`."""

    type: str
    first: str
    second: str
    subtype: str = ""
    implicit: bool = False
    id: str = ""


@dataclass(frozen=True, slots=True)
class Sentence:
    """A dependency parse without cycles. `id` is unique in the document."""

    id: str
    text: str
    tokens: tuple[Token, ...]
    mentions: tuple[Mention, ...] = ()


@dataclass(frozen=True, slots=True)
class Unplaced:
    """A gold event or relation that could not be put on tokens, and why."""

    id: str
    type: str
    reason: str
    subtype: str = ""
    implicit: bool = False
    mention_types: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Document:
    """Mention ids are unique in the document, and a relation may join two sentences."""

    name: str
    sentences: tuple[Sentence, ...]
    relations: tuple[Relation, ...] = ()
    unplaced: tuple[Unplaced, ...] = ()
    remarks: Mapping[str, int] = field(default_factory=dict)
    """Counts of whatever else the user should hear of, by description."""
