"""Tables of vectors, written from the format's description, and examples prepared with them."""

import struct
import zlib

import numpy as np

from svmtk_bridge import native
from svmtk_bridge.kernels import Prepared, as_example


def block(ids, values, dtype="<f2", note=b"", version=1):
    values = np.asarray(values, dtype)
    header = struct.pack("<5I", version, values.itemsize, *values.shape[::-1], len(note))
    data = b"svmtkvec" + header + note + np.asarray(ids, "<u8").tobytes() + values.tobytes()
    return data + struct.pack("<I", zlib.crc32(data))


def word_space(vectors):
    return block(native.name_ids(list(vectors)), list(vectors.values()), "<f4")


def prepare(spec, items, data, threads=1):
    kernel = native.create_kernel(spec)
    table = None if data is None else native.create_table(data, "t.vectors")
    parts = [(example.trees, example.vectors) for example in map(as_example, items)]
    addresses, owner = native.create_examples(kernel, parts, threads, str, [table] * len(parts))
    return Prepared(spec, threads, kernel, addresses, (owner,))


def gram(spec, items, data, dtype=np.float64, threads=1):
    prepared = prepare(spec, items, data, threads)
    return prepared.columns().rows(prepared, dtype)
