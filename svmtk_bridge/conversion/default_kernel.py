"""Which kernel suits some examples."""

from collections.abc import Sequence

from svmtk_bridge.conversion.recipe import recipe_of
from svmtk_bridge.examples import Example
from svmtk_bridge.examples.kelp import has_word_space
from svmtk_bridge.native import references
from svmtk_bridge.tasks import Task
from svmtk_bridge.tasks.styles import FEATURES, Style
from svmtk_bridge.trees.feature_trees import is_feature_tree


def style_of(examples: Sequence[Example]) -> Style | None:
    """The kind of their trees: by their recipe, or without one by the form of their nodes."""
    first = next((example for example in examples if example.trees), None)
    if first is None:
        return None
    if recipe := recipe_of(first.notes):
        return recipe.rules.style
    return FEATURES if is_feature_tree(first.trees[0]) else None


def default_kernel(examples: Sequence[Example]) -> str:
    """The tree kernel that suits the trees, plus `linear` if the examples have flat features."""
    if not any(example.trees for example in examples):
        return "linear"
    if (recipe := recipe_of(examples[0].notes)) and recipe.vectors:
        return recipe.rules.vector_kernel.format(trees=recipe.rules.style.smoothed)
    style = style_of(examples)
    if len(examples[0].vectors) == 2 and len(references(examples[0].vectors[1:])):
        # The file has lost its notes, and still has its pools of word vectors.
        return Task.vector_kernel.format(trees=(style or Style).smoothed)
    trees = style.kernel if style else "ptk"
    trees = "sptk:sim=kelp,cap=20" if has_word_space(examples) else trees
    return f"{trees}+linear" if any(any(e.vectors) for e in examples) else trees
