"""Faulty annotations: each one stops the run, or with `skip_bad` is counted with its reason."""

from collections import Counter
from dataclasses import replace

from svmtk_bridge.corpora.document import Relation, Unplaced
from svmtk_bridge.corpora.standoff import Span, Standoff
from svmtk_bridge.errors import InputError

SKIPPED = "documents skipped"
"""How the remark on such a document begins. Its reason follows in brackets."""


def unplaced_relation(
    relation: Relation, reason: str, mention_types: tuple[str, ...] = ()
) -> Unplaced:
    return Unplaced(
        relation.id, relation.type, reason, relation.subtype, relation.implicit, mention_types
    )


class Annotations:
    """Collects one document's mentions and relations, and checks that their ids agree."""

    def __init__(self, name: str, skip_bad: bool) -> None:
        self.remarks: Counter[str] = Counter()
        self._name = name
        self._skip_bad = skip_bad
        self._spans: dict[str, Span] = {}
        self._relations: list[Relation] = []
        self._unplaced: list[Unplaced] = []

    def refuse(self, place: str, problem: str) -> None:
        """Raise InputError, unless the user wants faults counted."""
        if not self._skip_bad:
            raise InputError(
                f"{place}: {problem}; correct it, or count it and go on with --skip-bad"
            )

    def add_span(self, place: str, span: Span) -> None:
        if span.id in self._spans:
            self.refuse(place, f"a second mention of {self._name} has the id {span.id}")
            span = replace(span, fault="two mentions have one id")
        self._spans[span.id] = span

    def add_misfit(self, place: str, span: Span, expected: str, found: str) -> None:
        """Add a span whose offsets do not give the text that is written with them."""
        self.refuse(
            place,
            f"the mention {span.id} does not fit the text of {self._name}: "
            f"expected {expected[:80]!r}, found {found[:80]!r} "
            "(offsets shift if the text is edited after annotation)",
        )
        self.add_span(place, replace(span, fault="a span does not fit the text"))

    def add_relation(self, place: str, relation: Relation) -> None:
        """Add a relation, after all the mentions."""
        arguments = (relation.first, relation.second)
        if missing := [key for key in arguments if key not in self._spans]:
            self.refuse(
                place,
                f"the relation {relation.id} points to {missing[0]}, "
                f"but {self._name} has no such mention",
            )
            self.add_unplaced(relation, "an argument's id is missing")
        elif relation.first == relation.second:
            self.add_unplaced(relation, "both arguments are the same mention")
        else:
            self._relations.append(relation)

    def add_unplaced(self, relation: Relation, reason: str) -> None:
        spans = (self._spans.get(key) for key in (relation.first, relation.second))
        kinds = tuple(span.mention_type if span else "" for span in spans)
        self._unplaced.append(unplaced_relation(relation, reason, kinds))

    def on(self, text: str, place: str) -> Standoff:
        return Standoff(
            self._name,
            place,
            text,
            tuple(self._spans.values()),
            tuple(self._relations),
            tuple(self._unplaced),
            dict(self.remarks),
        )
