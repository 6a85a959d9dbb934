"""How every command ends when something goes wrong: one message and a non-zero status."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

import click

from svmtk_bridge.errors import InputError, ToolError


def _unwind(number: int, frame: FrameType | None) -> None:
    raise SystemExit(128 + number)


@contextmanager
def reported() -> Iterator[None]:
    """Turn expected errors into click's, and let `kill` run the clean-up that Ctrl-C does."""
    earlier = signal.signal(signal.SIGTERM, _unwind)
    try:
        yield
    except (InputError, ToolError) as error:
        raise click.ClickException(str(error)) from error
    except BrokenPipeError:
        raise
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise click.ClickException(f"{place}{error.strerror or error}") from error
    except MemoryError as error:
        raise click.ClickException(str(error) or "out of memory") from error
    finally:
        signal.signal(signal.SIGTERM, earlier)
