import json

import pytest

from svmtk_bridge import Labeller, Recipe, convert, make_documents, train
from svmtk_bridge.corpora import read_corpus
from svmtk_bridge.corpora.tags import tagged_spans
from tests.release.frozen import FROZEN

TYPES = ("--types", "PERSON=Person,ORG=Organisation", "--types", "GPE=Place")
CORPORA = {"brat": "brat/sample/ann", "ace": "ace", "semeval": "semeval", "json": "json"}


def records(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def triples(documents):
    found = []
    for document in documents:
        spelt = {
            m.id: "".join(t.form for t in sentence.tokens[m.start : m.end])
            for sentence in document.sentences
            for m in sentence.mentions
        }
        found += [(r.type, spelt[r.first], spelt[r.second]) for r in document.relations]
    return sorted(found)


@pytest.mark.parametrize("format", CORPORA)
def test_given_mentions_read_back_as_the_predictions(run, formats, tmp_path, format):
    corpus, parses = formats / CORPORA[format], formats / format
    source = ("--from", format, corpus, "--parses", parses)
    examples, model = tmp_path / "all.dat", tmp_path / "model"
    run("convert", *source, "-o", examples)
    run("train", examples, model, "-c", 10)
    run("predict", examples, model, "-o", tmp_path / "found.jsonl")
    expected = sorted(
        (r["type"], *(r[key]["text"].replace(" ", "") for key in ("arg1", "arg2")))
        for r in records(tmp_path / "found.jsonl")
    )
    assert expected
    for to, reader in (("jsonl", "json"), ("brat", "brat")):
        run("label", model, *source, "--to", to, "-o", tmp_path / to)
        assert triples(read_corpus(reader, [tmp_path / to], parses=[parses])) == expected


def test_brat_keeps_its_text_and_ids(run, samples, formats, tmp_path):
    sample = formats / "brat/sample"
    source = ("--from", "brat", sample / "ann/press.ann", "--parses", sample / "conllu")
    run("label", samples / "relations.model", *source, "--to", "brat", "-o", tmp_path)
    assert (tmp_path / "press.txt").read_bytes() == (sample / "ann/press.txt").read_bytes()
    new, old = ((f / "press.ann").read_text().splitlines() for f in (tmp_path, sample / "ann"))
    assert [line for line in new if line[0] == "T"] == [line for line in old if line[0] == "T"]
    assert any(line.endswith("Works_for Arg1:T8 Arg2:T7") for line in new)


def test_mentions_from_entity_tags(run, samples, formats, tmp_path):
    source, output = formats / "brat/sample/conllu/press.conllu", tmp_path / "out.jsonl"
    result = run("label", samples / "relations.model", source, *TYPES, "-o", output)
    assert "left out entities of other types (see --types): DATE 2" in result.stderr
    first = records(output)[0]
    assert [(e["text"], e["type"], e["start"], e["characters"]) for e in first["entities"]] == [
        ("Julia Stone", "Person", 0, [0, 11]),
        ("Harbour News", "Organisation", 6, [29, 41]),
    ]
    assert [(r["type"], r["head"], r["tail"]) for r in first["relations"]] == [("Works_for", 0, 1)]
    (other := tmp_path / "other.conllu").write_text(source.read_text().replace("NER=", "Mine="))
    label = ("label", samples / "relations.model", other, *TYPES, "-o", output)
    assert "found no entity mention" in run(*label).stderr
    run(*label, "--entities", "Mine")
    assert records(output)[0]["entities"] == first["entities"]


def test_types_that_do_not_fit(run, samples, formats, tmp_path):
    label = ("label", samples / "relations.model", formats / "brat/sample/conllu")
    out = ("-o", tmp_path / "out.jsonl")
    output = run("label", FROZEN / "relations/model", label[2], *out, status=1).output
    assert "are not the model's (Organisation, Person, Place)" in output and "PERSON" in output
    assert "no entity type 'Persn'" in run(*label, *out, "--types", "PERSON=Persn", status=1).output
    assert "FROM=TO" in run(*label, *out, "--types", "PERSON", status=2).output
    assert "cannot hold" in run(*label, "-o", tmp_path / "out.conllu", status=1).output
    assert not list(tmp_path.iterdir())
    assert "names PERSN, which no" in run(*label, *out, *TYPES, "--types", "PERSN=Person").stderr


@pytest.mark.parametrize(
    "tags",
    ["B-A I-A B-A O B-B", "B-A E-A S-A O S-B", "B-A L-A U-A O U-B", "I-A I-A B-A _ B"],
)
def test_tag_schemes(tags):
    assert list(tagged_spans(tags.split())) == [("A", 0, 2), ("A", 2, 3), ("B", 4, 5)]


def test_an_example_file_is_no_plain_text(run, samples):
    inputs = samples / "relations.dat", "--parser", "en_core_web_md"
    assert "predict applies" in run("label", samples / "relations.model", *inputs, status=1).stderr


def test_types_that_the_parser_never_finds_are_named():
    spans = [(0, 8, "Person"), (15, 23, "Food")]
    records = [
        {"text": "Tom Reed likes potatoes.", "spans": spans, "relations": [(0, 1, "Likes")]},
        {"text": "Tom Reed hates potatoes.", "spans": spans},
    ]
    model = train(convert(make_documents(records, "en_core_web_md"), Recipe(task="relations")), c=1)
    warnings = []
    list(Labeller(model, warn=warnings.append).label("Mary Smith likes potatoes."))
    (warning,) = warnings
    assert warning.startswith("no entity tag stands for the model's types Food; find them with")
