"""A short cut to the default tree of every word at once, which builds no nodes."""

from svmtk_bridge.trees.operations import TARGET
from svmtk_bridge.trees.tree import Tree, opening


def context_texts(tree: Tree) -> dict[int, str]:
    """For each word of an unmarked tree, `str(mark(prune(tree.aim(word))))`.

    All words below a node share the text of its ancestors, so that is written once.
    """
    texts = {}
    stack = [(tree.root, "", "")]
    while stack:
        node, before, after = stack.pop()
        own = opening(node.label, node.features, node.decorations, not node.children)
        if node.token is not None:
            below = "".join(
                [f"{opening(c.label, c.features, c.decorations, True)})" for c in node.children]
            )
            texts[node.token] = f"{before}({TARGET} {own}{below})){after}"
        if node.children:
            before, after = before + own, after + ")"
            stack += [(child, before, after) for child in node.children]
    return texts
