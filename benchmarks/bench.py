"""What the parts of a run share: the corpora, a scratch folder, and the programs of both sides."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray

from benchmarks.measuring import Usage, run_program
from svmtk_bridge.examples import Example, ExampleFile, read_examples, write_examples

_OUR_PROGRAMS = Path(sys.executable).parent
_STANDING_IN = {"svm_learn": "svmtk-learn", "svm_classify": "svmtk-classify"}


@dataclass
class Bench:
    data: Path
    work: Path
    peer: Path | None
    example_limit: int | None
    earlier: Path | None = None
    """The `svmtk-bridge` command of an earlier release."""
    conversions: dict[str, Usage] = field(default_factory=dict)

    @property
    def baseline(self) -> str:
        return "SVM-light-TK" if self.peer else "our pair path"

    def run(self, program: str, *arguments: str | Path, repeats: int = 1) -> Usage:
        """One of our programs, in the scratch folder."""
        if not (_OUR_PROGRAMS / program).is_file():
            raise click.ClickException(f"{_OUR_PROGRAMS} lacks {program}; run ./build.sh")
        return run_program([_OUR_PROGRAMS / program, *arguments], self.work, repeats)

    def run_earlier(self, program: str, *arguments: str | Path) -> Usage:
        """The same program of the earlier release."""
        if not (self.earlier and self.earlier.with_name(program).is_file()):
            raise click.ClickException(f"there is no {program} beside --earlier")
        return run_program([self.earlier.with_name(program), *arguments], self.work)

    def run_baseline(self, program: str, *arguments: str, repeats: int = 1) -> Usage:
        """The peer's `svm_learn` or `svm_classify`, or ours without the row engine."""
        if self.peer:
            return run_program([self.peer / program, *arguments], self.work, repeats)
        ours = _OUR_PROGRAMS / _STANDING_IN[program]
        return run_program([ours, *arguments], self.work, repeats, SVMTK_ISA="pair")

    def decisions(self, name: str) -> NDArray[np.float64]:
        return np.loadtxt(self.work / name, ndmin=1)

    def write_tk(self, name: str, examples: Sequence[Example]) -> str:
        write_examples(self.work / name, (replace(e, comment="") for e in examples), "tk")
        return name

    def questions(self, name: str) -> ExampleFile:
        return read_examples(self.data / "svmlight-tk" / name)

    def timebank_input(self, part: str) -> list[str | Path]:
        """The arguments of `convert` for the part `train` or `test`."""
        corpus = self.data / "timebank"
        texts, parses, names = corpus / "tml", corpus / "conllu", corpus / f"{part}.txt"
        return ["--from", "timeml", texts, "--parses", parses, "--only", names]

    def timebank(self, part: str, *, is_pruned: bool = True) -> Path:
        """The example file of that part."""
        if is_pruned:
            return self.converted(f"timebank-{part}.dat", *self.timebank_input(part))
        return self.converted(f"unpruned-{part}.dat", *self.timebank_input(part), "--prune", "none")

    def conll04_input(self) -> list[str | Path]:
        corpus = self.data / "conll04"
        return [
            "--from",
            "json",
            corpus / "conll04_train.json",
            "--parses",
            corpus / "train.conllu",
        ]

    def conll04(self) -> Path:
        return self.converted("conll04.dat", *self.conll04_input())

    def semeval_tokens(self) -> Path:
        """Token examples of other text than TimeBank's, all of them unlabelled or negative."""
        return self.converted(
            "tokens.dat", "--from", "conllu", self.data / "semeval2010" / "train.conllu"
        )

    def converted(self, name: str, *arguments: str | Path) -> Path:
        if name not in self.conversions:
            self.conversions[name] = self.run("svmtk-bridge", "convert", *arguments, "-o", name)
        return self.work / name
