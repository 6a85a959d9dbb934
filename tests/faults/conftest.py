import shutil
from contextlib import chdir

import pytest

from tests.faults.commands import COMMANDS, outcome, write_inputs


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test runs in its own folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def clean_inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    with chdir(folder):
        write_inputs()
    return folder


@pytest.fixture(scope="session")
def clean_outcomes(clean_inputs):
    with chdir(clean_inputs):
        return {command: outcome(command.split()) for command in COMMANDS}


@pytest.fixture
def inputs(clean_inputs, folder):
    """Copies of the commands' inputs, in the test's folder."""
    shutil.copytree(clean_inputs, folder, dirs_exist_ok=True)
    return sorted(folder.iterdir())
