"""The output folder."""

import json
from collections.abc import Sequence
from pathlib import Path

from svmtk_bridge.applications.experiment.analysis import Json
from svmtk_bridge.applications.experiment.corpus import Corpus
from svmtk_bridge.applications.experiment.protocols import Findings
from svmtk_bridge.applications.experiment.reports.markup import as_latex, as_markdown
from svmtk_bridge.applications.experiment.reports.predictions import write_predictions
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import replacing, write_text

_PARTS = "parts"
_OUTPUTS = (
    "results.json",
    "report.md",
    "tables.tex",
    "precision-recall.png",
    "learning-curves.png",
    "grid.png",
    "predictions/*.test.tsv",
    "predictions/*.folds.tsv",
)
_DOTS_PER_INCH = 150


def claim_folder(folder: Path) -> Path:
    """Make the folder, unless that puts somebody's files at risk. Returns the place for parts."""
    if not (folder / _PARTS).is_dir():
        for path in _outputs(folder):
            raise InputError(
                f"{path}: would be overwritten, and {folder} has no {_PARTS}/ from an earlier "
                f"experiment; move the file, or name another folder"
            )
    (folder / _PARTS).mkdir(parents=True, exist_ok=True)
    return folder / _PARTS


def write_outputs(
    folder: Path, results: Json, corpus: Corpus, findings: Sequence[Findings]
) -> None:
    """Replace all of an earlier run's outputs. results.json comes last, and marks a whole set."""
    for path in _outputs(folder):
        path.unlink()
    (folder / "predictions").mkdir(exist_ok=True)
    for found in findings:
        stem = folder / "predictions" / found.system.file_stem
        if found.test:
            write_predictions(stem.with_suffix(".test.tsv"), corpus, [found.test], folds=False)
        if found.repeats:
            write_predictions(stem.with_suffix(".folds.tsv"), corpus, found.repeats, folds=True)
    write_report(folder, results)
    with write_text(folder / "results.json") as stream:
        stream.write(json.dumps(results, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def write_report(folder: Path, results: Json) -> None:
    """The plots, report.md and tables.tex."""
    from svmtk_bridge.applications.experiment.reports.plots import all_plots

    plots = {}
    for file, title, figure in all_plots(results):
        with replacing(folder / file) as scratch:
            figure.savefig(scratch, format="png", dpi=_DOTS_PER_INCH)
        plots[file] = title
    for file, text in ("report.md", as_markdown(results, plots)), ("tables.tex", as_latex(results)):
        with write_text(folder / file) as stream:
            stream.write(text)


def _outputs(folder: Path) -> list[Path]:
    return [path for pattern in _OUTPUTS for path in folder.glob(pattern)]
