import json

import pytest

from svmtk_bridge import InputError
from svmtk_bridge.conversion import Recipe


def test_the_defaults_are_the_papers():
    events = Recipe.for_format("timeml")
    assert (events.mark, events.prune, events.classes) == ("parent", "ancestors-children", "binary")
    assert events.decorate == ("pos", "surface", "lemma", "semantic", "parse")
    relations = Recipe.for_format("semeval")
    assert (relations.tree, relations.decorate, relations.negative) == ("features", (), "Other")


@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(),
        Recipe(target="LAT", prune="clause", decorate=(), operations=("b", "a")),
        Recipe(task="relations", directed=False, mention_types=("NAM",), wordnet=("hypernym",)),
        Recipe(task="relations", tree="roles", mark="child", word_classes="sha256:" + "0" * 16),
    ],
)
def test_a_recipe_survives_json(recipe):
    assert Recipe.from_dict(json.loads(json.dumps(recipe.to_dict()))) == recipe


def test_equal_choices_make_equal_recipes():
    typed = {"mention_types": ["nom", "NAM"], "wordnet": ["supersense", "hypernym", "hypernym"]}
    tidy = {"mention_types": ("NAM", "NOM"), "wordnet": ("hypernym", "supersense")}
    assert Recipe(task="relations", **typed) == Recipe(task="relations", tree="features", **tidy)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"pruning": "none"}, "pruning: not a key of a recipe"),
        ({"prune": "all"}, "prune: found 'all'; choose from ancestors-children"),
        ({"decorate": "lemma"}, "decorate: found 'lemma'; expected a list"),
        ({"decorate": ["misc:"]}, "decorate: unknown decoration"),
        ({"negative": ""}, "negative: found ''; expected a name"),
        ({"task": "relations", "directed": "no"}, "expected true or false"),
        ({"directed": False}, "directed: applies only where task is 'relations'"),
        ({"task": "relations", "prune": "path"}, "prune: applies only where tree is 'roles'"),
        ({"tree": "features"}, "the task tokens has only 'roles'"),
        ({"target": "LAT", "decorate": ["misc:LAT"]}, "would put the answer in the tree"),
        ({"positive": "none"}, "the name of the negative class"),
        ({"word_classes": "brown.tsv"}, "expected read_word_classes"),
    ],
)
def test_a_bad_recipe_names_its_key(values, message):
    with pytest.raises(InputError, match=message):
        Recipe.from_dict(values)
