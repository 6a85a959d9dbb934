"""Whole commands beside those of an earlier release, which take turns with them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from benchmarks import spans
from benchmarks.bench import Bench
from benchmarks.measuring import Usage, median_usage
from benchmarks.tables import agreement, print_table, times
from svmtk_bridge.examples import read_examples

_TOLERANCE = 0.01
_COSTS = ("-c", "1", "-j", "2")
_HEADER = ("Command", "Earlier", "Now", "Ratio", "Of CPU times")

Command = Sequence[str | Path]
"""A program and its arguments. An `@` in one stands for the side, which has files of its own."""


def _for_side(side: str, command: Command) -> list[str | Path]:
    return [word.replace("@", side) if isinstance(word, str) else word for word in command]


def _row(bench: Bench, title: str, command: Command, output: str, repeats: int = 3) -> list[str]:
    usages: dict[str, list[Usage]] = {"old": [], "new": []}
    for _ in range(repeats):
        for side, run in ("old", bench.run_earlier), ("new", bench.run):
            # Some file systems wait for the disk when one file replaces another.
            (bench.work / output.replace("@", side)).unlink(missing_ok=True)
            program, *arguments = _for_side(side, command)
            usages[side].append(run(str(program), *arguments))
    old, new = map(median_usage, usages.values())
    ratios = old.seconds / new.seconds, old.cpu_seconds / new.cpu_seconds
    return [title, str(old), str(new), *map(times, ratios)]


def _conversion_row(
    bench: Bench, title: str, name: str, arguments: Command, repeats: int = 3
) -> list[str]:
    output = f"@-{name}.dat"
    return _row(
        bench, title, ["svmtk-bridge", "convert", *arguments, "-o", output], output, repeats
    )


def _prediction_row(bench: Bench, title: str, command: Command) -> list[str]:
    row = _row(bench, title, [*command, "@.txt"], "@.txt", repeats=7)
    agreement(bench.decisions("new.txt"), bench.decisions("old.txt"), _TOLERANCE)
    return row


def _can_compare(bench: Bench) -> bool:
    """Also compiles both sides' modules, which an installation would have done."""
    if not bench.earlier:
        click.echo("\nThis part needs --earlier.")
        return False
    for command in "convert", "train", "predict":
        for run in bench.run_earlier, bench.run:
            run("svmtk-bridge", command, "--help")
    return True


def _command_rows(bench: Bench) -> Iterator[list[str]]:
    for part in "train", "test":
        yield _conversion_row(
            bench, f"TimeBank `convert`, {part}", part, bench.timebank_input(part)
        )
    train = "svmtk-bridge", "train", "@-train.dat", "@.model", "-k", "ptk+linear", *_COSTS
    yield _row(bench, "TimeBank `train`", train, "@.model")
    predict = "svmtk-bridge", "predict", "@-test.dat", "@.model", "-o"
    yield _prediction_row(bench, "TimeBank `predict`", predict)
    yield _row(bench, "TimeBank `check`", ["svmtk-bridge", "check", "@-test.dat"], "@.txt")
    yield _conversion_row(bench, "CoNLL04 `convert`", "conll04", bench.conll04_input())

    train_file, test_file = (bench.data / "svmlight-tk" / f"NUM_{p}.dat" for p in ("train", "test"))
    learn: Command = "svmtk-learn", "-t", "5", "-F", "3", "-c", "10", train_file, "@.tk"
    yield _row(bench, "NUM `svmtk-learn`", learn, "@.tk")
    yield _prediction_row(bench, "NUM `svmtk-classify`", ["svmtk-classify", test_file, "@.tk"])


def run_commands(bench: Bench) -> None:
    if _can_compare(bench):
        print_table("Beside the earlier release", _HEADER, _command_rows(bench))


def run_plugin(bench: Bench) -> None:
    def rows() -> Iterator[list[str]]:
        options = "-t", "4", "-u", "ptk+linear", *_COSTS, "-m", "4000"
        learn: Command = "svm_learn", *options, bench.timebank("train"), "@.plugin"
        yield _row(bench, "TimeBank `svm_learn`", learn, "@.plugin", repeats=1)
        classify: Command = "svm_classify", bench.timebank("test"), "@.plugin"
        yield _prediction_row(bench, "TimeBank `svm_classify`", classify)

    if _can_compare(bench):
        print_table("Stock SVM-light with each release's plugin", _HEADER, rows())


def run_spans(bench: Bench) -> None:
    def rows() -> Iterator[list[str]]:
        spans.write_corpus(bench)
        for title, arguments in ("CoNLL-U", spans.FROM_CONLLU), ("Columns", spans.FROM_COLUMNS):
            yield _conversion_row(bench, title, "spans", arguments, repeats=1)
            old, new = (read_examples(bench.work / f"{side}-spans.dat") for side in ("old", "new"))
            if old.examples != new.examples:
                raise click.ClickException("the two sides wrote different examples")

    if _can_compare(bench):
        print_table("Converting 200,000 words with spans of 16 classes", _HEADER, rows())
