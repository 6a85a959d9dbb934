"""The parts of one decision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from svmtk_bridge.applications.explain.fragments import Fragment
from svmtk_bridge.diagrams.boxes import Box
from svmtk_bridge.diagrams.text import Run
from svmtk_bridge.examples import Example

if TYPE_CHECKING:
    from rich.text import Text


@dataclass(frozen=True, slots=True)
class Feature:
    """A flat feature's share. Names whose hashes collide are joined by ` | `."""

    name: str
    value: float


@dataclass(frozen=True, slots=True)
class NodeShare:
    """What the fragments that are rooted at one node give."""

    label: str
    word: str
    """The node's word; for a decoration, that of its parent."""
    parent: int
    value: float


@dataclass(frozen=True, slots=True)
class SupportVector:
    """A training example, which gives `coefficient * similarity` to the decision value."""

    example: Example
    sentence: str
    coefficient: float
    similarity: float

    @property
    def value(self) -> float:
        return self.coefficient * self.similarity


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """The decision value of one class: `bias`, all `features`, all `nodes` and `rest` add up to it.

    `str` gives it as text, and a notebook shows it as HTML.
    """

    example: Example
    predicted: str
    gold: str | None
    """None if the example is unlabelled."""
    values: Mapping[str, float]
    """The decision value of each positive class."""
    class_name: str
    """The class whose value is explained."""
    bias: float
    features: Sequence[Feature]
    """All of them, the heaviest first."""
    nodes: Sequence[Sequence[NodeShare]]
    """For each tree, in pre-order."""
    rest: float
    """Constants in the kernel, and vector kernels other than `linear`."""
    support: Sequence[SupportVector]
    """The heaviest of each sign. With `other_support` and `bias`, they add up to the value too."""
    other_support: float
    fragments: Sequence[Fragment]
    """The heaviest, if the kernel has a PTK. They are part of their root nodes' shares."""
    fragments_certain: bool
    """False if the search was cut short, so that a heavier fragment may exist."""
    top: int
    """The length of the lists that are shown."""
    min_nodes: int
    """Of the fragments."""
    roots: Sequence[Box | None]
    runs: Sequence[Run]

    @property
    def value(self) -> float:
        return self.values[self.class_name]

    def as_dict(self) -> dict[str, Any]:
        """What `explain --json` prints."""
        return {
            "example": self.example.info,
            "predicted": self.predicted,
            "gold": self.gold,
            "values": dict(self.values),
            "class": self.class_name,
            "value": self.value,
            "bias": self.bias,
            "features": [{"name": each.name, "value": each.value} for each in self.features],
            "nodes": [
                {"tree": tree, "label": n.label, "word": n.word, "parent": n.parent}
                | {"value": n.value}
                for tree, nodes in enumerate(self.nodes)
                for n in nodes
            ],
            "rest": self.rest,
            "support": [
                {"example": each.example.info, "sentence": each.sentence}
                | {"coefficient": each.coefficient, "similarity": each.similarity}
                | {"value": each.value}
                for each in self.support
            ],
            "other_support": self.other_support,
            "fragments": [
                {"tree": f.tree, "text": f.text, "value": f.value} for f in self.fragments
            ],
            "fragments_certain": self.fragments_certain,
        }

    def __rich__(self) -> "Text":
        from svmtk_bridge.applications.explain.terminal import format_explanation

        return format_explanation(self)

    def __str__(self) -> str:
        return self.__rich__().plain

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from svmtk_bridge.applications.explain.page import format_snippet

        return format_snippet(self)
