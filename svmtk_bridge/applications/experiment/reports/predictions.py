"""Each system's prediction for each scored example, as a table with tabs."""

import csv
from collections.abc import Sequence
from pathlib import Path

from svmtk_bridge.applications.experiment.corpus import Corpus
from svmtk_bridge.applications.experiment.protocols import Run
from svmtk_bridge.files import write_text


def write_predictions(path: Path, corpus: Corpus, runs: Sequence[Run], *, folds: bool) -> None:
    """With `folds`, the runs are the repeats of a cross-validation."""
    gold = corpus.gold
    ids = [key for key in ("doc", "sent", "token", "arg1", "arg2") if key in gold.infos[0]]
    with write_text(path) as stream:
        table = csv.writer(stream, delimiter="\t", lineterminator="\n")
        table.writerow([*(("repeat", "fold") if folds else ()), *ids, "gold", "predicted", "value"])
        for repeat, run in enumerate(runs, 1):
            for fold, (fit, outcome) in enumerate(zip(run.fits, run.outcomes, strict=True), 1):
                positions = gold.dataset.positions(fit.split.test).tolist()
                table.writerows(
                    [
                        *((repeat, fold) if folds else ()),
                        *(gold.infos[position][key] for key in ids),
                        gold.infos[position]["class"],
                        gold.classes[label],
                        f"{value:.6g}",
                    ]
                    for position, label, value in zip(
                        positions, outcome.labels.tolist(), outcome.values.tolist(), strict=True
                    )
                )
