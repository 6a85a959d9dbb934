import json

import pytest


@pytest.fixture
def files(formats):
    return formats / "model/v1.dat", formats / "model/v1.model"


def test_json_and_text_give_the_scores_with_the_miss(run, files):
    """The model gets all 12 examples right; of 8 gold events, one has no example."""
    scores = json.loads(run("evaluate", *files, "--json").stdout)
    assert (scores["precision"], scores["recall"], scores["accuracy"]) == (1, 7 / 8, 1)
    assert scores["f1"] == pytest.approx(14 / 15)
    assert scores["macro_f1"] == pytest.approx((8 / 9 + 1) / 2)
    text = run("evaluate", *files).stdout
    assert "0.9333" in text
    assert "counted as misses: 1" in text
    assert scores["signature"] in text


def test_a_file_saved_on_windows_gives_the_same_report(run, files, tmp_path):
    text = files[0].read_text("utf-8").replace("\n", "\r\n\r\n").rstrip()
    (tmp_path / "x.dat").write_bytes(text.encode("utf-16"))
    assert "--encoding" in run("evaluate", tmp_path / "x.dat", files[1], status=1).stderr
    result = run("evaluate", tmp_path / "x.dat", files[1], "--encoding", "utf-16")
    assert result.stdout == run("evaluate", *files).stdout


def test_swapped_arguments_are_named(run, files):
    assert "order of the arguments" in run("evaluate", *reversed(files), status=1).stderr
