from random import Random

import pytest

from svmtk_bridge.corpora import read_corpus
from svmtk_bridge.trees import dependency_tree, words
from svmtk_bridge.trees.reshaping import is_merged, lift_function_words, merge_mentions
from tests.trees.sentences import BALLMER, OBAMA, changed, name, parse, random_sentence


def path(sentence, first, second):
    """The words from one to the other, both counted from 0."""
    sentence = lift_function_words(sentence)
    above, (up, down) = dependency_tree(sentence).aim(first, second).paths()
    return " ".join(sentence.tokens[node.token].form for node in (*up[::-1], above[-1], *down))


@pytest.mark.parametrize("scheme", BALLMER)
def test_every_label_set_gives_the_papers_path(scheme):
    assert path(BALLMER[scheme], 0, 5) == "Ballmer is CEO of Microsoft"
    tree = dependency_tree(lift_function_words(BALLMER[scheme]))
    assert str(tree) == "(root (nsubj)(attr (det)(prep (pobj))))"


@pytest.mark.parametrize(
    "text",
    [
        "Ann/NNP/2/nsubj lives/VBZ/0/root in/IN/4/case Oslo/NNP/2/obl",
        "Ann/NNP/4/nsubj is/VBZ/4/cop in/IN/4/case Oslo/NNP/0/root",
        "Ann/NNP/2/nsubj:pass hired/VBN/0/root by/IN/4/case IBM/NNP/2/obl:agent",
        "Ann/NNP/2/nsubjpass hired/VBN/0/ROOT by/IN/2/agent IBM/NNP/3/pobj",
        "Ann/NNP/2/nsubj ran/VBD/0/root out/IN/5/case of/IN/5/case Oslo/NNP/2/obl",
        "tool/NN/0/root for/IN/3/mark cutting/VBG/1/acl wood/NN/3/obj",
        "fined/VBN/0/root for/IN/4/mark being/VBG/4/cop late/JJ/1/advcl",
        "tool/NN/0/ROOT for/IN/1/prep cutting/VBG/2/pcomp wood/NN/3/dobj",
    ],
)
def test_prepositions_and_copulas_lie_on_the_path(text):
    sentence = parse(text)
    assert path(sentence, 0, len(sentence.tokens) - 1) == sentence.text


@pytest.mark.parametrize(
    "sentence",
    [
        OBAMA,
        parse("Ann/NNP/3/nmod:poss 's/POS/1/case firm/NN/0/root"),
        parse("firms/NNS/3/poss '/./1/case debts/NNS/0/ROOT"),
        parse("left/VBD/0/root as/IN/5/mark it/PRP/5/nsubj was/VBD/5/aux raining/VBG/1/advcl"),
        changed(parse("try/VB/0/root to/TO/3/mark go/VB/1/xcomp"), 2, feats={"VerbForm": "Inf"}),
    ],
    ids=lambda sentence: sentence.text,
)
def test_other_words_are_not_lifted(sentence):
    assert lift_function_words(sentence) == sentence


BANK = (
    "The/DT/2/det Bank/NNP/5/nsubj of/IN/4/case England/NNP/2/nmod fell/VBD/0/root "
    "itself/PRP/4/appos"
)


def merged(*mentions, prefer=()):
    return str(dependency_tree(merge_mentions(parse(BANK, *mentions), prefer), ["surface"]))


def test_a_mention_becomes_one_word_and_takes_over_the_dependents():
    assert merged(name("bank", "ORG", 1, 4)) == (
        "(root (surface=fell)"
        "(nsubj (surface=bank_of_england)(det (surface=the))(appos (surface=itself))))"
    )


def test_the_head_of_a_nested_mention_stays_a_word():
    assert merged(name("bank", "ORG", 1, 4), name("england", "GPE", 3)) == (
        "(root (surface=fell)(nsubj (surface=bank_of_england)(det (surface=the))"
        "(nmod (surface=england)(appos (surface=itself)))))"
    )


def test_of_two_mentions_on_one_head_the_longer_or_the_preferred_is_shown():
    short, long = name("short", "FAC", 1), name("long", "ORG", 1, 4)
    assert "(surface=bank_of_england)" in merged(short, long)
    assert "(surface=bank)" in merged(short, long, prefer=[short])


def test_any_parse_stays_a_tree_with_a_node_for_each_mention():
    random = Random(3)
    for _ in range(500):
        sentence = random_sentence(random, mentions=3)
        reshaped = lift_function_words(merge_mentions(sentence))
        tokens = reshaped.tokens
        assert len(words.top_down([token.head for token in tokens])) == len(tokens)
        nodes = {node.token for node, _ in dependency_tree(reshaped).preorder()}
        assert nodes >= set(words.mention_heads(sentence))
        for index, token in enumerate(tokens):
            if is_merged(token):
                assert any(each.start <= index < each.end for each in sentence.mentions)
            else:
                assert index in nodes or words.is_punctuation(token)


@pytest.mark.parametrize("treebank", ["en_ewt", "fr_pud"])
def test_every_preposition_of_a_treebank_ends_above_its_noun(shared, treebank):
    lifted = 0
    for document in read_corpus("conllu", [shared / f"data/ud/{treebank}-ud-test.conllu"]):
        for sentence in document.sentences:
            tree = dependency_tree(lift_function_words(sentence))
            for index, token in enumerate(sentence.tokens):
                if (token.deprel, token.upos) == ("case", "ADP"):
                    assert index in [node.token for node in tree.path_to(token.head)]
                    lifted += 1
    assert lifted > 1500
