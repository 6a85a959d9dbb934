"""Training within a memory budget."""

import random
from collections.abc import Iterator
from dataclasses import replace

import click

from benchmarks.bench import Bench
from benchmarks.measuring import Usage
from benchmarks.tables import agreement, figure, megabytes, print_table, times
from benchmarks.workloads import sample
from svmtk_bridge.examples import Example, read_examples, write_examples
from svmtk_bridge.models import Model

_TOLERANCE = 0.01
_OPTIONS = ("-k", "ptk+linear", "-c", "1", "-j", "2")
_HEADER = ("Examples", "`--memory`", "Peak", "Support vectors", "Time", "CPU time")


def _train(bench: Bench, title: str, name: str, budget: str) -> tuple[Usage, list[str]]:
    usage = bench.run("svmtk-bridge", "train", name, "ours", *_OPTIONS, "--memory", budget)
    if usage.peak > float(budget) * 1e9:
        raise click.ClickException(f"{title}: {megabytes(usage.peak)} is over the budget")
    support = len(Model.load(bench.work / "ours").support)
    seconds = (f"{figure(each)} s" for each in (usage.seconds, usage.cpu_seconds))
    return usage, [title, f"{budget} GB", megabytes(usage.peak), f"{support:,}", *seconds]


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
    """`--examples` caps both sizes."""

    def rows() -> Iterator[list[str]]:
        generator = random.Random(0)
        count = min(30_000, bench.example_limit or 30_000)
        events = sample(read_examples(bench.timebank("train")), count)
        write_examples(
            bench.work / "random.dat",
            [replace(e, target=generator.choice((-1, 1)), comment="") for e in events],
        )
        yield _train(bench, f"{count:,} of TimeBank, random labels", "random.dat", "1")[1]
        count = min(500_000, bench.example_limit or 500_000)
        for noise in 0, 0.005:
            write_examples(bench.work / "generated.dat", generated(count, noise))
            title = f"{count:,} generated, all distinct, {noise:.1%} wrong labels"
            yield _train(bench, title, "generated.dat", "4")[1]

    print_table("Problems whose rows exceed the budget", _HEADER, rows())
