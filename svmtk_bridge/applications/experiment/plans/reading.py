"""Reading an experiment file. `formats/experiment/README.md` specifies it."""

import tomllib
from pathlib import Path

from svmtk_bridge.applications.experiment.plans.files import Files
from svmtk_bridge.applications.experiment.plans.plan import (
    CrossValidation,
    Curve,
    Plan,
    Source,
    System,
)
from svmtk_bridge.applications.experiment.plans.settings import RECIPE_KEYS, SettingReader
from svmtk_bridge.applications.experiment.plans.systems import read_systems
from svmtk_bridge.applications.experiment.plans.table import Table, Value
from svmtk_bridge.corpora import FORMATS
from svmtk_bridge.errors import InputError
from svmtk_bridge.evaluation.significance import MEASURES
from svmtk_bridge.files import StrPath, read_text

FORMAT_VERSION = 1
_KEYS = (
    "version",
    "title",
    "seed",
    "measure",
    "resamples",
    "corpus",
    "recipe",
    "tuning",
    "cross_validation",
    "learning_curve",
    "system",
    "ablation",
)
_MOST_FOLDS = 1000
_MOST_REPEATS = 100


def read_plan(path: StrPath, data: StrPath | None = None) -> Plan:
    """Read and check the file. `data` is the folder that its corpus paths start from."""
    top = _top(Path(path))
    corpus = top.need("corpus").table(("format", "encoding", "skip_bad", "train", "test"))
    corpus_format = corpus.need("format").choice(FORMATS)
    files = Files(None if data is None else Path(data), _encoding(corpus))
    shared = top.given("recipe", {}).table(RECIPE_KEYS)
    if (corpus_format == "conllu") != ("target" in shared):
        raise shared.given("target", None).error(
            "the format conllu, and no other, needs this: the MISC key that holds the labels"
        )
    systems = read_systems(top, SettingReader(corpus_format, shared, files))
    if "test" not in corpus and "cross_validation" not in top:
        raise corpus.given("test", None).error(
            "there is nothing to score on; add [corpus.test], [cross_validation], or both"
        )
    tuning = top.given("tuning", {}).table(("folds",))
    return Plan(
        path=Path(path),
        title=top.maybe("title", Value.text) or Path(path).stem,
        seed=top.given("seed", 0).integer(0, 2**32 - 1),
        measure=top.given("measure", "f1").choice(MEASURES),
        resamples=top.given("resamples", 10_000).integer(100, 1_000_000),
        systems=systems,
        tuning_folds=tuning.given("folds", 5).integer(2, _MOST_FOLDS),
        cross_validation=top.maybe("cross_validation", _cross_validation),
        curve=top.maybe("learning_curve", lambda value: _curve(value, systems)),
        corpus_format=corpus_format,
        encoding=files.encoding,
        skip_bad=corpus.given("skip_bad", False).flag(),
        train=_source(corpus.need("train"), corpus_format, files),
        test=corpus.maybe("test", lambda value: _source(value, corpus_format, files)),
        word_classes={table.checksum: table for table in files.word_classes.values()},
    )


def _top(path: Path) -> Table:
    try:
        whole = Value(tomllib.loads(read_text(path)), "", path)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    version = whole.table().given("version", FORMAT_VERSION)
    if version.raw != FORMAT_VERSION:
        raise version.expected(f"{FORMAT_VERSION}; a later version needs a later svmtk-bridge")
    return whole.table(_KEYS)


def _encoding(corpus: Table) -> str:
    value = corpus.given("encoding", "utf-8")
    name = value.text()
    try:
        "".encode(name)
    except LookupError:
        raise value.expected("an encoding, such as utf-8 or latin-1") from None
    return name


def _source(value: Value, corpus_format: str, files: Files) -> Source:
    table = value.table(("inputs", "only", *(() if corpus_format == "conllu" else ("parses",))))
    parses = [] if corpus_format == "conllu" else table.need("parses").each()
    return Source(
        tuple(map(files.find, table.need("inputs").each())),
        tuple(map(files.find, parses)),
        table.maybe("only", files.find),
    )


def _cross_validation(value: Value) -> CrossValidation:
    table = value.table(("folds", "repeats", "nested"))
    return CrossValidation(
        table.given("folds", 5).integer(2, _MOST_FOLDS),
        table.given("repeats", 5).integer(1, _MOST_REPEATS),
        table.given("nested", True).flag(),
    )


def _curve(value: Value, systems: tuple[System, ...]) -> Curve:
    table = value.table(("systems", "percent", "repeats"))
    names = [system.name for system in systems]
    chosen = table.given("systems", [system.name for system in systems if system.of is None])
    shares = table.given("percent", [10, 25, 50, 100])
    percent = sorted({each.number(most=100) for each in shares.each()})
    if percent[-1] <= 1:
        raise shares.expected("percentages, such as [10, 50, 100], and not fractions")
    return Curve(
        tuple(dict.fromkeys(each.choice(names) for each in chosen.each())),
        tuple(percent),
        table.given("repeats", 3).integer(1, _MOST_REPEATS),
    )
