"""One document's annotations. A faulty one stops the run, or with `skip_bad` is counted."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from svmtk_bridge.corpora.document import Range, Relation, Unplaced
from svmtk_bridge.corpora.offsets import Quote, Unit, characters, fit, graphemes, utf16
from svmtk_bridge.corpora.standoff import Span, Standoff
from svmtk_bridge.errors import InputError, parameter

MISFIT = "a span does not fit the text"
UNREAD = "its line cannot be read"


def unplaced_relation(relation: Relation, reason: str, spans: dict[str, Span]) -> Unplaced:
    arguments = (relation.first, relation.second)
    kinds = tuple(spans[key].mention_type for key in arguments if key in spans)
    details = relation.subtype, relation.implicit, kinds, relation.symmetric
    return Unplaced(relation.id, relation.type, reason, *details)


class Annotations:
    """Collects mentions and relations, and checks them against the text and each other."""

    def __init__(self, name: str, skip_bad: bool | None) -> None:
        """`name` is what messages call the document. With `skip_bad` None, there is no such way."""
        self.remarks: Counter[str] = Counter()
        self.spans: dict[str, Span] = {}
        self._name = name
        self._skip_bad = skip_bad
        self._relations: list[Relation] = []
        self._unplaced: list[Unplaced] = []

    def refuse(self, place: str, problem: str) -> None:
        """Raise InputError, unless the user wants faults counted."""
        if self._skip_bad is None:
            raise InputError(f"{place}: {problem}")
        if not self._skip_bad:
            raise InputError(
                f"{place}: {problem}; correct it, or count it and go on with "
                f"{parameter('skip_bad', True)}"
            )

    def refuse_line(
        self, place: str, line: str, expected: str, lost: Iterable[Span | Relation]
    ) -> None:
        """Refuse a line that cannot be read, or count it and the annotations that it has `lost`."""
        self.refuse(place, f"found {line[:60]!r}; {expected}")
        self.remarks["lines that cannot be read"] += 1
        for annotation in lost:
            if isinstance(annotation, Span):
                self.add_span(place, annotation)
            else:
                self.add_unplaced(annotation, UNREAD)

    def add_span(self, place: str, span: Span) -> None:
        if span.id in self.spans:
            self.refuse(place, f"a second mention of {self._name} has the id {span.id}")
            span = replace(span, fault="two mentions have one id")
        self.spans[span.id] = span

    def add_words(
        self, place: str, id_: str, kind: str, words: Sequence[Range], start: int, end: int
    ) -> None:
        """Add a mention of the given tokens from `start` up to `end`."""
        if 0 <= start < end <= len(words):
            self.add_span(place, Span(id_, kind, words[start][0], words[end - 1][1]))
        else:
            problem = f"entity {id_} runs from {start} up to {end}, in {len(words)} tokens"
            self.refuse(place, f"{problem} (counted from 0, up to one past its last token)")
            self.add_span(place, Span(id_, kind, 0, 0, fault=MISFIT))

    def add_quotes(
        self,
        mentions: Sequence[tuple[str, str, Quote]],
        readings: Sequence[str],
        units: Sequence[Unit] = (characters, utf16, graphemes),
        shift: int = 0,
    ) -> str:
        """Add mentions (id, type, quote) to the reading of the text that fits most; return it.

        If the text is one part of a document, `shift` is where it begins.
        """
        quotes = [quote for _, _, quote in mentions]
        units = units[:1] if all(map(str.isascii, readings)) else units
        text, unit = max(product(readings, units), key=lambda choice: fit(quotes, *choice))
        offsets = unit(text)
        for id_, kind, given in mentions:
            quote = given.counted(offsets)
            edges = [edge for fragment in quote.fragments for edge in fragment]
            span = Span(id_, kind, shift + min(edges), shift + max(edges))
            if quote.is_blank(text):
                self.add_span(quote.place, replace(span, fault="the span has only white space"))
            elif not quote.fits(text):
                self.add_misfit(span, quote, text)
            elif quote.has_gaps(text):
                self.remarks["discontinuous mentions, which take the words in their gaps too"] += 1
                self.add_span(quote.place, replace(span, has_gaps=True))
            else:
                self.add_span(quote.place, span)
        return text

    def add_misfit(self, span: Span, quote: Quote, text: str) -> None:
        """Add a span whose offsets do not give the text that is written with them."""
        expected = quote.text or "text at {}..{}".format(*quote.fragments[0])
        self.refuse(
            quote.place,
            f"the mention {span.id} does not fit the text of {self._name}: "
            f"expected {expected[:80]!r}, found {quote.found_in(text)[:80]!r} "
            "(offsets shift if the text is edited after annotation)",
        )
        self.add_span(quote.place, replace(span, fault=MISFIT))

    def add_relation(self, place: str, relation: Relation) -> None:
        """Add a relation, after all the mentions."""
        missing = [key for key in (relation.first, relation.second) if key not in self.spans]
        if missing:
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

    def add_if_entities(self, place: str, relation: Relation) -> None:
        """For formats in which any words may be related. An argument that is no entity is ""."""
        if relation.first and relation.second:
            self.add_relation(place, relation)
        else:
            self.add_unplaced(relation, "an argument is not among the entities")

    def add_unplaced(self, relation: Relation, reason: str) -> None:
        self._unplaced.append(unplaced_relation(relation, reason, self.spans))

    def on(self, name: str, text: str, place: str, **layout: Any) -> Standoff:
        """The document. `layout` has any other fields of a Standoff."""
        return Standoff(
            name,
            relations=tuple(self._relations),
            unplaced=tuple(self._unplaced),
            remarks=dict(self.remarks),
            text=text,
            place=place,
            spans=tuple(self.spans.values()),
            **layout,
        )
