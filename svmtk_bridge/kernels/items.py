"""What may be handed to a kernel: an `Example`, or one tree as a string or an object."""

from typing import Any

from svmtk_bridge.examples import Example
from svmtk_bridge.examples.tree_text import is_nltk_tree, tree_text

Item = Example | str | tuple[Any, ...] | list[Any]
"""The tuples are nested, and the list is an `nltk.Tree`."""


def as_example(item: Item) -> Example:
    return item if isinstance(item, Example) else Example(trees=(tree_text(item),))


def is_one_item(items: object) -> bool:
    """Whether iterating would take one item apart, into its letters or its subtrees."""
    return isinstance(items, Example | str) or is_nltk_tree(items)
