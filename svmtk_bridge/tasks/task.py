"""What every task says about itself. No other code asks which task it has."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from svmtk_bridge.corpora.document import Document, Mention, Relation, Sentence, Unplaced
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Miss
from svmtk_bridge.tasks.options import Options
from svmtk_bridge.tasks.styles import Style
from svmtk_bridge.trees.decorations import decoration
from svmtk_bridge.trees.knowledge import finest
from svmtk_bridge.trees.registry import find_operation
from svmtk_bridge.trees.tree import Tree

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_WORDS = 1500

Candidate = tuple[int, ...]
"""What one example is about within its sentence, such as the indices of two mentions."""
Features = Mapping[str, float]
Info = Mapping[str, str]
Annotation = Mention | Relation | Unplaced


class Encoded(NamedTuple):
    """One candidate, ready to be written."""

    wholes: tuple[Tree, ...]
    """Its trees with their targets chosen, before `Task.shape`."""
    trees: tuple[str, ...]
    features: Features


@dataclass
class Gold:
    """The fate of each of a document's annotations."""

    classes: dict[tuple[int, Candidate], str] = field(default_factory=dict)
    """The positive candidates, by the index of their sentence."""
    misses: list[Miss] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    """Annotations that the recipe does not ask for, by reason. They do not count against recall."""
    unlabelled: set[int] = field(default_factory=set)
    """The indices of the sentences whose candidates have no class, not even the negative one."""


class Decision(NamedTuple):
    """A model's class for one candidate, which `info` describes."""

    info: Info
    class_name: str
    score: float
    probability: float | None = None
    """Of that class, from a tuned model."""


@dataclass(frozen=True, slots=True)
class Found:
    """An entity, a relation from its first mention to its second, or with none a text's class."""

    type: str
    mentions: tuple[Mention, ...]
    texts: tuple[str, ...]
    score: float
    """The decision value."""
    symmetric: bool = False
    """Whether it is a relation of a type without direction, where other types have one."""
    probability: float | None = None


@dataclass(frozen=True)
class Task(ABC):
    """One kind of problem, under one recipe. Class methods serve examples that have no recipe."""

    options: Options

    styles: ClassVar[Mapping[str, Style]]
    """Its trees by name, the default first. Each brings its default kernel."""
    vector_style: ClassVar[str | None] = None
    """Its default tree where words have vectors, if that is another one."""
    vector_kernel: ClassVar[str] = "{trees}+linear@0+rbf@1:g=0.5"
    """Its default kernel there. The second vector joins the `pools`, each of unit length."""
    keys: ClassVar[tuple[str, ...]] = ()
    """The options that only the tasks which list them have."""
    ids: ClassVar[tuple[str, ...]] = ()
    """The keys of `Example.info` that tell the candidates of one sentence apart."""
    finds: ClassVar[Literal["entities", "relations", "classes"]]
    """What `found` gives, and so which formats can hold it."""
    needs_mentions: ClassVar[bool] = False
    """Whether new text must come with its entity mentions."""
    is_sequence: ClassVar[bool] = False
    """Whether a sentence's candidates are its words in order, as a CRF needs them."""
    is_joint: ClassVar[bool] = False
    """Whether `decode` and `outcomes` need all of a sentence's candidates at once, in order."""
    misses_are_examples: ClassVar[bool] = False
    """Whether a miss is a whole example that was skipped, and so counts against accuracy."""
    measure: ClassVar[str] = "f1"
    """The score by which settings are chosen."""

    # From documents to examples

    @abstractmethod
    def defaults(self) -> dict[str, object]:
        """The values of the options that were left at None, besides those of the style."""

    def arranged(self, documents: Sequence[Document]) -> Sequence[Document]:
        """A corpus as the other methods expect it."""
        return documents

    def negative(self, documents: Sequence[Document]) -> str:
        """The name of the negative class in a corpus."""
        return self.options.negative

    def check(self, document: Document) -> None:
        """Refuse a sentence that would be slow: its examples grow with the square of its length."""
        for sentence in document.sentences:
            for size, limit, unit in self.sizes(sentence):
                if size > limit:
                    raise InputError(
                        f"{document.name}, sentence {sentence.id}: {size:,} {unit}, and the limit "
                        f"is {limit:,}; split the text into sentences before parsing it"
                    )

    def sizes(self, sentence: Sentence) -> Iterator[tuple[int, int, str]]:
        """Each size that has a limit, that limit, and the unit."""
        yield len(sentence.tokens), MAX_WORDS, "words"

    @abstractmethod
    def candidates(self, sentence: Sentence) -> list[Candidate]: ...

    @abstractmethod
    def wanted(self) -> str:
        """What a sentence needs for a candidate, such as `two mentions`."""

    def gold(self, document: Document) -> Gold:
        """Give each annotation to its candidate, or say why it has none."""
        gold = Gold()
        self.place(document, gold)
        for lost in document.unplaced:
            name = self.class_name(lost)
            if reason := self.unwanted(lost, name):
                gold.left_out[reason] += 1
            else:
                gold.misses.append(Miss(document.name, lost.id, name, lost.reason))
        return gold

    @abstractmethod
    def place(self, document: Document, gold: Gold) -> None:
        """Enter the annotations that are on tokens."""

    def class_name(self, annotation: Annotation) -> str:
        if self.options.classes == "subtypes" and annotation.subtype:
            return f"{annotation.type}.{annotation.subtype}"
        return annotation.type

    def unwanted(self, annotation: Annotation, name: str) -> str:
        """Why the recipe does not ask for this annotation, or the empty string."""
        if annotation.type == self.options.negative:
            return f"of the negative class ({annotation.type})"
        return "" if self.options.positive in (None, name) else f"of the class {name}"

    def group(self, sentence: Sentence) -> str:
        """The name of the group within which its candidates are ranked, if any."""
        return ""

    def hint(self) -> str:
        """What to try where no example is positive."""
        return ""

    def fitted(self, documents: Sequence[Document]) -> dict[str, Any]:
        """The options that are to be learnt from the training documents, with their values."""
        return {}

    def as_seen(self, sentence: Sentence) -> Sentence:
        """The words that trees, features and vectors are made from. Candidates stay the same."""
        return sentence

    def without_answers(self, sentence: Sentence) -> Sentence:
        """The sentence with no trace of its gold classes, so that no feature gives them away."""
        return sentence

    @abstractmethod
    def encoder(self, sentence: Sentence) -> Callable[[Candidate], Encoded]:
        """Do the work that the sentence's candidates share, and return what does the rest."""

    @abstractmethod
    def info(self, sentence: Sentence, candidate: Candidate) -> Info:
        """The candidate's `ids`, its words under `QUOTES`, and whatever else its comment holds."""

    @abstractmethod
    def spans(self, sentence: Sentence, candidate: Candidate) -> list[tuple[int, int]]:
        """From which token up to which each part of the candidate reaches."""

    def pools(
        self, sentence: Sentence, candidate: Candidate, encoded: Encoded
    ) -> list[Sequence[int]]:
        """The sets of tokens whose mean word vectors describe the candidate. One may be empty."""
        spans = self.spans(sentence, candidate) or [(0, len(sentence.tokens))]
        return [range(*span) for span in spans]

    def vector_features(self, sentence: Sentence, vectors: "NDArray[Any]") -> Features:
        """Flat features from the words' unit vectors. Their names must not depend on those."""
        return {}

    @property
    def default_tree(self) -> str:
        return (self.options.vectors and self.vector_style) or next(iter(self.styles))

    @property
    def style(self) -> Style:
        return self.styles[self.options.tree or self.default_tree]

    def whole_tree(self, sentence: Sentence) -> Tree:
        named = map(decoration, self.options.decorate or ())
        return self.style.grow(sentence, [*named, *map(finest, self.options.knowledge)])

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
        """From such descriptions in their order, with a `score`, to one for each thing found."""
        return records

    @classmethod
    def outcomes(
        cls, gold: Sequence[str], predicted: Sequence[str], negative: str
    ) -> Iterable[tuple[str, str]]:
        """The pairs of classes that scores count, from those of some candidates."""
        return zip(gold, predicted, strict=True)
