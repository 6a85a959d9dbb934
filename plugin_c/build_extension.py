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
    # Before 2.1, cffi's own code counts on Python.h for two headers that the stable ABI leaves out.
    '#include <stdlib.h>\n#include <string.h>\n#include "svmtk.h"',
    sources=sorted(map(str, _ROOT.glob("src/*/*.c"))),
    depends=sorted(map(str, _ROOT.rglob("*.h"))),
    include_dirs=[str(_ROOT)],
    libraries=["m"],
    extra_compile_args=["-std=gnu11", "-O3", "-pthread", "-fvisibility=hidden", "-fno-wrapv"],
    extra_link_args=["-pthread"],
    define_macros=[("Py_LIMITED_API", "0x030B0000")],
    py_limited_api=True,
)
