"""conftest.py lets no test skip unseen in CI."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = """
import pytest
def test_shared(shared): pass
def test_package(): pytest.importorskip("no_such_package")
def test_processor(): pytest.skip("this processor lacks avx512")
"""


@pytest.mark.parametrize(
    ("ci", "shared_folder", "summary"),
    [
        ("", "absent", "4 skipped"),
        ("true", "absent", "1 failed, 2 skipped, 1 error"),
        ("true", ".", "1 failed, 1 passed, 1 skipped, 1 error"),
    ],
)
def test_what_may_skip(tmp_path, ci, shared_folder, summary):
    (tmp_path / "conftest.py").write_bytes(Path(__file__).with_name("conftest.py").read_bytes())
    (tmp_path / "test_some.py").write_text(TESTS)
    (tmp_path / "test_whole.py").write_text("import pytest; pytest.importorskip('no_such_package')")
    settings = {"CI": ci, "SVMTK_SHARED": shared_folder, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--continue-on-collection-errors"],
        cwd=tmp_path,
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    assert result.stdout.splitlines()[-1].startswith(summary), result.stdout
