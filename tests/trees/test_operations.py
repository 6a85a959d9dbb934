from itertools import permutations
from random import Random

import pytest

from svmtk_bridge import InputError
from svmtk_bridge.trees import decorate, dependency_tree, mark, prune
from svmtk_bridge.trees.contexts import context_texts
from svmtk_bridge.trees.decorations import decoration
from tests.trees.sentences import CAMPAIGN, OBAMA, changed, parse, random_sentence

WHOLE = dependency_tree(CAMPAIGN)
REPORT = parse(
    "Police/NNS/2/nsubj said/VBD/0/ROOT the/DT/4/det man/NN/7/nsubj who/PRP/6/nsubj "
    "fled/VBD/4/relcl stole/VBD/2/ccomp a/DT/9/det car/NN/7/dobj yesterday/NN/2/npadvmod"
)


def test_nodes_are_labelled_by_role_and_punctuation_is_left_out():
    assert str(WHOLE) == "(root (nsubj (det)(amod)(compound))(aux)(advmod))"


def test_punctuation_that_heads_a_word_stays():
    sentence = parse("a/NN/0/ROOT -/./1/punct b/NN/2/dep ././1/punct")
    assert str(dependency_tree(sentence)) == "(root (punct (dep)))"


def test_several_roots_hang_below_an_artificial_one():
    tree = dependency_tree(parse("Stop/VB/0/root now/RB/1/advmod Go/VB/0/root"))
    assert str(tree) == "(-root- (root (advmod))(root))"
    assert str(mark(prune(tree.aim(2)))) == "(-root- (-target- (root)))"


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ("parent", "(root (-target- (nsubj (det)(amod)(compound)))(aux)(advmod))"),
        ("child", "(root (nsubj (-target-)(det)(amod)(compound))(aux)(advmod))"),
        ("relabel", "(root (-target- (det)(amod)(compound))(aux)(advmod))"),
        ("none", "(root (nsubj (det)(amod)(compound))(aux)(advmod))"),
    ],
)
def test_marking(how, expected):
    assert str(mark(WHOLE.aim(3), how)) == expected


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ("ancestors-children", "(root (ccomp (nsubj (det)(relcl))))"),
        ("ancestors", "(root (ccomp (nsubj)))"),
        ("modifiers", "(nsubj (det)(relcl))"),
        ("path", "(nsubj)"),
        ("clause", "(ccomp (nsubj (det))(dobj (det)))"),
        ("none", "(root (nsubj)(ccomp (nsubj (det)(relcl (nsubj)))(dobj (det)))(npadvmod))"),
    ],
)
def test_pruning_around_one_word(how, expected):
    assert str(prune(dependency_tree(REPORT).aim(3), how)) == expected


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ("ancestors", "(root (ccomp (-arg1- (nsubj))(-arg2- (dobj))))"),
        ("modifiers", "(ccomp (-arg1- (nsubj (det)(relcl)))(-arg2- (dobj (det))))"),
        ("path", "(ccomp (-arg1- (nsubj))(-arg2- (dobj)))"),
        ("clause", "(ccomp (-arg1- (nsubj (det)))(-arg2- (dobj (det))))"),
    ],
)
def test_pruning_around_a_pair(how, expected):
    assert str(mark(prune(dependency_tree(REPORT).aim(3, 8), how))) == expected


def test_a_pair_keeps_its_path_across_clauses():
    tree = prune(dependency_tree(REPORT).aim(4, 8), "clause")
    assert str(tree) == "(ccomp (nsubj (det)(relcl (nsubj)))(dobj (det)))"


def test_two_targets_on_one_word_share_a_marker():
    assert str(mark(prune(dependency_tree(OBAMA).aim(7, 7), "path"))) == "(-arg12- (pobj))"


def test_the_papers_figure_2():
    tree = decorate(mark(prune(WHOLE.aim(3))), ["lemma", "pos"])
    assert str(tree) == (
        "(root (lemma=begin)(pos=VBN)(-target- (nsubj (lemma=campaign)(pos=NN)"
        "(det (lemma=the)(pos=DT))(amod (lemma=real)(pos=JJ))"
        "(compound (lemma=referendum)(pos=NN)))))"
    )


@pytest.mark.parametrize(
    ("features", "leaves"),
    [
        (["surface", "lemma", "pos"], "(surface=talks)(lemma=talk)(pos=NNS)"),
        (["semantic", "role"], "(semantic=EVENT)(role=root)"),
        (["parse"], "(Case=Nom)(Number=Plur)"),
        (["misc:Sense", "misc:Absent"], "(Sense=a%20%28b%29)"),
        ("lemma", "(lemma=talk)"),
        ([lambda token: [token.form, token.upos]], "(Talks)(NOUN)"),
        ([lambda token: token.form], "(Talks)"),
    ],
)
def test_decorations(features, leaves):
    sentence = changed(
        parse("Talks/NNS/0/ROOT/talk"),
        0,
        feats={"Number": "Plur", "Case": "Nom"},
        misc={"NER": "B-EVENT", "Sense": "a (b)"},
    )
    assert str(decorate(dependency_tree(sentence), features)) == f"(root {leaves})"
    assert str(dependency_tree(sentence, features)) == f"(root {leaves})"


@pytest.mark.parametrize("marking", ["parent", "child", "relabel"])
@pytest.mark.parametrize("pruning", ["ancestors-children", "modifiers", "path", "clause"])
def test_operations_compose_in_any_order(marking, pruning):
    steps = [lambda t: mark(t, marking), lambda t: prune(t, pruning), lambda t: decorate(t, "pos")]
    random = Random(1)
    for _ in range(25):
        whole = dependency_tree(random_sentence(random))
        words = [node.token for node, _ in whole.preorder() if node.token is not None]
        aimed = whole.aim(*random.sample(words, min(len(words), random.randint(1, 2))))
        if words:
            assert len({str(a(b(c(aimed)))) for a, b, c in permutations(steps)}) == 1


@pytest.mark.parametrize("features", [[], ["surface", "parse", "pos", "misc:A(B"]])
def test_the_short_cut_gives_the_trees_of_the_operations(features):
    random = Random(2)
    for _ in range(100):
        sentence = changed(
            random_sentence(random), 0, misc={"A(B": "x y"}, feats={"b": "", "a": ";"}
        )
        tree = dependency_tree(sentence, features)
        words = [node.token for node, _ in tree.preorder() if node.token is not None]
        expected = {word: str(mark(prune(tree.aim(word)))) for word in words}
        assert context_texts(sentence, list(map(decoration, features))) == expected


def test_a_depth_of_a_thousand():
    chain = parse(" ".join(f"w/NN/{head}/dep" for head in range(1200)))
    tree = decorate(mark(prune(dependency_tree(chain).aim(1199))), [])
    assert str(tree) == "(root " + "(dep " * 1198 + "(-target- (dep)" + ")" * 1200


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mark(WHOLE), "tree.aim"),
        (lambda: prune(WHOLE), "tree.aim"),
        (lambda: prune(WHOLE.aim(7)), "word 8 is not in the tree"),
        (lambda: prune(WHOLE.aim(-1)), "word 0 is not in the tree"),
        (lambda: mark(WHOLE.aim(0), "above"), "unknown marking 'above'; choose from parent"),
        (lambda: prune(WHOLE.aim(0), "all"), "unknown pruning 'all'"),
        (lambda: decorate(WHOLE, ["lema"]), "unknown decoration 'lema'"),
    ],
)
def test_misuse_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
