import pytest

from tests.applications.experiment.samples import Sample


@pytest.fixture
def events(tmp_path):
    return Sample(tmp_path, "timeml")


@pytest.fixture
def relations(tmp_path):
    return Sample(tmp_path, "brat")


@pytest.fixture
def no_plots(monkeypatch):
    """Drawing takes longer than these experiments do."""
    monkeypatch.setattr(
        "svmtk_bridge.applications.experiment.reports.plots.all_plots", lambda results: ()
    )
