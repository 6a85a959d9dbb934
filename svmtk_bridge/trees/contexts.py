"""A short cut to the default tree of every word at once, which builds no nodes."""

from svmtk_bridge.diagrams.boxes import TARGET
from svmtk_bridge.trees.tree import Node, Tree, opening


def context_texts(tree: Tree) -> dict[int, str]:
    """For each word of an unmarked tree, `str(mark(prune(tree.aim(word))))`.

    All words below a node share the text of its ancestors, so that is written once.
    """
    texts = {}
    stack = [(tree.root, _opening(tree.root), "", "")]
    while stack:
        node, own, before, after = stack.pop()
        above, closing, below = before + own, after + ")", ""
        for child in node.children:
            text = _opening(child)
            stack.append((child, text, above, closing))
            below += text.rstrip(" ") + ")"
        if node.token is not None:
            texts[node.token] = f"{before}({TARGET} {own}{below})){after}"
    return texts


def _opening(node: Node) -> str:
    return opening(node.label, node.features, node.decorations, not node.children)
