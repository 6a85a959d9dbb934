"""Relation candidates of some entity types only, and with their names hidden."""

import json
from collections import Counter
from dataclasses import replace

import pytest

from svmtk_bridge import InputError, Recipe, SpacyParser, convert, read_corpus, read_examples
from svmtk_bridge.applications.experiment.plans import read_plan
from svmtk_bridge.corpora import Mention
from svmtk_bridge.corpora.blinding import blinded

PARSER = "en_core_web_md"


@pytest.fixture(scope="module")
def documents(formats):
    sample = formats / "brat" / "sample"
    return read_corpus("brat", sample / "ann", parses=sample / "conllu")


def pairs(examples):
    return Counter(":".join(sorted((e.info["type1"], e.info["type2"]))) for e in examples)


def test_only_the_pairs_of_types_that_have_a_relation_are_candidates(documents):
    every = convert(documents, Recipe(task="relations"))
    seen = convert(documents, Recipe(task="relations", type_pairs=["seen"]))
    related = pairs(example for example in every if example.target > 0)
    assert seen.notes.recipe["type_pairs"] == sorted(related)
    assert pairs(seen) == {name: pairs(every)[name] for name in related} != pairs(every)
    assert seen.notes.misses == every.notes.misses


def test_a_test_relation_between_other_types_is_a_miss(documents):
    trained = convert(documents, Recipe(task="relations", type_pairs=["Place : Person"]))
    assert trained.notes.recipe["type_pairs"] == ["Person:Place"]
    scored = convert(documents[:2], like=trained)
    assert list(pairs(scored)) == ["Person:Place"]
    lost = [miss for miss in scored.notes.misses if "types are not among" in miss.reason]
    others = [r for each in documents[:2] for r in each.relations if r.type != "Lives_in"]
    assert len(lost) == len(others) > 0


def test_pairs_need_two_types_or_relations_to_learn_them_from(documents):
    with pytest.raises(InputError, match="type_pairs: found 'Person'; write seen, or pairs"):
        Recipe(task="relations", type_pairs=["Person"])
    with pytest.raises(InputError, match="these documents have no relation"):
        convert(
            [replace(documents[0], relations=())], Recipe(task="relations", type_pairs=["seen"])
        )


def test_a_mention_becomes_a_word_and_nested_ones_a_word_for_each_part(documents):
    sentence = documents[0].sentences[0]  # Mark Ellis works for Skyline Air as a mechanic.
    nested = replace(sentence, mentions=(*sentence.mentions, Mention("T0", "Place", 4, 5)))
    hidden = blinded(nested, SpacyParser(PARSER))
    forms = " ".join(token.form for token in hidden.tokens)
    assert forms == "Entity works for Entity Entity as a mechanic ."
    assert [(each.start, each.end) for each in hidden.mentions] == [(0, 1), (3, 5), (3, 4)]
    assert (hidden.tokens[0].deprel, hidden.tokens[0].head) == ("nsubj", 1)


def test_a_blind_model_sees_no_name_and_labels_with_the_real_ones(run, formats, tmp_path):
    corpus = "--from", "brat", formats / "brat" / "sample" / "ann"
    examples, model = tmp_path / "blind.dat", tmp_path / "blind.model"
    assert "needs --parser" in run("convert", *corpus, "--blind", "-o", examples, status=2).stderr
    run("convert", *corpus, "--parser", PARSER, "--blind", "--threads", 1, "-o", examples)
    blind = read_examples(examples)
    assert blind[0].info["text1"] == "Mark Ellis"
    assert not any("ellis" in example.trees[0].lower() for example in blind)
    assert "Entity" in run("show", examples).stdout
    run("train", examples, model, "-c", 10, "--threads", 1)
    parses = "--parses", corpus[-1].with_name("conllu")
    run("label", model, *corpus, *parses, "-o", tmp_path / "found.jsonl")
    (found,) = json.loads((tmp_path / "found.jsonl").read_text().splitlines()[0])["relations"]
    assert (found["head_text"], found["tail_text"]) == ("Mark Ellis", "Skyline Air")


@pytest.mark.parametrize("blind", [None, True, False])
def test_ppi_is_blinded_alike_everywhere(run, formats, tmp_path, blind):
    (corpus,) = (formats / "ppi").rglob("*.xml")
    expected = None if blind is False else PARSER
    documents = read_corpus("ppi", corpus, parser=PARSER)
    in_python = convert(documents, Recipe(task="relations", blind=blind))
    assert in_python.notes.recipe.get("blind") == expected
    assert (";entity;" in in_python[0].trees[0].lower()) == bool(expected)

    flags = {None: [], True: ["--blind"], False: ["--no-blind"]}[blind]
    run("convert", "--from", "ppi", corpus, "--parser", PARSER, *flags, "-o", tmp_path / "a.dat")
    assert list(read_examples(tmp_path / "a.dat")) == list(in_python)

    key = "" if blind is None else f"recipe.blind = {json.dumps(blind)}"
    (tmp_path / "plan.toml").write_text(
        f'[corpus]\nformat = "ppi"\nparser = "{PARSER}"\ntrain.inputs = "{corpus}"\n'
        f'[cross_validation]\n[[system]]\nname = "A"\nkernel = "path-dtk"\n{key}'
    )
    recipe = read_plan(tmp_path / "plan.toml").systems[0].settings[0].recipe
    assert recipe.to_dict() == in_python.notes.recipe
    assert list(convert(documents, recipe)) == list(in_python)


def test_blinding_needs_a_parser(documents):
    with pytest.raises(InputError, match="blind: parses the sentences anew"):
        convert(documents, Recipe(task="relations", blind=True))
