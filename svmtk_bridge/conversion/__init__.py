"""From documents to examples, through one fitted converter."""

from typing import TYPE_CHECKING

from svmtk_bridge.lazy import on_first_use

if TYPE_CHECKING:
    from svmtk_bridge.conversion.agreement import require_fit
    from svmtk_bridge.conversion.anatomy import Anatomy, dissect
    from svmtk_bridge.conversion.converter import Converter
    from svmtk_bridge.conversion.corpus import Conversion, convert
    from svmtk_bridge.conversion.corpus_file import write_converted
    from svmtk_bridge.conversion.recipe import Recipe, recipe_of
    from svmtk_bridge.conversion.source_texts import locate
    from svmtk_bridge.conversion.views import default_kernel, kernel_of, style_of, views_of
    from svmtk_bridge.tasks.views import View
    from svmtk_bridge.trees.word_classes import WordClasses, read_word_classes

__all__ = [
    "Anatomy",
    "Conversion",
    "Converter",
    "Recipe",
    "View",
    "WordClasses",
    "convert",
    "default_kernel",
    "dissect",
    "kernel_of",
    "locate",
    "read_word_classes",
    "recipe_of",
    "require_fit",
    "style_of",
    "views_of",
    "write_converted",
]

# Training and predicting need only the first few, and the converter would slow their start.
_MODULES = (
    ".recipe", ".agreement", ".views", ".converter", ".corpus", ".corpus_file", ".anatomy",
    ".source_texts", "..trees.word_classes",
)  # fmt: skip
__getattr__ = on_first_use(__name__, __all__, _MODULES)
