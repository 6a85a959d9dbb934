import re

from tests.conftest import ROOT


def test_the_python_on_the_events_page_prints_what_it_says(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs/events.md").read_text(encoding="utf-8")
    code = "".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    exec(code, {})
    promised = re.findall(r"^# (.*)", code, re.MULTILINE)
    assert capsys.readouterr().out.splitlines() == promised != []
