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


def changed(name, old, new):
    assert old.encode() in SEEDS[name]
    return SEEDS[name].replace(old.encode(), new.encode(), 1)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("own", "Zo", "\\ud800"),
        ("own", '"c": 1.0', '"c": NaN'),
        ("own", '"task": "tokens"', '"task": 1e999'),
        ("plugin", "0.5 1:1 #|BT| (N dog)", "1.7e308 1:1 #|BT| (NP (D a)(N dog))"),
        ("plugin", "sst:l=1", "sst:l=1 5"),
        ("plugin", "0.25 #", "0_25 #"),
        ("plugin-file", "@spec", "@" + "long" * 100),
        ("tk-rer", "\n1#", f"\n{'1' * 5000}#"),
    ],
    ids=lambda text: text[:20],
)
def test_finding_is_refused(name, old, new):
    assert not model.check(changed(name, old, new))


def test_a_long_whole_number_is_the_same_after_saving():
    assert model.check(changed("own", '"target": 1,', f'"target": {10**30},'))
