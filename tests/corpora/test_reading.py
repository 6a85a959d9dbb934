"""What all formats share: finding files and parses, `--only`, and files as people save them."""

import re

import pytest

from svmtk_bridge.corpora import FORMATS, read_corpus
from svmtk_bridge.errors import InputError

SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "no final newline": lambda text: text.rstrip("\n"),
    "blank lines at the end": lambda text: text + "\n \n\n",
}
TEXT_FORMATS = [name for name in FORMATS if name not in ("folders", "spacy")]
TEXT = '<TimeML><TEXT>{} <EVENT eid="e1" class="STATE">rains</EVENT>.</TEXT></TimeML>'


def read_folder(format, folder, **options):
    if format == "conllu":
        return read_corpus(format, [folder], target="LAT", **options)
    return read_corpus(
        format, [folder], parses=[folder] * (format not in ("ptb", "tsv", "jsonl")), **options
    )


@pytest.fixture
def resave(formats, write, tmp_path):
    """Copy a format's sample, with a function from a file and its text to the new content."""

    def resave(format, change, rename=lambda name: name):
        for path in (formats / format).rglob("*.*"):
            write(f"mes données/{rename(path.name)}", change(path, path.read_text("utf-8")))
        return tmp_path / "mes données"

    return resave


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_files_as_people_save_them(formats, resave, format, saving):
    folder = resave(format, lambda path, text: SAVINGS[saving](text))
    assert read_folder(format, folder) == read_folder(format, formats / format)


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_upper_case_extensions_and_hidden_files(formats, resave, write, format):
    folder = resave(
        format, lambda _, text: text, lambda n: re.sub(r"\..*", lambda m: m[0].upper(), n)
    )
    write(f"{folder.name}/._a{FORMATS[format].suffixes[0][0]}", b"\0\5")
    assert read_folder(format, folder) == read_folder(format, formats / format)


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_another_encoding_must_be_named(formats, resave, format):
    def encode(path, text):
        return text if path.suffix == ".conllu" and format != "conllu" else text.encode("utf-16")

    folder = resave(format, encode)
    with pytest.raises(InputError, match="`encoding`"):
        read_folder(format, folder)
    assert read_folder(format, folder, encoding="utf-16") == read_folder(format, formats / format)


def test_parses_are_utf_8(resave):
    folder = resave("json", lambda path, text: text.encode("latin-1", "ignore"))
    with pytest.raises(InputError, match=r"sample\.conllu:\d+: not utf-8 text; save it as UTF-8"):
        read_folder("json", folder, encoding="latin-1")


@pytest.fixture
def corpus(write, tmp_path):
    write("tml/a.1.tml", TEXT.format("It"))
    write("tml/a.2.tml", TEXT.format("Snow"))
    return tmp_path / "tml"


@pytest.mark.parametrize(
    "layout",
    [
        {"a.1.conllu": "{0}", "a.2.conllu": "{1}"},
        {"a.1.txt.conllu": "# newdoc\n{0}", "sub/a.2.tml.conllu": "{1}"},
        {"all.conllu": "# newdoc id = a.2\n{1}# newdoc id = texts/a.1.txt\n{0}"},
        {"all.conllu": "{0}{1}"},
        {"x.conllu": "{1}", "y.conllu": "{0}"},
    ],
)
def test_parses_are_found_by_name_or_by_text(corpus, write, flat, tmp_path, layout):
    for name, text in layout.items():
        write(f"parses/{name}", text.format(flat("It rains ."), flat("Snow", "rains .")))
    documents = read_corpus("timeml", corpus, parses=tmp_path / "parses")
    assert [(d.name, [s.text for s in d.sentences]) for d in documents] == [
        ("a.1", ["It rains ."]),
        ("a.2", ["Snow", "rains ."]),
    ]


def test_records_find_parses_that_are_numbered_and_split_otherwise(write, flat, triples):
    text = '1\t"<e1>A</e1> is <e2>b</e2>."\nOther\n2\t"<e1>Go</e1>! Be <e2>c</e2>."\nOther\n'
    parses = [write("p.conllu", flat("Unrelated", "Go !", "Be c .", "A is b ."))]
    documents = read_corpus("semeval", [write("a.txt", text)], parses=parses)
    assert [triples(d) for d in documents] == [[("Other", "A", "b")], [("Other", "Go", "c")]]


def test_long_records_find_split_parses_in_any_order(write, flat, triples):
    start = "One long opening for them all ."
    names = ["Ann", "Bob", "Cy"]
    records = [
        f'{n}\t"{start} <e1>{name}</e1> <e2>ran</e2>"\nOther' for n, name in enumerate(names)
    ]
    parses = flat(*(part for name in reversed(names) for part in (start, f"{name} ran")))
    found = read_corpus(
        "semeval", [write("a.txt", "\n".join(records))], parses=[write("p", parses)]
    )
    assert [triples(each) for each in found] == [[("Other", name, "ran")] for name in names]


def test_a_document_without_a_parse(corpus, write, flat):
    parses = [write("a.1.conllu", flat("It rains ."))]
    with pytest.raises(InputError, match=r"a\.2\.tml: no parse has the name or the text of a\.2"):
        read_corpus("timeml", [corpus], parses=parses)
    _, skipped = read_corpus("timeml", [corpus], parses=parses, skip_bad=True)
    assert [(u.id, u.reason) for u in skipped.unplaced] == [("e1", "the document has no parse")]


def test_a_name_must_be_unambiguous(corpus, write, flat, tmp_path):
    parses = [write(f"{folder}/a.1.conllu", flat("It rains .")) for folder in "xy"]
    with pytest.raises(InputError, match=r"a second parse of a\.1"):
        read_corpus("timeml", [corpus], parses=parses)
    write("tml/copy/a.1.tml", TEXT.format("It"))
    with pytest.raises(InputError, match=r"a second document called a\.1"):
        read_corpus("timeml", [corpus], parses=parses[:1])


@pytest.mark.parametrize("listed", ["a.1", "\ufeff# test\r\n\r\n a.1.tml \r\na.1", "tml/a.1.tml"])
def test_only_reads_nothing_but_the_listed_documents(corpus, write, flat, listed):
    write("tml/broken.tml", "<")
    parses = [write("a.1.conllu", flat("It rains ."))]
    documents = read_corpus("timeml", [corpus], parses=parses, only=write("only.txt", listed))
    assert [document.name for document in documents] == ["a.1"]


@pytest.mark.parametrize(
    ("format", "name"), [("conllu", "q2"), ("semeval", "3"), ("json", "s2"), ("ace", "sample")]
)
def test_only_in_every_kind_of_corpus(formats, write, format, name):
    (document,) = read_folder(format, formats / format, only=write("only.txt", name))
    assert document.name == name
    with pytest.raises(InputError, match=r"only\.txt:2: there is no document 'typo'"):
        read_folder(format, formats / format, only=write("only.txt", f"{name}\ntypo"))


@pytest.mark.parametrize(
    ("format", "options", "message"),
    [
        ("timeml", {}, "svmtk-bridge parse --from timeml"),
        ("timeml", {"target": "LAT"}, "`target` is for `format='conllu'`"),
        ("conllu", {"parses": ["x"]}, "leave out `parses`"),
        ("brat", {}, r"has no \.ann files"),
        ("xml", {}, "choose from timeml, conllu"),
    ],
)
def test_mistaken_options(corpus, format, options, message):
    with pytest.raises(InputError, match=message):
        read_corpus(format, [corpus], **options)


@pytest.mark.parametrize("format", ["conllu", "semeval", "json"])
def test_an_empty_file_among_others_is_refused(resave, write, format):
    folder = resave(format, lambda path, text: text)
    write(f"{folder.name}/empty{FORMATS[format].suffixes[0][0]}", "\n")
    with pytest.raises(InputError, match=r"empty\.\w+: found nothing to read"):
        read_folder(format, folder)


@pytest.mark.parametrize(("format", "folder"), [("timeml", "tml"), ("brat", "ann")])
def test_a_shell_pattern_after_parses_is_explained(formats, format, folder):
    sample = formats / format / "sample"
    first, *others = sorted(sample.glob("conllu/*"))
    with pytest.raises(InputError, match="`parses` takes one file or folder"):
        read_corpus(format, [sample / folder, *others], parses=[first], skip_bad=True)


@pytest.mark.parametrize("text", ["", [""]])
def test_an_empty_name_of_a_column_is_no_choice(write, text):
    table = write("trees.csv", "label,text\nyes,(S (N dogs))\n")
    (document,) = read_corpus("csv", table, text=text, label="", group="")
    assert (document.text, document.origin.reading.text) == ("dogs", [])
    (tree,) = read_corpus("ptb", write("trees.ptb", "yes (S (N dogs))"), text=text, label="")
    assert tree.row.label == "yes"
