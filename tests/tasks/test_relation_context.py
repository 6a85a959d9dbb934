"""The features of what surrounds a pair of mentions."""

import random
import tracemalloc
from itertools import permutations

import pytest

from svmtk_bridge import Explainer, Recipe, SpacyParser, convert, read_corpus, train
from svmtk_bridge.conversion import Converter, default_kernel
from svmtk_bridge.conversion.further_views import FURTHER_VIEWS, Subject
from svmtk_bridge.corpora.blinding import blinded
from svmtk_bridge.tasks.relation_context import Context
from tests.trees.sentences import name, parse, random_sentence

DRUGS = parse(
    "Zed/NNP/3/nsubj never/RB/3/neg blocks/VBZ/0/ROOT/block Ab/NNP/3/dobj ,/./4/punct "
    "Cee/NNP/4/conj or/CC/6/cc Dee/NNP/6/conj after/IN/3/prep zed/NNP/9/pobj",
    *(name(f"m{start}", "drug", start) for start in (0, 3, 5, 7, 9)),
)
ZED, AB, CEE, DEE, ZED_AGAIN = [(each.start, each.end) for each in DRUGS.mentions]


def named(features, prefix):
    return {each for each in features if each.startswith(prefix)}


def test_all_members_of_a_list_have_one_context():
    context = Context(DRUGS)
    features = context.features(ZED, AB)
    assert context.features(ZED, CEE) == features == context.features(ZED, DEE)
    expected = {
        "sentence=never block",
        "sentence=block <mention>",
        "neighbours=<1> never block <2>",
        "neighbours=<2> after <mention>",
        "lists-between=0",
        "lists-after=1",
        "ways=nsubj, dobj",
        "verb=block",
        "of-verb=neg never",
    }
    assert expected <= features.keys()
    assert "neighbours=block <1,2> after" in context.features(AB, DEE)


@pytest.mark.parametrize("hides_names", [False, True])
def test_repeated_names_are_noticed_and_never_spelt(hides_names):
    sentence = blinded(DRUGS, SpacyParser("en_core_web_md")) if hides_names else DRUGS
    context = Context(sentence)
    assert named(context.features(ZED, ZED_AGAIN), "name") == {"names=same"}
    assert named(context.features(ZED, AB), "name") == {"names=different", "name1-again=after"}
    assert "name2-again=before" in context.features(AB, ZED_AGAIN)
    assert "zed" not in " ".join(context.features(AB, DEE)).lower()


def test_any_parse_gives_three_groups_of_unit_length():
    generator = random.Random(0)
    for _ in range(300):
        sentence = random_sentence(generator, mentions=3)
        context = Context(sentence)
        for pair in permutations([(each.start, each.end) for each in sentence.mentions], 2):
            features = context.features(*pair)
            values = [features[each] for each in features.keys() - named(features, "name")]
            assert sum(value**2 for value in values) == pytest.approx(3, rel=0.1)


def test_many_pairs_take_little_more_memory_than_their_vectors():
    subjects = [Subject(DRUGS, (ZED, AB))] * 2000
    tracemalloc.start()
    try:
        vectors = FURTHER_VIEWS["context"]().vectors(subjects, None, None)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert vectors == vectors[:1] * 2000
    assert peak < 3 * sum(map(len, vectors))


def test_explain_names_the_features(formats):
    sample = formats / "brat/sample"
    documents = read_corpus("brat", sample / "ann", parses=sample / "conllu")
    examples = convert(documents, Recipe(task="relations", views=["context"]))
    features = Explainer(train(examples, "linear", c=1)).explain(examples[0]).features
    assert "sentence=<mention> work" in [each.name for each in features]


@pytest.mark.parametrize(
    ("options", "views"),
    [({}, ("context",)), ({"blind": False}, ()), ({"views": []}, ())],
)
def test_without_vectors_it_comes_with_blinding(formats, options, views):
    documents = read_corpus("ppi", formats / "ppi/sample.xml", parser="en_core_web_md")
    examples = convert(documents, Recipe(task="relations", **options))
    assert len(examples[0].vectors) == 1 + len(views)
    assert Converter.of(examples.notes, "").recipe.views == views


def test_the_default_kernel_has_it_from_two_thousand_examples_on(formats):
    documents = read_corpus("ppi", formats / "ppi/sample.xml", parser="en_core_web_md")
    example = convert(documents, Recipe(task="relations"))[0]
    assert default_kernel([example] * 1999) == "path-dtk+4*linear@0"
    assert default_kernel([example] * 2000) == "path-dtk+4*linear@0+2*rbf@1:g=0.7"
