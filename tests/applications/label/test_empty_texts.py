"""An empty text keeps its place in the output, and gets no class."""

import csv
import json

import pytest

from svmtk_bridge import Labeller, Recipe, convert, label_files, make_documents, train

pytest.importorskip("en_core_web_md")
pytestmark = pytest.mark.filterwarnings("ignore:empty texts")

TEXTS = ["Dogs bark.", "", "Who barks?", " "]
CLASSES = ["statement", "", "question", ""]


def labeller_of(task, parser, statement, question):
    records = [{"text": statement, "label": "statement"}, {"text": question, "label": "question"}]
    return Labeller(train(convert(make_documents(records, parser), Recipe(task=task)), c=10))


@pytest.fixture(scope="module")
def labeller():
    return labeller_of("sentences", "en_core_web_md", TEXTS[0], TEXTS[2])


def rows_of(labeller, path, **options):
    label_files(labeller, [path], path.parent / "found.csv", **options)
    with (path.parent / "found.csv").open(newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize("format", ["csv", "jsonl", "doccano", "prodigy", "label-studio"])
def test_in_any_input(labeller, tmp_path, format):
    records = [{"id": f"n{number}", "text": text} for number, text in enumerate(TEXTS)]
    if format == "csv":
        lines = ["id,text", *(",".join(each.values()) for each in records)]
    elif format == "label-studio":
        lines = [json.dumps([{"data": each} for each in records])]
    else:
        lines = [json.dumps({**each, "label": []}) for each in records]
    (tmp_path / "new").write_text("\n".join(lines))
    with pytest.warns(UserWarning, match="empty texts, which get no class: 2"):
        rows = rows_of(labeller, tmp_path / "new", format=format)
    assert [row["id"] for row in rows] == ["n0", "n1", "n2", "n3"]
    assert [row["class"] for row in rows] == CLASSES


@pytest.mark.parametrize(
    ("format", "lacking"),
    [("jsonl", {}), *((name, {"text": None}) for name in ("jsonl", "doccano", "prodigy"))],
)
def test_a_text_that_is_null_or_absent(labeller, tmp_path, format, lacking):
    records = [{"text": TEXTS[0]}, lacking, {"text": TEXTS[2]}]
    (tmp_path / "new").write_text("\n".join(json.dumps({**each, "label": []}) for each in records))
    rows = rows_of(labeller, tmp_path / "new", format=format)
    assert [row["class"] for row in rows] == CLASSES[:3]


def test_json_has_null_in_place_of_the_class_and_the_score(labeller, tmp_path):
    (tmp_path / "new.csv").write_text("id,text\n1,\n2,Dogs bark.\n")
    label_files(labeller, [tmp_path / "new.csv"], tmp_path / "found.jsonl")
    record = json.loads((tmp_path / "found.jsonl").read_text().splitlines()[0])
    assert record == {"id": "1", "text": "", "class": None, "score": None}


def test_in_python(labeller):
    answers = ["".join(found.type for found in each.found) for each in labeller.label(TEXTS)]
    assert answers == CLASSES


def test_half_of_a_pair(tmp_path):
    pairs = (TEXTS[0], TEXTS[0]), (TEXTS[2], TEXTS[2])
    labeller = labeller_of("pairs", "en_core_web_md", *pairs)
    (tmp_path / "new.csv").write_text("a,b\nDogs bark.,\nWho barks?,Who barks?\n")
    rows = rows_of(labeller, tmp_path / "new.csv", text=["a", "b"])
    assert [(row["a"], row["class"]) for row in rows] == [(TEXTS[0], ""), (TEXTS[2], "question")]
    assert [len(each.found) for each in labeller.label([("", TEXTS[0]), pairs[1]])] == [0, 1]


def test_an_empty_file(tmp_path):
    labeller = labeller_of("sentences", "xml", "<a>b</a>", "<c><d/></c>")
    (tmp_path / "new").mkdir()
    (tmp_path / "new" / "a.xml").write_text("")
    (tmp_path / "new" / "b.xml").write_text("<a>b</a>")
    rows = rows_of(labeller, tmp_path / "new")
    assert [(row["file"], row["class"]) for row in rows] == [("a.xml", ""), ("b.xml", "statement")]
