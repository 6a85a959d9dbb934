"""The tables of a report, as plain text that no markup has touched."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from svmtk_bridge.applications.experiment.results import Json
from svmtk_bridge.evaluation.scores import RATIOS

MEASURE_NAMES = {
    "f1": "F",
    "macro_f1": "macro F",
    "accuracy": "accuracy",
    "map": "MAP",
    "mrr": "MRR",
}
_HEADINGS = {**MEASURE_NAMES, "accuracy": "Accuracy", "precision": "P", "recall": "R", "auc": "AUC"}
PROTOCOLS = {"cross_validation": "Cross-validation", "test": "Test set"}


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int
    """How many columns, from the left, hold words. The others hold figures."""


def all_tables(results: Json) -> list[Table]:
    tables = [_data(results)]
    for protocol in PROTOCOLS:
        if results["systems"][0][protocol]:
            tables += _scores(results, protocol)
    tables += [*_significance(results), _learning_curves(results), _grid(results)]
    return [table for table in tables if table.rows]


def describe(point: Mapping[str, Any]) -> str:
    """The values of a grid point."""
    return ", ".join(f"{k.removeprefix('recipe.')}={_value(v)}" for k, v in point.items())


def _setting(entry: Json, point: Json) -> str:
    """A grid point, with its entry's threshold if that was tuned."""
    return describe(point | ({"threshold": entry["threshold"]} if entry.get("threshold") else {}))


def has_types(results: Json) -> bool:
    """Whether there are several types, so that macro figures and those by class say anything."""
    return len({name for part in results["data"].values() for name in part["gold"]}) > 1


def _value(value: object) -> str:
    if isinstance(value, list):
        return "+".join(value) or "none"
    return str(value).lower() if isinstance(value, bool) else str(value)


def _percent(figure: Any, *, with_error: bool = False) -> str:
    if not isinstance(figure, dict):
        return f"{100 * figure:.1f}"
    error = figure["standard_error"] if with_error else None
    return _percent(figure["mean"]) + ("" if error is None else f" ({100 * error:.2f})")


def _cells(scores: Json, names: Sequence[str]) -> list[str]:
    """Accuracy has its error only where it is the sole overall figure."""
    plain = ("precision", "recall", "accuracy" if "f1" in names else "")
    return [_percent(scores[name], with_error=name not in plain) for name in names]


def _figures(results: Json) -> list[str]:
    measure = results["protocol"]["measure"]
    if measure in ("map", "mrr"):
        return ["map", "mrr", *RATIOS]
    if measure == "accuracy":
        return ["accuracy", "macro_f1"]
    return [*RATIOS, "macro_f1"] if has_types(results) else ["accuracy", *RATIOS]


def _data(results: Json) -> Table:
    parts = results["data"].values()
    rows = [
        [name.capitalize(), *(f"{part[name]:,}" for part in parts)]
        for name in ("documents", "sentences", "examples")
    ]
    for name in dict.fromkeys(name for part in parts for name in part["gold"]):
        rows.append([f"Gold: {name}", *(f"{part['gold'].get(name, 0):,}" for part in parts)])
    rows.append(["Gold without an example", *(f"{part['misses']:,}" for part in parts)])
    for name in dict.fromkeys(name for part in parts for name in part["remarks"]):
        counts = (f"{part['remarks'].get(name, 0):,}" for part in parts)
        rows.append([name[:1].upper() + name[1:], *counts])
    caption = "A gold annotation without an example counts against recall."
    return Table("Data", caption, ["", *map(str.capitalize, results["data"])], rows, 1)


def _scores(results: Json, protocol: str) -> Iterator[Table]:
    title, names = PROTOCOLS[protocol], _figures(results)
    has_auc = all(system[protocol].get("auc") is not None for system in results["systems"])
    if has_auc and not has_types(results):
        names.append("auc")
    headings = [_HEADINGS[name] for name in names]
    systems = [system for system in results["systems"] if not system["ablation_of"]]

    def row(system: Json) -> list[str]:
        scores = system[protocol]
        chosen = {_setting(each, each["chosen"]) for each in scores.get("folds", [system])}
        setting = chosen.pop() if len(chosen) == 1 else "varies by fold"
        return [system["name"], setting, *_cells(scores, names)]

    caption = _caption(results, protocol)
    yield Table(title, caption, ["System", "Chosen", *headings], list(map(row, systems)), 2)
    rows: list[list[str]] = []
    for system in systems:
        ablations = [each for each in results["systems"] if each["ablation_of"] == system["name"]]
        if ablations:
            rows += map(row, [system, *ablations])
    caption = "An ablation keeps the values that tuning chose for its system."
    yield Table(f"{title}: ablations", caption, ["System", "Setting", *headings], rows, 2)
    rows = [
        [system["name"], name, *_cells(scores, RATIOS)]
        for system in systems
        for name, scores in system[protocol]["classes"].items()
        if has_types(results)
    ]
    yield Table(f"{title}: by class", "In percent.", ["System", "Class", "P", "R", "F"], rows, 2)


def _caption(results: Json, protocol: str) -> str:
    caption = "In percent. P, R and F are micro averages without the negative class."
    if protocol == "test":
        return f"{caption} Each system is trained on the whole training part."
    wanted = results["protocol"]["cross_validation"]
    caption += f" {wanted['folds']}-fold cross-validation on the training part, with the folds' "
    caption += "counts pooled"
    if wanted["repeats"] > 1:
        caption += f": the mean of {wanted['repeats']} repeats, with its standard error in brackets"
    if not any(system["grid"] for system in results["systems"]):
        return f"{caption}."
    if wanted["nested"]:
        return f"{caption}. Each fold is tuned on its own training documents."
    return f"{caption}. Settings were chosen on these same documents, which flatters the scores."


def _significance(results: Json) -> Iterator[Table]:
    protocol, pairs = results["protocol"], results["comparisons"]
    measure = MEASURE_NAMES[protocol["measure"]]
    gain = [f"Gain in {measure}", "95% interval", "p"]
    caveat = "All p-values are two-sided, and not adjusted for the number of comparisons."
    folds = {each["name"]: each["cross_validation"] for each in results["systems"]}

    def by_fold(name: str) -> str:
        return _percent(fmean(fold[protocol["measure"]] for fold in folds[name]["folds"]))

    of_folds, of_test = [], []
    for pair in pairs:
        names, mcnemar = (pair["first"], pair["second"]), pair["mcnemar"]
        if pair["corrected_t"]:
            of_folds.append([*names, *map(by_fold, names), *_gain(pair["corrected_t"])])
        if mcnemar:
            won, lost = f"{mcnemar['only_first']:,}", f"{mcnemar['only_second']:,}"
            of_test.append([*names, *_gain(pair["bootstrap"]), won, lost, _p(mcnemar["p"])])
    yield Table(
        "Cross-validation: significance",
        f"The corrected paired t-test on {measure} in each fold. The mean over the folds, on which "
        f"the gain rests, can differ from the pooled {measure} of the other tables. {caveat}",
        ["System", "Against", "Mean by fold", "Other's mean", *gain],
        of_folds,
        2,
    )
    yield Table(
        "Test set: significance",
        f"A paired bootstrap over documents, with {protocol['resamples']:,} resamples; and "
        f"McNemar's exact test on the examples that only one of the two gets right. {caveat}",
        ["System", "Against", *gain, "Won", "Lost", "McNemar p"],
        of_test,
        2,
    )


def _gain(test: Json | None) -> list[str]:
    if test is None:
        return ["", "one document", ""]
    gain, low, high = (f"{100 * test[key]:+.1f}" for key in ("difference", "low", "high"))
    return [gain, f"{low} to {high}", _p(test["p"])]


def _p(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def _learning_curves(results: Json) -> Table:
    measure = results["protocol"]["measure"]
    systems = [system for system in results["systems"] if system["learning_curve"]]
    scored_on = "the test set" if "test" in results["data"] else "the first repeat's folds"
    steps = systems[0]["learning_curve"] if systems else []
    rows = [["Examples", *(f"{step['examples']:,.0f}" for step in steps)]] if steps else []
    for system in systems:
        cells = (_percent(step[measure], with_error=True) for step in system["learning_curve"])
        rows.append([system["name"], *cells])
    return Table(
        "Learning curves",
        f"{MEASURE_NAMES[measure]} in percent on {scored_on}, after training on random samples of "
        f"the documents with the chosen settings. In brackets, the standard error over samples.",
        ["Documents", *(f"{step['percent']:g}%" for step in steps)],
        rows,
        1,
    )


def _grid(results: Json) -> Table:
    protocol, names = results["protocol"], _figures(results)
    rows = [
        [
            system["name"],
            _setting(each, each["point"])
            + (" (chosen)" if each["point"] == system["chosen"] else ""),
            *_cells(each, names),
        ]
        for system in results["systems"]
        for each in system["grid"]
    ]
    return Table(
        "Grid search",
        f"In percent, from one {protocol['tuning_folds']}-fold cross-validation on the training "
        f"part. The first setting with the highest {MEASURE_NAMES[protocol['measure']]} is chosen.",
        ["System", "Setting", *(_HEADINGS[name] for name in names)],
        rows,
        2,
    )
