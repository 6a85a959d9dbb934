"""Readers: from annotated corpora and their CoNLL-U parses to Documents."""

from svmtk_bridge.corpora.conllu import Block, read_blocks
from svmtk_bridge.corpora.conllu_writing import format_block, format_sentence
from svmtk_bridge.corpora.document import Document, Mention, Relation, Sentence, Token, Unplaced
from svmtk_bridge.corpora.formats import FORMATS
from svmtk_bridge.corpora.parsing import parse_corpus
from svmtk_bridge.corpora.reading import read_corpus
from svmtk_bridge.corpora.spacy_parser import SpacyParser
from svmtk_bridge.corpora.treebank import read_conllu

__all__ = [
    "FORMATS",
    "Block",
    "Document",
    "Mention",
    "Relation",
    "Sentence",
    "SpacyParser",
    "Token",
    "Unplaced",
    "format_block",
    "format_sentence",
    "parse_corpus",
    "read_blocks",
    "read_conllu",
    "read_corpus",
]
