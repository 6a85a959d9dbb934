"""From documents to examples, by a recipe."""

from svmtk_bridge.conversion.anatomy import Anatomy, dissect
from svmtk_bridge.conversion.converter import Batch, Converter, convert
from svmtk_bridge.conversion.corpus_file import write_converted
from svmtk_bridge.conversion.default_kernel import default_kernel, style_of
from svmtk_bridge.conversion.recipe import (
    Recipe,
    recipe_like,
    recipe_of,
    require_same_recipe,
    required_recipe,
)
from svmtk_bridge.conversion.summary import Summary, summarise
from svmtk_bridge.conversion.word_vectors import vectors_like
from svmtk_bridge.trees.word_classes import WordClasses, read_word_classes

__all__ = [
    "Anatomy",
    "Batch",
    "Converter",
    "Recipe",
    "Summary",
    "WordClasses",
    "convert",
    "default_kernel",
    "dissect",
    "read_word_classes",
    "recipe_like",
    "recipe_of",
    "require_same_recipe",
    "required_recipe",
    "style_of",
    "summarise",
    "vectors_like",
    "write_converted",
]
