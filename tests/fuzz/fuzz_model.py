"""Runs the harness in model.py under Atheris. The last argument is the corpus folder."""

import contextlib
import random
import re
import shutil
import sys
import tempfile

import atheris

with atheris.instrument_imports(include=["svmtk_bridge"]):
    import model

_VALUE = re.compile(rb'"[^"\n]*"|\[[^\[\]\n]*\]|[\w.+*@-]+')
_OTHER_VALUES = (
    b'0 -1 2 3 4 6 11 12 13 0.5 1e-320 1e40 1e308 NaN null true "" "a" [] {} [[]] [1] ["("] '
    b"T V + * A R dtk uptk sigmoid"
).split()


def mutate(data: bytes, max_size: int, seed: int) -> bytes:
    """Mostly change one value, since few other changes get past a model's first lines."""
    rng = random.Random(seed)
    values = list(_VALUE.finditer(data))
    if not values or rng.random() < 0.2:
        return atheris.Mutate(data, max_size)
    old = rng.choice(values)
    new = rng.choice(_OTHER_VALUES) if rng.random() < 0.5 else atheris.Mutate(old[0], 200)
    return (data[: old.start()] + new + data[old.end() :])[:max_size]


for seed in model.SEEDS:
    shutil.copy(seed, sys.argv[-1])
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    atheris.Setup(sys.argv, model.check, custom_mutator=mutate)
    atheris.Fuzz()
