from dataclasses import FrozenInstanceError
from itertools import product

import pytest

from svmtk_bridge import Example, InputError
from svmtk_bridge.examples import format_line, parse_line
from tests.features import format_vector

TREE = "(NP (D a)(N dog))"


@pytest.mark.parametrize(
    ("example", "plugin", "tk"),
    [
        (
            Example((TREE,), ("3:1 17:1",), 1, "class=a"),
            f"+1 3:1 17:1 #|BT| {TREE} |ET| class=a",
            f"+1 |BT| {TREE} |ET| 3:1 17:1 |EV| class=a",
        ),
        (
            Example((TREE, ""), ("1:1", "2:0.5"), -1, qid=7, cost=0.5),
            f"-1 qid:7 cost:0.5 1:1 #|BT| {TREE} |BT|  |ET| |BV| 2:0.5 |EV|",
            f"-1 qid:7 cost:0.5 |BT| {TREE} |BT|  |ET| 1:1 |BV| 2:0.5 |EV|",
        ),
        (Example((TREE,), (), 0.25), f"+0.25 #|BT| {TREE} |ET|", f"+0.25 |BT| {TREE} |ET|"),
        (Example((), ("",)), "0 #|EV|", "0 |EV|"),
        (Example((), ("1:1",), 2), "+2 1:1", "+2 1:1 |EV|"),
    ],
)
def test_both_dialects(example, plugin, tk):
    assert (format_line(example, "plugin"), format_line(example, "tk")) == (plugin, tk)
    assert parse_line(plugin) == parse_line(tk) == example


@pytest.mark.parametrize("dialect", ["plugin", "tk"])
def test_every_shape_comes_back(dialect):
    forests = [(), ("",), ("(# #)",), ("", TREE)]
    vectors = [(), ("",), ("1:1",), ("", ""), ("", "2:1"), ("1:1", "")]
    for trees, features, comment in product(forests, vectors, ["", "a=1 # b"]):
        if dialect == "plugin" or features or not comment:
            example = Example(trees, features, 1 / 3, comment)
            assert parse_line(format_line(example, dialect)) == example


def test_a_tree_over_several_lines_is_written_on_one():
    assert format_line(Example(("(a\r\n b)",), target=1), "tk") == "+1 |BT| (a b) |ET|"


@pytest.mark.parametrize(
    "example",
    [Example(("(a |ET|)",)), Example(comment="|BT| (a) |ET|"), Example(vectors=("1:1 #2:1",))],
)
def test_text_that_would_move_a_boundary_is_refused(example):
    with pytest.raises(InputError, match="cannot"):
        format_line(example)


def test_a_vector_is_sorted_and_exact():
    assert (
        format_vector({10: 0.1 + 0.2, 9: 2.0, 11: 1e-20}) == "9:2 10:0.30000000000000004 11:1e-20"
    )


def test_one_string_is_not_taken_for_a_tuple_of_trees():
    with pytest.raises(TypeError, match="tuples"):
        Example(TREE)


def test_a_target_that_is_no_number_is_not_written():
    with pytest.raises(InputError, match="the target 'yes' is no number"):
        format_line(Example(trees=["(a b)"], target="yes"))


def test_a_parsed_line_is_an_ordinary_frozen_example():
    example = parse_line("+1 |BT| (a (b)) |ET|")
    assert {example} == {Example(trees=["(a (b))"], target=1)}
    with pytest.raises(FrozenInstanceError):
        example.target = -1
