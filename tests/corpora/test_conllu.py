import pytest

from svmtk_bridge.corpora import (
    format_sentence,
    read_blocks,
    read_corpus,
)
from svmtk_bridge.corpora.treebank import MAX_SENTENCE_WORDS
from svmtk_bridge.errors import InputError


def row(number, form="a", head=0, misc="_"):
    return f"{number}\t{form}\t_\tX\t_\t_\t{head}\tdep\t_\t{misc}\n"


def sentences(path):
    return [block.sentence for block in read_blocks(path)]


@pytest.fixture
def sample(formats):
    return formats / "conllu/sample.conllu"


def test_ranges_and_empty_nodes_are_not_words(sample):
    _, contracted, elliptic = sentences(sample)
    assert [t.form for t in contracted.tokens] == ["Which", "bird", "ca", "n't", "fly", "?"]
    assert [t.head for t in contracted.tokens] == [1, 4, 4, 4, None, 4]
    assert [t.form for t in elliptic.tokens].count("ordered") == 1


@pytest.mark.parametrize("form", ["#", "_", "(", ";", "%", "|ET|", "New York", "a  b", "x\u2028y"])
def test_awkward_words_survive_reading_and_writing(write, form):
    (sentence,) = sentences(write("a.conllu", row(1, form, misc="Url=a=b|Flag")))
    (token,) = sentence.tokens
    assert (token.form, token.upos, token.misc) == (form, "X", {"Url": "a=b", "Flag": ""})
    assert sentences(write("b.conllu", format_sentence(sentence)))[0].tokens == (token,)


def test_several_roots_are_kept(write):
    (sentence,) = sentences(write("a.conllu", row(1) + row(2) + row(3, head=2)))
    assert [token.head for token in sentence.tokens] == [None, None, 1]


def test_missing_text_is_spelt_from_the_tokens(write, sample):
    lines = sample.read_text("utf-8").splitlines(keepends=True)
    bare = write("a.conllu", "".join(line for line in lines if not line.startswith("# text")))
    assert [s.text for s in sentences(bare)][:2] == [s.text for s in sentences(sample)][:2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (row(1) + row(2, head=3) + row(3, head=2), r":3: .*cycle"),
        (row(1, head=1), r":1: .*cycle"),
        (row(1) + row(2, head="_"), r":2: the HEAD is '_'"),
        (row(1) + row(2, head=-1), r":2: the HEAD is '-1'"),
        (row(1) + row(2, head=3), r":2: the HEAD is 3, but the sentence has 2 words"),
        (row(1) + "2\tb\t_\n", r":2: .*10 columns .* found 3"),
        (row(1).replace("\t", "  "), r":1: .*separated by tabs"),
        (row(1) + row(3), r":2: found word 3 where word 2 is due"),
        (row(1) + "\n" + row(2), r":3: found word 2 where word 1 is due"),
        (row("x"), r":1: the ID is 'x'"),
        (row(1, form=""), r":1: the FORM column is empty"),
        (row("1-3") + row(1) + row(2), r":1: the range 1-3"),
        (row("0.1"), r":1: the sentence has no words"),
        (row(1).rstrip() + "# sent_id = 2\n" + row(1), r":2: found word 1 where word 2"),
        ("# global.columns = ID FORM\n" + row(1), r":1: found CoNLL-U Plus"),
    ],
)
def test_faults_are_refused_with_their_line(write, text, message):
    with pytest.raises(InputError, match=r"a\.conllu" + message):
        sentences(write("a.conllu", text))


def test_every_problem_can_be_collected(write):
    text = row(1, head="_") + "2\tb\n" + row(3) + "\n" + row(1, "good") + "\n" + row(1, head=1)
    problems = []
    blocks = list(read_blocks(write("a.conllu", text), on_problem=problems.append))
    assert [block.sentence.text for block in blocks] == ["good"]
    assert [problem.split(":")[1] for problem in problems] == ["1", "2", "7"]


def test_skip_bad_counts_the_sentences_that_it_drops(write):
    path = write("a.conllu", row(1, head=1) + "\n" + row(1, "good"))
    (document,) = read_corpus("conllu", [path], skip_bad=True)
    ((remark, count),) = document.remarks.items()
    assert ("cycle" in remark, count) == (True, 1)


@pytest.mark.parametrize("joint", ["\n\n", "\n\n\ufeff", "\n", "\n\ufeff", "\n \t\n\n"])
def test_joined_files_read_as_their_parts(write, sample, joint):
    text = sample.read_text("utf-8").rstrip()
    assert sentences(write("a.conllu", text + joint + text)) == sentences(sample) * 2


@pytest.mark.parametrize("length", [MAX_SENTENCE_WORDS + 1, 4 * MAX_SENTENCE_WORDS])
def test_a_sentence_past_the_limit_is_refused(write, length):
    with pytest.raises(InputError, match=r":1: .*limit of 5,000 words"):
        sentences(write("a.conllu", "".join(row(n + 1, head=n) for n in range(length))))


def test_a_chain_at_the_limit_is_read(write):
    text = "".join(row(n + 1, head=n) for n in range(MAX_SENTENCE_WORDS))
    assert len(sentences(write("a.conllu", text))[0].tokens) == MAX_SENTENCE_WORDS


def test_documents_and_their_names(write):
    text = "\n".join(
        [
            "# sent_id = 7\n" + row(1),
            "# sent_id = q\n" + row(1),
            "# sent_id = q\n" + row(1),
            "# newdoc id = d\n\n# sent_id = 1\n" + row(1),
            "# sent_id = 1\n" + row(1),
            "# newdoc\n" + row(1),
        ]
    )
    documents = read_corpus("conllu", write("dev.conllu", text))
    assert [(d.name, [s.id for s in d.sentences]) for d in documents] == [
        ("dev-7", ["7"]),
        ("q", ["q"]),
        ("q~2", ["q"]),
        ("d", ["1", "1~2"]),
        ("dev-6", ["6"]),
    ]


def test_labels_come_from_the_misc_column(write):
    values = ["LAT=Yes", "LAT=No", "LAT", "_", "LAT=O", "A=b|LAT=Place"]
    path = write("a.conllu", "".join(row(n, misc=misc) for n, misc in enumerate(values, 1)))
    (document,) = read_corpus("conllu", [path], target="LAT")
    found = [(m.start, m.end, m.type) for m in document.sentences[0].mentions]
    assert found == [(0, 1, "Yes"), (2, 3, "Yes"), (5, 6, "Place")]


def test_a_key_in_another_case_is_counted(write):
    values = ["LAT=Yes", "lat=Yes", "lat=Yes|LAT=Yes"]
    path = write("a.conllu", "".join(row(n, misc=misc) for n, misc in enumerate(values, 1)))
    (document,) = read_corpus("conllu", [path], target="LAT")
    assert document.remarks == {
        "words taken as negative, whose MISC key is spelt lat and not LAT": 1
    }


def test_a_target_that_no_word_has_is_pointed_out(sample):
    with pytest.raises(InputError, match="use `target='LAT'`"):
        read_corpus("conllu", [sample], target="lat")
    assert "no word at all has Focus" in str(read_corpus("conllu", [sample], target="Focus"))


def test_a_label_is_written_without_other_changes(sample):
    blocks = [
        sentence for document in read_corpus("conllu", sample) for sentence in document.sentences
    ]
    assert "".join(map(format_sentence, blocks)) == sample.read_text("utf-8")
    expected = format_sentence(blocks[1]).replace("LAT=Yes", "_")
    expected = expected.replace("SpaceAfter=No", "SpaceAfter=No|LAT=Verb")
    assert format_sentence(blocks[1], None, "LAT", {4: "Verb"}) == expected
    with pytest.raises(InputError, match="cannot hold"):
        format_sentence(blocks[1], None, "LAT", {0: "a|b"})


@pytest.mark.parametrize(
    ("name", "sentence_count", "word_count"), [("en_ewt", 2077, 25094), ("fr_pud", 1000, 24726)]
)
def test_treebanks_lose_nothing(shared, name, sentence_count, word_count):
    path = shared / f"data/ud/{name}-ud-test.conllu"
    read = [sentence for document in read_corpus("conllu", path) for sentence in document.sentences]
    assert (len(read), sum(len(s.tokens) for s in read)) == (sentence_count, word_count)
    assert "".join(map(format_sentence, read)) == path.read_text("utf-8")
