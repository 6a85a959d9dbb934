import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from svmtk_bridge.cli import main

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared():
    """The folder of corpora and golden files, which is not part of the repository."""
    folder = Path(os.environ.get("SVMTK_SHARED", ROOT.parent / "shared"))
    if not folder.is_dir():
        pytest.skip("needs the shared corpora and golden files; set SVMTK_SHARED")
    return folder


@pytest.fixture(scope="session")
def formats():
    return ROOT / "formats"


@pytest.fixture(scope="session")
def run():
    """Run `svmtk-bridge ARGUMENTS` in this process and check its status."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
