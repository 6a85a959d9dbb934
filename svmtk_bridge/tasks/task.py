"""What every task says about itself. No other code asks which task it has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from svmtk_bridge.corpora.document import Document, Mention, Range, Relation, Sentence, Unplaced
from svmtk_bridge.errors import InputError, LimitError
from svmtk_bridge.examples import Miss
from svmtk_bridge.tasks.candidates import (
    Candidate,
    Decision,
    Features,
    Found,
    Gold,
    Info,
    Representation,
    Representations,
)
from svmtk_bridge.tasks.options import Options
from svmtk_bridge.tasks.styles import Style
from svmtk_bridge.tasks.views import FEATURES, FURTHER, POOLS, View
from svmtk_bridge.trees.decorations import Decoration, decoration
from svmtk_bridge.trees.knowledge import finest
from svmtk_bridge.trees.registry import find_operation
from svmtk_bridge.trees.tree import Tree

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from svmtk_bridge.corpora.origin import MentionRole

MAX_WORDS = 1500

Annotation = Mention | Relation | Unplaced


@dataclass(frozen=True)
class Task(ABC):
    """One kind of problem, under one recipe. Class methods serve examples that have no recipe."""

    options: Options

    styles: ClassVar[Mapping[str, Style]]
    """Its trees by name, the default first. Each brings its default kernel."""
    vector_style: ClassVar[str | None] = None
    """Its default tree where words have vectors, if that is another one."""
    views: ClassVar[Sequence[View]] = (View(FEATURES, "linear@"),)
    """What the default kernel adds to the tree's, which has the weight 1."""
    vector_views: ClassVar[Sequence[View]] = (*views, View(POOLS, "rbf@:g=0.5"))
    """The same where words have vectors."""
    lone_features_weight: ClassVar[float] = 1
    """The weight from which tuning starts for the flat features, if there is no other vector."""
    keys: ClassVar[tuple[str, ...]] = ()
    """The options that only the tasks which list them have."""
    ids: ClassVar[tuple[str, ...]] = ()
    """The keys of `Example.info` that tell the candidates of one sentence apart."""
    finds: ClassVar[Literal["entities", "relations", "classes"]]
    """What the method `found` gives, and so which output formats can hold it."""
    needs_mentions: ClassVar[bool] = False
    """Whether new text must come with its entity mentions."""
    unit: ClassVar[str] = "sentence"
    """What messages call the text that its examples come from."""
    reads_structures: ClassVar[bool] = False
    """Whether its texts are programs or markup, which have a tree and no words."""
    is_sequence: ClassVar[bool] = False
    """Whether a sentence's candidates are its words in order, as a CRF needs them."""
    is_joint: ClassVar[bool] = False
    """Whether `decode` and `outcomes` need all of a sentence's candidates at once, in order."""
    misses_are_examples: ClassVar[bool] = False
    """Whether a miss is a whole example that was skipped, and so counts against accuracy."""
    measure: ClassVar[str] = "f1"
    """The score by which settings are chosen."""

    @property
    def mention_role(self) -> "MentionRole":
        if self.needs_mentions:
            return "given"
        return "sought" if self.finds == "entities" else "ignored"

    # From documents to candidates

    def defaults(self) -> dict[str, object]:
        """The values of the options that were left at None, besides those of the style."""
        return {"classes": "types"}

    def arranged(self, documents: Sequence[Document]) -> Sequence[Document]:
        """A corpus as the other methods expect it. Arranging it again changes nothing."""
        return documents

    def fitted(self, documents: Sequence[Document]) -> dict[str, Any]:
        """The options that are to be learnt from the training documents, with their values."""
        return {}

    def negative(self, documents: Sequence[Document]) -> str:
        """The name of the negative class in a corpus."""
        return self.options.negative

    def check(self, sentence: Sentence, place: str) -> None:
        """Refuse a sentence that the task cannot take. `place` is what messages call it."""
        require_at_most(len(sentence.tokens), MAX_WORDS, "words", place)

    @abstractmethod
    def candidates(self, sentence: Sentence) -> list[Candidate]:
        """Everything in the sentence that gets a class, as new objects still without one."""

    @abstractmethod
    def wanted(self) -> str:
        """What a sentence needs for a candidate, such as `two mentions`."""

    def gold(self, document: Document) -> Gold:
        """Give each annotation to its candidate, or say why it has none."""
        gold = Gold()
        self.place(document, gold)
        for lost in document.unplaced:
            name = self.class_name(lost)
            reason = self.unwanted(lost, name)
            if reason:
                gold.left_out[reason] += 1
            else:
                gold.misses.append(Miss(document.name, lost.id, name, lost.reason))
        return gold

    @abstractmethod
    def place(self, document: Document, gold: Gold) -> None:
        """Enter each annotation that is on tokens into `gold`: as a class, a miss, or left out."""

    def class_name(self, annotation: Annotation) -> str:
        if self.options.classes == "subtypes" and annotation.subtype:
            return f"{annotation.type}.{annotation.subtype}"
        return annotation.type

    def missed(self, class_name: str) -> str:
        """The class that is missed if a candidate of this class gives no example, if any."""
        return class_name

    def unwanted(self, annotation: Annotation, name: str) -> str:
        """Why the recipe does not ask for this annotation, or the empty string."""
        if annotation.type == self.options.negative:
            return f"of the negative class ({annotation.type})"
        if self.options.positive not in (None, name):
            return f"of the class {name}"
        return ""

    def group(self, sentence: Sentence) -> str:
        """The name of the group within which its candidates are ranked, if any."""
        return ""

    def hint(self) -> str:
        """What to try where no example is positive."""
        return ""

    # From candidates to examples

    def grammar(self) -> str:
        """The installed wheel and version on which its trees depend, if there is one."""
        return ""

    def without_answers(self, sentence: Sentence) -> Sentence:
        """All that trees, features and vectors may read of an annotated sentence."""
        return Sentence(sentence.id, sentence.text, sentence.tokens)

    @abstractmethod
    def representer(self, sentence: Sentence) -> Callable[[Candidate], Representation]:
        """A function that gives the trees and features of each of the sentence's candidates.

        The work that they share, such as building the whole tree, is done here once.
        """

    def representations(
        self, sentence: Sentence, candidates: Sequence[Candidate]
    ) -> Representations:
        """Those of many candidates. Without word vectors, a task may leave out their `wholes`."""
        return Representations(*zip(*map(self.representer(sentence), candidates), strict=True))

    def spans(self, sentence: Sentence, candidate: Candidate) -> list[Range]:
        """The range of tokens of each part of the candidate, such as a relation's arguments."""
        return []

    def parts(self, sentence: Sentence, candidate: Candidate) -> list[Range]:
        """The ranges of tokens that the pools and the further views look at."""
        return self.spans(sentence, candidate)

    def pools(self, sentence: Sentence, candidate: Candidate, whole: Tree) -> list[Sequence[int]]:
        """The sets of tokens whose mean word vectors describe the candidate. One may be empty."""
        parts = self.parts(sentence, candidate) or [(0, len(sentence.tokens))]
        return [range(start, end) for start, end in parts]

    def texts(self, sentence: Sentence) -> tuple[str, ...]:
        """The sentence's text, or for a pair its two texts."""
        return (sentence.text,)

    def vector_features(self, sentence: Sentence, vectors: "NDArray[Any]") -> Features:
        """Flat features from the words' unit vectors. Their names must not depend on those."""
        return {}

    @property
    def default_tree(self) -> str:
        if self.options.vectors and self.vector_style:
            return self.vector_style
        return next(iter(self.styles))

    @property
    def offered_views(self) -> Sequence[View]:
        """The views that examples can have, in the order of their vectors."""
        return self.vector_views if self.options.vectors else self.views

    @property
    def further_views(self) -> tuple[str, ...]:
        """The names of the offered views that a recipe may leave out."""
        return tuple(each.name for each in self.offered_views if each.name in FURTHER)

    @property
    def chosen_views(self) -> Sequence[View]:
        """The views that examples have under this recipe."""
        chosen = self.options.views or ()
        return [
            each for each in self.offered_views if each.name in chosen or each.name not in FURTHER
        ]

    @property
    def style(self) -> Style:
        return self.styles[self.options.tree or self.default_tree]

    @property
    def decorations(self) -> list[Decoration]:
        return [*map(decoration, self.options.decorate or ()), *map(finest, self.options.knowledge)]

    def whole_tree(self, sentence: Sentence) -> Tree:
        return self.style.grow(sentence, self.decorations)

    def shape(self, whole: Tree) -> Tree:
        """From a whole tree with its targets chosen to the tree of the example."""
        tree = self.style.shape(whole, self.options)
        for name in self.options.operations:
            tree = find_operation(name)(tree)
            if not isinstance(tree, Tree):
                raise InputError(
                    f"the operation {name!r} returned {tree!r:.60}; it must return a Tree"
                )
        return tree

    # From decisions to results

    @classmethod
    def decode(
        cls,
        values: "NDArray[Any]",
        names: Sequence[str],
        threshold: float | None,
        sentences: "NDArray[Any] | None" = None,
    ) -> "NDArray[Any]":
        """For each row of decision values, the column of its class among `names`.

        The negative class is -1, and has the value `threshold`; with None there is no such class.
        `sentences` numbers each row's sentence, for a task that `is_joint`.
        """
        winners: NDArray[Any] = values.argmax(axis=1)
        if threshold is not None:
            winners[values.max(axis=1) <= threshold] = -1
        return winners

    @abstractmethod
    def found(self, sentence: Sentence, decisions: Iterable[Decision]) -> Iterator[Found]:
        """What the decisions for a class other than the negative one amount to in a sentence."""

    @classmethod
    @abstractmethod
    def describe(cls, info: Info, class_name: str) -> dict[str, Any]:
        """One decision in readable form. What `info` lacks is None."""

    @classmethod
    def gathered(cls, records: Iterable[dict[str, Any]]) -> Iterable[dict[str, Any]]:
        """Join the scored records of `describe` into one for each thing found, such as a span."""
        return records

    @classmethod
    def outcomes(
        cls, gold: Sequence[str], predicted: Sequence[str], negative: str
    ) -> Iterable[tuple[str, str]]:
        """The (gold, predicted) pairs that scores count, given the classes of some candidates."""
        return zip(gold, predicted, strict=True)


def require_at_most(size: int, limit: int, unit: str, place: str) -> None:
    """A sentence's examples grow with the square of its length, so a long one would be slow."""
    if size > limit:
        raise LimitError(
            f"{place}: {size:,} {unit}, and the limit is {limit:,}; "
            f"split the text into sentences before parsing it"
        )
