"""The views that some examples offer, and so the kernel that suits them."""

from collections.abc import Iterator, Sequence

from svmtk_bridge.conversion.recipe import recipe_of
from svmtk_bridge.examples import Example
from svmtk_bridge.examples.kelp import has_word_space
from svmtk_bridge.native import references
from svmtk_bridge.tasks import Task
from svmtk_bridge.tasks.sentences import Sentences
from svmtk_bridge.tasks.styles import NODE_FEATURES, Style
from svmtk_bridge.tasks.views import FEATURES, TREE, View
from svmtk_bridge.trees.feature_trees import is_feature_tree
from svmtk_bridge.trees.parser_labels import are_parses

_EXAMPLES_LOOKED_AT = 200


def style_of(examples: Sequence[Example]) -> Style | None:
    """The kind of their trees: by their recipe, or without one by the form of their nodes."""
    first = next((example for example in examples if example.trees), None)
    if first is None:
        return None
    recipe = recipe_of(first.notes)
    if recipe:
        return recipe.rules.style
    return NODE_FEATURES if is_feature_tree(first.trees[0]) else None


def views_of(examples: Sequence[Example]) -> tuple[View, ...]:
    """The terms of the default kernel: the trees' first, and then one for each vector."""
    if not any(example.trees for example in examples):
        return (View(FEATURES, "linear"),)
    recipe, style = recipe_of(examples[0].notes), style_of(examples)
    vectors = examples[0].vectors
    if recipe and style and (recipe.vectors or recipe.views):
        trees = View(TREE, style.smoothed if recipe.vectors else style.kernel)
        return trees, *_numbered(recipe.rules.chosen_views, len(examples))
    if len(references(vectors[1:2])):
        # The file has lost its notes, and still has its pools of word vectors.
        return View(TREE, (style or Style).smoothed), *_numbered(Task.vector_views, len(examples))
    trees = View(TREE, _tree_kernel(examples, style))
    if has_word_space(examples):
        trees = View(TREE, "sptk:sim=kelp,cap=20")
    if any(any(example.vectors) for example in examples):
        return trees, View(FEATURES, "linear")
    return (trees,)


def starting_views(examples: Sequence[Example]) -> tuple[View, ...]:
    """The views from which tuning starts. Lone flat features get their task's weight."""
    views, recipe = views_of(examples), recipe_of(examples[0].notes)
    if recipe and views[1:] == (View(FEATURES, "linear"),):
        return views[0], View(FEATURES, "linear", recipe.rules.lone_features_weight)
    return views


def _tree_kernel(examples: Sequence[Example], style: Style | None) -> str:
    """The user's own trees get the kernel of parses only if their labels show them to be such."""
    if style and style is not Sentences.styles["given"]:
        return style.kernel
    step = max(len(examples) // _EXAMPLES_LOOKED_AT, 1)
    trees = (tree for index in range(0, len(examples), step) for tree in examples[index].trees)
    return "ptk" if are_parses(trees) else "fragments"


def default_kernel(examples: Sequence[Example]) -> str:
    """The sum of the examples' views, each with its default weight."""
    return kernel_of(views_of(examples))


def kernel_of(views: Sequence[View]) -> str:
    """The specification of a weighted sum of views."""
    weighed = [view for view in views if view.weight]
    return "+".join(
        view.kernel if view.weight == 1 else f"{view.weight:g}*{view.kernel}" for view in weighed
    )


def _numbered(views: Sequence[View], examples: int) -> Iterator[View]:
    """Give each view the position of its vector, and no weight if the examples are too few."""
    for position, view in enumerate(views):
        weight = view.weight if examples >= view.fewest_examples else 0
        yield View(view.name, view.kernel.replace("@", f"@{position}"), weight)
