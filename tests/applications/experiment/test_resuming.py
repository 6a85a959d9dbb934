"""Finished parts are used again, and only for the very same question."""

import resource
import subprocess
import sys
import time

import pytest

from svmtk_bridge.applications.experiment import jobs
from svmtk_bridge.errors import InputError
from tests.applications.experiment.samples import figures

pytestmark = pytest.mark.usefixtures("no_plots")

SYSTEM = '[cross_validation]\nfolds = 3\nrepeats = 1\n[[system]]\nname = "A"\nkernel = "ptk"\n'


def fresh(sample, tables, **options):
    """The results that owe nothing to an earlier run."""
    kept, sample.output = sample.output, sample.output.with_name("fresh")
    results = sample.run(tables, **options)
    sample.output = kept
    return results


def test_a_killed_run_resumes_to_the_same_results(events):
    tables = SYSTEM.replace("repeats = 1", "repeats = 15")
    command = [sys.executable, "-c", "from svmtk_bridge.cli import main; main()", "experiment"]
    with subprocess.Popen([*command, events.write(tables), "-o", events.output]) as process:
        while process.poll() is None and len(list(events.output.glob("parts/[!.]*.npz"))) < 2:
            time.sleep(0.005)
        process.kill()
    assert not (events.output / "results.json").exists()
    finished = len(list(events.output.glob("parts/[!.]*.npz")))
    resumed = events.run(tables)
    assert 2 <= resumed["work"]["jobs_resumed"] == finished < resumed["work"]["jobs"]
    assert figures(resumed) == figures(fresh(events, tables))


def test_a_second_run_trains_only_what_is_new(events):
    first = events.run(SYSTEM)
    renamed = events.run(SYSTEM.replace('"A"', '"B"') + '[[system]]\nname = "C"\nkernel = "sst"')
    assert renamed["work"]["jobs_resumed"] == first["work"]["jobs"] == 2
    assert renamed["systems"][0]["test"] == first["systems"][0]["test"]
    assert not list(events.output.glob("predictions/a.*"))


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.mark.parametrize(
    "change", ["c = 2", "cost_factor = 2", 'recipe.mark = "child"', "parse", "label", "list"]
)
def test_a_change_is_never_answered_from_stale_parts(events, change):
    before = events.run(SYSTEM)["systems"][0]
    name = events.names("train")[0]
    if change == "parse":
        edit(events.folder / "conllu" / f"{name}.conllu", "\tnsubj\t", "\tdobj\t")
    elif change == "label":
        edit(events.folder / "tml" / f"{name}.tml", "<EVENT", "<SIGNAL")
        edit(events.folder / "tml" / f"{name}.tml", "</EVENT", "</SIGNAL")
    elif change == "list":
        edit(events.folder / "train.txt", name, "")
    after = events.run(SYSTEM + (change if "=" in change else ""))
    assert after["work"]["jobs_resumed"] == 0
    assert after["systems"][0]["test"]["signature"] != before["test"]["signature"]


def test_another_seed_draws_other_folds(events):
    events.run(SYSTEM)
    assert events.run(SYSTEM, top="seed = 1")["work"]["jobs_resumed"] == 1


def test_an_edited_table_of_word_classes_is_a_change(events):
    for word_class in ("speech", "other"):
        (events.folder / "classes.tsv").write_text(f"said\t{word_class}\n")
        results = events.run(SYSTEM + 'recipe.word_classes = "classes.tsv"')
        assert results["work"]["jobs_resumed"] == 0


def test_another_version_of_the_software_starts_afresh(events, monkeypatch):
    events.run(SYSTEM)
    monkeypatch.setattr(jobs, "software", lambda solver: "a later version")
    assert events.run(SYSTEM)["work"]["jobs_resumed"] == 0


@pytest.mark.parametrize("keep", [0, 3, 300, None], ids=["empty", "3", "300", "changed"])
def test_a_damaged_part_is_computed_again(events, keep):
    before = events.run(SYSTEM)
    part = min(events.output.glob("parts/*.npz"))
    content = part.read_bytes()
    inside = content.index(b"values.npy") + 200
    changed = content[:inside] + b"????" + content[inside + 4 :]
    part.write_bytes(changed if keep is None else content[:keep])
    after = events.run(SYSTEM)
    assert after["work"]["jobs_resumed"] == 1
    assert figures(after) == figures(before)


def test_somebody_elses_report_is_not_overwritten(events):
    events.output.mkdir()
    (events.output / "report.md").write_text("mine")
    with pytest.raises(InputError, match=r"report\.md: would be overwritten"):
        events.run(SYSTEM)
    assert (events.output / "report.md").read_text() == "mine"


def test_a_run_that_cannot_write_leaves_the_earlier_outputs(events):
    def outputs():
        files = (path for path in events.output.rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in files}

    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    events.run(SYSTEM)
    before = outputs()
    command = [sys.executable, "-c", "from svmtk_bridge.cli import main; main()", "experiment"]
    command += [events.write(SYSTEM.replace('"A"', '"B"')), "-o", events.output]
    failed = subprocess.run(command, preexec_fn=small_files, capture_output=True, text=True)
    assert failed.returncode == 1
    assert "File too large" in failed.stderr
    assert outputs() == before
