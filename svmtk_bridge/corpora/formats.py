"""The corpus formats. A new one is a reader and a row in FORMATS."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from svmtk_bridge.corpora.ace import ACE_SUFFIXES, choose_ace, read_ace
from svmtk_bridge.corpora.brat import choose_brat, read_brat
from svmtk_bridge.corpora.listing import CONLLU_SUFFIXES
from svmtk_bridge.corpora.semeval import read_semeval
from svmtk_bridge.corpora.spert import choose_spert, read_spert
from svmtk_bridge.corpora.standoff import Standoff
from svmtk_bridge.corpora.timeml import read_timeml
from svmtk_bridge.errors import InputError


@dataclass(frozen=True, slots=True)
class Format:
    task: Literal["tokens", "relations"]
    read: Callable[[Path, str, str, bool], Iterable[Standoff]] | None
    """Takes a file, its bare name, the encoding and `skip_bad`. CoNLL-U is its own parse."""
    suffixes: tuple[tuple[str, ...], ...]
    """What to take from a folder: the first of these choices that it has."""
    has_records: bool = False
    """Whether a file holds many named sentences, and not one document."""
    choose: Callable[[list[Path]], list[Path]] = list
    """Picks the files to read from those that were found."""


FORMATS: Mapping[str, Format] = {
    "timeml": Format("tokens", read_timeml, ((".tml", ".tml.xml"), (".xml",))),
    "conllu": Format("tokens", None, (CONLLU_SUFFIXES,)),
    "ace": Format("relations", read_ace, (ACE_SUFFIXES,), choose=choose_ace),
    "semeval": Format("relations", read_semeval, ((".txt",),), has_records=True),
    "brat": Format("relations", read_brat, ((".ann",),), choose=choose_brat),
    "json": Format(
        "relations", read_spert, ((".json", ".jsonl"),), has_records=True, choose=choose_spert
    ),
}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise InputError(f"unknown format {name!r}; choose from {', '.join(FORMATS)}")
    return FORMATS[name]
