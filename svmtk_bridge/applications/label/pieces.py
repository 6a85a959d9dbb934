"""What flows through labelling: one sentence at a time, with its place in its document's text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from svmtk_bridge.corpora import Block, Mention, Sentence
from svmtk_bridge.corpora.standoff import Range
from svmtk_bridge.examples import ExampleFile
from svmtk_bridge.tasks import Found as Found


@dataclass(frozen=True, slots=True)
class Piece:
    """A document's text is that of its pieces in a row. Ranges count its characters."""

    document: str
    sentence: Sentence
    text: str
    words: Sequence[Range] = ()
    given: Mapping[str, Range] | None = None
    """Where the mentions come from a corpus, those of the whole document, by id."""
    block: Block | None = None
    """The sentence as a CoNLL-U file had it."""

    def range_of(self, mention: Mention) -> Range:
        if self.given is not None:
            return self.given[mention.id]
        return self.words[mention.start][0], self.words[mention.end - 1][1]


@dataclass(frozen=True, slots=True)
class Labelled:
    """A sentence, and what the model found in it."""

    piece: Piece = field(repr=False)
    found: tuple[Found, ...]
    examples: ExampleFile = field(repr=False)
    """All of its candidates, with the notes that `draw` and `Explainer` take."""

    @property
    def document(self) -> str:
        return self.piece.document

    @property
    def sentence(self) -> Sentence:
        return self.piece.sentence
