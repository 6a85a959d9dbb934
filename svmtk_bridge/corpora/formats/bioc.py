"""BioC XML: documents of passages, with mentions, and relations of mentions or of concepts."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.columns import find_column
from svmtk_bridge.corpora.concepts import Concepts
from svmtk_bridge.corpora.document import Relation
from svmtk_bridge.corpora.markup import Element, read_xml
from svmtk_bridge.corpora.offsets import Quote, characters, utf8, utf16
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Standoff, joined
from svmtk_bridge.errors import InputError

_CONCEPT_KEYS = (
    ("entity1", "entity2"),  # BioRED
    ("chemical", "disease"),  # BioCreative V's chemicals and diseases
    ("gene1", "gene2"),  # BioCreative VI's protein interactions
    ("role1", "role2"),  # PubTator 3, which writes `Type|concept`
)
"""The infons with which corpora name a relation's two concepts."""
_BACKWARD_ROLES = (("arg2", "arg1"), ("object", "subject"), ("target", "source"))


@dataclass(slots=True)
class _Part:
    """A passage, or one of its sentences if it is divided."""

    offset: int
    text: str
    is_sentence: bool
    mentions: list[tuple[str, str, Quote]] = field(default_factory=list)


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    root = read_xml(path, source.encoding)
    if root.tag not in ("collection", "document") or root.find("passage") is None:
        raise InputError(f"{root.place}: found <{root.tag}>, not a <collection> with a <passage>")
    type_key = "type"
    if source.label:
        keys = list(dict.fromkeys(k for each in root.find_all("annotation") for k in _infons(each)))
        if keys:
            type_key = keys[find_column(keys, source.label, "label", str(path), "infon")]
    documents = [root] if root.tag == "document" else root.find_all("document")
    for number, document in enumerate(documents, 1):
        document_name = document.text_of("id").strip() or f"{name}-{number}"
        reader = _DocumentReader(type_key, Annotations(document_name, source.skip_bad))
        yield reader.read(document, document_name)


def _infons(element: Element) -> dict[str, str]:
    infons = element.children_named("infon")
    return {infon.require("key").casefold(): infon.text.strip() for infon in infons}


class _DocumentReader:
    """Reads one document. `type_key` is the infon that gives a mention its type."""

    def __init__(self, type_key: str, annotations: Annotations) -> None:
        self._type_key = type_key
        self._annotations = annotations
        self._concepts = Concepts()
        self._parts: list[_Part] = []
        self._part_of: dict[int, _Part] = {}
        """By the id of the passage's or the sentence's element."""
        self._mention_ids: dict[int, str] = {}
        """By the id of the annotation's element."""

    def read(self, document: Element, name: str) -> Standoff:
        holders = [document, *document.find_all("passage", "sentence")]
        self._find_parts(document)
        for holder in holders:
            for annotation in holder.children_named("annotation"):
                self._add_mention(annotation, holder)
        text, body = joined([part.text for part in self._parts], "\n\n")
        for part, (start, _) in zip(self._parts, body, strict=True):
            # The standard counts bytes, and most corpora count characters.
            units = characters, utf8, utf16
            self._annotations.add_quotes(part.mentions, [part.text], units, shift=start)

        # A file may number its annotations anew in each passage.
        everywhere = self._references(document)
        number = 0
        for holder in holders:
            relations = holder.children_named("relation")
            references = everywhere | self._references(holder) if relations else {}
            for relation in relations:
                number += 1
                self._add_relation(relation, f"R{number}", references)
        is_split = bool(self._parts) and all(part.is_sentence for part in self._parts)
        return self._annotations.on(
            name, text, document.place, body=body, is_split=is_split, is_document_level=True
        )

    def _find_parts(self, document: Element) -> None:
        for passage in document.children_named("passage"):
            has_text = passage.text_of("text").strip()
            elements = [passage] if has_text else passage.children_named("sentence")
            for element in elements:
                offset = element.whole_number("offset", element.text_of("offset"))
                text = element.text_of("text")
                self._parts.append(_Part(offset, text, element.tag == "sentence"))
                self._part_of[id(element)] = self._parts[-1]

    def _add_mention(self, annotation: Element, holder: Element) -> None:
        fragments = []
        for location in annotation.children_named("location"):
            start, length = location.whole_number("offset"), location.whole_number("length")
            if length:
                fragments.append((start, start + length))
        if not fragments or not self._parts:
            self._annotations.remarks["annotations without a place in the text, left out"] += 1
            return

        part = self._part_of.get(id(holder))
        if part is None:
            after = bisect_right(self._parts, fragments[0][0], key=lambda each: each.offset)
            part = self._parts[max(0, after - 1)]
        fragments = [(start - part.offset, end - part.offset) for start, end in fragments]
        written = annotation.text_of("text") or None
        quote = Quote(fragments, written, annotation.place)
        # A mention with gaps may be quoted with all that lies between its ends.
        whole = Quote([(min(fragments)[0], max(fragments)[1])], written, annotation.place)
        if len(fragments) > 1 and whole.fits(part.text):
            quote = Quote(fragments, None, annotation.place)

        id_ = f"T{len(self._mention_ids) + 1}"
        self._mention_ids[id(annotation)] = id_
        infons = _infons(annotation)
        part.mentions.append((id_, infons.get(self._type_key) or "Entity", quote))
        # Corpora call the concept's infon identifier, MESH, NCBI Gene and more.
        for value in dict.fromkeys(value for key, value in infons.items() if key != "type"):
            self._concepts.add_mention(id_, value)

    def _references(self, holder: Element) -> dict[str, str]:
        """Our id for each id in the file. It is empty for what is no mention."""
        return {
            element.attributes["id"]: self._mention_ids.get(id(element), "")
            for element in [*holder.find_all("relation"), *holder.find_all("annotation")]
            if "id" in element.attributes
        }

    def _add_relation(self, element: Element, id_: str, references: dict[str, str]) -> None:
        infons = _infons(element)
        kind = infons.get("type") or infons.get("relation") or infons.get("relation type")
        kind = kind or "relation"
        symmetric = "novel" in infons or "gene1" in infons
        for keys in _CONCEPT_KEYS:
            if all(key in infons for key in keys):
                first, second = (infons[key] for key in keys)
                if keys == ("role1", "role2"):
                    first, second = first.partition("|")[2], second.partition("|")[2]
                relation = Relation(kind, first, second, id=id_, symmetric=symmetric)
                self._concepts.add_relation(self._annotations, element.place, relation)
                return

        nodes = element.children_named("node")
        if len(nodes) != 2:
            lost = Relation(kind, "", "", id=id_, symmetric=symmetric)
            self._annotations.add_unplaced(lost, "it does not have two arguments")
            return
        if tuple(node.attributes.get("role", "").casefold() for node in nodes) in _BACKWARD_ROLES:
            nodes.reverse()
        # An id that the file lacks stays unknown, with a mark that none of ours has.
        refids = [node.require("refid") for node in nodes]
        first, second = (references.get(refid, f"{refid!r}") for refid in refids)
        relation = Relation(kind, first, second, id=id_, symmetric=symmetric)
        self._annotations.add_if_entities(element.place, relation)
