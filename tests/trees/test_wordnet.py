import sys

import pytest

from svmtk_bridge.errors import ToolError
from svmtk_bridge.trees.wordnet import wordnet_source
from tests.trees.sentences import parse


@pytest.mark.parametrize(
    ("word", "supersense", "hypernym"),
    [
        # The first two hypernyms are the examples of Reichartz et al. (2009).
        ("president/NN", "noun.person", "corporate_executive.n.01"),
        ("Chicago/NNP", "noun.location", "city.n.01"),
        ("dogs/NNS", "noun.animal", "canine.n.02"),
        ("march/VB", "verb.motion", "walk.v.01"),
        ("March/NNP", "noun.time", "gregorian_calendar_month.n.01"),
        ("rain/VB", "verb.weather", "precipitate.v.03"),
        ("red/JJ", "adj.all", None),
        ("in/IN", None, None),
        ("xyzzy/NN", None, None),
    ],
)
def test_the_first_sense_for_the_part_of_speech(wordnet, word, supersense, hypernym):
    (token,) = parse(f"{word}/0/root").tokens
    assert wordnet("supersense")(token) == ((supersense,) if supersense else ())
    assert wordnet("hypernym")(token)[:1] == ((hypernym,) if hypernym else ())


def test_hypernyms_run_from_the_nearest_to_the_top(wordnet):
    chain = wordnet("hypernym")(*parse("dog/NN/0/root").tokens)
    assert chain[:3] == ("canine.n.02", "carnivore.n.01", "placental.n.01")
    assert chain[-1] == "entity.n.01"


def test_a_missing_database_or_reader_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    with pytest.raises(ToolError, match="apt install wordnet-base"):
        wordnet_source("hypernym")
    (tmp_path / "data.noun").touch()
    monkeypatch.setitem(sys.modules, "nltk", None)
    with pytest.raises(ToolError, match=r"\[wordnet\]"):
        wordnet_source("hypernym")
