import pytest

from svmtk_bridge.corpora import read_corpus
from svmtk_bridge.errors import InputError

TEXT = "Zoë left.\nShe joined New Acme.\n"
ENTITIES = "T1\tPerson 0 3\tZoë\nT2\tOrg 21 29\tNew Acme\n"
ANN = ENTITIES + "R1\tWorks_for Arg1:T1 Arg2:T2\t\n"
WORKS = [("Works_for", "Zoë", "New Acme")]


@pytest.fixture
def read(write, flat):
    def read(ann, text=TEXT, **options):
        write("a.txt", text)
        parses = [write("a.conllu", flat("Zoë left .", "She joined New Acme ."))]
        return read_corpus("brat", [write("a.ann", ann)], parses=parses, **options)[0]

    return read


def test_the_sample(formats, triples):
    sample = formats / "brat/sample"
    documents = read_corpus("brat", [sample / "ann"], parses=[sample / "conllu"])
    assert (len(documents), sum(len(d.relations) for d in documents)) == (8, 59)
    assert triples(documents[0])[0] == ("Works_for", "Mark Ellis", "Skyline Air")


@pytest.mark.parametrize(
    ("ann", "text"),
    [
        (ANN, TEXT),
        (ANN, TEXT.replace("\n", "\r\n")),
        (ANN.replace("21 29", "22 30"), TEXT.replace("\n", "\r\n")),
        (ANN.replace("21 29", "22 30"), TEXT),
        (ANN, "\ufeff" + TEXT),
        (ANN.replace("0 3", "1 4").replace("21 29", "22 30"), "\ufeff" + TEXT),
        (ANN.replace("\t", "    "), TEXT),
        (ANN.replace("21 29", "21 24;25 29"), TEXT),
        ("R1\tWorks_for Arg2:T2 Arg1:T1\n" + ENTITIES, TEXT),
        (ENTITIES + "R1\tWorks_for Who:T1 Where:T2\n", TEXT),
        (ANN + "A1\tNegated T1\nN1\tReference T1 Wiki:1\tZoë\n#1\tAnnotatorNotes T1\tok\n", TEXT),
    ],
)
def test_spellings_of_one_relation_across_sentences(read, triples, ann, text):
    assert triples(read(ann, text)) == WORKS


def test_events_are_counted_and_equivalences_read(read, words):
    more = "T3\tHire 14 20\tjoined\nE1\tHire:T3 Who:T1\nR2\tAfter Arg1:E1 Arg2:T2\n*\tSame T1 T2\n"
    document = read(ANN + more)
    assert list(words(document)) == ["T1", "T2"]
    assert [(u.id, u.reason) for u in document.unplaced] == [("R2", "an argument is an event")]
    assert list(document.remarks.values()) == [1]
    assert [(r.type, r.symmetric) for r in document.relations] == [
        ("Works_for", False),
        ("Same", True),
    ]


def test_nested_mentions_are_both_kept(read, words):
    assert words(read(ANN + "T3\tOrg 25 29\tAcme\n")) == {
        "T1": "Zoë",
        "T2": "New Acme",
        "T3": "Acme",
    }


@pytest.mark.parametrize(
    ("ann", "message"),
    [
        (ANN.replace("0 3", "1 4"), r"a\.ann:1: .*T1.*expected 'Zoë', found 'oë '"),
        (ANN.replace("Arg2:T2", "Arg2:T9"), r"a\.ann:3: the relation R1 points to T9, but a has"),
    ],
)
def test_faults_stop_the_run_or_are_counted(read, ann, message):
    with pytest.raises(InputError, match=message):
        read(ann)
    assert [(u.id, u.type) for u in read(ann, skip_bad=True).unplaced] == [("R1", "Works_for")]


def test_an_unknown_line_is_refused(read):
    with pytest.raises(InputError, match=r"a\.ann:4: found 'R2\\tWorks_for Arg1:T1'"):
        read(ANN + "R2\tWorks_for Arg1:T1\n")


def test_a_document_without_annotations_keeps_its_sentences(read):
    assert len(read("").sentences) == 2
