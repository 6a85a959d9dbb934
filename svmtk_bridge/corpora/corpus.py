"""The one way from a source to documents: read, parse or align, and project."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from svmtk_bridge import progress
from svmtk_bridge.corpora.alignment import aligned
from svmtk_bridge.corpora.document import Document, without_misc
from svmtk_bridge.corpora.formats import format_named
from svmtk_bridge.corpora.formats.conllu import check_target
from svmtk_bridge.corpora.formats.text import paragraphs_of
from svmtk_bridge.corpora.inputs import read_standoffs, usual_task
from svmtk_bridge.corpora.listing import CONLLU_SUFFIXES, as_paths, find_files
from svmtk_bridge.corpora.origin import (
    MentionRole,
    Origin,
    ReadDocument,
    parse_documents,
    parsed_for,
    with_origin,
)
from svmtk_bridge.corpora.parses import Parses
from svmtk_bridge.corpora.parsing import PARSER_COMMENT, SAW_MENTIONS_COMMENT, parsed
from svmtk_bridge.corpora.projection import project, skipped, with_parse
from svmtk_bridge.corpora.reading import Reading
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.spacy_parser import Parser
from svmtk_bridge.corpora.standoff import Standoff, paragraphs
from svmtk_bridge.corpora.treebank import Block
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
    text: str | Sequence[str] = (),
    label: str | None = None,
    group: str | None = None,
) -> list[Document]:
    """Read annotated files, and put the annotations on the tokens of their parses.

    Parameters
    ----------
    format : the name of a corpus format, such as "brat" or "csv".
    inputs : files or folders.
    parses : CoNLL-U files with the parses, or folders of them.
    parser : or else a spaCy pipeline, or its name or folder.
    only : a file with the names of the documents to take.
    target : the MISC key with the labels of CoNLL-U input.
    encoding : that of the annotated files.
    skip_bad : count faulty annotations and documents, and raise no InputError for them.
    text : the column of a table that holds the texts, or two columns for pairs.
    label : the column with the classes.
    group : the column within whose values the rows are ranked.
    """
    source = Source(
        format,
        as_paths(inputs),
        parses=as_paths(parses),
        parser=parser,
        only=only,
        target=target,
        encoding=encoding,
        skip_bad=skip_bad,
        text=text,
        label=label,
        group=group,
    )
    standoffs = read_annotations(source)
    is_of_relations = usual_task(source, standoffs) == "relations"
    return documents_of(standoffs, source, "given" if is_of_relations else "ignored")


def read_annotations(source: Source) -> list[Standoff]:
    """Read all of a corpus before any of it is parsed, so that a fault shows at once."""
    format_named(source.format)  # Plain text is refused here.
    if source.target and source.format != "conllu":
        raise InputError(
            f"{parameter('target')} is for {parameter('format', 'conllu')}; "
            f"{source.format} files have their own labels"
        )
    standoffs = list(read_standoffs(source))
    if source.format == "conllu" and not any(each.sentences for each in standoffs):
        raise InputError(f"no sentence can be read: {next(iter(standoffs[0].remarks))}")
    return standoffs


def documents_of(
    standoffs: Sequence[Standoff], source: Source, role: MentionRole
) -> list[Document]:
    """Parse or align what `read_annotations` gave, for a task to which mentions have this role."""
    _require_one_kind_of_parse(source)
    if source.parser:
        step = "Parsing"
        done = parse_documents(standoffs, source.parser, role == "given", Reading.of(source))
    else:
        step = "Aligning"
        done = _aligned_documents(standoffs, source)
    documents: list[Document] = []
    for document in done:
        progress.report(step, len(documents), len(standoffs))
        if source.skip_bad:
            document = with_origin(document, replace(document.origin, skip_bad=True))
        documents.append(document)
    if source.target:
        documents = [
            _without_key(each, source.target) for each in check_target(documents, source.target)
        ]
    return documents


def stream_documents(source: Source, role: MentionRole) -> Iterator[Document]:
    """Documents as they are read. Plain text comes in paragraphs, and CoNLL-U in sentences."""
    _require_one_kind_of_parse(source)
    if source.format == "text" and not source.parser:
        raise InputError(
            f"plain text needs a parser, as in {parameter('parser', 'en_core_web_md')}"
        )
    standoffs = read_standoffs(replace(source, streamed=True))
    if source.parser:
        return map(project, parsed(standoffs, source.parser, role == "given"))
    return (parsed_for(role, [each])[0] for each in _aligned_documents(standoffs, source))


def text_documents(texts: Iterable[str], parser: Parser) -> Iterator[Document]:
    """Plain texts, called 1, 2, ..., parsed a paragraph at a time."""
    parts = (
        part
        for number, text in enumerate(texts, 1)
        for part in paragraphs_of(str(number), text.split("\n"))
    )
    return map(project, parsed(parts, parser, sees_mentions=False))


def _require_one_kind_of_parse(source: Source) -> None:
    if source.parser and source.parses:
        raise InputError(f"give either {parameter('parses')} or {parameter('parser')}, not both")


def _without_key(document: Document, key: str) -> Document:
    """The labels have become mentions. They leave the MISC column, which features read."""
    sentences = tuple(without_misc(sentence, key) for sentence in document.sentences)
    return replace(document, sentences=sentences)


def _aligned_documents(standoffs: Iterable[Standoff], source: Source) -> Iterator[ReadDocument]:
    reading = Reading.of(source)
    parses = None
    if source.parses:
        parses = Parses(find_files(source.parses, CONLLU_SUFFIXES), source.skip_bad)
    for standoff in standoffs:
        blocks: Sequence[Block] = ()
        if (parses or not standoff.sentences) and _has_words(standoff):
            blocks = _blocks(standoff, parses, source)
            standoff = _aligned(standoff, blocks, source)
        yield with_origin(project(standoff), _origin(blocks, reading))


def _origin(blocks: Sequence[Block], reading: Reading) -> Origin:
    """What the comments of `svmtk-bridge parse` say of a document's parse."""
    lines = [line.strip() for block in blocks[:1] for line in block.lines]
    for line in lines:
        if line.startswith(PARSER_COMMENT):
            reading = replace(reading, parser=line.removeprefix(PARSER_COMMENT))
    return Origin(reading, parser_saw_mentions=SAW_MENTIONS_COMMENT in lines)


def _has_words(standoff: Standoff) -> bool:
    return any(standoff.text[start:end].strip() for start, end in paragraphs(standoff))


def _blocks(standoff: Standoff, parses: Parses | None, source: Source) -> Sequence[Block]:
    if parses is None:
        raise InputError(
            f"{source.format} files hold no parses; name a spaCy model, as in "
            f"{parameter('parser', 'en_core_web_md')}, or CoNLL-U files with "
            f"{parameter('parses')}. To make those, run: svmtk-bridge parse --from "
            f"{source.format} INPUT --parser en_core_web_md -o parses.conllu"
        )
    blocks = parses.of(standoff)
    if not (blocks or source.skip_bad):
        raise InputError(
            f"{standoff.place}: no parse has the name or the text of {standoff.name}; add it to "
            f"{parameter('parses')}, leave the document out with {parameter('only')}, or count it "
            f"and go on with {parameter('skip_bad', True)}"
        )
    return blocks


def _aligned(standoff: Standoff, blocks: Sequence[Block], source: Source) -> Standoff:
    if not blocks:
        return skipped(standoff, "the document has no parse")
    start = standoff.body[0][0] if standoff.body else 0
    try:
        sentences = aligned(standoff.text, blocks, f"{standoff.name} ({standoff.place})", start)
    except InputError:
        if not source.skip_bad:
            raise
        return skipped(standoff, "the parse does not fit the text")
    return with_parse(standoff, sentences)
