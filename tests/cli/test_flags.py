import click
import pytest
from click.testing import CliRunner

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
