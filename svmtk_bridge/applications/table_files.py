"""Results as CSV or TSV files."""

from collections.abc import Iterable

from svmtk_bridge.errors import InputError
from svmtk_bridge.files import StrPath, plain_name, write_text
from svmtk_bridge.quoting import row_writer

_DELIMITERS = {".csv": ",", ".tsv": "\t", "": ","}


def delimiter_of(path: StrPath) -> str:
    """Commands call it before their work too, so that a wrong name is refused at once."""
    suffix = plain_name(path).suffix.lower()
    if suffix not in _DELIMITERS:
        raise InputError(f"{path}: the result is a table; name a .csv or .tsv file")
    return _DELIMITERS[suffix]


def write_table(path: StrPath, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    with write_text(path) as stream:
        write_row = row_writer(stream, delimiter_of(path))
        write_row(header)
        for row in rows:
            write_row(row)
