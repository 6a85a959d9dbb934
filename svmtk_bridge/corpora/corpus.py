"""The one way from a source to documents: read, parse or align, and project."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from svmtk_bridge import progress
from svmtk_bridge.corpora.alignment import aligned
from svmtk_bridge.corpora.document import Document
from svmtk_bridge.corpora.formats import format_named
from svmtk_bridge.corpora.formats.conllu import check_target
from svmtk_bridge.corpora.formats.text import paragraphs_of
from svmtk_bridge.corpora.inputs import read_standoffs
from svmtk_bridge.corpora.listing import CONLLU_SUFFIXES, as_paths, find_files
from svmtk_bridge.corpora.parses import Parses
from svmtk_bridge.corpora.parsing import parsed
from svmtk_bridge.corpora.projection import project, skipped, with_parse
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.spacy_parser import Parser
from svmtk_bridge.corpora.standoff import Standoff, paragraphs
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.files import StrPath


def read_corpus(
    format: str,
    inputs: Sequence[StrPath],
    *,
    parses: Sequence[StrPath] = (),
    parser: Parser | None = None,
    only: StrPath | None = None,
    target: str | None = None,
    encoding: str = "utf-8",
    skip_bad: bool = False,
    mentions_known: bool = True,
    text: str | Sequence[str] = (),
    label: str | None = None,
    group: str | None = None,
) -> list[Document]:
    """Read annotated files or folders, and put the annotations on the tokens of their parses.

    Those are in the CoNLL-U files `parses`, or a spaCy `parser` makes them. It ends no sentence
    inside a mention and splits tokens at their edges, unless `mentions_known` is false.
    `only` is a file of document names. `target` is the MISC key with the labels of CoNLL-U input.
    `text` (one name or two), `label` and `group` are columns of a table.
    With `skip_bad`, faulty annotations and documents are counted, and raise no InputError.
    """
    format_named(format)
    if target and format != "conllu":
        raise InputError(
            f"{parameter('target')} is for {parameter('format', 'conllu')}; "
            f"{format} files have their own labels"
        )
    settings = as_paths(parses), parser, only, target, encoding, skip_bad
    source = Source(format, as_paths(inputs), *settings, mentions_known=mentions_known)
    standoffs = list(read_standoffs(replace(source, text=text, label=label, group=group)))
    if format == "conllu" and not any(each.sentences for each in standoffs):
        raise InputError(f"no sentence can be read: {next(iter(standoffs[0].remarks))}")
    documents: list[Document] = []
    for document in _documents(standoffs, source):
        progress.report("Parsing" if parser else "Aligning", len(documents), len(standoffs))
        documents.append(document)
    return check_target(documents, target) if target else documents


def stream_documents(source: Source) -> Iterator[Document]:
    """Documents as they are read. Plain text comes in paragraphs, and CoNLL-U in sentences."""
    if source.format == "text" and not source.parser:
        raise InputError(
            f"plain text needs a parser, as in {parameter('parser', 'en_core_web_md')}"
        )
    return _documents(read_standoffs(replace(source, streamed=True)), source)


def text_documents(texts: Iterable[str], parser: Parser) -> Iterator[Document]:
    """Plain texts, called 1, 2, ..., parsed a paragraph at a time."""
    lines = ((str(number), text.split("\n")) for number, text in enumerate(texts, 1))
    return map(project, parsed((part for own in lines for part in paragraphs_of(*own)), parser))


def _documents(standoffs: Iterable[Standoff], source: Source) -> Iterator[Document]:
    if source.parser and source.parses:
        raise InputError(f"give either {parameter('parses')} or {parameter('parser')}, not both")
    if source.parser:
        return map(project, parsed(standoffs, source.parser, source.mentions_known))
    parses = source.parses and Parses(find_files(source.parses, CONLLU_SUFFIXES), source.skip_bad)
    return (project(_aligned(standoff, parses or None, source)) for standoff in standoffs)


def _aligned(standoff: Standoff, parses: Parses | None, source: Source) -> Standoff:
    if standoff.sentences and not parses:
        return standoff
    if not any(standoff.text[start:end].strip() for start, end in paragraphs(standoff)):
        return standoff
    if not parses:
        raise InputError(
            f"{source.format} files hold no parses; name a spaCy model, as in "
            f"{parameter('parser', 'en_core_web_md')}, or CoNLL-U files with "
            f"{parameter('parses')}. To make those, run: svmtk-bridge parse --from "
            f"{source.format} INPUT --model en_core_web_md -o parses.conllu"
        )
    if not (blocks := parses.of(standoff)):
        if source.skip_bad:
            return skipped(standoff, "the document has no parse")
        raise InputError(
            f"{standoff.place}: no parse has the name or the text of {standoff.name}; add it to "
            f"{parameter('parses')}, leave the document out with {parameter('only')}, or count it "
            f"and go on with {parameter('skip_bad', True)}"
        )
    start = standoff.body[0][0] if standoff.body else 0
    try:
        sentences = aligned(standoff.text, blocks, f"{standoff.name} ({standoff.place})", start)
    except InputError:
        if not source.skip_bad:
            raise
        return skipped(standoff, "the parse does not fit the text")
    return with_parse(standoff, sentences)
