"""Compiles the cffi extension, and ships the C sources for `build-svmlight` in the package."""

from setuptools import setup

setup(
    cffi_modules=["plugin_c/build_extension.py:builder"],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
