import ast
import re
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import svmtk_bridge
from svmtk_bridge.cli import main, tk
from svmtk_bridge.cli.flags import flag
from svmtk_bridge.cli.session import session
from svmtk_bridge.errors import InputError, parameter


@pytest.mark.parametrize(
    ("arguments", "in_python", "in_the_shell"),
    [
        (["only"], "`only`", "--only"),
        (["skip_bad", True], "`skip_bad=True`", "--skip-bad"),
        (["directed", False], "`directed=False`", "--undirected"),
        (["format", "brat"], "`format='brat'`", "--from brat"),
        (["number", 0], "`number=0`", "--example 0"),
    ],
)
def test_each_user_reads_what_they_would_write(arguments, in_python, in_the_shell):
    @click.command()
    @click.option("-n", "--example", "number")
    def command(number):
        with session():
            raise InputError(f"found '`only`'; use {parameter(*arguments)}")

    assert CliRunner().invoke(command).output == f"Error: found '`only`'; use {in_the_shell}\n"
    assert parameter(*arguments) == in_python


def library_nodes():
    package = Path(svmtk_bridge.__file__).parent
    for path in sorted(set(package.rglob("*.py")) - set(package.glob("cli/*.py"))):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            yield f"{path.relative_to(package)}:{getattr(node, 'lineno', 0)}", node


def our_flags():
    commands = [main.get_command(None, name) for name in main.list_commands(None)]
    options = [option for each in (*commands, tk.learn, tk.classify) for option in each.params]
    return {name for option in options for name in (*option.opts, *option.secondary_opts)}


def test_no_library_string_names_a_flag_except_in_a_whole_command():
    flags, exempt, found = our_flags(), set(), []
    for place, node in library_nodes():
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring or isinstance(node, ast.JoinedStr):
            exempt.update(ast.iter_child_nodes(node))
        if isinstance(node, ast.Constant | ast.JoinedStr) and node not in exempt:
            prose = re.sub(
                r"(svmtk-bridge [a-z]+|svmtk-learn|svmtk-classify) [^;]*", "", ast.unparse(node)
            )
            found += [
                f"{place}: {name}" for name in re.findall(r"--[a-z-]+", prose) if name in flags
            ]
    assert found == []


def test_every_parameter_that_a_message_names_has_a_flag():
    flags, named = our_flags(), {}
    for place, node in library_nodes():
        match node:
            case ast.Call(ast.Name("parameter"), [ast.Constant(name), *rest]):
                value = False if rest and ast.unparse(rest[0]) == "False" else None
                named[flag(name, value)] = place
    assert "--skip-bad" in named
    assert {name: place for name, place in named.items() if name not in flags} == {}
