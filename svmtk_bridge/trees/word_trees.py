"""Word-centred trees, for `sptk`: a label gives a word's place, and its vector the meaning."""

from svmtk_bridge.trees.tree import Node, Tree


def neighbourhood(tree: Tree) -> Tree:
    """The target with its dependents, its head and its siblings."""
    *above, target = tree.path_to(*tree.targets)
    dependents = [_keyed(child, f"DEPENDENT:{child.label}") for child in target.children]
    root = _keyed(target, "TARGET", *dependents)
    if above and above[-1].token is not None:
        beside = above[-1].children
        family = [
            root if each is target else _keyed(each, f"SIBLING:{each.label}") for each in beside
        ]
        root = _keyed(above[-1], "HEAD", *family)
    return tree.with_root(root)


def connecting_path(tree: Tree) -> Tree:
    """The words from one argument to the other. An argument's label has its entity type."""
    above, branches = tree.paths()
    types = {mention.start: mention.type for mention in tree.sentence.mentions}

    def keyed(node: Node, *children: Node) -> Node:
        numbers = "".join(str(n) for n, token in enumerate(tree.targets, 1) if token == node.token)
        if not numbers or node.token is None:
            return _keyed(node, "WORD", *children)
        return _keyed(node, f"ARG{numbers}:{types.get(node.token, '')}".rstrip(":"), *children)

    chains: list[Node] = []
    for branch in branches:
        chain: list[Node] = []
        for node in reversed(branch):
            chain = [keyed(node, *chain)]
        chains += chain
    return tree.with_root(keyed(above[-1], *chains))


def _keyed(node: Node, key: str, *children: Node) -> Node:
    return Node(key, children, "word", node.token, node.decorations)
