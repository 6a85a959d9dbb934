"""A model remembers how its examples were made, and nothing of the answers reaches a feature."""

import json
import random
import re
import shutil
import textwrap
from dataclasses import replace

import pytest

import svmtk_bridge as sb
from svmtk_bridge.conversion.recipe import CHOICES
from svmtk_bridge.corpora.formats.text import paragraphs_of
from svmtk_bridge.tasks import TASKS
from tests.conversion.documents import document
from tests.manual import DOCS
from tests.trees.sentences import parse

PARSER = "en_core_web_md"
PAIRS = """qid,question,answer,label
Who built it?,(S (W who) (V built)),(S (N ana) (V built)),1
Who built it?,(S (W who) (V built)),(S (N rain) (V fell)),0
Who sang?,(S (W who) (V sang)),(S (N bo) (V sang)),1
Who sang?,(S (W who) (V sang)),(S (N snow) (V fell)),0
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def nlp():
    return pytest.importorskip(PARSER).load()


@pytest.fixture
def ranking(run, tmp_path):
    (tmp_path / "pairs.csv").write_text(PAIRS)
    columns = ["--text", "question", "--text", "answer", "--group", "qid"]
    run("convert", "--from", "csv", "pairs.csv", *columns, "-o", "train.dat")
    run("train", "train.dat", "model", "-c", 10)


@pytest.fixture(scope="module")
def tutorial(run, formats, nlp, tmp_path_factory):
    folder = shutil.copytree(formats / "tutorial", tmp_path_factory.mktemp("fitted") / "tutorial")
    options = ["--from", "doccano", folder / "export.jsonl", "--parser", PARSER]
    run("convert", *options, "-o", folder / "train.dat")
    run("train", folder / "train.dat", folder / "model", "-c", 10)
    return folder


@pytest.mark.parametrize("like", ["train.dat", "model"])
def test_like_needs_no_other_option(ranking, run, like):
    run("convert", "pairs.csv", "--like", like, "-o", "test.dat")
    assert sb.read_examples("test.dat") == sb.read_examples("train.dat")
    assert json.loads(run("evaluate", "test.dat", "model", "--json").stdout)["map"] == 1


def test_like_takes_other_names_of_columns_and_another_kind_of_table(ranking, run, tmp_path):
    (tmp_path / "other.tsv").write_text(PAIRS.replace("question", "q").replace(",", "\t"))
    options = ["--from", "tsv", "--text", "q", "--text", "answer"]
    run("convert", "other.tsv", *options, "--like", "model", "-o", "test.dat")
    for new, old in zip(sb.read_examples("test.dat"), sb.read_examples("train.dat"), strict=True):
        assert (new.trees, new.qid, new.target) == (old.trees, old.qid, old.target)


def test_swapped_columns_are_refused_wherever_they_meet(ranking, run, tmp_path):
    swapped = ["--from", "csv", "pairs.csv", "--text", "answer", "--text", "question"]
    message = "the text columns are answer, question"
    assert message in run("convert", *swapped, "--like", "model", "-o", "x.dat", status=1).stderr
    run("convert", *swapped, "-o", "alone.dat")
    assert message in run("evaluate", "alone.dat", "model", status=1).stderr
    both = (tmp_path / "train.dat").read_text() + (tmp_path / "alone.dat").read_text()
    (tmp_path / "both.dat").write_text(both)
    assert message in run("train", "both.dat", "other", "-c", 1, status=1).stderr


def test_label_knows_the_columns(ranking, run):
    lines = run("label", "model", "pairs.csv").stdout.splitlines()
    assert [line.split(",")[4] for line in lines] == ["class", "1", "0", "1", "0"]


def test_check_says_what_a_model_takes(ranking, tutorial, run):
    facts = sb.check("model").facts
    assert (facts["Task"], facts["Format"]) == ("pairs", "csv")
    assert (facts["Text columns"], facts["Group column"]) == ("question, answer", "qid")
    facts = sb.check(tutorial / "model").facts
    assert (facts["Parser"], facts["Entity types"]) == (PARSER, "Organisation, Person, Place")


def test_label_knows_the_parser_and_what_its_entities_are(tutorial, run):
    told = ["--parser", PARSER, "--types", "PERSON=Person,ORG=Organisation,GPE=Place"]
    plain = run("label", tutorial / "model", tutorial / "news.txt").stdout
    assert plain == run("label", tutorial / "model", tutorial / "news.txt", *told).stdout
    assert '"head_text": "Nora Field", "tail_text": "Siemens"' in plain
    (sentence,) = sb.Labeller(sb.Model.load(tutorial / "model")).label("Tom Reed lives in Vienna.")
    assert [found.type for found in sentence.found] == ["Lives_in"]


def test_label_reads_the_training_format_by_its_extension(tutorial, run):
    given = run("label", tutorial / "model", tutorial / "held-out.jsonl", "--from", "doccano")
    assert run("label", tutorial / "model", tutorial / "held-out.jsonl").stdout == given.stdout


@pytest.mark.filterwarnings("ignore:left out entities")
@pytest.mark.filterwarnings("error:the parse")
def test_a_sentence_without_known_entities_has_no_findings(tutorial):
    labeller = sb.Labeller(sb.Model.load(tutorial / "model"), types={"PERSON": "Person"})
    assert [each.found for each in labeller.label("It rained on Monday.")] == [()]


def test_the_parser_is_known_through_the_file_of_parse(tutorial, run):
    export = ["--from", "doccano", tutorial / "export.jsonl"]
    run("parse", *export, "--parser", PARSER, "-o", "parses.conllu")
    run("convert", *export, "--parses", "parses.conllu", "-o", "train.dat")
    assert sb.read_examples("train.dat").notes.reading.parser == PARSER


def test_a_parse_that_saw_the_mentions_is_no_input_for_finding_them(tutorial, run):
    export = ["--from", "doccano", tutorial / "export.jsonl"]
    spans = [*export, "--parses", "parses.conllu", "--task", "spans", "-o", "spans.dat"]
    run("parse", *export, "--parser", PARSER, "-o", "parses.conllu")
    assert "parse again with --task spans" in run("convert", *spans, status=1).stderr
    run("parse", *export, "--parser", PARSER, "--task", "spans", "-o", "parses.conllu")
    run("convert", *spans)


@pytest.mark.parametrize("as_record", [False, True])
def test_the_gold_entities_of_a_doc_are_no_features(nlp, as_record):
    from spacy.tokens import Span

    def features(word):
        doc = nlp("They bought rice and soup today.")
        doc.ents = [Span(doc, word, word + 1, "FOOD")]
        item = {"text": doc, "spans": [(e.start_char, e.end_char, "FOOD") for e in doc.ents]}
        examples = sb.convert(
            sb.make_documents([item if as_record else doc]), sb.Recipe(task="spans")
        )
        assert examples[word].info["class"] == "U-FOOD"
        return [(each.trees, each.vectors) for each in examples]

    assert features(2) == features(4)


def test_the_target_is_no_feature_whatever_the_recipe_says(tmp_path):
    def features(tagged):
        rows = [
            f"{n}\tw\tw\tNOUN\tNN\t_\t{n - 1}\tdep\t_\t{'NER=B-X' if n == tagged else '_'}\n"
            for n in (1, 2, 3)
        ]
        (tmp_path / "a.conllu").write_text("".join(rows))
        documents = sb.read_corpus("conllu", "a.conllu", target="NER")
        return [(each.trees, each.vectors) for each in sb.convert(documents, sb.Recipe())]

    assert features(1) == features(2)


def conllu(label, words=3):
    rows = [f"{n}\tw{n}\tw\tNOUN\tNN\t_\t1\t{label}\t_\t_\n" for n in range(2, words + 1)]
    return "1\tgo\tgo\tVERB\tVB\t_\t0\troot\t_\tK=Yes\n" + "".join(rows) + "\n"


@pytest.fixture
def words_model(run, tmp_path):
    (tmp_path / "train.conllu").write_text(conllu("dobj"))
    run("convert", "--from", "conllu", "train.conllu", "--target", "K", "-o", "train.dat")
    run("train", "train.dat", "model", "-c", 10)


def test_another_scheme_of_dependency_labels_is_refused(words_model, run, tmp_path):
    (tmp_path / "ud.conllu").write_text(conllu("obj"))
    run("convert", "--from", "conllu", "ud.conllu", "--target", "K", "-o", "ud.dat")
    for command in (
        ["convert", "ud.conllu", "--like", "model", "-o", "x.dat"],
        ["label", "model", "ud.conllu"],
        ["predict", "ud.dat", "model"],
    ):
        message = run(*command, status=1).stderr
        assert "Universal Dependencies (obj)" in message and "Stanford's (dobj)" in message


def test_label_goes_on_past_a_sentence_over_the_limit(words_model, run, tmp_path):
    (tmp_path / "in.conllu").write_text(conllu("dobj") + conllu("dobj", 1600) + conllu("dobj"))
    result = run("label", "model", "in.conllu", "--to", "jsonl")
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(len(r["tokens"]), len(r["entities"])) for r in records] == [(3, 1), (1600, 0), (3, 1)]
    assert re.search("begins 'go w2 w3.* is not labelled: .*1,600 words", result.stderr)


@pytest.mark.parametrize("gap", ["\n", " ", "\n \n\n"])
def test_text_comes_in_short_parts_that_end_with_sentences(gap):
    chance = random.Random(0)
    sentences = [f"Mr. Li bought {'many ' * chance.randrange(30)}apples." for _ in range(400)]
    text = "\n" + gap.join(sentences)
    parts = list(paragraphs_of("news", text.split("\n")))
    assert "".join(part.text for part in parts) == text
    assert all(text.startswith(part.text, part.offset) for part in parts)
    assert all(len(part.text) <= 3010 and part.text.endswith("apples.") for part in parts)


def test_classes_are_respelt_as_the_model_has_them(run, tmp_path):
    rows = "text,label\n(S (V ran)),{}\n(S (V slept)),{}\n"
    (tmp_path / "train.csv").write_text(rows.format("moving", "resting"))
    (tmp_path / "test.csv").write_text(rows.format("Moving", "RESTING") + "(S (V ate)),eating\n")
    run("convert", "--from", "csv", "train.csv", "-o", "train.dat")
    result = run("convert", "test.csv", "--like", "train.dat", "-o", "test.dat")
    found = [(each.info["class"], each.target) for each in sb.read_examples("test.dat")]
    assert found == [("moving", 1), ("resting", 2), ("eating", 3)]
    assert "none can be found: eating" in result.stderr


def test_a_model_holds_no_sentence_and_no_blinded_name(tutorial, run, tmp_path):
    options = ["--from", "doccano", tutorial / "export.jsonl", "--parser", PARSER, "--blind"]
    run("convert", *options, "-o", "train.dat")
    run("train", "train.dat", "model", "-c", 10)
    held = (tmp_path / "model").read_text("utf-8").casefold()
    examples = sb.read_examples("train.dat")
    people = [each.info["text1"] for each in examples if each.info["type1"] == "Person"]
    names = set(" ".join(people).casefold().split())
    assert "rosa" in names
    assert names & set(re.findall(r"\w+", held)) == set()

    def quoted(*more):
        explanation = json.loads(run("explain", "train.dat", "model", "--json", *more).stdout)
        return {each["sentence"] for each in explanation["support"]}

    assert quoted() == {""}
    assert quoted("--training", "train.dat") <= {s.text for s in examples.notes.sentences.values()}
    other = ["explain", "train.dat", "model", "--training", tutorial / "train.dat"]
    assert "has none of the model's support vectors" in run(*other, status=1).stderr


def test_a_model_holds_no_opening_of_a_text_and_no_name_of_a_group(ranking, tmp_path):
    assert not re.search("Who|who.{1,3}built(?!\\))", (tmp_path / "model").read_text())


def test_features_have_names_or_are_summed():
    sentence = parse("Rex/NNP/2/nsubj barked/VBD/0/root")
    source = document(replace(sentence, mentions=(sb.corpora.Mention("e", "", 1, 2),)))
    examples = sb.convert([source], sb.Recipe())
    explainer = sb.Explainer(sb.train(examples, c=1))
    assert "word=barked" in [each.name for each in explainer.explain(examples[1]).features]
    (summed,) = explainer.explain(replace(examples[1], notes=None)).features
    assert "only a file with notes can name" in summed.name


@pytest.mark.parametrize("number", ["0", "3,5", "\N{MINUS SIGN}2", "1e3"])
def test_class_numbers_are_not_learnt_as_values(run, tmp_path, number):
    from click.testing import CliRunner

    from svmtk_bridge.cli.tk import learn

    (tmp_path / "t.csv").write_text(f'text,label\n(S (N a)),"{number}"\n(S (N b)),x\n')
    run("convert", "--from", "csv", "t.csv", "-o", "t.dat")
    result = CliRunner().invoke(learn, ["-t", "5", "-z", "r", "t.dat", "model"])
    assert result.exit_code == 1 and f"is the number of the class {number}" in result.output


def test_the_task_of_the_architecture_page(run, formats, monkeypatch):
    page = (DOCS / "architecture.md").read_text("utf-8")
    names = {}
    exec(textwrap.dedent(re.search(r"```python\n(.*?) *```", page, re.S)[1]), names)
    monkeypatch.setitem(TASKS, "verbs", names["Verbs"])
    monkeypatch.setitem(CHOICES, "task", (*CHOICES["task"], "verbs"))
    sample = formats / "timeml/sample"
    documents = sb.read_corpus("timeml", sample / "tml", parses=sample / "conllu")
    verbs, words = (sb.convert(documents, sb.Recipe(task=task)) for task in ("verbs", "tokens"))
    events = [
        sum(each.target > 0 for each in file) + len(file.notes.misses) for file in (verbs, words)
    ]
    assert len(verbs) < len(words) and events[0] == events[1]
    sb.train(verbs, c=10).save("model")
    assert '"text": "said"' in run("label", "model", sample / "conllu", "--to", "jsonl").stdout


def test_many_words_with_other_labels_draw_one_warning(words_model, run, tmp_path):
    (tmp_path / "few.conllu").write_text(conllu("strange"))
    assert "Warning" not in run("label", "model", "few.conllu").stderr
    (tmp_path / "many.conllu").write_text(conllu("strange", 100) * 25)
    assert run("label", "model", "many.conllu").stderr.count("never saw (strange)") == 1
