"""Trees whose nodes carry the features of Reichartz et al. (2009), Table 1.

A label reads: general POS; entity type; argument; word; POS; chunk; mention type; further features.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from svmtk_bridge import native
from svmtk_bridge.corpora.document import Sentence
from svmtk_bridge.trees import words
from svmtk_bridge.trees.decorations import Decoration
from svmtk_bridge.trees.operations import ARTIFICIAL_ROOT, grow
from svmtk_bridge.trees.tree import Node, Tree


def feature_tree(sentence: Sentence, further: Sequence[Decoration] = ()) -> Tree:
    """The tree of a sentence whose mentions are merged, with no argument set yet."""
    chunks = words.chunk_tags(sentence.tokens)
    types = {mention.start: (mention.type, mention.mention_type) for mention in sentence.mentions}

    def node_of(index: int, children: tuple[Node, ...]) -> Node:
        token = sentence.tokens[index]
        entity, mention = types.get(index, ("", ""))
        features = (entity, "", token.form.lower(), words.pos(token), chunks[index], mention)
        more = (",".join(source(token)) for source in further)
        return Node(words.general_pos(token), children, "word", index, (), (*features, *more))

    blank = ("", "", ARTIFICIAL_ROOT, ARTIFICIAL_ROOT, "", "", *[""] * len(further))
    return grow(sentence, node_of, Node(ARTIFICIAL_ROOT, kind="word", features=blank))


def set_arguments(tree: Tree) -> Tree:
    """The subtree under the two targets' lowest common ancestor, with their numbers filled in."""
    first, second = tree.targets
    tree = tree.with_root(tree.paths()[0][-1])
    numbers = {first: "12"} if first == second else {first: "1", second: "2"}
    for token, number in numbers.items():
        tree = tree.replace_word(token, partial(_numbered, number))
    return tree


def _numbered(number: str, node: Node) -> Node:
    entity, _, *rest = node.features
    return replace(node, features=(entity, number, *rest))


def is_feature_tree(text: str) -> bool:
    """Whether every node of a bracketed tree has these features, and both arguments are set."""
    nodes = [label.split(";") for label, _ in native.tree_nodes(text)]
    if any(len(fields) < 7 for fields in nodes):
        return False
    return sorted("".join(fields[2] for fields in nodes)) == ["1", "2"]
