"""Tree kernels for SVM-light and Python.

The names in ``__all__`` are the public interface. Each is imported when first used, so that the
command line starts without scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from svmtk_bridge.errors import InputError as InputError
    from svmtk_bridge.evaluation import evaluate as evaluate
    from svmtk_bridge.examples import Example as Example
    from svmtk_bridge.examples import ExampleFile as ExampleFile
    from svmtk_bridge.examples import read_examples as read_examples
    from svmtk_bridge.examples import write_examples as write_examples
    from svmtk_bridge.kernels import Kernel as Kernel
    from svmtk_bridge.learning import Model as Model
    from svmtk_bridge.learning import train as train
    from svmtk_bridge.learning.estimators import TreeKernelSVC as TreeKernelSVC
    from svmtk_bridge.learning.estimators import TreeKernelSVR as TreeKernelSVR

__version__ = "0.1.0"

_HOMES = {
    "InputError": "errors",
    "Example": "examples",
    "ExampleFile": "examples",
    "read_examples": "examples",
    "write_examples": "examples",
    "Kernel": "kernels",
    "train": "learning",
    "Model": "learning",
    "evaluate": "evaluation",
    "TreeKernelSVC": "learning.estimators",
    "TreeKernelSVR": "learning.estimators",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
