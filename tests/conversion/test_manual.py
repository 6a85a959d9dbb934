import re

from tests.conftest import ROOT
from tests.manual import blocks


def test_the_python_on_the_events_page_prints_what_it_says(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    code = "".join(blocks("events.md", "python"))
    exec(code, {})
    promised = re.findall(r"^# (.*)", code, re.MULTILINE)
    assert capsys.readouterr().out.splitlines() == promised != []
