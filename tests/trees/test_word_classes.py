import pytest

from svmtk_bridge import InputError
from svmtk_bridge.trees.word_classes import read_word_classes
from tests.trees.sentences import parse


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "classes.tsv").write_bytes(text.encode(encoding))
        return read_word_classes(tmp_path / "classes.tsv", encoding)

    return read


def test_brown_clusters_give_their_prefixes_too(read):
    assert read("01101001110\tflood\t12\n011\tthe\t99\n").classes == {
        "flood": ("01101001110", "0110100111*", "011010*", "0110*"),
        "the": ("011",),
    }


def test_a_word_is_sought_as_written_then_in_lower_case_then_by_lemma(read):
    table = read("Apple\tfirm\napple\tfruit\npear\tfruit\nNew York\tcity\n")
    sentence = parse("Apple/NN/0/x APPLE/NN/0/x Pears/NN/0/x/pear plum/NN/0/x")
    assert list(map(table.of, sentence.tokens)) == [("firm",), ("fruit",), ("fruit",), ()]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("\ufeffcafé\tplace\r\n#\tsign", "utf-8"),
        ("\n#\tsign\t\n\n café \t place\n#\tsign\n", "utf-8"),
        ("Word\tClass\ncafé\tplace\n#\tsign\n", "utf-8"),
        ("café  place\n# sign\n", "utf-8"),
        ("cafe\u0301\tplace\n#\tsign\n", "utf-8"),
        ("café\tplace\n#\tsign\n", "utf-16"),
    ],
)
def test_the_same_table_saved_otherwise_has_the_same_checksum(read, text, encoding):
    assert read(text, encoding).checksum == read("café\tplace\n#\tsign\n").checksum
    assert read(text, encoding).checksum != read("café\tplace\n#\tmark\n").checksum


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\t1\nb 2\n", "classes.tsv:2: found 'b 2'; expected a word, a tab and a class"),
        ("a,1\n", "classes.tsv:1: found 'a,1'"),
        ("a\t1\t0.5\n", "classes.tsv:1: found"),
        ("01\ta\t3\n10\tb\n", "classes.tsv:2: found 2 columns"),
        ("7\ta\n7\tb\n", "classes.tsv:2: '7' has the class 'b' here .* with the word first"),
        ("\n", "holds no words"),
    ],
)
def test_a_bad_table_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
