import gc
import json
import shutil

import pytest

from svmtk_bridge import read_examples
from svmtk_bridge.corpora.markup import read_xml


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.dat"


@pytest.fixture
def convert(run, formats, out):
    """Convert a format's sample, and return what the command said."""
    samples = {
        "timeml": ("sample/tml", "sample/conllu"),
        "brat": ("sample/ann", "sample/conllu"),
        "ace": ("sample.apf.xml", "sample.conllu"),
        "semeval": ("sample.txt", "sample.conllu"),
        "json": ("sample.json", "sample.conllu"),
        "conllu": ("sample.conllu",),
    }

    def convert(name, *options, status=0):
        source, *parses = (formats / name / path for path in samples[name])
        given = [source, *(["--parses", *parses] if parses else []), *options]
        return run("convert", "--from", name, "-o", out, *given, status=status).output

    return convert


def positives(path, *keys):
    return [tuple(e.info[key] for key in keys) for e in read_examples(path) if e.target > 0]


def test_a_token_label_from_the_misc_column(convert, out):
    assert convert("conllu", "--target", "LAT").splitlines() == [
        "17 examples from 3 sentences in 3 documents",
        "        15  none (-1)",
        "         2  Yes (+1)",
    ]
    assert positives(out, "sent", "token", "text") == [("q1", "2", "river"), ("q2", "2", "bird")]


def test_every_event_of_the_sample_is_positive(convert, formats, out):
    convert("timeml")
    texts = (path.read_text() for path in (formats / "timeml/sample/tml").iterdir())
    assert len(positives(out)) == sum(text.count("<EVENT") for text in texts) > 0


def test_semeval_has_a_class_for_each_direction(convert, out):
    assert "Note" not in convert("semeval")
    assert [(example.target, example.info["class"]) for example in read_examples(out)] == [
        (1, "Cause-Effect(2,1)"),
        (3, "Entity-Destination(1,2)"),
        (-1, "Other"),
        (2, "Component-Whole(1,2)"),
    ]


def test_one_positive_class(convert, out):
    said = convert("json", "--positive", "Live_In(2,1)")
    assert positives(out, "text1", "text2") == [("Malmö", "José Ortega")]
    assert "1  of the class Work_For(1,2)" in said
    assert "Note" not in said


def test_options_become_the_recipe(convert, out):
    options = "--tree roles --mark child --prune path --undirected --no-implicit --classes subtypes"
    lists = ["--decorate", "pos, lemma", "--decorate", "role", "--mention-types", "nam,nom"]
    convert("ace", *options.split(), *lists)
    assert read_examples(out).notes.recipe == {
        "task": "relations",
        "tree": "roles",
        "mark": "child",
        "prune": "path",
        "decorate": ["pos", "lemma", "role"],
        "operations": [],
        "classes": "subtypes",
        "positive": None,
        "negative": "none",
        "directed": False,
        "implicit": False,
        "mention_types": ["NAM", "NOM"],
        "wordnet": [],
        "word_classes": None,
    }


def test_the_tk_dialect_without_decorations(convert, out):
    convert("conllu", "--target", "LAT", "--decorate", "none", "--dialect", "tk")
    line = out.read_text().splitlines()[1]
    assert line.startswith("+1 |BT| (root (-target- (nsubj (det)))) |ET| ")


def test_a_table_of_word_classes(convert, out, tmp_path):
    (tmp_path / "classes.tsv").write_text("river\twater\n")
    convert("conllu", "--decorate", "none", "--word-classes", tmp_path / "classes.tsv")
    assert read_examples(out)[1].trees == ("(root (-target- (nsubj (word-class=water)(det))))",)


@pytest.mark.parametrize(
    ("name", "options", "note"),
    [
        ("conllu", [], "for CoNLL-U input, name the labels' MISC key with --target"),
        ("json", ["--positive", "Live_In"], "the class 'Live_In' does not occur"),
        ("json", ["--positive", "Live_In"], "name a direction, as in 'Live_In(1,2)'"),
        ("conllu", ["--decorate", "misc:Ner"], "no word has the MISC key 'Ner'"),
    ],
)
def test_a_likely_slip_gets_a_note(convert, name, options, note):
    assert note in convert(name, *options)


def test_the_tk_dialect_says_that_it_drops_misses(run, formats, tmp_path, out):
    records = json.loads((formats / "json/sample.json").read_text())
    records[1]["relations"].append({"type": "Born_In", "head": 1, "tail": 0})
    (tmp_path / "two.json").write_text(json.dumps(records))
    given = ["--from", "json", tmp_path / "two.json", "--parses", formats / "json/sample.conllu"]
    assert "will not count them" in run("convert", *given, "-o", out, "--dialect", "tk").output
    assert "will not count them" not in run("convert", *given, "-o", out).output


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("timeml", ["--undirected"], "directed: applies only where task is 'relations'"),
        ("json", ["--prune", "path"], "prune: applies only where tree is 'roles'"),
        ("conllu", ["--decorate", "lema"], "unknown decoration 'lema'"),
        ("conllu", ["--wordnet", "synonym"], "choose from hypernym, supersense"),
        ("conllu", ["--operations", "mine"], "the operation 'mine', which is not known here"),
        ("json", ["--mention-types", "NAM"], "no sentence of the input has two mentions of the"),
    ],
)
def test_an_error_leaves_the_output_as_it_was(convert, out, name, options, message):
    out.write_text("earlier")
    assert message in convert(name, *options, status=1)
    assert [path.read_text() for path in out.parent.iterdir()] == ["earlier"]


def test_an_input_is_not_overwritten(run, formats, tmp_path):
    path = shutil.copy(formats / "conllu/sample.conllu", tmp_path / "a.conllu")
    result = run("convert", "--from", "conllu", tmp_path, "-o", path, status=1)
    assert "also an input" in result.output
    assert path.read_bytes() == (formats / "conllu/sample.conllu").read_bytes()


@pytest.mark.parametrize(("target", "status"), [("LAT", 0), ("lat", 1)])
def test_the_cycle_collector_is_left_as_it_was(convert, target, status):
    convert("conllu", "--target", target, status=status)
    assert gc.isenabled()
    assert gc.get_freeze_count() == 0


def test_reading_xml_leaves_nothing_for_the_cycle_collector(formats):
    gc.collect()
    read_xml(formats / "ace" / "sample.apf.xml", "utf-8")
    assert gc.collect() == 0
