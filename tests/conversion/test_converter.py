import os
import re
from copy import deepcopy
from dataclasses import replace

import pytest

from svmtk_bridge import InputError, ToolError, read_corpus, read_examples
from svmtk_bridge.conversion import Conversion, Recipe, convert, write_converted
from svmtk_bridge.conversion.processes import CAN_FORK
from svmtk_bridge.corpora import Mention, Relation, Unplaced
from svmtk_bridge.corpora.origin import Origin, with_origin
from svmtk_bridge.examples import Miss, unescape
from svmtk_bridge.trees import Node, register_operation
from tests.conversion.documents import document, pairs, tokens
from tests.trees.sentences import CAMPAIGN, OBAMA, changed, name, parse

EVENT = replace(CAMPAIGN, mentions=(Mention("e", "STATE", 3, 4),))
LONG = document(
    *(replace(EVENT, id=str(number)) for number in range(300)),
    unplaced=(Unplaced("lost", "STATE", "why"),),
)


def write(path, documents, recipe, dialect="plugin", processes=1):
    write_converted(path, Conversion.fit(documents, recipe), dialect, processes)


def test_a_long_document_comes_in_batches_of_whole_sentences():
    batches = list(Conversion.fit([LONG], Recipe()).batches())
    assert len(batches) > 1
    assert [len(batch) for batch in batches] == [7 * len(b.notes.sentences) for b in batches]
    assert sum(map(len, batches)) == 2100


def test_the_file_holds_what_convert_returns(tmp_path):
    expected = convert([LONG], Recipe())
    for dialect in ("plugin", "tk"):
        write(tmp_path / dialect, [LONG], Recipe(), dialect=dialect)
        assert read_examples(tmp_path / dialect).examples == expected.examples
    assert read_examples(tmp_path / "plugin").notes == expected.notes
    assert "#" not in (tmp_path / "tk").read_text()


def test_unlabelled_examples_differ_only_in_their_class():
    gold, blank = (convert([document(EVENT)], Recipe(), labelled=flag) for flag in (True, False))
    assert [(e.trees, e.vectors) for e in blank] == [(e.trees, e.vectors) for e in gold]
    assert {(example.target, example.info.get("class")) for example in blank} == {(0, None)}


@pytest.mark.parametrize("dialect", ["plugin", "tk"])
@pytest.mark.parametrize("word", ["#", "_", "(", ";", "%", "%28", "|ET|", "25 000", "a\u2028b"])
def test_words_that_look_like_syntax_come_back_unchanged(tmp_path, word, dialect):
    sentence = changed(OBAMA, 1, form=word, lemma=word)
    source = replace(document(sentence, relations=(Relation(word, "obama", "usa"),)), name=word)

    write(tmp_path / "out", [source], Recipe(), dialect=dialect)
    example = read_examples(tmp_path / "out")[1]
    assert (example.info["text"], example.info["doc"]) == (word, word)
    assert unescape(re.findall(r"\(surface=([^()]*)\)", example.trees[0])[1]) == word.lower()

    write(tmp_path / "out", [source], Recipe(task="relations"), dialect=dialect)
    (example,) = read_examples(tmp_path / "out")
    assert (example.info["text1"], example.info["class"]) == (word, f"{word}(1,2)")
    assert unescape(re.findall(r";PER;1;([^;]*);NNP", example.trees[0])[0]) == word.lower()


def flat(size, *mentions):
    return document(parse("w/NN/0/root " + "w/NN/1/dep " * (size - 1), *mentions))


def test_input_past_a_limit_is_refused():
    with pytest.raises(InputError, match="doc, sentence 1: 1,501 words, and the limit is 1,500"):
        tokens(flat(1501))
    with pytest.raises(InputError, match="201 mentions, and the limit is 200"):
        pairs(flat(201, *(name(str(index), "X", index) for index in range(201))))
    heavy = changed(parse("w/NN/0/root"), 0, feats={str(n): "x" for n in range(20_000)})
    with pytest.raises(InputError, match="a tree of 20,005 nodes, and the limit is 20,000"):
        tokens(document(heavy))


@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(),
        Recipe(prune="none"),
        Recipe(task="spans"),
        Recipe(task="relations", tree="roles"),
        Recipe(task="sentences", decorate=["parse"]),
    ],
    ids=["tokens", "unpruned", "spans", "relations", "sentences"],
)
def test_skip_bad_goes_on_past_a_tree_that_decorations_make_too_large(recipe):
    def annotated(id_):
        mentions = Mention(f"{id_}a", "X", 0, 1), Mention(f"{id_}b", "X", 1, 2)
        sentence = parse("w/NN/0/root v/NN/1/dep", *mentions)
        return replace(sentence, id=id_, text=f"w v {id_}", label="X")

    heavy = changed(annotated("heavy"), 0, feats={str(n): "x" for n in range(20_000)})
    relations = tuple(Relation("R", f"{id_}a", f"{id_}b") for id_ in ("heavy", "light"))
    both = document(heavy, annotated("light"), relations=relations)
    with pytest.raises(InputError, match="sentence heavy: a tree of 20,0"):
        Conversion.fit([both], recipe).examples()

    conversion = Conversion.fit([with_origin(both, Origin(skip_bad=True))], recipe)
    examples = conversion.examples()
    assert {example.info["sent"] for example in examples} == {"light"}
    assert [miss.reason for miss in examples.notes.misses] == ["its text is over a limit"] * len(
        examples
    )
    assert any("sentence heavy: a tree of 20,0" in line for line in conversion.summary.lines())


def test_skip_bad_goes_on_past_a_tree_that_an_operation_makes_too_large():
    def widen(tree):
        count = 20_000 if tree.sentence.id == "heavy" else 1
        return tree.with_root(tree.root.with_children((Node("x"),) * count))

    register_operation("widen", widen)
    both = document(*(replace(EVENT, id=id_) for id_ in ("heavy", "light")))
    examples = convert([with_origin(both, Origin(skip_bad=True))], Recipe(operations=["widen"]))
    assert {example.info["sent"] for example in examples} == {"light"}


def test_skip_bad_misses_each_span_of_a_sentence_over_a_limit_once():
    (long,) = flat(1501, Mention("a", "X", 0, 3), Mention("b", "Y", 5, 6)).sentences
    both = with_origin(document(long, replace(EVENT, id="2")), Origin(skip_bad=True))
    examples = convert([both], Recipe(task="spans"))
    assert len(examples) == len(EVENT.tokens)
    reason = "its text is over a limit"
    assert examples.notes.misses == [Miss("doc", "1", name, reason) for name in "XY"]


def test_a_document_given_twice_is_refused():
    with pytest.raises(InputError, match="doc, sentence 1: occurs 2 times"):
        convert([document(EVENT)] * 2, Recipe())


@pytest.mark.parametrize(
    ("source", "recipe", "message"),
    [
        (parse("?/./0/root"), Recipe(), "has a word other than punctuation"),
        (OBAMA, Recipe(task="relations", mention_types=["PRO"]), "two mentions of the type PRO"),
    ],
)
def test_input_without_a_candidate_writes_nothing(tmp_path, source, recipe, message):
    with pytest.raises(InputError, match=message):
        write(tmp_path / "out", [document(source)], recipe)
    assert not list(tmp_path.iterdir())


def test_a_recipe_that_finds_no_positive_example_gets_a_warning():
    with pytest.warns(UserWarning, match="no example is positive"):
        convert([document(EVENT)], Recipe(task="tokens", classes="types", positive="REPORTING"))


def test_a_token_recipe_on_relations_gets_a_warning(formats):
    documents = read_corpus(
        "json", [formats / "json/sample.json"], parses=[formats / "json/sample.conllu"]
    )
    with pytest.warns(UserWarning, match="leaves out the documents' relations"):
        convert(documents, Recipe())


@pytest.mark.filterwarnings("error")
def test_a_fitting_recipe_gets_no_warning():
    assert len(convert([document(EVENT)], Recipe())) == 7
    assert len(convert([document(CAMPAIGN)], Recipe(), labelled=False)) == 7


def many(count=400):
    return [replace(document(CAMPAIGN, replace(OBAMA, id="2")), name=str(n)) for n in range(count)]


@pytest.mark.parametrize("dialect", ["plugin", "tk"])
def test_several_processes_write_the_same_file(tmp_path, dialect):
    for processes in (1, 2):
        write(tmp_path / str(processes), many(), Recipe(), dialect, processes)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


@pytest.mark.skipif(not CAN_FORK, reason="conversion forks on Linux only")
@pytest.mark.parametrize(
    ("operation", "error", "message"),
    [(lambda tree: None, InputError, "must return a Tree"), (None, ToolError, "was killed")],
)
def test_a_failure_in_a_process_is_reported_and_leaves_no_file(tmp_path, operation, error, message):
    parent = os.getpid()
    register_operation("failing", operation or (lambda tree: os.getpid() == parent or os._exit(1)))
    with pytest.raises(error, match=message):
        write(tmp_path / "a.dat", many(), Recipe(operations=["failing"]), processes=2)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("task", ["tokens", "spans"])
def test_converting_changes_no_token_of_the_documents(formats, task):
    documents = read_corpus("conllu", [formats / "spans" / "sample.conllu"])
    before = deepcopy(documents)
    convert(documents, Recipe(task=task, target="Span"), labelled=False)
    assert documents == before
