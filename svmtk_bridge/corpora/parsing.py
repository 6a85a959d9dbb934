"""From plain text or a corpus to the CoNLL-U file that `read_corpus` takes as its parses."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from svmtk_bridge import progress
from svmtk_bridge.corpora.conllu import Block, read_blocks
from svmtk_bridge.corpora.conllu_writing import format_reparsed, format_sentence
from svmtk_bridge.corpora.document import Sentence
from svmtk_bridge.corpora.faults import SKIPPED
from svmtk_bridge.corpora.formats import FORMATS, format_named
from svmtk_bridge.corpora.listing import CONLLU_SUFFIXES, Selection, bare_name, find_files
from svmtk_bridge.corpora.passages import Passage, passage_of_words, passages_of, read_passages
from svmtk_bridge.corpora.reading import as_paths, nothing_in, read_standoffs
from svmtk_bridge.corpora.spacy_parser import SpacyParser
from svmtk_bridge.corpora.treebank import distinct, group_documents
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import StrPath, never_reading, write_text

PLAIN_TEXT = "text"


@dataclass(frozen=True, slots=True)
class _Origin:
    """Where a passage is from: a document, a record, or a sentence of a CoNLL-U file."""

    name: str
    is_record: bool = False
    block: Block | None = None


def parse_corpus(
    format: str,
    inputs: Sequence[StrPath],
    output: StrPath,
    *,
    model: StrPath | None,
    only: StrPath | None = None,
    sentence_per_line: bool = False,
    encoding: str = "utf-8",
    skip_bad: bool = False,
) -> int:
    """Parse plain text (`format="text"`) or a corpus with a spaCy model; count the sentences.

    With `model=None`, write the bare text for another parser, and count its paragraphs.
    """
    inputs = as_paths(inputs)
    if sentence_per_line and format != PLAIN_TEXT:
        raise InputError(f"--sentence-per-line is for plain text, and not for --from {format}")
    with never_reading(output):
        selection = Selection(only, encoding)
        if format == PLAIN_TEXT:
            passages = list(_text_passages(inputs, selection, encoding, sentence_per_line))
        elif format_named(format).read is None:
            passages = list(_treebank_passages(inputs, selection, encoding, skip_bad))
        else:
            passages = list(_corpus_passages(format, inputs, selection, encoding, skip_bad))
    selection.require_all(inputs)
    if not passages:
        raise nothing_in(inputs)
    written = 0
    with write_text(output) as stream:
        bare = (f"{passage.text.rstrip()}\n\n" for passage, _ in passages)
        for text in bare if model is None else _parsed(passages, SpacyParser(model)):
            stream.write(text)
            written += 1
    return written


def _text_passages(
    inputs: Sequence[StrPath], selection: Selection, encoding: str, sentence_per_line: bool
) -> Iterator[tuple[Passage, _Origin]]:
    names: Counter[str] = Counter()
    for file in find_files(inputs, (".txt",)):
        for format, row in FORMATS.items():
            if file.suffix.lower() != ".txt" and file.name.lower().endswith(row.suffixes[0]):
                raise InputError(f"{file}: is not named like plain text; add --from {format}")
        if selection.takes(bare_name(file.name)):
            origin = _Origin(distinct(bare_name(file.name), names))
            for passage in read_passages(file, encoding, sentence_per_line=sentence_per_line):
                yield passage, origin


def _corpus_passages(
    format: str, inputs: Sequence[StrPath], selection: Selection, encoding: str, skip_bad: bool
) -> Iterator[tuple[Passage, _Origin]]:
    row = format_named(format)
    for standoff in read_standoffs(row, inputs, selection, encoding, skip_bad):
        if skipped := next((r for r in standoff.remarks if r.startswith(SKIPPED)), None):
            _warn(skipped)
        # A relation's mentions are given at test time too. Events are not, so they split nothing.
        for passage in passages_of(standoff, split_tokens=row.task == "relations"):
            yield passage, _Origin(standoff.name, standoff.is_record)


def _treebank_passages(
    inputs: Sequence[StrPath], selection: Selection, encoding: str, skip_bad: bool
) -> Iterator[tuple[Passage, _Origin]]:
    on_problem = (lambda fault: _warn(f"sentence skipped ({fault})")) if skip_bad else None
    for file in find_files(inputs, CONLLU_SUFFIXES):
        blocks = read_blocks(file, encoding, on_problem=on_problem, parsed=False)
        for name, members in group_documents(file, blocks):
            if selection.takes(name, bare_name(file.name), members[0].sentence.id):
                for block in members:
                    tokens = block.sentence.tokens
                    spaces = [token.misc.get("SpaceAfter") != "No" for token in tokens]
                    passage = passage_of_words([token.form for token in tokens], spaces)
                    yield passage, _Origin(name, block=block)


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)


def _parsed(passages: Sequence[tuple[Passage, _Origin]], parser: SpacyParser) -> Iterator[str]:
    numbers: Counter[str] = Counter()
    for done, (sentences, origin) in enumerate(parser.parse_passages(passages)):
        progress.report("Parsing", done, len(passages))
        for sentence in sentences:
            numbers[origin.name] += 1
            if origin.block:
                yield _reparsed(origin.block, sentence)
            elif origin.is_record:
                yield format_sentence(replace(sentence, id=origin.name))
            else:
                number = numbers[origin.name]
                newdoc = origin.name if number == 1 else None
                yield format_sentence(replace(sentence, id=f"{origin.name}-{number}"), newdoc)


def _reparsed(block: Block, sentence: Sentence) -> str:
    """The user's MISC column stays. Its entity tags, if it has any, are not mixed with new ones."""
    given = block.sentence.tokens
    if len(given) != len(sentence.tokens):
        raise InputError(
            f"{block.place}: the spaCy model changed the tokens; use one that does not"
        )
    has_tags = any("NER" in token.misc for token in given)
    tokens = [
        replace(new, misc=old.misc if has_tags else {**new.misc, **old.misc})
        for old, new in zip(given, sentence.tokens, strict=True)
    ]
    return format_reparsed(block, tokens)
