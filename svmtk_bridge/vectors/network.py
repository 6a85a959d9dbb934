"""What runs an encoder's layers, whichever library does it."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from svmtk_bridge.errors import InputError
from svmtk_bridge.resources import usable_cores
from svmtk_bridge.vectors.encoder_files import EncoderFiles, Tensor

INT8, FLOAT32, BFLOAT16 = PRECISIONS = ("int8", "float32", "bfloat16")

Ids = NDArray[np.int64]
"""Windows by pieces. The windows are equally long, so that no padding can touch their values."""
AttentionSink = Callable[[Tensor], None]
"""Is given each layer's attention in turn: windows by heads by pieces by the pieces attended to."""


@dataclass(frozen=True)
class States:
    """Each is an array of windows by pieces by dimensions."""

    chosen: Tensor
    """Those of the chosen layer."""
    lower: Tensor
    """Those of the layer half as high."""
    last: Tensor
    """Those of the highest layer that was run: the last one, if a text's vector is wanted."""


class Network(Protocol):
    def run(self, ids: Ids, attend: AttentionSink) -> States:
        """If attention is wanted, `attend` gets that of each layer up to the chosen one."""


def cores() -> int:
    """The cores that we may use. Workers of Dask and joblib get their share in OMP_NUM_THREADS."""
    share = os.environ.get("OMP_NUM_THREADS", "")
    if share.isdecimal():
        return max(1, min(usable_cores(), int(share)))
    return usable_cores()


def not_finite(files: EncoderFiles) -> InputError:
    return InputError(f"the encoder {files.name} gives NaN or infinity; name another one")
