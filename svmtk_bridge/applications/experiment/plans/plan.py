"""The tables of an experiment file, which `formats/experiment/README.md` specifies."""

import json
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, InstanceOf, field_validator

from svmtk_bridge.applications.experiment.plans.systems import System, SystemReader
from svmtk_bridge.applications.experiment.plans.values import File, Many, Table, Text, Value
from svmtk_bridge.conversion import WordClasses
from svmtk_bridge.corpora import FORMATS, Source
from svmtk_bridge.corpora.inputs import usual_options
from svmtk_bridge.errors import InputError, spelling_parameters
from svmtk_bridge.evaluation.significance import MEASURES
from svmtk_bridge.files import StrPath, read_text

_VERSION = 1
_Folds = Annotated[int, Field(ge=2, le=1000)]
_Repeats = Annotated[int, Field(ge=1, le=100)]


class Part(Table, frozen=True):
    inputs: Many[File]
    parses: Many[File] = ()
    only: File | None = None


class CorpusTable(Table, frozen=True):
    format: Text
    encoding: Text = "utf-8"
    skip_bad: bool = False
    parser: Text | None = None
    text: Many[Text] = ()
    label: Text | None = None
    group: Text | None = None
    train: Part
    test: Part | None = None

    @contextmanager
    def reading(self, part: str, top: Value, target: str | None = None) -> Iterator[Source]:
        """A part's files. What goes wrong with them in the block names the keys of this table."""
        files = dict(getattr(self, part))

        def key(name: str, value: object) -> str:
            spelled = f"corpus.{part}.{name}" if name in files else f"corpus.{name}"
            return spelled if value is None else f"{spelled} = {json.dumps(value)}"

        options = self.model_dump(exclude={"train", "test"})
        with top["corpus"][part].blamed(), spelling_parameters(key):
            yield Source(target=target, **options, **files)


class _Folded(Table, frozen=True):
    folds: _Folds = 5
    lists: Many[File] = Field(default=(), exclude=True)
    """For each fold, a file with the names of its documents."""


class Tuning(_Folded, frozen=True):
    threshold: bool = True
    """False is for repeating a published protocol that decides at 0."""


class CrossValidation(_Folded, frozen=True):
    repeats: _Repeats = 5
    nested: bool = True
    """Whether each fold is tuned afresh, on its own training documents."""


class Curve(Table, frozen=True):
    systems: Many[Text] = ()
    percent: Many[Annotated[float, Field(gt=0, le=100)]] = (10.0, 25.0, 50.0, 100.0)
    repeats: _Repeats = 3

    @field_validator("percent")
    @classmethod
    def _ascending(cls, percent: tuple[float, ...]) -> tuple[float, ...]:
        if max(percent) <= 1:
            raise ValueError("percentages, such as [10, 50, 100], and not fractions")
        return tuple(sorted(set(percent)))


class _Tables(Table, frozen=True):
    version: int = _VERSION
    title: Text = ""
    seed: int = Field(0, ge=0, le=2**32 - 1)
    measure: Text = "f1"
    resamples: int = Field(10_000, ge=100, le=1_000_000)
    save_models: bool = False
    corpus: CorpusTable
    recipe: Any = None
    tuning: Tuning = Tuning()
    cross_validation: CrossValidation | None = None
    curve: Curve | None = Field(None, alias="learning_curve")
    system: Any
    ablation: Any = None


class Plan(_Tables, frozen=True):
    """The file's tables, and what follows from them."""

    source: InstanceOf[Value]
    """For messages."""
    systems: tuple[InstanceOf[System], ...]
    """Ablations come last."""
    word_classes: dict[str, InstanceOf[WordClasses]]
    """The tables that recipes name, by checksum."""


def read_plan(path: StrPath, data: StrPath | None = None) -> Plan:
    """Read and check the file. `data` is the folder that its corpus paths start from."""
    try:
        top = Value(tomllib.loads(read_text(path)), Path(path), Path(data) if data else None)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    if top["version"].raw not in (None, _VERSION):
        raise top["version"].expected(f"{_VERSION}; a later version needs a later svmtk-bridge")
    tables: _Tables = top.read(_Tables)
    if top["measure"].raw:
        top["measure"].choice(MEASURES)
    top["corpus"]["format"].choice(FORMATS)
    corpus = tables.corpus
    if tables.measure in ("map", "mrr") and not corpus.group:
        raise top["measure"].error("ranks within groups; name their column in corpus.group")
    with corpus.reading("train", top) as source:
        implied = usual_options(source)
    reader = SystemReader(top, source, implied)
    systems = reader.systems()
    if not (tables.corpus.test or tables.cross_validation):
        raise top["corpus"]["test"].error(
            "there is nothing to score on; add [corpus.test], [cross_validation], or both"
        )
    curve = tables.curve
    if curve:
        names = [system.name for system in systems]
        chosen = [each.choice(names) for each in top["learning_curve"]["systems"].each()]
        chosen = chosen or [system.name for system in systems if system.of is None]
        curve = curve.model_copy(update={"systems": tuple(chosen)})
    given: dict[str, Any] = dict(tables, title=tables.title or Path(path).stem, curve=curve)
    given["measure"] = top["measure"].raw or systems[0].settings[0].recipe.rules.measure
    for name in ("tuning", "cross_validation"):
        if given[name] and given[name].lists:
            given[name] = _with_lists(given[name], top[name])
    return Plan.model_construct(
        **given,
        source=top,
        systems=systems,
        word_classes={table.checksum: table for table in reader.word_classes.values()},
    )


def _with_lists(table: _Folded, source: Value) -> _Folded:
    needless = table.model_fields_set & {"folds", "repeats"}
    if needless:
        problem = f"{source['lists'].key} gives the folds already; leave this out"
        raise source[min(needless)].error(problem)
    if isinstance(table, Tuning):
        return table.model_copy(update={"folds": len(table.lists)})
    if len(table.lists) < 2:
        raise source["lists"].expected("a file for each of two or more folds")
    return table.model_copy(update={"folds": len(table.lists), "repeats": 1})
