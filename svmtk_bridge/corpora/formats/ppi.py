"""Protein interactions in the unified XML of Pyysalo et al. (2008), and DDI-2013's drugs."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.document import Range, Relation
from svmtk_bridge.corpora.markup import Element, read_xml
from svmtk_bridge.corpora.offsets import Quote, characters, fit, utf16
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Standoff, joined
from svmtk_bridge.errors import InputError

_FRAGMENT = re.compile(r"\s*([0-9]{1,12})\s*-\s*([0-9]{1,12})\s*")
_NO_TYPE = re.compile(r"|(agent|target)(\W(agent|target))?|.*\bpm[0-9]{7}\b.*")
"""LLL types a protein by its role in interactions, which gives them away; HPRD50 by an id."""


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    root, _ = read_xml(path, source.encoding)
    if root.tag not in ("corpus", "document"):
        raise InputError(f"{root.place}: found <{root.tag}>, not <corpus> or <document>")
    has_pairs, last = root.find("pair") is not None, _last_character(root)
    documents = [root] if root.tag == "document" else root.find_all("document")
    for number, document in enumerate(documents, 1):
        own_name = document.attributes.get("id") or f"{name}-{number}"
        annotations = Annotations(own_name, source.skip_bad)
        sentences = list(document.find_all("sentence"))
        text, body = joined([_text(sentence) for sentence in sentences], "\n")
        entities = [
            entity
            for sentence, (start, _) in zip(sentences, body, strict=True)
            for entity in _entities(sentence, start, last)
        ]
        annotations.add_quotes(entities, [text], [characters])
        pairs = frozenset(_add_relations(document, annotations))
        layout = {"body": body, "is_split": True, "pairs": pairs if has_pairs else None}
        yield annotations.on(own_name, text, document.place, **layout)


def _text(sentence: Element) -> str:
    if "text" not in sentence.attributes:
        raise InputError(f"{sentence.place}: <sentence> has no text attribute; add one")
    return sentence.attributes["text"]


def _type(entity: Element) -> str:
    kind = entity.attributes.get("type", "").strip()
    return "protein" if _NO_TYPE.fullmatch(kind) else kind


def _fragments(entity: Element) -> Iterator[Range]:
    for part in re.split("[,;]", offsets := entity.require("charOffset")):
        if not (match := _FRAGMENT.fullmatch(part)):
            raise InputError(f"{entity.place}: the charOffset is {offsets[:40]!r}; write 12-17")
        yield int(match[1]), int(match[2])


def _entities(sentence: Element, shift: int, last: int) -> Iterator[tuple[str, str, Quote]]:
    """Offsets count in the sentence, and in UTF-16 units where a Java tool wrote them."""
    text, entities = _text(sentence), list(sentence.find_all("entity"))
    quotes = [_quote(entity, last) for entity in entities]
    offsets = max(characters, utf16, key=lambda unit: fit(quotes, text, unit))(text)
    for entity, quote in zip(entities, quotes, strict=True):
        fragments = [(shift + a, shift + b) for a, b in quote.counted(offsets).fragments]
        yield entity.require("id"), _type(entity), replace(quote, fragments=fragments)


def _quote(entity: Element, last: int) -> Quote:
    fragments = [(start, end + last) for start, end in _fragments(entity)]
    return Quote(fragments, entity.attributes.get("text"), entity.place)


def _last_character(root: Element) -> int:
    """1 if a file's ends name the last character, as in the edition with pairs, and else 0."""
    quotes = [(s, _quote(e, 0)) for s in root.find_all("sentence") for e in s.find_all("entity")]

    def exact(last: int) -> int:
        found = (([_text(s)[a : b + last] for a, b in q.fragments], q.text) for s, q in quotes)
        return sum(" ".join(parts) == text for parts, text in found)

    return max((1, 0) if root.find("pair") else (0, 1), key=exact)


def _add_relations(document: Element, annotations: Annotations) -> Iterator[frozenset[str]]:
    """Yields every pair that the document names. No interaction has a direction."""
    for element in document.find_all("interaction", "pair"):
        own, first, second = element.attributes, element.require("e1"), element.require("e2")
        yield frozenset((first, second))
        answer = own.get("ddi", own.get("interaction", "" if element.tag == "pair" else "true"))
        if (answer := answer.strip().lower()) == "true":
            kind = own.get("type", "").strip() or ("DDI" if "ddi" in own else "PPI")
            relation = Relation(kind, first, second, id=own.get("id", ""), symmetric=True)
            annotations.add_relation(element.place, relation)
        elif answer not in ("false", ""):
            raise InputError(f"{element.place}: the pair is {answer[:20]!r}; write true or false")
        elif missing := sorted({first, second} - annotations.spans.keys()):
            annotations.refuse(
                element.place, f"the pair points to {missing[0]}, which is no entity"
            )
            annotations.remarks["negative pairs with a missing entity"] += 1
        elif not answer:
            annotations.remarks["pairs without an answer, read as unrelated"] += 1
