"""What surrounds the work of every command: its notes, and one message if it fails."""

import atexit
import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import FrameType

import click

from svmtk_bridge.cli import console
from svmtk_bridge.cli.flags import flag
from svmtk_bridge.errors import InputError, ToolError, spelling_parameters

_ALLOCATIONS_PER_COLLECTION = 200_000
_BLAS_PATIENCE = "20"
"""OpenBLAS's idle threads spin for 2 to this power of cycles. By default, importing NumPy takes a
core for a tenth of a second."""


class Command(click.Command):
    """A program whose `--help` and `--version`, which print before any session, fail as plainly."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _plain_errors():
            return super().parse_args(ctx, args)


@contextmanager
def session() -> Iterator[None]:
    """Messages name flags, a warning is one line, and an expected error has no traceback."""
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", _BLAS_PATIENCE)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with (
        _signals_unwind(),
        _few_collections(),
        spelling_parameters(flag),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("always", UserWarning)
        warnings.simplefilter("ignore", DeprecationWarning)
        note_once = cache(console.note)
        warnings.showwarning = lambda message, *_: note_once(str(message))
        with _plain_errors():
            yield


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (InputError, ToolError, OSError, UnicodeEncodeError, MemoryError, ImportError) as error:
        _drop_unwritable_output()
        raise click.ClickException(console.harmless(_message(error))) from error


def _drop_unwritable_output() -> None:
    """Python would try again at exit to write what a full disk refused, and print that error."""
    try:
        if sys.stdout is not None and not sys.stdout.closed:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _message(error: Exception) -> str:
    match error:
        case OSError(filename=name, strerror=cause):
            return f"{name}: {cause or error}" if name else str(cause or error)
        case UnicodeEncodeError(object=text, start=start, end=end, encoding=encoding):
            found = text[max(0, start - 20) : end + 20]
            return f"cannot write {found!r} as {encoding}; use a UTF-8 locale and UTF-8 file names"
        case MemoryError():
            return str(error) or "out of memory"
        case ImportError():
            cause = str(error).strip().rpartition("\n")[2]
            return f"cannot load a library ({cause}); is memory short, or the installation damaged?"
    return str(error)


@contextmanager
def _signals_unwind() -> Iterator[None]:
    """Clean up after `kill` or a hang-up as after Ctrl-C."""

    def unwind(number: int, frame: FrameType | None) -> None:
        raise SystemExit(128 + number)

    endings = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) != signal.SIG_IGN]
    earlier = {number: signal.signal(number, unwind) for number in endings}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


@contextmanager
def _few_collections() -> Iterator[None]:
    """Keep the cycle collector from walking what lasts.

    Examples and imported modules live until the end. Walking them, as they are made and again at
    exit, takes a sixth of a small training run.
    """
    thresholds = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()


@contextmanager
def no_collections() -> Iterator[None]:
    """For a part of a session that makes millions of lasting objects, and no cycles."""
    gc.disable()
    try:
        yield
        gc.freeze()  # Not after an error, whose traceback is a cycle that holds all that was read.
    finally:
        gc.enable()
