"""Text in and out. Every reader and writer goes through here, so all treat files alike.

A reader's `encoding` is the user's choice. It is None for a file that is always UTF-8.
Any input may be gzipped, and an output is if its name ends in .gz.
"""

import gzip
import io
import os
import re
import secrets
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.quoting import printable

StrPath = str | os.PathLike[str]

STANDARD_OUTPUT = Path("/dev/stdout")
MAX_LINE_LENGTH = 16_000_000
MAX_TEXT_LENGTH = 200_000_000
"""Of a file that is read whole, as XML and JSON are."""
UNDECODED = re.compile("[\udc80-\udcff]")
"""What stands for a byte that is no text, in a line or in a file's name."""

_BYTE_ORDER_MARK = "\ufeff"
GZIP_MAGIC = b"\x1f\x8b"
_DESCRIPTOR = re.compile(r"/dev/std(out|err)|/(dev|proc/self)/fd/\d+")
_outputs: ContextVar[tuple[Path, ...]] = ContextVar("outputs", default=())


def plain_name(path: StrPath) -> Path:
    """The path without .gz, whose extension tells the format."""
    path = Path(path)
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


@contextmanager
def open_bytes(path: StrPath) -> Iterator[BinaryIO]:
    """The content of a file or a pipe, decompressed if it is gzipped."""
    require_not_output(path)
    with Path(path).open("rb") as stream:
        if not stream.peek(2).startswith(GZIP_MAGIC):
            yield stream
            return
        try:
            with gzip.open(stream) as content:
                yield cast(BinaryIO, content)
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise InputError(
                f"{path}: the gzip file is damaged or cut short ({error}); fetch or make it again"
            ) from error


def read_text(path: StrPath, encoding: str | None = None, *, keep_line_ends: bool = False) -> str:
    """A whole file without its byte-order mark. Line ends become LF unless they are kept."""
    with _decoding(path, encoding, "" if keep_line_ends else None) as stream:
        text = stream.read(MAX_TEXT_LENGTH + 1)
    _require_text(text, path, 1, encoding)
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(
            f"{path}: the file is longer than the limit of {MAX_TEXT_LENGTH:,} characters; "
            f"split it into several"
        )
    return text.removeprefix(_BYTE_ORDER_MARK)


def read_lines(
    path: StrPath,
    encoding: str | None = None,
    *,
    keep_line_ends: bool = False,
    unbroken: tuple[str, str] | None = None,
) -> Iterator[tuple[int, str]]:
    """Stream (number, line), less any byte-order mark that `cat` brought. A kept line end is LF.

    Between the two markers of `unbroken`, a lone CR is a space and not a line end.
    """
    with _decoding(path, encoding, "") as stream:
        number = 0
        while line := stream.readline(MAX_LINE_LENGTH + 2):
            number += 1
            if unbroken and line[-1] == "\r" and not line.lstrip(_BYTE_ORDER_MARK).startswith("#"):
                line = _continued(line, stream, *unbroken)
            end = "\n" if keep_line_ends and line[-1] in "\r\n" else ""
            line = line.rstrip("\r\n")
            _require_text(line, path, number, encoding)
            if len(line) > MAX_LINE_LENGTH:
                raise InputError(
                    f"{path}:{number}: the line is longer than the limit of "
                    f"{MAX_LINE_LENGTH:,} characters"
                )
            yield number, line.lstrip(_BYTE_ORDER_MARK) + end


def _continued(piece: str, stream: TextIO, opening: str, closing: str) -> str:
    pieces: list[str] = []
    length = 0
    while piece[-1:] == "\r" and length <= MAX_LINE_LENGTH:
        opened, closed = piece.rfind(opening), piece.rfind(closing)
        if opened < closed or (opened == closed and not pieces):
            break
        pieces.append(piece[:-1])
        length += len(piece)
        piece = stream.readline(MAX_LINE_LENGTH + 2)
    return " ".join([*pieces, piece])


@contextmanager
def _decoding(path: StrPath, encoding: str | None, newline: str | None) -> Iterator[TextIO]:
    """Bytes that do not decode come through as surrogates, so that their line can be named."""
    try:
        with (
            open_bytes(path) as content,
            io.TextIOWrapper(content, encoding or "utf-8", "surrogateescape", newline) as stream,
        ):
            yield stream
    except LookupError as error:
        raise InputError(f"unknown encoding {encoding!r}; {_advice(encoding)}") from error
    except UnicodeError as error:
        raise InputError(f"{path}: not {encoding} text; {_advice(encoding)}") from error


def _require_text(text: str, path: StrPath, first_line: int, encoding: str | None) -> None:
    if not text.isascii() and (byte := UNDECODED.search(text)):
        offset, problem = byte.start(), f"not {encoding or 'utf-8'} text;"
    elif "\0" in text:
        offset, problem = text.index("\0"), "found a NUL character; if this is text,"
    else:
        return
    line = first_line + text.count("\n", 0, offset)
    raise InputError(f"{path}:{line}: {problem} {_advice(encoding)}")


def _advice(encoding: str | None) -> str:
    if encoding is None:
        return f"save it as UTF-8 ({parameter('encoding')} does not apply to this file)"
    return f"name the file's encoding with {parameter('encoding')} (such as latin-1 or utf-16)"


@contextmanager
def never_reading(output: StrPath) -> Iterator[None]:
    """Inside the block, reading `output` is an error, by whatever name or folder it is reached."""
    token = _outputs.set((*_outputs.get(), Path(output)))
    try:
        yield
    finally:
        _outputs.reset(token)


def require_not_output(path: StrPath) -> None:
    for output in _outputs.get():
        if output.is_file() and output.samefile(path):
            raise InputError(f"{output}: this file is also an input; name another file to write")


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A scratch path that takes the place of `path` when the block ends without an error.

    A device or a pipe, such as /dev/stdout, cannot be replaced and is written directly.
    """
    path = Path(path)
    if str(path) == "-":
        raise InputError("to write to standard output, name /dev/stdout in place of -")
    _require_replaceable(path)
    if _DESCRIPTOR.fullmatch(str(path)) or (path.exists() and not path.is_file()):
        yield path
        return
    target = Path(os.path.realpath(path))
    if not target.parent.is_dir():
        raise InputError(f"{path}: cannot be written, because its folder does not exist")
    scratch = target.with_name(f".svmtk-{secrets.token_hex(6)}{target.suffix[:20]}")
    try:
        scratch.touch()
        yield scratch
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        if error.filename in (None, str(scratch)):
            raise OSError(error.errno, error.strerror or str(error), str(path)) from error
        raise
    finally:
        scratch.unlink(missing_ok=True)


def _require_replaceable(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a file to write")
    if path.is_file() and not os.access(path, os.W_OK):
        raise InputError(f"{path}: is write-protected; name another file to write")


@contextmanager
def replacing_files(folder: StrPath, stale: Iterable[Path] = ()) -> Iterator[Path]:
    """A scratch folder, whose files move into `folder` when the block ends without an error.

    Only then is `folder` made, and are the `stale` files removed that no new one has replaced.
    """
    folder = Path(folder)
    home = _nearest_folder(folder)
    if not os.access(home, os.W_OK):
        raise InputError(f"{home}: is write-protected; name another folder to write")
    with tempfile.TemporaryDirectory(prefix=".svmtk-", dir=home) as name:
        scratch = Path(name)
        try:
            yield scratch
        except OSError as error:
            place = Path(os.fsdecode(error.filename or name))
            if not place.is_relative_to(scratch):
                raise
            place = folder / place.relative_to(scratch)
            raise OSError(error.errno, error.strerror or str(error), str(place)) from error
        moves = {folder / p.relative_to(scratch): p for p in scratch.rglob("*") if p.is_file()}
        obsolete = set(stale) - set(moves)
        for target in moves:
            _nearest_folder(target.parent)
            _require_replaceable(target)
        folder.mkdir(parents=True, exist_ok=True)
        for target, file in moves.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.exists():
                shutil.copymode(target, file)
            shutil.move(file, os.path.realpath(target))
        for path in obsolete:
            path.unlink(missing_ok=True)


def _nearest_folder(path: Path) -> Path:
    nearest = next(place for place in (path, *path.parents) if place.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest}: is a file; name a folder to write into")
    return nearest


class _Terminal(io.TextIOWrapper):
    def write(self, text: str) -> int:
        return super().write(printable(text, keep="\n\t"))


@contextmanager
def write_text(path: StrPath) -> Iterator[TextIO]:
    """A UTF-8 stream whose content appears at `path` whole or not at all."""
    if Path(path) == STANDARD_OUTPUT and hasattr(sys.stdout, "buffer"):
        sys.stdout.flush()
        kind = _Terminal if sys.stdout.isatty() else io.TextIOWrapper
        borrowed = kind(sys.stdout.buffer, "utf-8", newline="\n")
        try:
            yield borrowed
        finally:
            borrowed.detach()
        return
    # Appending spares what the shell's >> put behind /dev/fd/1. A scratch file starts empty.
    with replacing(path) as scratch, scratch.open("ab") as file:
        plain = plain_name(path) == Path(path)
        content = file if plain else gzip.GzipFile("", "wb", 6, file, mtime=0)
        with io.TextIOWrapper(content, "utf-8", newline="\n") as stream:
            yield stream
