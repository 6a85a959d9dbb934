"""A folder for each class, and in it a file for each text, whatever the file's extension."""

import warnings
from collections.abc import Iterator
from pathlib import Path

from svmtk_bridge.corpora.document import Row
from svmtk_bridge.corpora.formats.ptb import text_or_tree_document
from svmtk_bridge.corpora.listing import as_name, nothing_in, visible_files
from svmtk_bridge.corpora.rows import bad_row, empty_row, lost_row
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Standoff
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import read_text

_SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__"}
"""Files and folders that Windows, macOS and Python add unasked."""


def list_files(source: Source) -> list[tuple[Path, str]]:
    """Each file with its name, which is its path below the input. The first folder is the class."""
    inputs = [Path(path) for path in source.inputs]
    names: dict[Path, Path] = {}
    for path in inputs:
        names |= _relative_paths(path)
    if not names:
        raise nothing_in(inputs)

    loose = [file for file, name in names.items() if len(name.parts) == 1]
    if len(loose) == len(names):
        # Several folders with nothing but files are the classes themselves, as in `data/*`.
        if sum(path.is_dir() for path in inputs) > 1:
            names = {file: file.absolute().parent.name / name for file, name in names.items()}
    elif loose and not source.streamed:
        warnings.warn(
            f"files that are in no class's folder are left out: {len(loose):,}, such as {loose[0]}",
            stacklevel=2,
        )
        for file in loose:
            del names[file]
    return [(file, as_name(name.as_posix())) for file, name in names.items()]


def _relative_paths(path: Path) -> dict[Path, Path]:
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder")
    if not path.is_dir():
        return {path: Path(path.name)}
    paths = {}
    for file in visible_files(path):
        relative = file.relative_to(path)
        if _SYSTEM_NAMES.isdisjoint(part.casefold() for part in relative.parts):
            paths[file] = relative
    return paths


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    """One row, whose text is the whole file, with its line ends as they are."""
    label = ""
    if "/" in name and not source.streamed:
        label = name.partition("/")[0]
    row = Row(header=("file",), cells=(name,), label=label)
    try:
        text = read_text(path, source.encoding, keep_line_ends=True)
    except InputError:
        if not source.skip_bad:
            raise
        yield bad_row(name, row, str(path), "the file cannot be read as text", source)
        return
    if text.strip():
        yield text_or_tree_document(name, row, str(path), [text], source)
    elif source.streamed:
        yield empty_row(name, row, str(path))
    else:
        yield lost_row(name, row, str(path), "the file is empty")
