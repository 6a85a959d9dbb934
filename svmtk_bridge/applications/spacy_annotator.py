"""A model's findings in spaCy Docs, by the steps that `label` takes."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from spacy.tokens import Doc, SpanGroup

from svmtk_bridge.applications.label import Found, Labeller
from svmtk_bridge.conversion import WordClasses
from svmtk_bridge.corpora import Document, Sentence, make_documents
from svmtk_bridge.corpora.document import Range
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.models import Model

Finding = dict[str, Any]
"""Plain data, which DocBin and other processes can take."""


@dataclass(frozen=True)
class Settings:
    types: dict[str, str]
    """From the Doc's entity types to a relation model's."""
    entities: str | None
    """The key in `doc.spans` of a relation model's entities; None for `doc.ents`."""
    by_sentence: bool
    """Whether a model of texts takes each sentence, and not the whole Doc."""
    threshold: float | None
    vectors: str | None
    """Where the source of word vectors lies, if it has moved."""
    threads: int | None


class Annotator:
    """Unlike `label`, it has no end at which to judge its input, so it warns as it goes."""

    def __init__(self, model: Model, word_classes: WordClasses | None, settings: Settings) -> None:
        self.model, self.word_classes, self._settings = model, word_classes, settings
        self._labeller = labeller = Labeller(
            model.with_threshold(settings.threshold),
            types=settings.types,
            word_classes=word_classes,
            vectors=settings.vectors,
        )
        self._intake, self._task = labeller.intake(), labeller.converter.task
        if getattr(self._task, "texts_in_row", 1) > 1:
            raise InputError(
                "this model decides on pairs of texts, and a Doc is one text; "
                "give the pairs to Labeller.label"
            )
        if self._task.reads_structures:
            raise InputError(
                "this model decides on programs or markup, and a Doc is parsed prose; "
                "give the texts to Labeller.label"
            )
        for key, finds in (("entities", "relations"), ("by_sentence", "classes")):
            if getattr(settings, key) and self._task.finds != finds:
                raise InputError(
                    f"{parameter(key)} is for models that find {finds}, "
                    f"and this one labels {labeller.recipe.task}"
                )
        self._types_judged = False

    def annotate(self, docs: Sequence[Doc], name: str) -> None:
        """Fill `doc._.NAME`, and `doc.spans[NAME]` or `doc.cats` where the findings fit there."""
        decided = self._labeller.decide(map(self._document, docs))
        for doc, (document, labelled) in zip(docs, decided, strict=True):
            findings = [
                _finding(document.text, each.sentence, found)
                for each in labelled
                for found in each.found
            ]
            doc._.set(name, findings)
            if self._task.finds == "entities" or self._settings.by_sentence:
                spans: list[Any] = [
                    doc.char_span(f["start"], f["end"], f["type"]) for f in findings
                ]
                attrs = {"scores": [each["score"] for each in findings]}
                doc.spans[name] = SpanGroup(doc, name=name, spans=spans, attrs=attrs)
            elif self._task.finds == "classes" and findings:
                doc.cats.update(self._categories(findings))

    def _categories(self, findings: Sequence[Finding]) -> dict[str, float]:
        if self.model.classes.is_regression:
            return {each["type"]: each["score"] for each in findings}
        found = {each["type"] for each in findings}
        return {name: float(name in found) for name in self.model.classes.names}

    def _document(self, doc: Doc) -> Document:
        """A span group stands for `label --tagger`, and `doc.ents` for the parser's tags."""
        if not doc.has_annotation("DEP"):
            raise InputError(
                f"the Doc {doc.text[:60]!r} has no dependency parse; add the component after the "
                f"parser that made the training parses"
            )
        key = self._settings.entities
        if key is not None and key not in doc.spans:
            raise InputError(
                f"{parameter('entities', key)}: the Doc has no such spans, only {list(doc.spans)}; "
                f"add the component that finds them first"
            )
        spans = [(s.start_char, s.end_char, s.label_) for s in (doc.spans[key] if key else ())]
        (document,) = make_documents({"text": doc, "spans": spans})
        if self._settings.by_sentence:
            document = replace(document, row=None)
        document = self._intake.take(document, given=bool(key))
        mentions = self._intake.mentions
        if mentions is None:
            return document
        if not self._types_judged and mentions.seen.total() > 1:
            self._types_judged = True
            try:
                list(mentions.finish())
            except InputError as error:  # No entity so far has a type that the model knows.
                warnings.warn(str(error), stacklevel=2)
        sentences = (_as_names(each, mentions.mention_type) for each in document.sentences)
        return replace(document, sentences=tuple(sentences))


def _as_names(sentence: Sentence, mention_type: str) -> Sentence:
    mentions = tuple(replace(each, mention_type=mention_type) for each in sentence.mentions)
    return replace(sentence, mentions=mentions)


def _finding(text: str, sentence: Sentence, found: Found) -> Finding:
    def at(place: Range) -> Finding:
        return {"start": place[0], "end": place[1], "text": text[slice(*place)]}

    finding: Finding = {"type": found.type, "score": found.score}
    if found.probability is not None:
        finding["probability"] = found.probability
    if len(found.mentions) == 2:
        head, tail = ({"type": m.type, **at(sentence.characters(m))} for m in found.mentions)
        return finding | {"head": head, "tail": tail, "symmetric": found.symmetric}
    whole = sentence.offsets[0][0], sentence.offsets[-1][1]
    return finding | at(sentence.characters(found.mentions[0]) if found.mentions else whole)
