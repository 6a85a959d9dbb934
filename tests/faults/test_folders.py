"""A command that fails on a later file of its folder leaves all the earlier run's files."""

import shutil
from pathlib import Path

import pytest

from svmtk_bridge.solvers.svmlight import building
from tests.faults.commands import FORMATS, invoke
from tests.faults.test_outputs import listing, room_for
from tests.release.frozen import FROZEN

LABEL = [
    "label",
    FROZEN / "events/model",
    FORMATS / "timeml/sample/conllu/bank.conllu",
    FORMATS / "timeml/sample/conllu/fire.conllu",
]


@pytest.mark.parametrize(
    "words",
    [["export", FROZEN / "relations/model"], [*LABEL, "--to", "timeml"], [*LABEL, "--to", "brat"]],
    ids=["export", "timeml", "brat"],
)
def test_room_for_all_but_the_largest_file(words):
    words = [*map(str, words), "-o", "out"]
    assert invoke(words).exit_code == 0
    largest = max(map(len, listing().values()))
    for path in listing():
        path.write_text("earlier")
    before = listing()
    with room_for(largest - 1):
        result = invoke(words)
    assert (result.exit_code, listing()) == (1, before)
    assert result.stderr.splitlines()[-1].startswith("Error: out")

    shutil.rmtree("out")
    with room_for(largest - 1):
        assert invoke(words).exit_code == 1
    assert not list(Path().iterdir())


def test_build_svmlight_replaces_both_programs_or_neither(monkeypatch):
    monkeypatch.setattr(building, "read_sources", lambda source: {"svm_learn": b"new"})
    monkeypatch.setattr(building, "_compile", lambda compiler, folder: None)
    monkeypatch.setattr(building, "has_plugin", lambda program: True)
    Path("bin").mkdir()
    for name in ("svm_learn", "svm_classify"):
        Path("bin", name).write_text("earlier")
    before = listing()
    with pytest.raises(FileNotFoundError, match="svm_classify"):
        building.build_svmlight(".", ".")
    assert listing() == before
