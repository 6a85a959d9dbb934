"""Protein interactions in the unified XML of Pyysalo et al. (2008), and DDI-2013's drugs."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.document import Relation
from svmtk_bridge.corpora.markup import Element, read_xml
from svmtk_bridge.corpora.offsets import Quote, characters, utf16
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Standoff, joined
from svmtk_bridge.errors import InputError

_FRAGMENT = re.compile(r"\s*([0-9]{1,12})\s*-\s*([0-9]{1,12})\s*")
_NO_TYPE = re.compile(r"|(agent|target)(\W(agent|target))?|.*\bpm[0-9]{7}\b.*")
"""LLL types a protein by its role in interactions, which gives them away; HPRD50 by an id."""


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    root = read_xml(path, source.encoding)
    if root.tag not in ("corpus", "document"):
        raise InputError(f"{root.place}: found <{root.tag}>, not <corpus> or <document>")
    has_pairs = root.find("pair") is not None
    last = _last_character(root, has_pairs)
    documents = [root] if root.tag == "document" else root.find_all("document")
    for number, document in enumerate(documents, 1):
        document_name = document.attributes.get("id") or f"{name}-{number}"
        annotations = Annotations(document_name, source.skip_bad)
        sentences = list(document.find_all("sentence"))
        text, body = joined([_text(sentence) for sentence in sentences], "\n")
        for sentence, (start, _) in zip(sentences, body, strict=True):
            mentions = [
                (entity.require("id"), _type(entity), _quote(entity, last))
                for entity in sentence.find_all("entity")
            ]
            # Offsets count in the sentence, and in UTF-16 units where a Java tool wrote them.
            annotations.add_quotes(mentions, [_text(sentence)], (characters, utf16), shift=start)
        pairs = frozenset(_add_relations(document, annotations))
        layout = {"body": body, "is_split": True, "pairs": pairs if has_pairs else None}
        yield annotations.on(document_name, text, document.place, **layout)


def _text(sentence: Element) -> str:
    if "text" not in sentence.attributes:
        raise InputError(f"{sentence.place}: <sentence> has no text attribute; add one")
    return sentence.attributes["text"]


def _type(entity: Element) -> str:
    kind = entity.attributes.get("type", "").strip()
    return "protein" if _NO_TYPE.fullmatch(kind) else kind


def _quote(entity: Element, last: int) -> Quote:
    """`last` is added to each end."""
    written = entity.require("charOffset")
    fragments = []
    for part in re.split("[,;]", written):
        match = _FRAGMENT.fullmatch(part)
        if not match:
            raise InputError(f"{entity.place}: the charOffset is {written[:40]!r}; write 12-17")
        fragments.append((int(match[1]), int(match[2]) + last))
    return Quote(fragments, entity.attributes.get("text"), entity.place)


def _last_character(root: Element, has_pairs: bool) -> int:
    """1 if a file's ends name the last character, as in the edition with pairs, and else 0."""
    exact = dict.fromkeys((1, 0) if has_pairs else (0, 1), 0)
    for sentence in root.find_all("sentence"):
        for entity, last in product(sentence.find_all("entity"), exact):
            quote = _quote(entity, last)
            exact[last] += quote.found_in(_text(sentence)) == quote.text
    return max(exact, key=exact.__getitem__)


def _add_relations(document: Element, annotations: Annotations) -> Iterator[frozenset[str]]:
    """Yields every pair that the document names. No interaction has a direction."""
    for element in document.find_all("interaction", "pair"):
        first, second = element.require("e1"), element.require("e2")
        yield frozenset((first, second))
        fields = element.attributes
        unsaid = "" if element.tag == "pair" else "true"
        answer = fields.get("ddi", fields.get("interaction", unsaid)).strip().lower()
        missing = {first, second} - annotations.spans.keys()
        if answer == "true":
            kind = fields.get("type", "").strip() or ("DDI" if "ddi" in fields else "PPI")
            relation = Relation(kind, first, second, id=fields.get("id", ""), symmetric=True)
            annotations.add_relation(element.place, relation)
        elif answer not in ("false", ""):
            raise InputError(f"{element.place}: the pair is {answer[:20]!r}; write true or false")
        elif missing:
            annotations.refuse(
                element.place, f"the pair points to {min(missing)}, which is no entity"
            )
            annotations.remarks["negative pairs with a missing entity"] += 1
        elif not answer:
            annotations.remarks["pairs without an answer, read as unrelated"] += 1
