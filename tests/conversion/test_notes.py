import pickle
import unicodedata
from dataclasses import replace
from types import SimpleNamespace

import pytest
from sklearn.model_selection import train_test_split

from svmtk_bridge import InputError, Recipe, convert, read_examples, write_examples
from svmtk_bridge.conversion import Converter, default_kernel, recipe_of, require_fit
from svmtk_bridge.corpora import Unplaced
from svmtk_bridge.examples import Example, Notes, StoredSentence, notes_of
from svmtk_bridge.tasks import identify
from tests.conversion.documents import document, pairs, tokens
from tests.trees.sentences import OBAMA, changed


def test_a_key_that_is_absent_equals_its_default():
    whole = Recipe().to_dict()
    for key in whole:
        lacking = {name: value for name, value in whole.items() if name != key}
        require_fit(Notes(whole), Notes(lacking), "a.dat", "the model")
    with pytest.raises(InputError, match=r'wordnet is \[\] here and \["hypernym"\] there'):
        require_fit(Notes({"wordnet": ["hypernym"]}), Notes({}), "a.dat", "the model")


def test_a_later_key_is_written_only_where_it_is_not_the_default():
    plain, ordered = (Recipe(task="relations", ordered=each).to_dict() for each in (False, True))
    assert ordered == plain | {"ordered": True} and "ordered" not in plain


def test_joined_files_must_agree_on_keys_that_one_leaves_out(tmp_path):
    def joined(*recipes):
        lines = [f"#svmtk recipe {recipe}\n" for recipe in recipes]
        (tmp_path / "a.dat").write_text("".join(lines) + "+1 1:1\n")
        return recipe_of(read_examples(tmp_path / "a.dat").notes)

    assert joined("{}", '{"wordnet": []}') == Recipe()
    with pytest.raises(InputError, match=r"a\.dat:2: .*mark is .child. here and .parent. there"):
        joined("{}", '{"mark": "child"}')


def test_any_selection_of_examples_keeps_the_recipe(tmp_path):
    examples = pairs(document(OBAMA, replace(OBAMA, id="2")))
    write_examples(tmp_path / "part.dat", examples[:1])
    write_examples(tmp_path / "tk.dat", examples, "tk")
    part, tk = (read_examples(tmp_path / name) for name in ("part.dat", "tk.dat"))
    split = train_test_split(examples, test_size=0.5)[0]
    for some in (examples[:], list(examples), split, pickle.loads(pickle.dumps(split)), part):
        assert notes_of(some).recipe == examples.notes.recipe
        assert default_kernel(some) == "path-dtk+linear"
    assert list(part.notes.sentences) == [("doc", "1")]
    assert default_kernel(tk) == "path-dtk+linear"
    assert identify(tk[0]) == identify(examples[0]) != identify(examples[-1])
    assert default_kernel([Example(("(a;b;1;c (d))",))]) == "fragments"


def test_misses_belong_to_the_whole_file():
    examples = tokens(document(OBAMA, unplaced=(Unplaced("e1", "", "lost"),)))
    assert len(notes_of(examples[:]).misses) == 1 and not notes_of(examples[1:]).misses


def spelt(form):
    word = unicodedata.normalize(form, "Café")
    return document(replace(changed(OBAMA, 1, form=word, lemma=word), text=word))


@pytest.mark.parametrize("make", [tokens, pairs])
def test_both_spellings_of_an_accent_give_the_same_examples(make):
    assert make(spelt("NFD")) == make(spelt("NFC"))


@pytest.mark.parametrize("says_so", [True, False])
def test_text_is_converted_for_a_stored_model_as_its_own_text_was(says_so):
    """A file of version 1 that kept its accents apart says so, or only its sentences show it."""
    word = unicodedata.normalize("NFD", "Café")
    stored = Notes(Recipe().to_dict() | ({"normalize": False} if says_so else {}))
    stored.sentences["doc", "1"] = StoredSentence("doc", "1", word)
    assert not Converter.of(stored, "a.dat").composes_accents
    alike = convert([spelt("NFD")], like=SimpleNamespace(notes=stored))
    assert alike[1].info["text"] == word
    of_model = stored.converter_only()
    require_fit(of_model, alike.notes, "a.dat", "the model")
    with pytest.raises(InputError, match="accents are spelt otherwise"):
        require_fit(of_model, tokens(spelt("NFD")).notes, "a.dat", "the model")
