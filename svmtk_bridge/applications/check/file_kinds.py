"""Which kind of file this is, and so which check it gets."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from svmtk_bridge.applications.check.example_files import check_examples
from svmtk_bridge.applications.check.models import check_model
from svmtk_bridge.applications.check.report import CheckReport
from svmtk_bridge.applications.check.treebanks import check_conllu
from svmtk_bridge.corpora.listing import CONLLU_SUFFIXES, has_suffix
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Choice, formats
from svmtk_bridge.files import StrPath, read_lines
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.models.formats import format_of, native

_EXAMPLE = re.compile(
    r"[^<{\[].*\|(BT|ET|STD)\||\S+(\s+\w+:[-+.,\deE]+)+\s*($|[#|])|[-+][\d.]+\s|[-+\d.]+\s*($|#)"
)
_CONLLU_ROW = re.compile(r"\d[-.\d]*((\t[^\t]*){5}\t|(\s+\S+){5}\s+)(\d+|_)(\s|$)")
_LINES_TO_JUDGE_BY = 20
_CHARACTERS_TO_JUDGE_BY = 100_000


def check(
    path: StrPath,
    kernel: str | None = None,
    encoding: str = "utf-8",
    *,
    representations: Sequence[str] = (),
) -> CheckReport:
    """Read an example, model or CoNLL-U file to its end, and collect its problems.

    Parameters
    ----------
    path : the file.
    kernel : a specification to try on each example.
    encoding : that of the file.
    representations : of KeLP's file, the trees and vectors to check.
    """
    wanted = None if kernel is None else Kernel(kernel, threads=1)
    report = CheckReport(str(path))
    with report.catching():
        if not Path(path).exists():
            raise InputError(f"{path}: there is no such file")
        if not Path(path).is_file():
            raise InputError(f"{path}: is not a regular file; check needs one, to read it twice")
        start = [native.MAGIC] if native.is_model(path) else _first_lines(path, encoding)
        model_format = format_of(start[0])
        if model_format:
            report.kind = model_format.title
            check_model(path, encoding, report)
        elif _is_conllu(path, start):
            check_conllu(path, encoding, report)
        else:
            choice = Choice(representations, every=True)
            check_examples(path, encoding, _example_format(path, start), choice, wanted, report)
    return report


def _first_lines(path: StrPath, encoding: str) -> list[str]:
    """Those that are neither blank nor comments, as far as they can be read."""
    lines = (line.strip()[:_CHARACTERS_TO_JUDGE_BY] for _, line in read_lines(path, encoding))
    found: list[str] = []
    try:
        for line in islice((x for x in lines if x[:1] not in ("", "#")), _LINES_TO_JUDGE_BY):
            found.append(line)
    except InputError:
        if not found:
            raise
    if not found:
        raise InputError(f"{path}: the file holds no examples, no model and no sentences")
    return found


def _example_format(path: StrPath, start: list[str]) -> formats.Format:
    found = formats.format_of(path, start[0])
    if found is formats.SVMLIGHT and not any(map(_EXAMPLE.match, start)):
        raise InputError(
            f"{path}: is not an example, model or CoNLL-U file (it begins {start[0][:40]!r}); "
            f"a corpus is checked by convert"
        )
    return found


def _is_conllu(path: StrPath, start: list[str]) -> bool:
    examples = sum(bool(_EXAMPLE.match(line)) for line in start)
    rows = sum(bool(_CONLLU_ROW.match(line)) and not _EXAMPLE.match(line) for line in start)
    return rows > examples or (has_suffix(path, *CONLLU_SUFFIXES) and not examples)
