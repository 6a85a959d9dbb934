import random
import re

import pytest

from svmtk_bridge.corpora import read_blocks, read_corpus
from svmtk_bridge.corpora.alignment import locate
from svmtk_bridge.errors import InputError


@pytest.fixture
def align(write):
    """Align a text whose events stand in [square brackets]."""

    def align(text, conllu, **options):
        text = re.sub(r"\[(.*?)\]", r'<EVENT class="STATE">\1</EVENT>', text.replace("&", "&amp;"))
        inputs, parses = [write("a.tml", f"<TimeML>{text}</TimeML>")], [write("a.conllu", conllu)]
        return read_corpus("timeml", inputs, parses=parses, **options)[0]

    return align


@pytest.mark.parametrize(
    ("text", "parsed", "expected"),
    [
        ('He (a "[hero]") [won].', "He -LRB- a `` hero '' -RRB- won .", ["hero", "won"]),
        ("It [fell] — 1/2… [again]", r"It fell -- 1\/2 ... again", ["fell", "again"]),
        ("They [won’t] [go]", "they wo n't go", ["wo n't", "go"]),
        ("[Cafe\u0301s] [ﬁght]", "Cafés fight", ["Cafés", "fight"]),
        ("AT&amp;T [grew]", "AT & T grew", ["grew"]),
        ("R & D [grew]", "R & amp ; D grew", ["grew"]),
        ("It cost [$]5, up 3[%].", "It cost $ 5 , up 3 % .", ["$", "%"]),
        ("[Left] the U.S.", "Left the U.S. .", ["Left"]),
        ("a [sell-off] came", "a sell - off came", ["sell - off"]),
        ("very [very] very", "very very very", ["very"]),
        ("他[来]了。", "他 来 了 。", ["来"]),
        ("वह [आया] था", "वह आया था", ["आया"]),
        ("Η ΟΔΟΣ [İstanbul]", "η οδος istanbul", ["istanbul"]),
    ],
)
def test_rewritten_tokens_are_found(align, flat, words, text, parsed, expected):
    document = align(text, flat(parsed))
    assert list(words(document).values()) == expected
    assert (document.unplaced, document.remarks) == ((), {})


def test_a_skipped_headline_does_not_attract_the_first_sentence(align, flat, words):
    document = align(
        "Rome falls\n\nBy Ann\n\nRome [falls]. All [run].", flat("Rome falls .", "All run .")
    )
    assert list(words(document).values()) == ["falls", "run"]
    assert document.remarks == {"words of the text that the parse leaves out": 4}


def test_a_multiword_token_gives_all_its_words(align, flat, words):
    rows = flat("Il parle de le chat").splitlines(keepends=True)
    rows.insert(2, "3-4\tdu" + "\t_" * 8 + "\n")
    document = align("Il parle [du] [chat]", "".join(rows))
    assert list(words(document).values()) == ["de le", "chat"]


def test_part_of_a_token_takes_the_token(align, flat, words):
    document = align("a pre[war] house", flat("a prewar house"))
    assert list(words(document).values()) == ["prewar"]
    assert document.remarks == {"mentions that are part of a token, which take all of it": 1}


def test_a_mention_across_sentences_keeps_its_longest_part(align, flat, words):
    document = align("See [St. Petersburg] now", flat("See St.", "Petersburg now"))
    assert list(words(document).values()) == ["Petersburg"]
    assert "cut by a sentence break" in str(document.remarks)


def test_another_text_is_refused_with_the_place_and_both_texts(align, flat):
    text, parse = "Yes. The flag had one [colour].", flat("Yes .", "The flag had one color .")
    with pytest.raises(InputError, match=r"a\.conllu:4: .*a\.tml.*one color .*one colour\."):
        align(text, parse)
    document = align(text, parse, skip_bad=True)
    assert [u.reason for u in document.unplaced] == ["the parse does not fit the text"]


@pytest.mark.parametrize("name", ["en_ewt", "fr_pud"])
def test_a_whole_treebank_aligns_as_one_text(shared, name):
    blocks = list(read_blocks(shared / f"data/ud/{name}-ud-test.conllu"))
    text = "\n".join(block.sentence.text for block in blocks)
    located = locate(text, blocks, name)
    assert sum(t.last - t.first for t in located) == sum(len(b.sentence.tokens) for b in blocks)
    for token in located:
        if token.last - token.first == 1:
            form = blocks[token.sentence].sentence.tokens[token.first].form
            assert text[token.start : token.end].split() == form.split()


def test_random_awkward_tokens_are_found_exactly(write, flat):
    pieces = ["a", "B", "é", "e\u0301", "ß", "½", "中", "-", "LRB", "&", "amp", ";", '"', "."]
    generator = random.Random(0)
    for _ in range(300):
        forms = ["".join(generator.choices(pieces, k=generator.randint(1, 3))) for _ in "123456"]
        text = " \n".join(forms)
        blocks = list(read_blocks(write("a.conllu", flat(" ".join(forms)))))
        assert [text[t.start : t.end] for t in locate(text, blocks, "a")] == forms
