"""Parsing with spaCy: on the way to documents, or to the CoNLL-U file that serves as parses."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from svmtk_bridge import progress
from svmtk_bridge.corpora.document import Sentence
from svmtk_bridge.corpora.formats.conllu import format_sentence, reparsed
from svmtk_bridge.corpora.inputs import read_standoffs
from svmtk_bridge.corpora.listing import as_paths, nothing_in
from svmtk_bridge.corpora.passages import Passage, passages_of
from svmtk_bridge.corpora.projection import SKIPPED
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.spacy_parser import Parser, as_parser
from svmtk_bridge.corpora.standoff import Standoff
from svmtk_bridge.files import StrPath, never_reading, write_text


def parsed(
    standoffs: Iterable[Standoff], parser: Parser, mentions_known: bool = True
) -> Iterator[Standoff]:
    """Each document or part with the parser's sentences, as they come."""

    def passages() -> Iterator[tuple[Passage, Standoff | None]]:
        for standoff in standoffs:
            *others, last = list(_passages(standoff, mentions_known)) or [Passage("")]
            yield from ((passage, None) for passage in others)
            yield last, standoff

    sentences: list[Sentence] = []
    before = 0
    for own, standoff in as_parser(parser).parse_passages(passages()):
        sentences += own
        if standoff is not None:
            before = before if standoff.offset else 0
            yield replace(standoff, sentences=tuple(_named(standoff, sentences, before)))
            before, sentences = before + len(sentences), []


def _passages(standoff: Standoff, mentions_known: bool = True) -> Iterator[Passage]:
    # A relation's mentions are given at test time too. Events are not, so they split no token.
    seen = standoff if mentions_known else replace(standoff, spans=())
    return passages_of(seen, split_tokens=not standoff.has_events)


def _named(standoff: Standoff, sentences: Sequence[Sentence], before: int) -> Iterator[Sentence]:
    if standoff.sentences and standoff.sentences[0].lines:
        return map(reparsed, standoff.sentences, sentences)
    return (
        replace(sentence, id=standoff.name + ("" if standoff.is_record else f"-{number}"))
        for number, sentence in enumerate(sentences, before + 1)
    )


def parse_corpus(
    format: str,
    inputs: Sequence[StrPath],
    output: StrPath,
    *,
    model: Parser | None,
    only: StrPath | None = None,
    sentence_per_line: bool = False,
    encoding: str = "utf-8",
    skip_bad: bool = False,
    text: str | Sequence[str] = (),
) -> int:
    """Parse plain text (`format="text"`) or a corpus with a spaCy model; count the sentences.

    With `model=None`, write the bare text for another parser, and count its paragraphs.
    """
    source = Source(
        format,
        as_paths(inputs),
        parser=model or "another parser",  # Either way, the input's own parse is not read.
        only=only,
        encoding=encoding,
        skip_bad=skip_bad,
        text=text,
        sentence_per_line=sentence_per_line,
        on_skipped=lambda problem: warnings.warn(f"sentence skipped ({problem})", stacklevel=2),
    )
    with never_reading(output):
        standoffs = list(read_standoffs(source))
    for remark in (r for each in standoffs for r in each.remarks if r.startswith(SKIPPED)):
        warnings.warn(remark, stacklevel=2)
    bare = (f"{passage.text}\n\n" for each in standoffs for passage in _passages(each))
    written = 0
    with write_text(output) as stream:
        for piece in bare if model is None else _conllu(standoffs, model):
            stream.write(piece)
            written += 1
        if not written:
            raise nothing_in(source.inputs)
    return written


def _conllu(standoffs: Sequence[Standoff], parser: Parser) -> Iterator[str]:
    for done, standoff in enumerate(parsed(standoffs, parser)):
        progress.report("Parsing", done, len(standoffs))
        for number, sentence in enumerate(standoff.sentences):
            begins = not (number or standoff.offset or standoff.is_record or sentence.lines)
            yield format_sentence(sentence, standoff.name if begins else None)
