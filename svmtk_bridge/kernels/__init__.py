"""Kernels on examples, computed by the C library."""

from svmtk_bridge.kernels.items import Item, as_example
from svmtk_bridge.kernels.kernel import Kernel, Shares
from svmtk_bridge.kernels.prepared import Columns, Prepared

__all__ = ["Columns", "Item", "Kernel", "Prepared", "Shares", "as_example"]
