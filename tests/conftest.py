import os
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner

from svmtk_bridge.cli import main

ROOT = Path(__file__).parent.parent
SHARED = Path(os.environ.get("SVMTK_SHARED", ROOT.parent / "shared"))
NO_SHARED = "needs the shared corpora and golden files; set SVMTK_SHARED"
BEYOND_CI = ("this processor lacks", "root may write any file", "set SVMTK_PEER", "SCIPY_ARRAY_API")
"""The reasons to skip that no installation can remove."""


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return refuse_skipping((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return refuse_skipping((yield))


def refuse_skipping(report):
    """In CI, a test that skips for want of a package, a program or a shared file fails."""
    if report.skipped and os.environ.get("CI") == "true" and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2]
        allowed = BEYOND_CI if SHARED.is_dir() else (*BEYOND_CI, NO_SHARED)
        if not any(words in reason for words in allowed):
            report.outcome, report.longrepr = "failed", f"CI must run this test. {reason}"
    return report


@pytest.fixture(scope="session", autouse=True)
def interruptible():
    """A shell's background job ignores Ctrl-C, and so would these tests and their programs."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """The folder of corpora and golden files, which is not part of the repository."""
    if not SHARED.is_dir():
        pytest.skip(NO_SHARED)
    return SHARED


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
