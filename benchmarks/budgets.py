"""Training within a memory budget."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

import click

from benchmarks.bench import Bench
from benchmarks.measuring import Usage
from benchmarks.spans import span_examples
from benchmarks.tables import agreement, figure, megabytes, print_table, times
from benchmarks.workloads import sample
from svmtk_bridge.examples import Example, read_examples, write_examples
from svmtk_bridge.models import Model

_TOLERANCE = 0.01
_OPTIONS = ("-k", "ptk+linear", "-c", "1", "-j", "2")
_HEADER = ("Examples", "`--memory`", "Peak", "Support vectors", "Time", "CPU time")


def _train(
    bench: Bench, title: str, name: str, budget: str, options: Sequence[str] = _OPTIONS
) -> tuple[Usage, list[str]]:
    usage = bench.run("svmtk-bridge", "train", name, "ours", *options, "--memory", budget)
    if usage.peak > float(budget) * 1e9:
        raise click.ClickException(f"{title}: {megabytes(usage.peak)} is over the budget")
    return usage, _row(bench, title, "ours", budget, usage)


def _row(bench: Bench, title: str, model: str, budget: str, usage: Usage) -> list[str]:
    support = len(Model.load(bench.work / model).support)
    seconds = (f"{figure(each)} s" for each in (usage.seconds, usage.cpu_seconds))
    return [title, f"{budget} GB", megabytes(usage.peak), f"{support:,}", *seconds]


def run_timebank(bench: Bench) -> None:
    def rows() -> Iterator[list[str]]:
        earlier = []
        for budget in "4", "1.5", "0.7":
            usage, row = _train(bench, "TimeBank", bench.timebank("train").name, budget)
            bench.run("svmtk-bridge", "predict", bench.timebank("test"), "ours", "-o", "ours.txt")
            earlier.append((usage.seconds, bench.decisions("ours.txt")))
            difference = agreement(earlier[-1][1], earlier[0][1], _TOLERANCE)
            yield [*row, times(usage.seconds / earlier[0][0]), difference]

    print_table("Smaller budgets", [*_HEADER, "Against 4 GB", "Decisions differ by"], rows())


def generated(count: int, noise: float) -> Iterator[Example]:
    """Distinct small trees with a few features. Two words decide the class, but for the noise."""
    generator = random.Random(0)
    for number in range(count):
        verb, noun, *others = (int(generator.paretovariate(0.5)) % 500 for _ in range(4))
        target = 1 if (verb % 3 == 0 or noun % 7 == 0) != (generator.random() < noise) else -1
        words = "".join(f"(W w{word})" for word in others)
        tree = f"(S (V v{verb})(NP (N n{noun}){words})(A a{number % 709})(B b{number // 709}))"
        yield Example((tree,), (f"{1 + verb}:1 {501 + noun}:1",), target)


def run_large(bench: Bench) -> None:
    """`--examples` caps the size."""
    generator = random.Random(0)
    count = min(30_000, bench.example_limit or 30_000)
    events = sample(read_examples(bench.timebank("train")), count)
    write_examples(
        bench.work / "random.dat",
        [replace(e, target=generator.choice((-1, 1)), comment="") for e in events],
    )
    _, row = _train(bench, f"{count:,} of TimeBank, random labels", "random.dat", "1")
    print_table("Support vectors whose matrix exceeds the budget", _HEADER, [row])


def run_noise(bench: Bench) -> None:
    """`--examples` caps the size."""
    count = min(500_000, bench.example_limit or 500_000)

    def rows() -> Iterator[list[str]]:
        write_examples(bench.work / "clean.dat", generated(count, 0))
        clean, row = _train(bench, "Clean", "clean.dat", "4")
        yield [*row, times(1)]
        write_examples(bench.work / "noisy.dat", generated(count, 0.005))
        noisy, row = _train(bench, "0.5% wrong labels", "noisy.dat", "4")
        yield [*row, times(noisy.seconds / clean.seconds)]
        if bench.earlier:
            usage = bench.run_earlier("svmtk-bridge", "train", "clean.dat", "earlier", *_OPTIONS)
            row = _row(bench, "Clean, by the earlier release", "earlier", "4", usage)
            yield [*row, times(usage.seconds / clean.seconds)]

    print_table(f"{count:,} generated examples", [*_HEADER, "Against clean"], rows())


def run_classes(bench: Bench) -> None:
    def rows() -> Iterator[list[str]]:
        two, row = _train(bench, "TimeBank, one SVM", bench.timebank("train").name, "4")
        yield [*row, times(1)]
        name = span_examples(bench).name
        many, row = _train(bench, "Spans, 16 SVMs, `-c 3`", name, "4", options=("-c", "3"))
        yield [*row, times(many.seconds / two.seconds)]

    print_table("Many classes", [*_HEADER, "Against TimeBank"], rows())
