"""The corpus formats. A new one is a file in this folder and a row in FORMATS."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path

from svmtk_bridge.corpora.document import Document, Relation
from svmtk_bridge.corpora.formats import (
    ace,
    bio,
    bioc,
    brat,
    conllu,
    doccano,
    dygie,
    findings,
    folders,
    label_studio,
    label_studio_tasks,
    ppi,
    prodigy,
    ptb,
    pubtator,
    semeval,
    spacy_docs,
    spert,
    table,
    tacred,
    text,
    timeml,
    webanno,
)
from svmtk_bridge.corpora.listing import CONLLU_SUFFIXES, has_suffix
from svmtk_bridge.corpora.output import Output
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Span, Standoff
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import read_lines

Reader = Callable[[Path, str, Source], Iterable[Standoff]]
Write = Callable[[Output, Iterable[Document]], None]

_JSON = ((".json", ".jsonl"),)
_TREE = r"\A(?:(?:#|;;|\*x\*).*\n|\n)*+(?:[^\s,;]+[ \t])?\s*+\([\s(]*+[^\s()]+\s*\("
_FIELDS = ("text", "label", "group")
_ALL_FINDINGS = ("entities", "relations", "classes")
_NO_SIGN = "(?!)"
_OPENING_LINES, _OPENING_COLUMNS = 200, 100_000


@dataclass(frozen=True, slots=True)
class Writer:
    name: str
    """What a user asks for it by."""
    write: Write
    suffixes: tuple[str, ...]
    """The extensions of an output that choose it."""
    holds: tuple[str, ...] = ("entities", "relations")


@dataclass(frozen=True, slots=True)
class Format:
    task: str
    """The usual one. Nothing in this package depends on it."""
    read: Reader
    """Takes a file and its name without the extension."""
    suffixes: tuple[tuple[str, ...], ...]
    """What to take from a folder: the first of these choices that it has."""
    sign: str
    """A pattern that the opening of such a file has, and none of a format further down."""
    negative: str | None = None
    """The format's own label for no class."""
    writer: Writer | None = None
    choose: Callable[[list[Path]], list[Path]] = list
    """Picks the files to read from those that were found."""
    list_files: Callable[[Source], list[tuple[Path, str]]] | None = None
    """Finds and names the files, for a format that does not go by their extensions."""
    file_is_document: bool = False
    salvage: Callable[[str], Iterable[Span | Relation]] | None = None
    """The annotations that can still be counted in a faulty file, if one may be skipped."""
    has_events: bool = False
    """Whether its mentions are labelled words, and not entities that relations could join."""
    selects: bool = False
    """Whether the reader itself applies the source's selection."""
    columns: tuple[str, ...] = ()
    """Which of the source's `text`, `label` and `group` it reads."""
    has_trees: bool = False
    """Whether its texts are bracketed trees, unless a parser or parses are given."""
    blinds: bool = False
    """Whether its mentions' names mislead a parser, so that `convert` hides them by default."""
    has_copies: bool = False
    """Whether a tool writes it for each annotator, so that copies of a text are to be merged."""


def _table(name: str, read: Reader, write: Write, sign: str) -> Format:
    """Entities and relations have JSON Lines of their own, with a record for each sentence."""
    holds = ("classes",) if name == "jsonl" else ("classes", "entities", "relations")
    writer = Writer(name, write, (f".{name}",), holds)
    return Format(
        "sentences", read, (writer.suffixes,), sign, None, writer, columns=_FIELDS, has_trees=True
    )


TEXT = Format("", text.read, ((".txt",), CONLLU_SUFFIXES), "", file_is_document=True)
"""Plain text, which has no annotations, and so can only be parsed and labelled."""

FORMATS: Mapping[str, Format] = {
    "timeml": Format(
        "tokens", timeml.read, ((".tml", ".tml.xml"), (".xml",)), r"<(TimeML|TempEval)\b",
        writer=Writer("timeml", timeml.write, (".tml",), ("entities",)),
        file_is_document=True, salvage=timeml.salvage, has_events=True,
    ),
    "conllu": Format(
        "tokens", conllu.read, (CONLLU_SUFFIXES, (".txt",)), r"^1\t([^\t\n]*\t){8}",
        writer=Writer("conllu", conllu.write, CONLLU_SUFFIXES, ("entities",)),
        has_events=True, selects=True, columns=("label",),
    ),
    "ace": Format(
        "relations", ace.read, (ace.SUFFIXES,), r"<source_file\b",
        choose=ace.choose, file_is_document=True, salvage=ace.salvage,
    ),
    "semeval": Format("relations", semeval.read, ((".txt",),), r"^\d+\s.*<e1>", semeval.OTHER),
    "brat": Format(
        "relations", brat.read, ((".ann",),), r"^T\d+\t\S+ \d+ \d+",
        writer=Writer("brat", brat.write, (".ann",)),
        choose=brat.choose, file_is_document=True, salvage=brat.salvage, has_copies=True,
    ),
    "webanno": Format(
        "spans", webanno.read, ((".tsv",),), r"^#FORMAT=WebAnno TSV 3",
        choose=webanno.choose, file_is_document=True, columns=("label",), has_copies=True,
    ),
    "bioc": Format(
        "spans", bioc.read, ((".xml", ".bioc"),), r"<collection>|<passage>",
        columns=("label",), has_copies=True,
    ),
    "spacy": Format(
        "spans", spacy_docs.read, ((".spacy",),), _NO_SIGN, columns=("label",), has_copies=True
    ),
    "ppi": Format("relations", ppi.read, ((".xml",),), r"<sentence\s[^>]*\btext=", blinds=True),
    "pubtator": Format(
        "relations", pubtator.read, ((".pubtator", ".pubtator.txt"), (".txt",)), r"^[^|\s]+\|t\|"
    ),
    "tacred": Format("relations", tacred.read, _JSON, r'"subj_start"\s*:', tacred.NO_RELATION),
    "dygie": Format("relations", dygie.read, _JSON, r'"sentences"\s*:\s*\[\s*\['),
    "label-studio": Format(
        "relations", label_studio.read, _JSON, r'"(from_name|completed_by|annotation_id)"\s*:',
        writer=Writer("label-studio", label_studio_tasks.write, (), _ALL_FINDINGS),
        columns=_FIELDS, has_copies=True,
    ),
    "doccano": Format(
        "relations", doccano.read, _JSON, r'"start_offset"|"labels?"\s*:\s*\[\s*\[|"cats"\s*:\s*\[',
        writer=Writer("doccano", doccano.write, (), _ALL_FINDINGS),
        columns=_FIELDS, has_copies=True,
    ),
    "prodigy": Format(
        "relations", prodigy.read, _JSON, r'"(spans|_input_hash|_task_hash|_view_id)"\s*:',
        writer=Writer("prodigy", prodigy.write, (), _ALL_FINDINGS),
        columns=_FIELDS, has_copies=True,
    ),
    "json": Format(
        "relations", spert.read, _JSON, r'"(entities|relations)"\s*:\s*\[',
        writer=Writer("jsonl", spert.write, (".jsonl", ".json")), choose=spert.choose,
    ),
    "bio": Format(
        "spans", bio.read, ((".conll", ".bio", ".iob", ".iob2", *_JSON[0]), (".txt", ".tsv")),
        r'^\S+[ \t](.*[ \t])?[BI]-\S+$|"(ner_)?tags"\s*:\s*\[|(^\S+[ \t]O\n){2}',
        columns=("text", "label"),
    ),
    "ptb": Format(
        "sentences", ptb.read, (ptb.SUFFIXES, (".txt",)), _TREE,
        columns=("label",), has_trees=True,
    ),
    "csv": _table("csv", table.read, findings.write_csv, r'\A"?\w+"?([,;]"?\w+"?)+$'),
    "tsv": _table(
        "tsv", partial(table.read, delimiter="\t"), partial(findings.write_csv, delimiter="\t"),
        r"\A[^\W\d]\w*(\t[^\W\d]\w*)+$",
    ),
    "jsonl": _table("jsonl", table.read_jsonl, findings.write_jsonl, r"\A\{.*\}$"),
    "folders": Format(
        "sentences", folders.read, ((),), _NO_SIGN,
        list_files=folders.list_files, file_is_document=True, has_trees=True,
    ),
}  # fmt: skip

WRITERS = [row.writer for row in FORMATS.values() if row.writer]
TOOLS = tuple(writer.name for writer in WRITERS if not writer.suffixes)
"""The annotation tools whose import files can be written. They are only ever chosen by name."""


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise InputError(f"unknown format {name!r}; choose from {', '.join(FORMATS)}")
    return FORMATS[name]


def format_of(path: Path, encoding: str = "utf-8") -> str | None:
    """What a file's opening looks like. Messages use it, and `label` where no format is named."""
    lines: list[str] = []
    with suppress(InputError, OSError):
        for _, line in islice(read_lines(path, encoding), _OPENING_LINES * path.is_file()):
            lines.append(line[:_OPENING_COLUMNS])
    opening = "\n".join(lines)
    signed = (name for name, row in FORMATS.items() if re.search(row.sign, opening, re.M))
    by_suffix = ("csv", "tsv") if lines else ("spacy",)
    named = (name for name in by_suffix if path.is_file() and has_suffix(path, f".{name}"))
    return next(chain(signed, named), None)
