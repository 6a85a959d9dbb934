import re
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from svmtk_bridge import InputError, Kernel
from svmtk_bridge.conversion import Recipe, convert
from svmtk_bridge.corpora import Mention
from svmtk_bridge.trees import register_operation
from tests.conversion.documents import document, pairs, tokens
from tests.trees.sentences import BALLMER, CAMPAIGN, OBAMA, changed, name, parse, random_sentence


def test_the_default_tree_of_a_token_is_pruned_marked_and_decorated():
    sentence = changed(CAMPAIGN, 2, feats={"Number": "Sing"}, misc={"NER": "B-EVENT"})
    assert tokens(document(sentence))[2].trees == (
        "(root (pos=VBN)(surface=begun)(lemma=begin)"
        "(nsubj (pos=NN)(surface=campaign)(lemma=campaign)"
        "(-target- (compound (pos=NN)(surface=referendum)(lemma=referendum)(semantic=EVENT)"
        "(Number=Sing)))))",
    )


def test_the_recipe_chooses_the_operations():
    examples = tokens(document(CAMPAIGN), mark="child", prune="ancestors", decorate=["pos"])
    assert examples[3].trees == ("(root (pos=VBN)(nsubj (pos=NN)(-target-)))",)


def test_the_relation_papers_figure_1():
    assert pairs(document(OBAMA))[0].trees == (
        "(verb;;;became;VBD;VP; (adv;;;recently;RB;ADVP;)(noun;PER;1;obama;NNP;NP;NAM)"
        "(noun;;;president;NN;NP; (det;;;the;DT;NP;)(prep;;;of;IN;PP; "
        "(noun;GPE;2;usa;NNP;NP;NAM (det;;;the;DT;NP;)))))",
    )


@pytest.mark.parametrize("scheme", BALLMER)
def test_figure_1_has_its_enumerated_kernel_values_from_every_label_set(scheme):
    examples = [pairs(document(sentence))[0] for sentence in (OBAMA, BALLMER[scheme])]
    expected = [[31.73742489, 17.26899418], [17.26899418, 21.53928085]]
    np.testing.assert_allclose(Kernel("dtk:l=0.65,n=0").gram(examples), expected, rtol=1e-6)


@pytest.mark.parametrize("scheme", ["Stanford", "UD"])
@pytest.mark.parametrize("tree", ["features", "roles"])
def test_label_sets_give_the_same_example(scheme, tree):
    options = {"tree": tree, "views": ["context"]}
    spacy, other = (pairs(document(BALLMER[each]), **options)[0] for each in ("spaCy", scheme))
    assert other.trees == spacy.trees
    assert other.vectors == spacy.vectors


def test_a_parse_with_penn_tags_alone_gives_the_same_tree():
    bare = replace(OBAMA, tokens=tuple(replace(token, upos="") for token in OBAMA.tokens))
    assert pairs(document(bare))[0].trees == pairs(document(OBAMA))[0].trees


def test_a_features_tree_starts_at_the_common_ancestor_and_takes_further_features():
    sentence = replace(OBAMA, mentions=(Mention("a", "PER", 3, 5), name("b", "GPE", 6, 8)))
    assert pairs(document(sentence), decorate=["role", "misc:None"])[0].trees == (
        "(noun;PER;1;the_president;NN;NP;;role=attr; (prep;;;of;IN;PP;;role=prep; "
        "(noun;GPE;2;the_usa;NNP;NP;NAM;role=pobj;)))",
    )


def test_two_mentions_on_one_head_are_the_argument_12():
    sentence = parse("Anaheim/NNP/0/ROOT", name("team", "ORG", 0), name("city", "GPE", 0))
    assert pairs(document(sentence))[0].trees == ("(noun;ORG;12;anaheim;NNP;NP;NAM)",)


def test_each_of_two_mentions_on_one_head_shows_its_own_type():
    sentence = replace(OBAMA, mentions=(*OBAMA.mentions, name("team", "ORG", 7)))
    trees = [example.trees[0] for example in pairs(document(sentence))]
    assert [re.findall(r";(\w+);2;", tree) for tree in trees[:2]] == [["GPE"], ["ORG"]]


def test_a_pair_for_the_partial_tree_kernel():
    assert pairs(document(OBAMA), tree="roles", decorate=["semantic"])[0].trees == (
        "(root (-arg1- (nsubj (semantic=PER)))(attr (prep (-arg2- (pobj (semantic=GPE)(det))))))",
    )


@pytest.mark.parametrize(("tree", "kernel"), [("features", "path-dtk"), ("roles", "ptk")])
def test_any_parse_and_mentions_give_trees_that_the_kernels_take(tree, kernel):
    random = Random(4)
    sentences = [random_sentence(random, mentions=3) for _ in range(60)]
    documents = [replace(document(each), name=str(n)) for n, each in enumerate(sentences)]
    examples = convert(documents, Recipe(task="relations", tree=tree))
    np.testing.assert_allclose(Kernel(kernel).gram(examples).diagonal(), np.ones(180), rtol=1e-5)


@pytest.mark.parametrize("key", ["NER", "Chunk", "LAT"])
def test_the_target_never_shows_in_an_example(key):
    labelled = changed(CAMPAIGN, 3, misc={key: "B-ANSWER"})
    labelled = replace(labelled, mentions=(Mention("1", "B-ANSWER", 3, 4),))
    gold, blank = (tokens(document(each), target=key) for each in (labelled, CAMPAIGN))
    assert gold[3].info["class"] == "B-ANSWER"
    assert [(e.trees, e.vectors) for e in gold] == [(e.trees, e.vectors) for e in blank]
    assert gold.notes.sentences == blank.notes.sentences


def test_users_operations_run_last_and_in_order():
    def relabel(old, new):
        return lambda tree: tree.rewrite(lambda n: replace(n, label=n.label.replace(old, new)))

    register_operation("first", relabel("-target-", "a"))
    register_operation("second", relabel("a", "b"))
    examples = tokens(document(CAMPAIGN), decorate=[], operations=["first", "second"])
    assert examples[4].trees == ("(root (b (bux)))",)
    assert examples.notes.recipe["operations"] == ["first", "second"]


def test_an_installed_package_can_offer_an_operation(tmp_path, monkeypatch):
    (tmp_path / "stumps.py").write_text(
        "def stump(tree):\n    return tree.with_root(tree.root.with_children(()))\n"
    )
    (tmp_path / "stumps-1.dist-info").mkdir()
    (tmp_path / "stumps-1.dist-info/METADATA").write_text("Name: stumps\nVersion: 1\n")
    (tmp_path / "stumps-1.dist-info/entry_points.txt").write_text(
        "[svmtk_bridge.operations]\nstump = stumps:stump\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert tokens(document(CAMPAIGN), decorate=[], operations=["stump"])[0].trees == ("(root)",)


def test_a_recipe_cannot_name_code_and_an_operation_must_return_a_tree():
    with pytest.raises(InputError, match="'os:getcwd', which is not known here"):
        tokens(document(CAMPAIGN), operations=["os:getcwd"])
    register_operation("forgetful", lambda tree: None)
    with pytest.raises(InputError, match="'forgetful' returned None; it must return a Tree"):
        tokens(document(CAMPAIGN), operations=["forgetful"])
