"""Compiles the cffi extension, and ships the C sources for `build-svmlight` in the package."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithPlugin(build_py):
    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            shipped = Path(self.build_lib, "svmtk_bridge", "plugin_c")
            shutil.rmtree(shipped, ignore_errors=True)
            shutil.copytree("plugin_c", shipped, ignore=shutil.ignore_patterns("*.py", "__*"))


setup(
    cffi_modules=["plugin_c/build_extension.py:builder"],
    cmdclass={"build_py": BuildWithPlugin},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
