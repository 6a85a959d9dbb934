"""Text in and out. Every reader and writer goes through here, so all treat files alike.

A reader's `encoding` is the user's choice. It is None for a file that is always UTF-8.
Any input may be gzipped, and an output is if its name ends in .gz.
"""

import gzip
import io
import os
import re
import shutil
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, BinaryIO, TextIO, cast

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
_inputs: ContextVar[set[tuple[int, int]] | None] = ContextVar("inputs", default=None)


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
            text = line.rstrip("\r\n")
            if len(text) > MAX_LINE_LENGTH:
                _require_text(text, path, number, encoding)
                raise InputError(
                    f"{path}:{number}: the line is longer than the limit of "
                    f"{MAX_LINE_LENGTH:,} characters"
                )
            if not text.isascii() or "\0" in text:
                _require_text(text, path, number, encoding)
                text = text.lstrip(_BYTE_ORDER_MARK)
            yield number, text + "\n" if keep_line_ends and line[-1] in "\r\n" else text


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
def keeping_inputs() -> Iterator[None]:
    """Inside the block, no file that was read can be replaced, under any of its names."""
    inputs = _inputs.get()
    token = _inputs.set(set() if inputs is None else inputs)
    try:
        yield
    finally:
        _inputs.reset(token)


@contextmanager
def never_reading(output: StrPath) -> Iterator[None]:
    """As `keeping_inputs`, and reading `output` is an error at once, before any work is lost."""
    token = _outputs.set((*_outputs.get(), Path(output)))
    try:
        with keeping_inputs():
            yield
    finally:
        _outputs.reset(token)


def require_not_output(path: StrPath) -> None:
    """Declare `path` an input. That is an error if it is an output, or becomes one later."""
    inputs = _inputs.get()
    if inputs is None:
        return
    identity = _identity(path)
    if identity is None:
        return
    inputs.add(identity)
    for output in _outputs.get():
        if _identity(output) == identity:
            raise _also_an_input(output)


def _identity(path: StrPath) -> tuple[int, int] | None:
    """What all names of one regular file share. It is None for anything else."""
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return status.st_dev, status.st_ino


def _also_an_input(output: Path) -> InputError:
    return InputError(f"{output}: this file is also an input; name another file to write")


def is_stream(path: StrPath) -> bool:
    """Whether this is a device or a pipe, such as /dev/stdout, which cannot be replaced."""
    path = Path(path)
    if _DESCRIPTOR.fullmatch(str(path)):
        return True
    return path.exists() and not path.is_file() and not path.is_dir()


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A scratch path that takes the place of `path` when the block ends without an error.

    A device or a pipe is written directly.
    """
    if is_stream(path):
        yield Path(path)
        return
    with replacing_together([path]) as (scratch,):
        yield scratch


@contextmanager
def replacing_together(paths: Sequence[StrPath]) -> Iterator[list[Path]]:
    """A scratch path for each of `paths`. When the block ends, all take their places or none does.

    An `OSError` about a scratch file is given its output's name, and one without a name the first.
    """
    outputs = [Path(path) for path in paths]
    for output in outputs:
        _require_replaceable(output)
        if not _real(output).parent.is_dir():
            raise InputError(f"{output}: cannot be written, because its folder does not exist")
    output_of = {_hidden_beside(_real(output)): output for output in outputs}
    try:
        for scratch in output_of:
            scratch.touch()
        yield list(output_of)
        _move_together({output: scratch for scratch, output in output_of.items()})
    except OSError as error:
        failed = outputs[0] if error.filename is None else output_of.get(Path(str(error.filename)))
        if failed is None:
            raise
        raise _about(failed, error) from error
    finally:
        for scratch in output_of:
            scratch.unlink(missing_ok=True)


def _move_together(sources: Mapping[Path, Path]) -> None:
    """Move each source to the output that is its key. A failure or Ctrl-C undoes the moves."""
    for output, source in sources.items():
        _require_replaceable(output)
        if output.exists():
            shutil.copymode(output, source)
    if not sources:
        return
    # The last move decides. Until it is made, the files that the others replace are kept aside.
    *others, last = sources
    kept = {output: _hidden_beside(_real(output)) for output in others}
    output = last
    try:
        for output in others:
            if output.exists():
                _real(output).replace(kept[output])
            shutil.move(sources[output], _real(output))
        output = last
        shutil.move(sources[last], _real(last))
    except OSError as error:
        raise _about(output, error) from error
    finally:
        is_done = not sources[last].exists()
        for output, earlier in kept.items():
            if is_done:
                earlier.unlink(missing_ok=True)
            elif earlier.exists():
                earlier.replace(_real(output))
            elif not sources[output].exists():
                _real(output).unlink(missing_ok=True)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _hidden_beside(path: Path) -> Path:
    return path.with_name(f".svmtk-{os.urandom(6).hex()}{path.suffix[:20]}")


def _about(path: StrPath, error: OSError) -> OSError:
    """The same error, as one about this file."""
    return OSError(error.errno, error.strerror or str(error), os.fspath(path))


def _require_replaceable(path: Path) -> None:
    if str(path) == "-":
        raise InputError("to write to standard output, name /dev/stdout in place of -")
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a file to write")
    if path.is_file() and not os.access(path, os.W_OK):
        raise InputError(f"{path}: is write-protected; name another file to write")
    if _identity(path) in (_inputs.get() or ()):
        raise _also_an_input(path)


@contextmanager
def replacing_files(folder: StrPath, stale: Iterable[Path] = ()) -> Iterator[Path]:
    """A scratch folder, whose files move into `folder` when the block ends without an error.

    Only then is `folder` made, and are the `stale` files removed that no new one has replaced.
    """
    import tempfile  # Slow to import.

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
            raise _about(folder / place.relative_to(scratch), error) from error
        moves = {folder / p.relative_to(scratch): p for p in scratch.rglob("*") if p.is_file()}
        obsolete = set(stale) - set(moves)
        for target in moves:
            _nearest_folder(target.parent)
            _require_replaceable(target)
        folder.mkdir(parents=True, exist_ok=True)
        for target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
        _move_together(moves)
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
    with replacing(path) as scratch, text_output(scratch, path) as stream:
        yield stream


class _NamedFile(io.FileIO):
    """A file whose errors name it. Python's own do so only when the file cannot be opened."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            raise _about(str(self.name), error) from error


def binary_output(scratch: Path) -> BinaryIO:
    """Open a path that `replacing` or `replacing_together` gave."""
    # Appending spares what the shell's >> put behind /dev/fd/1. A scratch file starts empty.
    return io.BufferedWriter(_NamedFile(scratch, "a"))


@contextmanager
def text_output(scratch: Path, output: StrPath) -> Iterator[TextIO]:
    """As `binary_output`, for UTF-8 text. It is gzipped if the name of `output` says so."""
    with binary_output(scratch) as file:
        content: Any = file
        if plain_name(output) != Path(output):
            content = gzip.GzipFile("", "wb", 6, file, mtime=0)
        with io.TextIOWrapper(content, "utf-8", newline="\n") as stream:
            yield stream
