from dataclasses import replace

import pytest

from svmtk_bridge import InputError
from svmtk_bridge.trees import Node, dependency_tree
from tests.trees.sentences import CAMPAIGN, OBAMA


def labels(nodes):
    return [node.label for node in nodes]


def test_labels_are_escaped_and_features_follow_semicolons():
    node = Node("a b", (Node("(|ET|)"),), decorations=("#;%",), features=("", "x;y"))
    assert str(node) == "(a%20b;;x%3By (%23%3B%25)(%28%7CET%7C%29))"


@pytest.mark.parametrize("node", [Node(""), Node("a", decorations=("",))])
def test_an_empty_label_is_refused(node):
    with pytest.raises(InputError, match="needs a label"):
        str(node)


def test_paths_part_at_the_lowest_common_ancestor():
    above, (first, second) = dependency_tree(OBAMA).aim(3, 7).paths()
    assert labels(above) == ["root", "attr"]
    assert (labels(first), labels(second)) == (["det"], ["prep", "pobj"])


def test_preorder_follows_the_text():
    tree = dependency_tree(CAMPAIGN, ["pos"])
    nodes, parents = zip(*tree.preorder(), strict=True)
    assert labels(nodes) == str(tree).replace("(", " ").replace(")", " ").split()
    assert parents[:6] == (-1, 0, 0, 2, 2, 4)


def test_rewriting_replaces_and_removes_and_leaves_the_original():
    def change(node):
        return None if node.label == "nsubj" else replace(node, label=node.label.upper())

    tree = dependency_tree(CAMPAIGN)
    assert str(tree.rewrite(change)) == "(ROOT (AUX)(ADVMOD))"
    assert str(tree) == "(root (nsubj (det)(amod)(compound))(aux)(advmod))"
    with pytest.raises(InputError, match="removed the tree's root"):
        tree.rewrite(lambda node: None)
