"""Programs and markup as trees, whose nodes know their places in the source text."""

from svmtk_bridge.structures.located import Located
from svmtk_bridge.structures.source_tree import SourceTree
from svmtk_bridge.structures.table import (
    PARSERS,
    installed_grammar,
    is_structure_parser,
    load_parser,
)

__all__ = [
    "PARSERS",
    "Located",
    "SourceTree",
    "installed_grammar",
    "is_structure_parser",
    "load_parser",
]
