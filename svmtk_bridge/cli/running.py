"""What the commands that train and classify do around their work."""

import atexit
import gc
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from svmtk_bridge.cli import console

_ALLOCATIONS_PER_COLLECTION = 200_000


@contextmanager
def running() -> Iterator[None]:
    """Print each warning as one line, and keep the cycle collector from walking what lasts.

    Examples and scikit-learn's modules live until the end. Walking them, as they are made and
    again at exit, takes a sixth of a small training run.
    """
    thresholds = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", UserWarning)
            warnings.showwarning = lambda message, *_: console.note(message)
            yield
    finally:
        gc.set_threshold(*thresholds)
