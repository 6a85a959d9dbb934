"""Reading and converting at once and ten times TimeBank, as many documents and as one."""

import re
import resource
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.tables import figure, megabytes, print_table, times

_COPIES = 10
_TEXT = re.compile(r"<TEXT>(.*)</TEXT>", re.DOTALL)
_NAMES = re.compile(r"^# (newdoc|sent_id).*\n", re.MULTILINE)


def _write_corpus(corpus: Path, folder: Path, copies: int, *, as_one: bool) -> None:
    documents = {
        f"{copy}-{path.stem}": (
            path.read_text("utf-8"),
            (corpus / "conllu" / f"{path.stem}.conllu").read_text("utf-8"),
        )
        for copy in range(copies)
        for path in sorted((corpus / "tml").glob("*.tml"))
    }
    if as_one:
        text = "\n\n".join(_TEXT.findall(tml)[0] for tml, _ in documents.values())
        parses = _NAMES.sub("", "".join(parse for _, parse in documents.values()))
        documents = {"all": (f"<TimeML><TEXT>{text}</TEXT></TimeML>", parses)}
    folder.mkdir()
    for name, (tml, parse) in documents.items():
        (folder / f"{name}.tml").write_text(tml, "utf-8")
        (folder / f"{name}.conllu").write_text(parse, "utf-8")


def _measure(bench: Bench, *arguments: str | Path) -> tuple[float, int]:
    """CPU seconds, and the peak of memory."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    usage = bench.run("svmtk-bridge", *arguments)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, usage.peak


def _convert(bench: Bench, copies: int, *, as_one: bool) -> tuple[float, int]:
    folder = bench.work / f"{'one' if as_one else 'many'}-{copies}"
    _write_corpus(bench.data / "timebank", folder, copies, as_one=as_one)
    output = f"timebank-{copies}.dat"
    return _measure(bench, "convert", "--from", "timeml", folder, "--parses", folder, "-o", output)


def _row(name: str, once: tuple[float, int], many: tuple[float, int]) -> list[str]:
    seconds = (f"{figure(once[0])} s", f"{figure(many[0])} s", times(many[0] / once[0]))
    return [name, *seconds, megabytes(once[1]), megabytes(many[1])]


def _rows(bench: Bench) -> Iterator[list[str]]:
    for name, as_one in (("`convert`, many documents", False), ("`convert`, one document", True)):
        yield _row(name, *(_convert(bench, copies, as_one=as_one) for copies in (1, _COPIES)))
    yield _row("`check`", *(_measure(bench, "check", f"timebank-{n}.dat") for n in (1, _COPIES)))


def run(bench: Bench) -> None:
    print_table(
        "Reading and converting TimeBank",
        ["Command", "CPU, once", "CPU, ten times", "Ratio", "Peak, once", "Peak, ten times"],
        _rows(bench),
    )
