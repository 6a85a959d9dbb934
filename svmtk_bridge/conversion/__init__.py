"""From documents to examples, by a recipe."""

from svmtk_bridge.conversion.anatomy import Anatomy, Part, dissect
from svmtk_bridge.conversion.converter import Batch, Converter, convert
from svmtk_bridge.conversion.recipe import Recipe
from svmtk_bridge.conversion.summary import Summary, summarise
from svmtk_bridge.conversion.writing import write_converted
from svmtk_bridge.trees.word_classes import WordClasses, read_word_classes

__all__ = [
    "Anatomy",
    "Batch",
    "Converter",
    "Part",
    "Recipe",
    "Summary",
    "WordClasses",
    "convert",
    "dissect",
    "read_word_classes",
    "summarise",
    "write_converted",
]
