"""The files that release 0.1.0 wrote (see freeze.sh), and how today's output is held to them."""

import json
import re
from pathlib import Path

import pytest

FROZEN = Path(__file__).with_name("0.1.0")
CASES = ["events", "word-classes", "relations", "roles"]
SAME_MODEL = 1e-5
"""Decision values were summed in single precision, and some are written with six digits."""
RETRAINED = 0.01


def read(path):
    """JSON, JSON Lines, or a table with numbers as floats."""
    text = Path(path).read_text("utf-8")
    if Path(path).suffix == ".json":
        return json.loads(text)
    if Path(path).suffix == ".jsonl":
        return [json.loads(line) for line in text.splitlines()]
    number = re.compile(r"[-+]?\d+(\.\d*)?(e[-+]\d+)?")
    return [
        [float(cell) if number.fullmatch(cell) else cell for cell in line.split("\t")]
        for line in text.splitlines()
    ]


def assert_holds(found, frozen, tolerance=SAME_MODEL, place="top"):
    """All of `frozen` is in `found`. Objects may gain keys, and signatures name the version."""
    if isinstance(frozen, dict):
        for key in frozen:
            assert key in found, place
            if key != "signature":
                assert_holds(found[key], frozen[key], tolerance, f"{place}.{key}")
    elif isinstance(frozen, list):
        assert len(found) == len(frozen), place
        for index, pair in enumerate(zip(found, frozen, strict=True)):
            assert_holds(*pair, tolerance, f"{place}[{index}]")
    elif isinstance(frozen, float):
        assert found == pytest.approx(frozen, abs=tolerance), place
    else:
        assert found == frozen, place
