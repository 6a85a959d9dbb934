"""Whole commands, from the start of the process to its end, on all cores that they can use."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks import values, workloads
from benchmarks.bench import Bench
from benchmarks.measuring import Usage
from benchmarks.tables import agreement, figure, print_table, times
from svmtk_bridge.examples import Example, read_examples, write_examples
from svmtk_bridge.models import Model

# Both solvers stop at a gap of 0.001, each at its own point.
_TOLERANCE = 0.01
_CACHE = ("-m", "4000")  # as large as the default of train --memory
_COSTS = ("-c", "1", "-j", "2")
_REPEATS = 3


def _print(bench: Bench, title: str, rows: Iterator[list[str]]) -> None:
    header = ["Command", bench.baseline, "Ours", "Ratio", "Decisions differ by"]
    print_table(title, header, rows)


def _row(name: str, theirs: Usage, ours: Usage, difference: str) -> list[str]:
    return [name, str(theirs), str(ours), times(theirs.seconds / ours.seconds), difference]


def _difference(bench: Bench) -> str:
    return agreement(bench.decisions("ours.txt"), bench.decisions("theirs.txt"), _TOLERANCE)


def _without_spaced_word(example: Example) -> Example:
    """Two lines of NUM have the word `ask a`, which the peer saves in its model as two nodes."""
    return replace(example, trees=tuple(t.replace(" ask a)", " ask_a)") for t in example.trees))


def run_questions(bench: Bench) -> None:
    def rows() -> Iterator[list[str]]:
        train, test = (
            bench.write_tk(name, [_without_spaced_word(e) for e in bench.questions(name)])
            for name in ("NUM_train.dat", "NUM_test.dat")
        )
        flags = ("-t", "5", "-F", "3", "-c", "10", *_CACHE, train)
        theirs = bench.run_baseline("svm_learn", *flags, "theirs", repeats=_REPEATS)
        ours = bench.run("svmtk-learn", *flags, "ours", repeats=_REPEATS)
        their_test = bench.run_baseline(
            "svm_classify", test, "theirs", "theirs.txt", repeats=_REPEATS
        )
        our_test = bench.run("svmtk-classify", test, "ours", "ours.txt", repeats=_REPEATS)
        yield _row("`svmtk-learn -t 5 -F 3 -c 10`", theirs, ours, _difference(bench))
        yield _row("`svmtk-classify`", their_test, our_test, _difference(bench))

    _print(bench, "NUM, 5,483 training and 500 test examples", rows())


def _training_file(bench: Bench, *, is_pruned: bool) -> tuple[str, int]:
    """Writes the examples to train on, and returns the file's name and their number."""
    examples = read_examples(bench.timebank("train", is_pruned=is_pruned))
    examples = replace(examples, examples=examples[: bench.example_limit])
    write_examples(bench.work / "train.dat", examples)
    return "train.dat", len(examples)


def _train(bench: Bench, name: str, repeats: int) -> Usage:
    return bench.run(
        "svmtk-bridge", "train", name, "ours", "-k", "ptk+linear", *_COSTS, repeats=repeats
    )


def run_timebank(bench: Bench) -> None:
    train, count = _training_file(bench, is_pruned=True)
    test = bench.timebank("test")

    def rows() -> Iterator[list[str]]:
        tk_train = bench.write_tk("train.tk", read_examples(bench.work / train))
        tk_test = bench.write_tk("test.tk", read_examples(test))
        flags = ("-t", "5", "-F", "3", "-C", "+", "-S", "0", *_COSTS, *_CACHE)
        theirs = bench.run_baseline("svm_learn", *flags, tk_train, "theirs")
        their_test = bench.run_baseline("svm_classify", tk_test, "theirs", "theirs.txt")

        ours = _train(bench, train, _REPEATS)
        our_test = bench.run(
            "svmtk-bridge", "predict", test, "ours", "-o", "ours.txt", repeats=_REPEATS
        )
        yield _row("`train`", theirs, ours, _difference(bench))
        yield _row("`predict`", their_test, our_test, _difference(bench))

        plugin = ("-t", "4", "-u", "ptk+linear", *_COSTS, *_CACHE)
        ours = bench.run("svm_learn", *plugin, train, "plugin", repeats=_REPEATS)
        our_test = bench.run("svm_classify", test, "plugin", "ours.txt", repeats=_REPEATS)
        yield _row("`svm_learn` with the plugin", theirs, ours, _difference(bench))
        yield _row("`svm_classify` with the plugin", their_test, our_test, _difference(bench))

        parts = [bench.conversions[f"timebank-{part}.dat"] for part in ("train", "test")]
        seconds, cpu = sum(p.seconds for p in parts), sum(p.cpu_seconds for p in parts)
        both = Usage(seconds, max(part.peak for part in parts), cpu)
        yield ["`convert`, training and test part", "", str(both), "", ""]

    _print(bench, f"TimeBank, PTK + linear, {count:,} training examples", rows())


def run_unpruned(bench: Bench) -> None:
    """No solver can do with less than the support vectors' rows, so the estimate is a low one."""
    train, count = _training_file(bench, is_pruned=False)
    per_value, _ = values.time_baseline(bench, workloads.timebank(bench, is_pruned=False))
    ours = _train(bench, train, repeats=1)
    support = len(Model.load(bench.work / "ours").support)
    estimate = per_value * count * support
    print_table(
        f"TimeBank with unpruned trees, PTK + linear, {count:,} training examples",
        ["Command", f"{bench.baseline}, ESTIMATED", "Ours", "Ratio", "Support vectors"],
        [
            [
                "`train`",
                f"{figure(estimate)} s",
                str(ours),
                times(estimate / ours.seconds),
                f"{support:,}",
            ]
        ],
    )
