"""The options that tasks read. `conversion.Recipe` checks them and fills in their defaults."""

from dataclasses import dataclass
from typing import Literal

from svmtk_bridge.trees.operations import Marking, Pruning

Classes = Literal["binary", "types", "subtypes", "several", "numbers"]
WORD_CLASS = "word-class"


@dataclass(frozen=True, kw_only=True)
class Options:
    """A file that lacks an option was made with its default, except that it has no `views`."""

    task: str = "tokens"
    tree: str | None = None
    """One of the task's `styles`."""
    mark: Marking = "parent"
    prune: Pruning | None = None
    decorate: tuple[str, ...] | None = None
    """In a `features` tree, these become further features of each node."""
    operations: tuple[str, ...] = ()
    """The names of the user's own operations, which run last and in this order."""
    target: str | None = None
    """The MISC key that token labels come from."""
    classes: Classes | None = None
    positive: str | None = None
    """Keep only this class, and make all others negative."""
    negative: str = "none"
    """The name of the negative class. Annotations of this type are negative."""
    directed: bool = True
    implicit: bool = True
    """Whether implicit relations count."""
    mention_types: tuple[str, ...] = ()
    """If any, the only mention types that can be arguments: `("NAM",)` is named-named."""
    wordnet: tuple[str, ...] = ()
    word_classes: str | None = None
    """The checksum of a table of word classes, as `WordClasses.checksum` gives it."""
    symmetric: tuple[str, ...] = ()
    """Relation types without a direction, besides those that the corpus marks so."""
    ordered: bool = False
    """Take each pair of mentions in both orders, and number the arguments by their role."""
    vectors: str | None = None
    """The source of word vectors: an encoder's name or folder, a file, or `spacy:NAME`."""
    layer: int | None = None
    """The encoder's layer, from 1. The default lies two thirds of the way up."""
    dimensions: int | None = None
    """To how many the vectors are projected: 128, or all where the source has fewer."""
    precision: str | None = None
    """The numbers that an encoder computes with. By default, the fastest on this machine."""
    fingerprint: str | None = None
    """The checksum that an encoder shares with its copies. Conversion fills it in."""
    revision: str | None = None
    """The source's commit or checksum. Conversion fills it in."""
    projection: str | None = None
    """The checksum of the projection that conversion fitted."""
    type_pairs: tuple[str, ...] = ()
    """If any, the only entity types that are paired, as in `Org:Person`, in either order.
    Conversion replaces `seen` by the pairs that have a relation in its documents."""
    type_pairs_seen: bool = False
    """Whether it did. Cross-validation must then learn the pairs anew in each fold."""
    blind: str | bool | None = None
    """The spaCy model that parses each sentence again, with its mentions' names hidden.
    Conversion replaces True by the documents' own parser, and False by None."""

    views: tuple[str, ...] | None = None
    """Those of the task's further views that examples get a vector for; by default all."""
    view_weights: str | None = None
    """The checksum of what conversion fitted for them."""

    @property
    def knowledge(self) -> tuple[str, ...]:
        """The names of the sources of word knowledge."""
        return (*self.wordnet, WORD_CLASS) if self.word_classes else self.wordnet
