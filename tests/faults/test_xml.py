"""XML never loads a DTD or an outside entity, in either format that uses it."""

import re
from pathlib import Path

import pytest

from tests.faults.commands import COMMANDS, invoke, outcome

ROOTS = {"bank.tml": "TimeML", "sample.apf.xml": "source_file"}
pytestmark = pytest.mark.parametrize("name", ROOTS)


def with_doctype(name, doctype, content=""):
    """Edit the file, and give the command that reads it. `other` would break any reading."""
    Path("other").write_text("<<< not XML")
    root = ROOTS[name]
    text = Path(name).read_text("utf-8")
    text = text[text.index(f"<{root}") :].replace(f"</{root}>", f"{content}</{root}>")
    doctype = doctype.replace("OTHER", Path("other").absolute().as_uri())
    Path(name).write_text(f"<!DOCTYPE {root} {doctype}>\n{text}", "utf-8")
    return next(command for command in COMMANDS if name in command)


@pytest.mark.parametrize(
    ("doctype", "content"),
    [
        ('SYSTEM "other"', ""),
        ('PUBLIC "-//X//Y" "OTHER"', ""),
        ('SYSTEM "missing.dtd"', ""),
        ("", '<i:include xmlns:i="http://www.w3.org/2001/XInclude" href="other"/>'),
    ],
)
def test_what_a_file_points_to_is_passed_over(inputs, clean_outcomes, name, doctype, content):
    command = with_doctype(name, doctype, content)
    assert outcome(command.split()) == clean_outcomes[command]


@pytest.mark.parametrize(
    "doctype",
    [
        '[<!ENTITY e SYSTEM "OTHER">]',
        '[<!ENTITY % p SYSTEM "other"> %p;]',
        '[<!ENTITY d "text"><!ENTITY e "&d;&d;">]',
        'SYSTEM "other"',
    ],
)
def test_entities_are_refused(inputs, name, doctype):
    result = invoke(with_doctype(name, doctype, "&e;").split())
    assert result.exit_code == 1
    assert re.search(rf"{name}:\d+: found the entity .* never loaded", result.stderr)
