"""A model file is refused with an InputError, or gives finite values that survive being saved.

One harness serves our models, SVM-light's and SVM-light-TK's, which their first line tells apart.
"""

import errno
import hashlib
from pathlib import Path

import numpy as np

from svmtk_bridge import Example, InputError
from svmtk_bridge.models.model import Model

SEEDS = sorted((Path(__file__).parent / "seeds").glob("*.model"))
EXAMPLES = [
    Example(("(NP (D a)(N dog))", "(N dog)"), ("1:1 3:2", "2:1")),
    Example(("(NP (D a)(N cat))",), ("2:0.5",)),
]


def sealed(data: bytes) -> bytes:
    """Our checksum would stop every mutation at the door, so `sha256 ?` stands for a right one."""
    body, mark, rest = data.partition(b"sha256 ?")
    lines = b"".join(line.strip() + b"\n" for line in body.splitlines() if line.strip())
    return body + (f"sha256 {hashlib.sha256(lines).hexdigest()}".encode() if mark else b"") + rest


def _values(model: Model, examples: list[Example]) -> np.ndarray:
    values = model.decision_function(examples)
    assert np.isfinite(values).all()
    return values


def _check_model(path: Path) -> None:
    model = Model.load(path, threads=1)
    values = _values(model, EXAMPLES)
    assert len(model.predict(EXAMPLES)) == len(EXAMPLES)
    if model.built_in:
        return
    model.save(path)
    try:
        again = Model.load(path, threads=1)
    except InputError as error:
        raise AssertionError("a saved model is refused") from error
    assert (again.classes, again.support) == (model.classes, list(model.support))
    assert np.array_equal(_values(again, EXAMPLES), values)


def check(data: bytes) -> bool:
    """Whether the model is accepted. Uses files in the current folder, and only there."""
    Path("spec").write_text("sst:l=0.5 + rbf\n", encoding="utf-8")
    path = Path("model")
    path.write_bytes(sealed(data.replace(b"/", b"_")))
    try:
        _check_model(path)
    except InputError as error:
        assert str(error)
        return False
    except OSError as error:  # which the commands report; `-u @FILE` can name any file
        assert error.errno == errno.ENAMETOOLONG
        return False
    return True
