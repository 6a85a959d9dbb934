"""What counts against a memory budget before a solver gets any of it."""

from collections.abc import Sequence

from svmtk_bridge.examples import Example
from svmtk_bridge.kernels import Prepared

GIGABYTE = 10**9
DEFAULT_MEMORY_GB = 4.0

INTERPRETER_BYTES = 200 * 10**6  # Python with NumPy, SciPy and scikit-learn.
_BYTES_PER_EXAMPLE = 700  # The Python objects, without their text.


def bytes_of(examples: Sequence[Example]) -> int:
    texts = (text for each in examples for text in (*each.trees, *each.vectors, each.comment))
    return _BYTES_PER_EXAMPLE * len(examples) + sum(map(str.__sizeof__, texts))


def left_for_host(memory_gb: float, examples: Sequence[Example], prepared: Prepared) -> float:
    """The budget of `svm_learn`, beside which this process waits with its own copies."""
    return memory_gb - (INTERPRETER_BYTES + bytes_of(examples) + 2 * prepared.nbytes) / GIGABYTE
