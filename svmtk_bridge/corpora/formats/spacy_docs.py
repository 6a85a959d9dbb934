"""spaCy's training files (.spacy, a DocBin): entities, groups of spans, and classes in `cats`.

Only the words and the annotations are taken. Tags and parses come from the parser, as they will
for new text, so a gold entity never becomes a feature of its own words.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.classes import class_names
from svmtk_bridge.corpora.columns import find_column
from svmtk_bridge.corpora.offsets import Quote, characters
from svmtk_bridge.corpora.records import Record
from svmtk_bridge.corpora.rows import record_layout
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Standoff
from svmtk_bridge.errors import InputError, import_extra
from svmtk_bridge.files import open_bytes

if TYPE_CHECKING:
    from spacy.tokens import Doc

_ENTITIES, _CLASSES = "ents", "cats"
_UNKNOWN = 0
"""The `ent_iob` of a word that nobody judged. A word outside all entities has another."""


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    docs = _docs(path)
    groups = dict.fromkeys(key for doc in docs for key in doc.spans)
    layers = [_ENTITIES, _CLASSES, *groups]
    if source.label and not source.streamed:
        layers = [layers[find_column(layers, source.label, "label", str(path), "layer")]]
    has_entities = _ENTITIES in layers and any(doc.ents for doc in docs)
    for number, doc in enumerate(docs, 1):
        doc_name, place = f"{name}-{number}", f"{path}, document {number}"
        yield _document(doc, doc_name, place, layers, has_entities, source)


def _docs(path: Path) -> list["Doc"]:
    spacy = import_extra("spacy", "parse")
    with open_bytes(path) as stream:
        content = stream.read()
    try:
        return list(spacy.tokens.DocBin().from_bytes(content).get_docs(spacy.vocab.Vocab()))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path}: is no DocBin of spaCy's, or is damaged; write it with DocBin.to_disk"
        ) from error


def _document(
    doc: "Doc", name: str, place: str, layers: Sequence[str], has_entities: bool, source: Source
) -> Standoff:
    annotations = Annotations(f"document {name}", source.skip_bad)
    marked = dict.fromkeys(_spans(doc, layers))  # A span may be an entity and in a group too.
    classes = _classes(doc, place) if _CLASSES in layers else {}
    tokens = [token for token in doc if not token.is_space]

    unknown = sum(token.ent_iob == _UNKNOWN for token in tokens)
    if has_entities and unknown and not source.streamed:
        is_grouped = any(layer in doc.spans for layer in layers)
        if unknown == len(tokens) and not (is_grouped or classes):
            remarks = {"documents whose entities were never annotated, left out": 1}
            return Standoff(name, remarks=remarks, place=place)
        if not is_grouped:
            annotations.remarks["words whose entity is unknown, read as no entity"] += unknown
    if doc.user_data:
        annotations.remarks["documents with user data, which is not read"] += 1

    mentions = []
    for number, (start, end, type_) in enumerate(marked, 1):
        mentions.append((f"T{number}", type_, Quote([(start, end)], None, place)))
    fields = Record({"text": doc.text}, place)
    text, layout = record_layout(fields, ["text"], name, [fields.text("text")], source)
    annotations.add_quotes(mentions, [text], [characters])
    words = tuple((token.idx, token.idx + len(token)) for token in tokens)
    return annotations.on(name, text, place, words=words, **layout, **classes)


def _spans(doc: "Doc", layers: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """Each span's characters and type. One without a label has the key of its group."""
    for layer in layers:
        spans = list(doc.ents) if layer == _ENTITIES else []
        if layer in doc.spans:
            spans += doc.spans[layer]
        for span in spans:
            yield span.start_char, span.end_char, span.label_ or layer


def _classes(doc: "Doc", place: str) -> dict[str, Any]:
    """The fields of a Standoff for `cats`, where 1 is a yes, 0 a no, and a missing key unknown."""
    for name, score in doc.cats.items():
        if not isinstance(score, int | float):
            raise InputError(f"{place}: the class {name!r} has {score!r:.40}; write 1.0 or 0.0")
    chosen = class_names([name for name in doc.cats if doc.cats[name] >= 0.5], _CLASSES, place)
    if chosen:
        return {"chosen_classes": chosen}
    refused = tuple((name, False) for name in class_names(list(doc.cats), _CLASSES, place))
    return {"answers": refused} if refused else {}
