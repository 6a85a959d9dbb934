import re
import shutil
from collections import Counter

import pytest

from svmtk_bridge.corpora import read_corpus
from svmtk_bridge.errors import InputError

RELATIONS = [("ORG-AFF", "president", "Lund & Berg"), ("PHYS", "José Ortega", "Malmö")]
SGM = "<DOC>\n<DOCNO> x </DOCNO>\n<TEXT>\n<turn\n a='1'>\nA &amp; B hired Zoë\nLee.\n</TEXT></DOC>"
COUNTED = "\n x \n\n\nA &amp; B hired Zoë\nLee.\n"
HIRED = [("ROLE", "Zoë Lee", "A & B")]


def ace2(counted=COUNTED, quoted=True, tag="charseq"):
    def mention(number, kind, pattern):
        match = re.search(pattern, counted)
        comment = f'<!-- string = "{" ".join(match[0].split())}" -->' * quoted
        offsets = f"<start>{match.start()}</start><end>{match.end() - (tag == 'charseq')}</end>"
        span = f"<{tag}>{comment}{offsets}</{tag}>"
        return (
            f'<entity ID="E{number}"><entity_type GENERIC="FALSE">{kind}</entity_type>\n'
            f'<entity_mention TYPE="NAME" ID="{number}-1"><extent>{span}</extent>'
            f"<head>{span}</head></entity_mention></entity>\n"
        )

    return (
        '<!DOCTYPE source_file SYSTEM "/nowhere/ace-rdc.dtd">\n<source_file URI="other.sgm">'
        f"<document>{mention(1, 'ORGANIZATION', 'A .* B')}{mention(2, 'PERSON', r'Zoë[^L]+Lee')}"
        '<relation ID="R" TYPE="ROLE" SUBTYPE="STAFF" CLASS="IMPLICIT"><relation_mentions>'
        '<relation_mention ID="1-1"><rel_mention_arg MENTIONID="1-1" ARGNUM="2"/>'
        '<rel_mention_arg ARGNUM="1" MENTIONID="2-1"/><rel_mention_time TYPE="VALUE"/>'
        "</relation_mention></relation_mentions></relation></document></source_file>"
    )


@pytest.fixture
def read(write, flat):
    def read(apf, sgm=SGM, **options):
        write("x.sgm", sgm)
        inputs = [write("x.sgm.tmx.rdc.apf.xml", apf)]
        parses = [write("x.conllu", flat("A & B hired Zoë Lee ."))]
        return read_corpus("ace", inputs, parses=parses, **options)[0]

    return read


@pytest.fixture
def read_edited(formats, tmp_path):
    """Read the ACE 2005 sample after a replacement in its annotations."""

    def read_edited(pattern, replacement, **options):
        folder = shutil.copytree(formats / "ace", tmp_path, dirs_exist_ok=True)
        apf = folder / "sample.apf.xml"
        text, count = re.subn(pattern, replacement, apf.read_text("utf-8"))
        assert count
        apf.write_text(text, "utf-8")
        return read_corpus("ace", [folder], parses=[folder], **options)[0]

    return read_edited


def test_2005_with_a_time_argument_and_arg_2_first(formats, triples):
    (document,) = read_corpus("ace", [formats / "ace"], parses=[formats / "ace"])
    assert triples(document) == RELATIONS
    assert [r.subtype for r in document.relations] == ["Employment", "Located"]
    president = document.sentences[1].mentions[1]
    assert (president.type, president.subtype, president.mention_type) == (
        "PER",
        "Individual",
        "NOM",
    )


def test_2004_arguments(read_edited, triples):
    pattern = r'relation_mention_argument REFID=(\S+) ROLE="Arg-(\d)">\s*.*\s*</\w+'
    document = read_edited(pattern, r'rel_mention_arg ENTITYMENTIONID=\1 ARGNUM="\2"/')
    assert triples(document) == RELATIONS


def test_a_mention_without_a_head_takes_its_extent(read_edited, triples):
    assert triples(read_edited("<head>.*</head>", ""))[0][1] == "the new president of Lund & Berg"


def test_span_text_may_be_escaped_once_or_twice(read_edited, triples):
    assert triples(read_edited("&amp;amp;", "&amp;")) == RELATIONS


def test_ace_2_layout(read, triples):
    document = read(ace2())
    assert (document.name, triples(document), document.relations[0].implicit) == ("x", HIRED, True)
    kinds = [(m.type, m.mention_type) for m in document.sentences[0].mentions]
    assert kinds == [("ORG", "NAM"), ("PER", "NAM")]


def test_charspan_has_an_exclusive_end(read, triples):
    assert triples(read(ace2(tag="charspan"))) == HIRED


@pytest.mark.parametrize("quoted", [True, False])
@pytest.mark.parametrize("ampersand", ["&amp;", "&"])
@pytest.mark.parametrize("saved", ["\n", "\r\n"])
@pytest.mark.parametrize("counted", ["\n", "\r\n"])
def test_the_spans_decide_how_offsets_count(read, triples, quoted, ampersand, saved, counted):
    text = COUNTED.replace("&amp;", ampersand).replace("\n", counted)
    document = read(ace2(text, quoted), SGM.replace("\n", saved))
    assert (triples(document), document.remarks) == (HIRED, {})


def test_a_span_that_does_not_fit(read_edited):
    edit = (">Malmö<", ">Paris<")
    with pytest.raises(InputError, match=r"apf\.xml:\d+: .*E3-1.*expected 'Paris', found 'Malmö'"):
        read_edited(*edit)
    document = read_edited(*edit, skip_bad=True)
    (miss,) = document.unplaced
    assert (miss.id, miss.type, miss.subtype) == ("R2-1", "PHYS", "Located")
    assert (miss.reason, miss.mention_types) == ("a span does not fit the text", ("NAM", "NAM"))
    assert [relation.id for relation in document.relations] == ["R1-1"]


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        ('REFID="E3-1"', 'REFID="E9-1"', "R2-1 points to E9-1, but sample.sgm has no such"),
        ('ID="E1-3"', 'ID="E1-1"', "a second mention of sample.sgm has the id E1-1"),
        ('"E3-1" ROLE="Arg-2"', '"E3-1" ROLE="Arg-1"', "R2-1 needs one Arg-1 and one Arg-2"),
        (r'END="\d+">Malmö', 'END="9999">Malmö', "E3-1 does not fit"),
    ],
)
def test_faults_stop_the_run_or_are_counted(read_edited, pattern, replacement, message):
    with pytest.raises(InputError, match=message):
        read_edited(pattern, replacement)
    assert [u.id for u in read_edited(pattern, replacement, skip_bad=True).unplaced] == ["R2-1"]


def test_metonymy_has_no_mentions(read_edited, triples):
    document = read_edited("</document>", '<relation ID="R3" TYPE="METONYMY"/></document>')
    assert (triples(document), list(document.remarks.values())) == (RELATIONS, [1])


def test_two_mentions_may_share_a_head(read_edited, words):
    again = r'\g<0><entity_mention ID="E3-2" TYPE="NAM">\1</entity_mention>'
    document = read_edited(r"(<head>.*Malmö.*</head>)\s*</entity_mention>", again)
    assert words(document)["E3-1"] == words(document)["E3-2"] == "Malmö"


def test_each_document_of_the_2005_layout_is_read_once(formats, tmp_path, write, triples):
    for name in ("adj", "fp1", "fp2", "timex2norm"):
        shutil.copytree(formats / "ace", tmp_path / "English/nw" / name)
        write(f"English/nw/{name}/sample.ag.xml", "<AGSet/>")
        if name != "timex2norm":
            write(f"English/nw/{name}/sample.apf.xml", "<source_file/>")
    (document,) = read_corpus("ace", [tmp_path], parses=[formats / "ace"])
    assert triples(document) == RELATIONS


def test_a_document_that_the_last_pass_lacks_is_pointed_out(formats, tmp_path):
    shutil.copytree(formats / "ace", tmp_path / "fp1")
    assert not read_corpus("ace", [tmp_path], parses=[tmp_path])[0].remarks
    (tmp_path / "timex2norm").mkdir()
    (document,) = read_corpus("ace", [tmp_path], parses=[tmp_path])
    assert document.remarks == {"documents of an annotation pass that is not the last": 1}


def test_either_file_of_a_pair_may_be_named(formats, triples):
    inputs = [formats / "ace/sample.sgm", formats / "ace/sample.apf.xml"]
    (document,) = read_corpus("ace", inputs, parses=[formats / "ace"])
    assert triples(document) == RELATIONS


def test_a_missing_source_is_named(formats, write):
    with pytest.raises(InputError, match=r"x\.sgm is not beside it"):
        read_corpus("ace", [write("x.apf.xml", ace2())], parses=[formats / "ace"])


def test_the_real_samples(shared):
    folder = shared / "data/ace-samples"
    documents = read_corpus("ace", [folder], parses=[folder])
    relations = [relation for document in documents for relation in document.relations]
    assert Counter(r.type for r in relations) == {
        "AT": 14,
        "ROLE": 5,
        "PART": 1,
        "PHYS": 3,
        "EMP-ORG": 2,
        "ORG-AFF": 5,
        "PART-WHOLE": 5,
    }
    assert sum(r.implicit for r in relations) == 8
    assert sum(len(s.mentions) for d in documents for s in d.sentences) == 69 + 20 + 44
