"""The options with which `show` and `explain` pick an example."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from svmtk_bridge.applications.draw.selection import matching
from svmtk_bridge.cli import console
from svmtk_bridge.examples import Example

_LISTED = 10


def _conditions(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    found: dict[str, str] = {}
    for value in values:
        key, equals, wanted = value.partition("=")
        if not equals:
            raise click.BadParameter(f"found {value!r}; write KEY=VALUE, such as text={value}")
        if found.setdefault(key, wanted) != wanted:
            raise click.BadParameter(f"{key} is given twice; for a pair, use text1 and text2")
    return found


number = click.option(
    "-n",
    "--example",
    "number",
    type=click.IntRange(min=1),
    metavar="N",
    help="The example's number, from 1, as predict gives it.  [default: the first that fits]",
)
where = click.option(
    "--where",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_conditions,
    help="Only examples with this text, class, doc, sent, token, arg1 or arg2. May be repeated.",
)


def chosen(
    examples: Sequence[Example], number: int | None, where: Mapping[str, str], path: Path
) -> Example:
    """The first example that fits. The user hears of the others."""
    first, *others = matching(examples, number, where, str(path))
    if others and where:
        listed = ", ".join(map(str, others[:_LISTED])) + (", ..." if others[_LISTED:] else "")
        console.note(f"this is example {first}. Others fit too (-n): {listed}")
    return examples[first - 1]
