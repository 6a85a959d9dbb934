"""WebAnno TSV 3, by the appendix of INCEpTION's user guide."""

import pytest

from svmtk_bridge import InputError
from svmtk_bridge.corpora.formats import webanno

NAMES = "#T_SP=webanno.custom.Name|value"
LINKS = "#T_RL=webanno.custom.Link|kind|BT_webanno.custom.Name"


def export(*lines):
    """Spaces stand for the tabs of a token's row."""
    rows = (line if line.startswith("#") else line.replace(" ", "\t") + "\t" for line in lines)
    return "#FORMAT=WebAnno TSV 3.3\n" + "\n".join(rows) + "\n"


def test_stacked_spans_and_their_relations(standoffs, marked, links):
    content = export(
        NAMES,
        LINKS,
        "#Text=Lund Club beat Bo",
        "1-1 0-4 Lund ORG[1]|LOC[2] in 1-1[1_2]",
        "1-2 5-9 Club ORG[1] _ _",
        "1-3 10-14 beat _ _ _",
        r"1-4 15-17 Bo a\|b\[1\] beat\_by|* 1-1[1_0]|1-1[2_0]",
    )
    (document,) = standoffs("webanno", content)
    assert marked(document) == [("Lund Club", "ORG"), ("Lund", "LOC"), ("Bo", "a|b[1]")]
    assert links(document) == [
        ("in", "Lund Club", "Lund"),
        ("beat_by", "Lund Club", "Bo"),
        ("Link", "Lund", "Bo"),
    ]


def test_emoji_escapes_line_breaks_and_parts_of_tokens(standoffs, marked):
    content = export(
        NAMES,
        "#Sentence.id=s1",
        r"#Text=😊 a\\b\r",
        "#Text=Lund-Lund",
        "1-1 40-42 😊 _",
        r"1-2 43-46 a\b *",
        "1-3 48-57 Lund-Lund _",
        "1-3.1 53-57 Lund LOC",
    )
    (document,) = standoffs("webanno", content)
    assert document.text == "😊 a\\b\r\nLund-Lund"
    assert marked(document) == [("a\\b", "Name"), ("Lund", "LOC")]
    assert document.spans[1].end == len(document.text)


def test_other_layers_are_counted(standoffs, marked):
    core = "de.tudarmstadt.ukp.dkpro.core.api"
    content = export(
        f"#T_SP={core}.lexmorph.type.pos.POS|PosValue|coarseValue",
        "#T_SP=webanno.custom.Mark|",
        f"#T_CH={core}.coref.type.CoreferenceLink|referenceType|referenceRelation",
        f"#T_RL={core}.syntax.type.dependency.Dependency|DependencyType|BT_{core}.lexmorph.type.pos.POS",
        "#Text=Bo hurt himself",
        "1-1 0-2 Bo NNP * * n[1] coref->1-1 nsubj 1-2",
        "1-2 3-7 hurt VBD * _ _ _ _ _",
        "1-3 8-15 himself PRP * _ pr[1] *->1-2 obj 1-2",
    )
    (document,) = standoffs("webanno", content)
    assert (marked(document), document.relations) == ([("Bo", "Mark")], ())
    assert document.remarks == {
        "annotations of the layer POS, not read": 3,
        "annotations of the layer CoreferenceLink, not read": 2,
        "annotations of the layer Dependency, not read": 2,
    }


@pytest.mark.parametrize("label", ["Mood", "5"])
def test_a_feature_is_picked(standoffs, marked, label):
    content = export("#T_SP=webanno.custom.View|topic|mood", "#Text=Yum", "1-1 0-3 Yum food glad")
    with pytest.raises(InputError, match="could be its feature topic or mood"):
        standoffs("webanno", content)
    assert marked(standoffs("webanno", content, label=label)[0]) == [("Yum", "glad")]


def test_annotators_merge_unless_a_curator_decided(standoffs, marked, write, tmp_path):
    def annotate(path, first, second):
        write(path, export(NAMES, "#Text=Al Bo", f"1-1 0-2 Al {first}", f"1-2 3-5 Bo {second}"))

    annotate("source/a.tsv", "Guess", "_")
    annotate("annotation/a.txt/INITIAL_CAS.tsv", "Guess", "_")
    annotate("annotation/a.txt/one.tsv", "P", "_")
    annotate("annotation/a.txt/two.tsv", "_", "P")
    assert [marked(each) for each in standoffs("webanno", tmp_path)] == [[("Al", "P"), ("Bo", "P")]]
    annotate("curation/a.txt/CURATION_USER.tsv", "Q", "_")
    assert [marked(each) for each in standoffs("webanno", tmp_path)] == [[("Al", "Q")]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1-1 0-2 Al P", ":5: found 4 columns, and the header has 6"),
        ("1-1 0-2 Bo P _ _", ":5: the token 'Bo' is not in its sentence"),
        ("1-1 0-2 Al P in 1-9", ":5: .* points to 1-9"),
        ("1-1 Al P _ _", ":5: found '1-1"),
    ],
)
def test_faults_are_named(standoffs, row, message):
    with pytest.raises(InputError, match=message):
        standoffs("webanno", export(NAMES, LINKS, "#Text=Al", row))


def test_a_document_may_lack_the_chosen_layer(standoffs, marked):
    other = export("#T_SP=webanno.custom.Mark|value", "#Text=Bo", "1-1 0-2 Bo X")
    named = export(NAMES, "#Text=Al", "1-1 0-2 Al P")
    documents = standoffs("webanno", other, named, label="Name")
    assert [marked(each) for each in documents] == [[], [("Al", "P")]]
    with pytest.raises(InputError, match="no column called 'Nmae'"):
        standoffs("webanno", other, named, label="Nmae")


def test_the_chosen_layer_is_sought_once(standoffs, monkeypatch):
    scanned = []
    scan = webanno._scan
    monkeypatch.setattr(webanno, "_scan", lambda *given: scanned.append(given) or scan(*given))
    others = [export("#T_SP=custom.Mark|value", f"#Text={n}", f"1-1 0-1 {n} X") for n in range(9)]
    standoffs("webanno", *others, export(NAMES, "#Text=Al", "1-1 0-2 Al P"), label="Name")
    assert len(scanned) == 2 * 10


def test_a_token_without_its_text_is_refused(standoffs):
    with pytest.raises(InputError, match="the token '' is not in its sentence"):
        standoffs("webanno", export(NAMES, "#Text=Al", "1-1 0-2  P"))
