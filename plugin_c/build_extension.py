"""The cffi extension `svmtk_bridge._svmtk`: the library, as its public header declares it."""

import re
from pathlib import Path

from cffi import FFI

_ROOT = Path("plugin_c")
_header = (_ROOT / "svmtk.h").read_text(encoding="utf-8")

builder = FFI()
builder.cdef(re.sub(r"(?m)^#(?!define \w+ \d).*$", "", _header))
builder.set_source(
    "svmtk_bridge._svmtk",
    '#include "svmtk.h"',
    sources=sorted(map(str, _ROOT.glob("src/*/*.c"))),
    depends=sorted(map(str, _ROOT.rglob("*.h"))),
    include_dirs=[str(_ROOT)],
    libraries=["m"],
    extra_compile_args=["-std=gnu11", "-O3", "-pthread", "-fvisibility=hidden", "-fno-wrapv"],
    extra_link_args=["-pthread"],
    # From 3.11's stable ABI on, Python.h omits string.h and stdlib.h, which cffi before 2.1 needs.
    define_macros=[("Py_LIMITED_API", "0x030A0000")],
    py_limited_api=True,
)
