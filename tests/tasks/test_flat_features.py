import pytest
from sklearn.utils import murmurhash3_32

from svmtk_bridge.conversion import Recipe
from svmtk_bridge.conversion.hashing import hashed_vectors, names_by_index
from svmtk_bridge.tasks.candidates import as_names
from tests.conversion.documents import document
from tests.features import named_features
from tests.trees.sentences import CAMPAIGN, OBAMA


def test_a_token_has_the_features_of_the_papers_section_5_2():
    assert named_features([document(CAMPAIGN)], Recipe())[3] == dict.fromkeys(
        [
            *("word[-1]=referendum", "word=campaign", "word[+1]=has"),
            *("caps[-1]=x", "caps=x", "caps[+1]=x", "pos[-1]=NN", "pos=NN", "pos[+1]=VBZ"),
            *("word[-2..-1]=real referendum", "word[-1..0]=referendum campaign"),
            *("word[0..+1]=campaign has", "word[+1..+2]=has clearly"),
            *("pos[-1..+1]=NN NN VBZ", "caps[-1..+1]=x x x", "suffix[-1..+1]=dum ign has"),
            *("suffix=ign", "lemma=campaign", "lemma,class=campaign noun"),
            *("phrase=NP head", "phrase-head[-1]=<s>", "phrase-head[+1]=clearly"),
            *("phrase-word=the", "phrase-word=real", "phrase-word=referendum"),
            *("role=nsubj", "role,class=nsubj noun", "head=begin nsubj", "head-role=ROOT"),
            "head,lemma=begin nsubj campaign",
        ],
        1,
    )


def test_windows_are_padded_and_a_verb_knows_its_subject():
    first, *_, verb = named_features([document(CAMPAIGN)], Recipe())
    assert {"word[-2..-1]=<s> <s>", "caps=Xx", "phrase=NP inside"} <= first.keys()
    assert {"word[+1..+2]=. </s>", "dependent=nsubj campaign", "phrase-word=have"} <= verb.keys()


def test_a_pair_has_features_of_its_arguments_its_path_and_the_words_between():
    (features,) = named_features([document(OBAMA)], Recipe(task="relations"))
    expected = {
        "types=PER GPE": 2,
        "lemma1=obama": 2,
        "types,path-lemma=PER GPE president": 2,
        "mention-types=NAM NAM": 1,
        "before1=recently": 1,
        "after2=</s>": 1,
        "distance=5": 1,
        "between=become": 1,
        "between-bigram=the <2>": 1,
        "mentions-between=0": 1,
        "path=nsubj> <attr <prep <pobj": 1,
        "path-lemmas=<1> become president of <2>": 1,
        "path-top=become": 1,
        "path-edge=president <prep of": 1,
    }
    assert {name: features.get(name) for name in expected} == expected


@pytest.mark.parametrize(
    "name", ["word=café", "a b:#", "", "a", "ab", "abc", "a\0b\n", "\U0001f600" * 99]
)
def test_an_index_is_the_names_murmur_hash_plus_one(name):
    index = abs(murmurhash3_32(name)) % 2**22 + 1
    assert hashed_vectors([{name: 2.0}, {}, {name: 0.5}]) == [f"{index}:2", "", f"{index}:0.5"]


def test_indices_ascend_and_names_that_collide_add_up():
    features = dict.fromkeys(map(str, range(10_000)), 1.0)
    names = names_by_index(features)
    assert len(names) < len(features)
    assert hashed_vectors([features]) == [" ".join(f"{i}:{len(names[i])}" for i in sorted(names))]


def test_names_in_the_quick_form_count_once_and_give_the_same_vector():
    names = [str(number % 9000) for number in range(10_000)]
    expected = hashed_vectors([dict.fromkeys(names, 1.0), {}])
    assert hashed_vectors([as_names(*names), as_names()]) == expected
    assert hashed_vectors([as_names(*names), {}]) == expected
    assert hashed_vectors([]) == []


@pytest.mark.parametrize("value", [0, -1, 1 / 3, 1234567, 1e-7, 100000, -2.5e300])
def test_values_have_six_digits(value):
    assert hashed_vectors([{"a": value}])[0].partition(":")[2] == f"{value:g}"
