"""Text in and out. Every reader and writer goes through here, so all treat files alike."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from svmtk_bridge.errors import InputError

StrPath = str | os.PathLike[str]

MAX_LINE_LENGTH = 16_000_000
_BYTE_ORDER_MARK = "\ufeff"
_NAME_THE_ENCODING = "name the file's encoding with --encoding (such as latin-1 or utf-16)"


@contextmanager
def _decoding(path: StrPath, encoding: str, newline: str | None) -> Iterator[TextIO]:
    try:
        stream = Path(path).open(encoding=encoding, newline=newline)  # noqa: SIM115
    except LookupError as error:
        raise InputError(f"unknown encoding {encoding!r}; {_NAME_THE_ENCODING}") from error
    with stream:
        try:
            yield stream
        except UnicodeError as error:
            raise InputError(
                f"{_undecodable_place(path, encoding)}: not {encoding} text; {_NAME_THE_ENCODING}"
            ) from error


def _undecodable_place(path: StrPath, encoding: str) -> str:
    if Path(path).is_file():
        try:
            Path(path).read_bytes().decode(encoding)
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            return f"{path}:{line}"
    return str(path)


def _refuse_nul(text: str, path: StrPath, first_line: int) -> None:
    if "\0" in text:
        line = first_line + text.count("\n", 0, text.index("\0"))
        raise InputError(
            f"{path}:{line}: found a NUL character; if this is text, {_NAME_THE_ENCODING}"
        )


def read_text(path: StrPath, encoding: str = "utf-8", *, keep_line_ends: bool = False) -> str:
    """A whole file without its byte-order mark. Line ends become LF unless they are kept."""
    with _decoding(path, encoding, "" if keep_line_ends else None) as stream:
        text = stream.read()
    _refuse_nul(text, path, 1)
    return text.removeprefix(_BYTE_ORDER_MARK)


def read_lines(path: StrPath, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Stream (number, line) without line ends, or the byte-order marks that `cat` carries along."""
    with _decoding(path, encoding, None) as stream:
        number = 0
        while line := stream.readline(MAX_LINE_LENGTH + 1):
            number += 1
            line = line.removesuffix("\n")
            if len(line) > MAX_LINE_LENGTH:
                raise InputError(
                    f"{path}:{number}: the line is longer than the limit of "
                    f"{MAX_LINE_LENGTH:,} characters"
                )
            _refuse_nul(line, path, number)
            yield number, line.lstrip(_BYTE_ORDER_MARK)


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A scratch path that takes the place of `path` when the block ends without an error.

    A device or a pipe, such as /dev/stdout, cannot be replaced and is written directly.
    """
    if Path(path).is_dir():
        raise InputError(f"{path}: is a folder; name a file to write")
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)
        return
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise InputError(f"{path}: cannot be written, because its folder does not exist")
    scratch = target.with_name(f".svmtk-{secrets.token_hex(6)}{target.suffix}")
    try:
        scratch.touch()
        yield scratch
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(scratch)):
            error.filename = str(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def write_text(path: StrPath) -> Iterator[TextIO]:
    """A UTF-8 stream whose content appears at `path` whole or not at all."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as stream:
        yield stream
