"""Apply a recipe again to one example, to recover what its line leaves out."""

from dataclasses import dataclass, replace
from typing import Literal

from svmtk_bridge.conversion.hashing import names_by_index
from svmtk_bridge.conversion.recipe import Recipe
from svmtk_bridge.conversion.stored_sentences import restore
from svmtk_bridge.corpora.document import Document, Sentence
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Example, StoredSentence
from svmtk_bridge.tasks.task import Candidate, Encoded, Task
from svmtk_bridge.trees.tree import Tree

Kind = Literal["target", "argument", "path", "ordinary", "decoration", "pruned"]


@dataclass(frozen=True, slots=True)
class Part:
    """One node of a tree. Its text is plain, not escaped."""

    label: str
    features: tuple[str, ...]
    """In a `features` tree, the rest of the label."""
    parent: int
    """A position in the same list, or -1."""
    token: int | None
    """The word that the node is, marks or decorates. The artificial root has none."""
    word: str
    """The text of a word's own node, a merged mention in full; empty for the other nodes."""
    kind: Kind


@dataclass(frozen=True, slots=True)
class Anatomy:
    """An example with the names of its features and the meaning of its nodes."""

    sentence: Sentence
    spans: tuple[tuple[int, int], ...]
    """From which token up to which the target, or each argument, reaches."""
    trees: tuple[Tree, ...]
    nodes: tuple[Part, ...]
    """The nodes of the example's first tree, in pre-order as written."""
    whole: tuple[Part, ...]
    """The words of that tree before pruning, in pre-order. Those that it cut are `pruned`."""
    features: dict[int, list[str]]
    """For each index of the vector, its name; or its names, where hashes collide."""


def dissect(example: Example, stored: StoredSentence, recipe: Recipe) -> Anatomy:
    """The anatomy of an example that `recipe` made from this sentence. It needs no lexicon."""
    task, sentence, info = recipe.rules, restore(stored), example.info
    task.check(Document(stored.document, (sentence,)))
    for candidate in task.candidates(sentence):
        own = task.info(sentence, candidate)
        if all(own[key] == info.get(key) for key in task.ids):
            encoded = task.encoder(sentence)(candidate)
            if encoded.trees == example.trees:
                return _anatomy(task, sentence, candidate, encoded)
    raise InputError(
        f"{example.place or stored.document}: the recipe does not make this example from "
        f"sentence {stored.id}; the line or an operation has changed, so convert again"
    )


def _anatomy(task: Task, sentence: Sentence, candidate: Candidate, encoded: Encoded) -> Anatomy:
    trees = tuple(map(task.shape, encoded.wholes))
    tree, whole = trees[0], encoded.wholes[0]
    kinds: dict[int | None, Kind] = {
        node.token: "pruned"
        for node, _ in whole.preorder()
        if node.token is not None and not tree.root.words >> node.token & 1
    }
    if whole.targets:
        above, branches = whole.paths()
        for node in (above[-1], *(node for branch in branches for node in branch)):
            kinds.setdefault(node.token, "path")
    kinds.update(dict.fromkeys(tree.targets, "target" if len(tree.targets) == 1 else "argument"))
    bare = whole.rewrite(lambda node: replace(node, decorations=()))
    spans, names = tuple(task.spans(sentence, candidate)), names_by_index(encoded.features)
    return Anatomy(sentence, spans, trees, _parts(tree, kinds), _parts(bare, kinds), names)


def _parts(tree: Tree, kinds: dict[int | None, Kind]) -> tuple[Part, ...]:
    parts: list[Part] = []
    for node, parent in tree.preorder():
        token, kind = node.token, kinds.get(node.token, "ordinary")
        if node.kind == "decoration":
            token, kind = parts[parent].token if parts else None, "decoration"
        word = tree.sentence.tokens[token].form if node.kind == "word" and token is not None else ""
        parts.append(Part(node.label, node.features, parent, token, word, kind))
    return tuple(parts)
