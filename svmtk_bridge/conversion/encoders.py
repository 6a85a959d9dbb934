"""The tree, the flat features and the description of each candidate in one sentence."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, cast

from svmtk_bridge.conversion.candidates import Candidate
from svmtk_bridge.conversion.hashing import Features
from svmtk_bridge.conversion.pair_features import pair_features
from svmtk_bridge.conversion.recipe import Recipe
from svmtk_bridge.conversion.token_features import token_features
from svmtk_bridge.corpora.document import Mention, Sentence
from svmtk_bridge.errors import InputError
from svmtk_bridge.trees import words
from svmtk_bridge.trees.contexts import context_texts
from svmtk_bridge.trees.decorations import Decoration, decoration
from svmtk_bridge.trees.feature_trees import feature_tree, set_arguments
from svmtk_bridge.trees.knowledge import finest
from svmtk_bridge.trees.operations import Pruning, dependency_tree, mark, prune
from svmtk_bridge.trees.registry import find_operation
from svmtk_bridge.trees.reshaping import lift_function_words, merge_mentions
from svmtk_bridge.trees.tree import Tree


class Encoded(NamedTuple):
    whole: Tree
    """The sentence's tree with its targets chosen, before `shape` prunes and marks it."""
    text: str
    features: Features
    info: dict[str, str]


def encoder(sentence: Sentence, recipe: Recipe) -> Callable[[Candidate], Encoded]:
    """Do the work that the sentence's candidates share, and return what does the rest."""
    return (_token_encoder if recipe.task == "tokens" else _pair_encoder)(sentence, recipe)


def _token_encoder(sentence: Sentence, recipe: Recipe) -> Callable[[Candidate], Encoded]:
    whole = _whole_tree(sentence, recipe)
    features = token_features(sentence.tokens, recipe.knowledge)
    usual = (recipe.prune, recipe.mark, recipe.operations) == ("ancestors-children", "parent", ())
    texts = context_texts(whole) if usual else {}

    def encode(candidate: Candidate) -> Encoded:
        (index,) = candidate
        info = {"token": str(index + 1), "text": sentence.tokens[index].form}
        aimed = whole.aim(index)
        text = texts[index] if usual else str(shape(aimed, recipe))
        return Encoded(aimed, text, features[index], info)

    return encode


def _pair_encoder(sentence: Sentence, recipe: Recipe) -> Callable[[Candidate], Encoded]:
    def tree_for(*prefer: Mention) -> Tree:
        return _whole_tree(lift_function_words(merge_mentions(sentence, prefer)), recipe)

    usual = tree_for()
    shown = {mention.id for mention in usual.sentence.mentions}
    heads = words.mention_heads(sentence)

    def encode(candidate: Candidate) -> Encoded:
        first, second = (sentence.mentions[index] for index in candidate)
        whole = usual if {first.id, second.id} <= shown else tree_for(first, second)
        aimed = whole.aim(*(heads[index] for index in candidate))
        info = {
            "arg1": first.id,
            "arg2": second.id,
            "text1": _text(sentence, first),
            "text2": _text(sentence, second),
            "type1": first.type,
            "type2": second.type,
        }
        features = pair_features(sentence, first, second, aimed, recipe.knowledge)
        return Encoded(aimed, str(shape(aimed, recipe)), features, info)

    return encode


def _text(sentence: Sentence, mention: Mention) -> str:
    return "".join(
        token.form + ("" if token.misc.get("SpaceAfter") == "No" else " ")
        for token in sentence.tokens[mention.start : mention.end]
    ).strip()


def _whole_tree(sentence: Sentence, recipe: Recipe) -> Tree:
    sources: list[Decoration] = [decoration(name) for name in recipe.decorate or ()]
    sources += map(finest, recipe.knowledge)
    if recipe.tree == "features":
        return feature_tree(sentence, sources)
    return dependency_tree(sentence, sources)


def shape(tree: Tree, recipe: Recipe) -> Tree:
    """From a sentence's whole tree with its targets chosen to the tree of the example."""
    if recipe.tree == "features":
        tree = set_arguments(tree)
    else:
        tree = mark(prune(tree, cast(Pruning, recipe.prune)), recipe.mark)
    for name in recipe.operations:
        tree = find_operation(name)(tree)
        if not isinstance(tree, Tree):
            raise InputError(f"the operation {name!r} returned {tree!r:.60}; it must return a Tree")
    return tree


def without_answers(sentence: Sentence, recipe: Recipe) -> Sentence:
    """The sentence with no trace of gold token labels, so that no feature can give them away."""
    if recipe.task != "tokens":
        return sentence
    tokens = tuple(
        replace(token, misc={k: v for k, v in token.misc.items() if k != recipe.target})
        if recipe.target in token.misc
        else token
        for token in sentence.tokens
    )
    return Sentence(sentence.id, sentence.text, tokens)
