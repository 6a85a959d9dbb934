import re
from collections import Counter

import pytest

from svmtk_bridge.corpora import read_corpus
from svmtk_bridge.errors import InputError

EVENT = '<EVENT eid="e1" class="STATE">'


@pytest.fixture
def read(write, flat):
    def read(xml, **options):
        parse = write("a.conllu", flat("It rains ."))
        (document,) = read_corpus("timeml", [write("a.tml", xml)], parses=[parse], **options)
        return document

    return read


def classes(documents):
    return Counter(m.type for d in documents for s in d.sentences for m in s.mentions)


def test_the_sample_has_every_event_on_its_word(formats, words):
    sample = formats / "timeml/sample"
    documents = read_corpus("timeml", [sample / "tml"], parses=[sample / "conllu"])
    assert len(documents) == 12
    for document in documents:
        source = (sample / f"tml/{document.name}.tml").read_text("utf-8")
        assert words(document) == dict(re.findall(r'eid="(\w+)"[^>]*>(\w+)', source))


@pytest.mark.parametrize(
    "xml",
    [
        f"<TimeML><DOCID>a</DOCID><TEXT>It {EVENT}rains</EVENT>.</TEXT></TimeML>",
        f"<TempEval>AP-1 <s><ENAMEX>It</ENAMEX>{EVENT} rains</EVENT>.</s></TempEval>",
        f'\n<?xml version="1.0"?><TimeML>It<!-- x --> {EVENT}<![CDATA[rains]]></EVENT>.</TimeML>',
        f"<TimeML><TITLE>It rains.</TITLE><TEXT>It {EVENT}r&#97;ins</EVENT>.</TEXT></TimeML>",
    ],
)
def test_layouts(read, words, xml):
    document = read(xml)
    assert (words(document), classes([document])) == ({"e1": "rains"}, {"STATE": 1})


def test_events_without_tokens_are_counted_with_a_reason(read):
    document = read(
        f'<TimeML><HL>{EVENT}Flood</EVENT></HL><TEXT>It rains.<EVENT eid="e2" class="STATE"/>'
        f'It <EVENT eid="e3" class="OCCURRENCE">pours</EVENT>.</TEXT>'
        '<MAKEINSTANCE eventID="e9"/></TimeML>'
    )
    assert [(u.id, u.type, u.reason) for u in document.unplaced] == [
        ("e1", "STATE", "outside the document's TEXT"),
        ("e2", "STATE", "the event has no text"),
        ("e3", "OCCURRENCE", "in text that the parse leaves out"),
    ]
    assert document.remarks == {
        "MAKEINSTANCE tags of events that are not in the text": 1,
        "words of the text that the parse leaves out": 2,
    }


def test_a_dtd_is_never_loaded(read, write):
    dtd = write("t.dtd", '<!ATTLIST EVENT class CDATA "FROM_DTD"><!ENTITY verb "rains">')
    header = f'<!DOCTYPE TimeML SYSTEM "{dtd}">'
    document = read(f'{header}<TimeML>It <EVENT eid="e1">rains</EVENT>.</TimeML>')
    assert classes([document]) == {"EVENT": 1}
    with pytest.raises(InputError, match=r"a\.tml:1: found the entity 'verb'"):
        read(f"{header}<TimeML>It &verb;.</TimeML>")


@pytest.mark.parametrize("value", ['"rains"', 'SYSTEM "verb.txt"'])
def test_declared_entities_are_refused(read, write, value):
    write("verb.txt", "rains")
    with pytest.raises(InputError, match="never loaded"):
        read(f"<!DOCTYPE TimeML [<!ENTITY verb {value}>]><TimeML>It &verb;.</TimeML>")


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        ("\n<TimeML>\nAT&T rains</TimeML>", r"a\.tml:3: not well-formed XML"),
        ("", r"a\.tml: found nothing to read"),
        ("<html>It rains.</html>", "found <html>, not <TimeML>"),
        ("<TimeML>It <event>rains</event>.</TimeML>", "spells it <EVENT>"),
        ("<TimeML>" + "<s>" * 100_000, "limit of 200"),
    ],
    ids=["ampersand", "empty", "root", "case", "depth"],
)
def test_bad_files_are_refused_or_counted(read, xml, message):
    with pytest.raises(InputError, match=message):
        read(xml)
    (remark,) = read(xml, skip_bad=True).remarks
    assert re.search(message, remark)


def test_timebank(shared, words):
    folder = shared / "data/timebank"
    documents = read_corpus("timeml", [folder / "tml"], parses=[folder / "conllu"])
    assert classes(documents) == {
        "OCCURRENCE": 3784,
        "REPORTING": 993,
        "I_ACTION": 635,
        "I_STATE": 501,
        "STATE": 489,
        "ASPECTUAL": 249,
        "PERCEPTION": 47,
    }
    assert [u.reason for d in documents for u in d.unplaced] == ["outside the document's TEXT"] * 16
    for document in documents:
        source = (folder / f"tml/{document.name}.tml").read_text("utf-8")
        tagged = dict(re.findall(r'<EVENT[^>]* eid="(\w+)"[^>]*>([^<]*)', source))
        for event, text in words(document).items():
            assert "".join(tagged[event].split()) == text.replace(" ", "")


def test_older_timebank_layouts(shared):
    folder = shared / "data/timebank/v1.2-samples"
    assert classes(read_corpus("timeml", [folder], parses=[folder])).total() == 239
