"""The commands on the pages of the formats run as they are written."""

import re
import shutil

import pytest

from svmtk_bridge.corpora import FORMATS


@pytest.mark.parametrize("name", ["examples", "pairs", "spans", *FORMATS])
def test_the_commands_of_a_formats_page(run, formats, tmp_path, monkeypatch, name):
    monkeypatch.chdir(shutil.copytree(formats / name, tmp_path / name))
    page = (formats / name / "README.md").read_text("utf-8")
    commands = re.findall(r"^    svmtk-bridge (.*)", page, re.MULTILINE)
    assert commands
    for command in commands:
        run(*command.split())
