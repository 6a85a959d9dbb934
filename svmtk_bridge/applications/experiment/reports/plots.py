"""The plots of a report. They use no pyplot, so need no display and leave the user's figures be."""

import math
from collections.abc import Iterator
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from svmtk_bridge.applications.experiment.reports.tables import MEASURE_NAMES, describe
from svmtk_bridge.applications.experiment.results import Json

_MARKERS = "osD^v<>p"
_COSTS = ("c", "c2")
_MOST_LEGEND_ENTRIES = 16
_ROOM_BELOW_MARKERS = 20


def all_plots(results: Json) -> Iterator[tuple[str, str, Figure]]:
    """The file, title and figure of each plot that the results have figures for."""
    systems = results["systems"]
    measure = results["protocol"]["measure"]
    yield "precision-recall.png", "Precision against recall", _precision_recall(systems)
    if any(system["learning_curve"] for system in systems):
        yield "learning-curves.png", "Learning curves", _learning_curves(systems, measure)
    tuned = [system for system in systems if len(system["grid"]) > 1]
    if tuned:
        yield "grid.png", "Grid search", _grids(tuned, measure)


def _styled(systems: list[Json]) -> Iterator[tuple[Json, dict[str, Any]]]:
    """A system has the same colour and marker in every plot."""
    for number, (system, marker) in enumerate(zip(systems, cycle(_MARKERS))):
        yield system, {"color": f"C{number}", "marker": marker, "label": _text(system["name"])}


def _precision_recall(systems: list[Json]) -> Figure:
    figure, axes = _single()
    lowest = 100.0
    for system, style in _styled([system for system in systems if not system["ablation_of"]]):
        scores = system["test"] or system["cross_validation"]
        curve = scores["precision_recall"]
        points = [[100 * value for value in curve[key]] for key in ("recall", "precision")]
        axes.plot(*points, color=style["color"], linewidth=1.2)
        ratios = scores["recall"], scores["precision"]
        at = [100 * (ratio if system["test"] else ratio["repeats"][0]) for ratio in ratios]
        axes.plot(*at, **style, markeredgecolor="white", markersize=7, zorder=3)
        lowest = min(lowest, *at)
    limits = max(0, 10 * (lowest // 10) - _ROOM_BELOW_MARKERS), 101
    where = "Test set" if systems[0]["test"] else "Cross-validation, first repeat"
    axes.set(xlabel="Recall (%)", ylabel="Precision (%)", xlim=limits, ylim=limits)
    axes.set_title(f"{where}; markers show the systems' own decisions", fontsize="medium")
    axes.legend(loc="lower left")
    return figure


def _learning_curves(systems: list[Json], measure: str) -> Figure:
    figure, axes = _single()
    for system, style in _styled(systems):
        steps = system["learning_curve"]
        if steps:
            axes.errorbar(
                [step["percent"] for step in steps],
                [100 * step[measure]["mean"] for step in steps],
                [100 * (step[measure]["standard_error"] or math.nan) for step in steps],
                capsize=3,
                markersize=5,
                **style,
            )
    axes.set(xlabel="Training documents (%)", ylabel=f"{MEASURE_NAMES[measure]} (%)")
    axes.set_xlim(left=0)
    axes.set_title("Mean and standard error over the samples", fontsize="medium")
    axes.legend(loc="lower right")
    return figure


def _grids(systems: list[Json], measure: str) -> Figure:
    columns = min(len(systems), 2 if len(systems) == 4 else 3)
    rows = math.ceil(len(systems) / columns)
    figure = Figure(figsize=(4.8 * columns, 4.4 * rows), layout="constrained")
    for number, system in enumerate(systems, 1):
        axes = figure.add_subplot(rows, columns, number)
        _grid(axes, system, measure)
        axes.set(title=_text(system["name"]), ylabel=f"{MEASURE_NAMES[measure]} in tuning (%)")
        axes.grid(alpha=0.3)
    return figure


def _grid(axes: Axes, system: Json, measure: str) -> None:
    """The cost along the axis, if it varies; a line for each choice of the rest."""
    points = [each["point"] for each in system["grid"]]
    values: dict[str, dict[str, Any]] = {}
    for key, value in (pair for point in points for pair in point.items()):
        values.setdefault(key, {})[describe({key: value})] = value
    along = max(values, key=lambda k: (k in _COSTS and len(values[k]) > 1, len(values[k])))
    ticks = values[along]
    numeric = all(type(point.get(along)) in (int, float) for point in points)

    def place(point: Json) -> Any:
        tick = describe({along: point[along]}).partition("=")[2] if along in point else "default"
        return point[along] if numeric else _text(tick)

    lines: dict[str, list[tuple[Any, float]]] = {}
    for each in system["grid"]:
        point = each["point"]
        rest = {key: value for key, value in point.items() if key != along}
        lines.setdefault(describe(rest), []).append((place(point), 100 * each[measure]))
        if point == system["chosen"]:
            chosen = lines[describe(rest)][-1]
    for (label, line), marker in zip(lines.items(), cycle(_MARKERS)):
        xs, ys = zip(*(sorted(line) if numeric else line), strict=True)
        axes.plot(xs, ys, marker=marker, markersize=4, linewidth=1, label=_text(label))
    axes.plot(*chosen, "o", color="black", fillstyle="none", markersize=12, label="chosen")
    if numeric:
        if 0 < 4 * min(ticks.values()) <= max(ticks.values()):
            axes.set_xscale("log")
        axes.set_xticks(list(ticks.values()), [f"{value:g}" for value in ticks.values()])
        axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel(_text(along.removeprefix("recipe.")))
    if len(lines) <= _MOST_LEGEND_ENTRIES:
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2, fontsize="x-small")


def _single() -> tuple[Figure, Axes]:
    figure = Figure(figsize=(6, 4.4), layout="constrained")
    axes = figure.add_subplot()
    axes.grid(alpha=0.3)
    return figure, axes


def _text(label: str) -> str:
    """Matplotlib reads $...$ as mathematics, and hides a label that starts with an underscore."""
    return (" " if label.startswith("_") else "") + label.replace("$", r"\$")
