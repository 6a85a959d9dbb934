"""How every command ends when something goes wrong: one message and a non-zero status."""

import io
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

import click

from svmtk_bridge.cli.console import harmless
from svmtk_bridge.cli.flags import flag
from svmtk_bridge.errors import InputError, ToolError, spelling_parameters


def _unwind(number: int, frame: FrameType | None) -> None:
    raise SystemExit(128 + number)


@contextmanager
def reported() -> Iterator[None]:
    """Turn expected errors into click's, and clean up after `kill` or a hang-up as after Ctrl-C."""
    endings = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) != signal.SIG_IGN]
    earlier = {number: signal.signal(number, _unwind) for number in endings}
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with spelling_parameters(flag):
            yield
    except (InputError, ToolError) as error:
        raise click.ClickException(harmless(error)) from error
    except BrokenPipeError:
        raise
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise click.ClickException(harmless(f"{place}{error.strerror or error}")) from error
    except UnicodeEncodeError as error:
        found = error.object[max(0, error.start - 20) : error.end + 20]
        raise click.ClickException(
            f"cannot write {found!r} as {error.encoding}; use a UTF-8 locale and UTF-8 file names"
        ) from error
    except MemoryError as error:
        raise click.ClickException(str(error) or "out of memory") from error
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
