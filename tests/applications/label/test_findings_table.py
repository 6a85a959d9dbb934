"""`label -o found.csv`: a row for each thing found."""

import csv

import pytest

pytest.importorskip("en_core_web_md")

BODIES = [
    "Nora Field works for Siemens.",
    "Nothing here.",
    " =1+1 is odd.\n\nTom  Reed lives in Vienna. The bank said so.",
]


@pytest.fixture
def table(run, tmp_path):
    def table(model, *options, suffix="csv", header=("id", "body", "note"), bodies=BODIES):
        with (tmp_path / "news.csv").open("w", newline="") as stream:
            rows = ([f"n{n}", body, "@SUM(A1)"] for n, body in enumerate(bodies))
            csv.writer(stream).writerows([header, *rows])
        output = tmp_path / f"found.{suffix}"
        reading = ["--text", "body", "--parser", "en_core_web_md"]
        run("label", model, tmp_path / "news.csv", *reading, *options, "-o", output)
        with output.open(newline="") as stream:
            reader = csv.DictReader(stream, delimiter="," if suffix == "csv" else "\t")
            return list(reader), reader.fieldnames

    return table


@pytest.fixture(scope="module")
def tuned(run, samples, tmp_path_factory):
    model = tmp_path_factory.mktemp("tuned") / "model"
    run("train", samples / "relations.dat", model, "--tune")
    return model


@pytest.mark.parametrize("suffix", ["csv", "tsv"])
def test_relations_keep_the_ids_and_point_into_their_cells(table, tuned, suffix):
    rows, header = table(tuned, suffix=suffix)
    assert header[:5] == ["document", "id", "note", "sentence", "class"]
    assert header[-2:] == ["score", "probability"]
    assert [
        (r["id"], r["class"], r["head_text"], r["tail_text"], r["tail_type"]) for r in rows
    ] == [
        ("n0", "Works_for", "Nora Field", "Siemens", "Organisation"),
        ("n2", "Lives_in", "Tom Reed", "Vienna", "Place"),
    ]
    assert BODIES[2][int(rows[1]["head_start"]) : int(rows[1]["head_end"])] == "Tom  Reed"
    assert (rows[1]["sentence"], rows[1]["note"]) == ("Tom Reed lives in Vienna.", "'@SUM(A1)")


def test_words_have_a_row_each(table, samples):
    rows, header = table(samples / "events.model")
    assert header == [
        "document",
        "id",
        "note",
        "sentence",
        "class",
        "text",
        "start",
        "end",
        "score",
    ]
    (said,) = [row for row in rows if row["text"] == "said"]
    assert BODIES[2][int(said["start"]) : int(said["end"])] == "said"


def test_min_probability_filters(table, tuned, run, samples, tmp_path):
    rows, _ = table(tuned)
    low, high = sorted(float(row["probability"]) for row in rows)
    likely, _ = table(tuned, "--min-probability", (low + high) / 2)
    assert [float(row["probability"]) for row in likely] == [high]
    untuned = [
        "label",
        samples / "relations.model",
        tmp_path / "news.csv",
        "--min-probability",
        0.5,
    ]
    assert "only a tuned model" in run(*untuned, status=1).stderr


def test_a_table_without_findings_has_its_header(table, tuned):
    rows, header = table(tuned, bodies=["Nothing here."])
    assert not rows and "head_text" in header


def test_the_inputs_columns_keep_their_names(table, tuned):
    rows, _ = table(tuned, header=("document", "body", "Class"))
    assert (rows[0]["document"], rows[0]["predicted_class"]) == ("n0", "Works_for")


def test_an_empty_text_has_no_findings(table, tuned):
    rows, _ = table(tuned, bodies=["", BODIES[0]])
    assert [(row["id"], row["class"]) for row in rows] == [("n1", "Works_for")]
