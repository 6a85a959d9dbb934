"""From input files to labelled output."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from svmtk_bridge.applications.label.document_writers import write_brat, write_timeml
from svmtk_bridge.applications.label.labeller import Labeller
from svmtk_bridge.applications.label.pieces import Labelled
from svmtk_bridge.applications.label.sentence_writers import conllu_text, example_lines, json_lines
from svmtk_bridge.applications.label.sources import WITH_MENTIONS, Source
from svmtk_bridge.corpora.parsing import PLAIN_TEXT
from svmtk_bridge.corpora.reading import as_paths, nothing_in
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import StrPath, never_reading, write_text

_SENTENCE_WRITERS = {"conllu": conllu_text, "jsonl": json_lines, "examples": example_lines}
_DOCUMENT_WRITERS = {"timeml": write_timeml, "brat": write_brat}
OUTPUTS = ("conllu", "timeml", "jsonl", "brat", "examples")
_FOR_RELATIONS = OUTPUTS[2:]
_BY_EXTENSION = {
    ".conllu": "conllu", ".conll": "conllu", ".tml": "timeml", ".jsonl": "jsonl", ".json": "jsonl",
    ".ann": "brat", ".dat": "examples",
}  # fmt: skip


@dataclass
class Counts:
    sentences: int = 0
    candidates: int = 0
    found: Counter[str] = field(default_factory=Counter)
    """By type."""


def label_files(
    labeller: Labeller,
    inputs: Sequence[StrPath],
    output: StrPath,
    *,
    format: str | None = None,
    to: str | None = None,
    parser: StrPath | None = None,
    parses: Sequence[StrPath] = (),
    key: str | None = None,
    only: StrPath | None = None,
    sentence_per_line: bool = False,
    encoding: str = "utf-8",
    skip_bad: bool = False,
) -> Counts:
    """Label files or folders, and write the output whole or not at all.

    `format` defaults to `text` with a `parser`, the name of a spaCy model, and else to `conllu`.
    `to` defaults to what the output's extension says. `key` is the MISC key for CoNLL-U output.
    """
    inputs, output, recipe = as_paths(inputs), Path(output), labeller.recipe
    format = format or (PLAIN_TEXT if parser else "conllu")
    if format in WITH_MENTIONS and recipe.task == "tokens":
        raise InputError(
            f"this model labels words, and needs no mentions; run svmtk-bridge parse --from "
            f"{format}, and label the output"
        )
    to = _output_format(to, output, recipe.task, key)
    if to == "brat":
        _refuse_folder_of(inputs, output)
    source = Source(
        inputs, format, parser, as_paths(parses), only, sentence_per_line, encoding, skip_bad
    )
    counts = Counts()
    with never_reading(output):
        sentences = _counted(labeller, source, counts, needs_candidates=to == "examples")
        if to in _DOCUMENT_WRITERS:
            _DOCUMENT_WRITERS[to](output, sentences, recipe)
        else:
            with write_text(output) as stream:
                stream.writelines(_SENTENCE_WRITERS[to](sentences, recipe, key))
    return counts


def _output_format(to: str | None, output: Path, task: str, key: str | None) -> str:
    choices = OUTPUTS if task == "tokens" else _FOR_RELATIONS
    to = to or _BY_EXTENSION.get(output.suffix.lower(), "")
    if to not in choices:
        problem = f"{to} cannot hold this model's labels" if to in OUTPUTS else "unknown format"
        raise InputError(f"{output}: {problem}; choose one with --to {'|'.join(choices)}")
    if to == "brat" and output.suffix.lower() in (".ann", ".txt"):
        raise InputError(
            f"{output}: brat needs two files a document; name a folder, with --to brat"
        )
    if key is not None and to != "conllu":
        raise InputError("--key names a key of the MISC column, and so is for CoNLL-U output")
    if key is not None and (key.split() != [key] or {*key} & {*"=|"} or key == "_"):
        raise InputError(f"--key: found {key!r}; write a name without spaces, = or |")
    return to


def _refuse_folder_of(inputs: Iterable[StrPath], output: Path) -> None:
    """brat's files have the names of the input's, and would take their place."""
    for path in map(Path, inputs):
        homes = (path.parent.resolve(), path.resolve().parent)
        if output.resolve().is_relative_to(path.resolve()) or (
            path.suffix.lower() in (".txt", ".ann") and output.resolve() in homes
        ):
            raise InputError(f"{output}: the input is there too; name another folder to write")


def _counted(
    labeller: Labeller, source: Source, counts: Counts, *, needs_candidates: bool
) -> Iterator[Labelled]:
    for each in labeller.label_pieces(source.pieces(labeller.warn)):
        counts.sentences += 1
        counts.candidates += len(each.examples)
        counts.found.update(found.type for found in each.found)
        yield each
    if not counts.sentences:
        raise nothing_in(source.inputs)
    if not counts.candidates:
        kinds = " or ".join(labeller.recipe.mention_types)
        wanted = f"two {kinds} mentions".replace("  ", " ")
        reason = f"no sentence has {'a word' if labeller.recipe.task == 'tokens' else wanted}"
        if needs_candidates:
            raise InputError(f"nothing to write: {reason}")
        labeller.warn(f"there was nothing to decide: {reason}")
