"""The output folder, and the frozen results in formats/experiment."""

import csv
import json
import re
import shutil
import statistics
import subprocess
from pathlib import Path

import pytest
from matplotlib.image import imread

from svmtk_bridge.applications.experiment import run_experiment
from svmtk_bridge.applications.experiment.reports.markup import as_latex, as_markdown
from svmtk_bridge.applications.experiment.reports.plots import all_plots
from tests.applications.experiment.samples import FORMATS

AWKWARD = r"[a]|b & 5% $\frac{$ #1 _x_ <i>*~^"


@pytest.fixture
def frozen():
    return json.loads((FORMATS / "experiment" / "v1.json").read_text(encoding="utf-8"))


def markdown_rows(text):
    rows = (re.split(r"(?<!\\)\|", line)[1:-1] for line in text.splitlines() if line[:1] == "|")
    return [
        [cell.strip() for cell in row]
        for row in rows
        if not set(row[0]) <= set(" -:") or row[0].isspace()
    ]


def latex_rows(text):
    rows = (line[:-2] for line in text.splitlines() if line.endswith(r" \\"))
    return [[cell.strip() for cell in re.split(r"(?<!\\)&", row)] for row in rows]


def test_the_demo_writes_every_kind_of_output(run, tmp_path):
    shown = run("experiment", FORMATS.parent / "experiments" / "demo.toml", "-o", tmp_path).stdout
    results = json.loads((tmp_path / "results.json").read_text())
    report = (tmp_path / "report.md").read_text()
    plots = re.findall(r"\]\((.*\.png)\)", report)
    assert plots == ["precision-recall.png", "learning-curves.png", "grid.png"]
    assert all(imread(tmp_path / plot).std() > 0.05 for plot in plots)
    assert len(list(tmp_path.glob("predictions/*.tsv"))) == 2 * len(results["systems"]) == 8
    assert (tmp_path / "tables.tex").read_text() == as_latex(results)
    for system in results["systems"][:3]:
        assert system["test"]["f1"] > 0.7
        assert f"{100 * system['test']['f1']:.1f} |" in shown
        ends = [row[-2:] for row in markdown_rows(report) if row[0] == system["name"]]
        assert [f"{100 * system['test'][name]:.1f}" for name in ("f1", "auc")] in ends
        signature = system["test"]["signature"]
        assert signature in report
        keys = {part.partition(":")[0] for part in signature.split("|")}
        assert keys >= {"version", "data", "recipe", "solver", "seed"}
    assert "|kernel:ptk:l=0." in signature


def shape(value):
    """The keys and types, at every depth, without those that a corpus or a grid names."""
    if isinstance(value, list):
        return shape(value[0]) if value else []
    if isinstance(value, dict):
        return {k: shape(v) for k, v in value.items() if k not in ("confusion", "recipe")}
    return "number" if type(value) in (int, float) else type(value)


def without_new_keys(found, old):
    if not (isinstance(found, dict) and isinstance(old, dict)):
        return found
    return {key: without_new_keys(found[key], old[key]) for key in found if key in old}


@pytest.mark.usefixtures("no_plots")
def test_results_still_have_the_layout_of_version_1(frozen, tmp_path):
    found = shape(run_experiment(FORMATS / "experiment" / "v1.toml", tmp_path))
    assert without_new_keys(found, shape(frozen)) == shape(frozen)


def test_the_frozen_results_make_the_same_tables_in_markdown_and_latex(frozen):
    markdown, latex = markdown_rows(as_markdown(frozen, {})), latex_rows(as_latex(frozen))
    plain = [[re.sub(r"\\textless\{\}", "<", cell) for cell in row] for row in latex]
    assert [[re.sub(r"[\\$]", "", cell) for cell in row] for row in plain] == markdown
    scores = frozen["systems"][0]["test"]
    figures = [f"{100 * scores[key]:.1f}" for key in ("precision", "recall", "f1", "macro_f1")]
    assert figures in [row[2:] for row in markdown if row[0] == "Path-DTK"]
    mean, error, _ = frozen["systems"][0]["cross_validation"]["f1"].values()
    assert any(f"{100 * mean:.1f} ({100 * error:.2f})" in row for row in markdown)


def test_a_name_stays_text(frozen):
    frozen = json.loads(json.dumps(frozen).replace('"Path-DTK"', json.dumps(AWKWARD)))
    markdown = r"\[a\]\|b \& 5% \$\\frac{\$ \#1 \_x\_ \<i>\*\~^"
    assert markdown in [row[0] for row in markdown_rows(as_markdown(frozen, {}))]
    latex = (
        r"{[}a]\textbar{}b \& 5\% \$\textbackslash{}frac\{\$ \#1 \_x\_ \textless{}i\textgreater{}"
        r"{*}\textasciitilde{}\textasciicircum{}"
    )
    assert latex in [row[0] for row in latex_rows(as_latex(frozen))]
    _, _, figure = next(all_plots(frozen))
    figure.draw_without_rendering()  # As mathematics, the name would not parse.
    assert len(figure.axes[0].get_legend().get_texts()) == 1


def test_a_grid_of_names_is_drawn_with_its_scores(frozen):
    system = frozen["systems"][0]
    points = [{"recipe.decorate": names} for names in ([], ["pos"], ["pos", "lemma"])]
    system["grid"] = [
        {"point": p, "f1": f1} for p, f1 in zip(points, (0.25, 0.75, 0.5), strict=True)
    ]
    system["chosen"] = points[1]
    *_, (_, _, figure) = all_plots(frozen)
    line, chosen = (list(zip(*each.get_data(), strict=True)) for each in figure.axes[0].lines)
    assert line == [("none", 25), ("pos", 75), ("pos+lemma", 50)]
    assert chosen == [("pos", 75)]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """The outputs for classes and systems whose names are code in a terminal or a spreadsheet."""
    folder = tmp_path_factory.mktemp("awkward")
    run_experiment(Path(__file__).with_name("awkward") / "text.toml", folder)
    return folder


def test_no_output_holds_a_terminal_escape_or_a_formula(awkward):
    report, tables = ((awkward / name).read_text() for name in ("report.md", "tables.tex"))
    assert "\x1b" not in report + tables
    assert r"Gold: \\x1b\[31mRED" in report
    assert r"Gold: \textbackslash{}x1b{[}31mRED" in tables
    (path,) = awkward.glob("predictions/*.tsv")
    with path.open(newline="") as stream:
        gold = {row["gold"] for row in csv.DictReader(stream, delimiter="\t")}
    assert "'=SUM(A1)" in gold
    assert not any(name.startswith("=") for name in gold)


def renamed(results, name):
    return json.loads(json.dumps(results).replace('"Path-DTK"', json.dumps(name)))


def test_latex_gets_greek_as_mathematics_and_other_scripts_with_a_fallback(frozen):
    rows = latex_rows(as_latex(renamed(frozen, "PTK, λ ≤ 0.4, cafe\u0301 树")))
    assert r"PTK, $\lambda$ $\leq$ 0.4, café \svmtkchar{树}{6811}" in [row[0] for row in rows]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_tables_compile_and_fit_the_page(frozen, awkward, tmp_path):
    every = "".join(map(chr, [*range(0x21, 0x180), *range(0x391, 0x3CA)])) + "–—‘’“”…≤≥≠≈−√∞→Ж树"
    results = renamed(frozen, "PTK, λ = 0.4 " + "wide " * 9)
    results["data"]["train"]["gold"] |= {every[i : i + 40]: 1 for i in range(0, len(every), 40)}
    body = as_latex(results) + r"\clearpage" + (awkward / "tables.tex").read_text()
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{start}\n{body}\\end{{document}}\n", encoding="utf-8")
    command = ["pdflatex", "-no-shell-escape", "-halt-on-error", "-interaction=batchmode", "paper"]
    failed = subprocess.run(command, cwd=tmp_path, capture_output=True).returncode
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert not failed, log[-2000:]
    assert "Overfull \\hbox" not in log


def test_the_gain_by_fold_stands_beside_the_means_that_it_compares(frozen):
    report = as_markdown(frozen, {})
    assert "with the folds' counts pooled" in report
    means = [
        100 * statistics.fmean(fold["f1"] for fold in system["cross_validation"]["folds"])
        for system in reversed(frozen["systems"])
    ]
    cells = [*(f"{mean:.1f}" for mean in means), f"{means[0] - means[1]:+.1f}"]
    assert ["Path-DTK + linear", "Path-DTK", *cells] in [row[:5] for row in markdown_rows(report)]


def test_a_threshold_alone_is_no_grid_to_plot(events):
    events.run('[tuning]\nthreshold = true\nfolds = 2\n[[system]]\nname = "A"\nkernel = "ptk"')
    assert [path.name for path in events.output.glob("*.png")] == ["precision-recall.png"]
