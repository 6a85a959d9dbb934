"""From text, annotated corpora and their parses to Documents, and back to files."""

from typing import TYPE_CHECKING

from svmtk_bridge.lazy import on_first_use

if TYPE_CHECKING:
    from svmtk_bridge.corpora.corpus import read_corpus, stream_documents, text_documents
    from svmtk_bridge.corpora.document import Document, Mention, Relation, Sentence, Token, Unplaced
    from svmtk_bridge.corpora.formats import FORMATS, format_named
    from svmtk_bridge.corpora.formats.conllu import format_sentence
    from svmtk_bridge.corpora.in_memory import make_documents
    from svmtk_bridge.corpora.parsing import parse_corpus
    from svmtk_bridge.corpora.reading import Reading
    from svmtk_bridge.corpora.source import Source
    from svmtk_bridge.corpora.spacy_parser import SpacyParser
    from svmtk_bridge.corpora.treebank import Block, read_blocks

__all__ = [
    "FORMATS",
    "Block",
    "Document",
    "Mention",
    "Reading",
    "Relation",
    "Sentence",
    "Source",
    "SpacyParser",
    "Token",
    "Unplaced",
    "format_named",
    "format_sentence",
    "make_documents",
    "parse_corpus",
    "read_blocks",
    "read_corpus",
    "stream_documents",
    "text_documents",
]

# Training and predicting need only the first few, and the readers would slow their start.
_MODULES = (
    ".document", ".reading", ".source", ".spacy_parser", ".treebank", ".formats",
    ".formats.conllu", ".parsing", ".corpus", ".in_memory",
)  # fmt: skip
__getattr__ = on_first_use(__name__, __all__, _MODULES)
