from dataclasses import replace

import pytest

from svmtk_bridge.corpora import Token
from svmtk_bridge.trees import words
from tests.trees.sentences import CAMPAIGN, OBAMA, changed, name, parse


def token(form="x", upos="", xpos="", misc=()):
    return Token(form, "", upos, xpos, {}, None, "", dict(misc))


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        (token(upos="PROPN", xpos="VB"), "noun"),
        (token(upos="AUX"), "verb"),
        (token("%", upos="SYM"), "other"),
        (token(xpos="NNPS"), "noun"),
        (token(xpos="PRP$"), "pron"),
        (token("-LRB-", xpos="-LRB-"), "punct"),
        (token("``", xpos="``"), "punct"),
        (token("«"), "punct"),
        (token("$", xpos="$"), "other"),
    ],
)
def test_general_pos_comes_from_any_tag_set(word, expected):
    assert words.general_pos(word) == expected


@pytest.mark.parametrize(
    ("misc", "expected"),
    [({"NER": "B-ORG"}, "ORG"), ({"ner": "S-PER"}, "PER"), ({"NER": "O"}, ""), ({}, "")],
)
def test_entity_tags_lose_their_prefix(misc, expected):
    assert words.entity_tag(token(misc=misc)) == expected


def test_chunks_are_derived_from_the_parse():
    assert words.chunk_tags(CAMPAIGN.tokens) == ["NP", "NP", "NP", "NP", "VP", "ADVP", "VP", "O"]


def test_given_chunks_are_preferred():
    sentence = changed(parse("a/DT/2/det b/NN/0/root"), 0, misc={"Chunk": "B-XP"})
    assert words.chunk_tags(sentence.tokens) == ["XP", "O"]


def test_the_head_of_a_mention_is_its_highest_word_and_of_equals_the_last():
    mentions = (name("a", "", 3, 8), name("b", "", 0, 2), name("c", "", 5, 7))
    assert words.mention_heads(replace(OBAMA, mentions=mentions)) == [4, 1, 5]


def test_punctuation_is_not_the_head_of_a_mention():
    sentence = parse("buy/NN/2/dep -/./0/root out/NN/2/dep", name("a", "", 0, 3))
    assert words.mention_heads(sentence) == [2]
