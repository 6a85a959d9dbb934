import pytest

from svmtk_bridge import native


@pytest.fixture(params=["pair", "portable", "avx2", "avx512"])
def isa(request, monkeypatch):
    """Runs a test on each instruction-set path."""
    if request.param not in native.instruction_sets():
        pytest.skip(f"this processor lacks {request.param}")
    monkeypatch.setenv("SVMTK_ISA", request.param)
