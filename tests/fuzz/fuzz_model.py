"""Runs the harness in model.py under Atheris. The last argument is the corpus folder."""

import contextlib
import shutil
import sys
import tempfile

import atheris

with atheris.instrument_imports(include=["svmtk_bridge"]):
    import model

for seed in model.SEEDS:
    shutil.copy(seed, sys.argv[-1])
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    atheris.Setup(sys.argv, model.check)
    atheris.Fuzz()
