"""What may be handed to a kernel: an `Example`, or a bracketed tree as parsers print it."""

from svmtk_bridge.examples import Example
from svmtk_bridge.examples.tree_text import unambiguous

Item = Example | str


def as_example(item: Item) -> Example:
    if isinstance(item, Example):
        return item
    if not isinstance(item, str):
        raise TypeError(
            f"expected an Example or a bracketed tree as a string, but found {type(item).__name__}"
        )
    return Example(trees=(unambiguous(item),))
