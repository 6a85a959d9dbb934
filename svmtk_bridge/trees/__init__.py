"""Trees for kernels, and the operations that shape them."""

from svmtk_bridge.trees.operations import decorate, dependency_tree, mark, prune
from svmtk_bridge.trees.registry import register_operation
from svmtk_bridge.trees.tree import Node, Tree

__all__ = [
    "Node",
    "Tree",
    "decorate",
    "dependency_tree",
    "mark",
    "prune",
    "register_operation",
]
