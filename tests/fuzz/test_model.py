"""The model harness on its seeds, and on what it has found."""

import pytest

from tests.fuzz import model

SEEDS = {path.stem: path.read_bytes() for path in model.SEEDS}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", SEEDS)
def test_seed_is_accepted_and_refused_without_its_last_line(name):
    assert model.check(SEEDS[name])
    lines = SEEDS[name].splitlines(keepends=True)
    for count in range(len(lines)):
        assert not model.check(b"".join(lines[:count]))
