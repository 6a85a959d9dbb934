import random

import pytest

from svmtk_bridge import Example, native
from svmtk_bridge.examples import escape, format_info, format_line, parse_line, unescape

PIECES = [*"()#|;%= \t\n\r\0\x85\xa0\u2028\ufeffaé東", "|ET|", "%28", "-LRB-"]


def test_only_syntax_is_escaped():
    assert escape("(a b);#|%") == "%28a%20b%29%3B%23%7C%25"
    assert escape("Zoë's-東京=1:2") == "Zoë's-東京=1:2"


@pytest.mark.parametrize("dialect", ["plugin", "tk"])
def test_any_text_is_one_label_and_one_value(dialect):
    generator = random.Random(0)
    for _ in range(500):
        text = "".join(generator.choices(PIECES, k=generator.randint(1, 5)))
        example = Example((f"(w {escape(text)})",), ("",), 1, format_info({"text": text}))
        line = format_line(example, dialect)
        assert len(line.splitlines()) == 1
        back = parse_line(line)
        assert [unescape(label) for label, _ in native.tree_nodes(back.trees[0])] == ["w", text]
        assert back.info == {"text": text}
