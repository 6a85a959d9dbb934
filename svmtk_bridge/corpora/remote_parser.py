"""Parsing on the workers of a Dask cluster."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, tee

from svmtk_bridge.batching import batches
from svmtk_bridge.cluster import Cluster, Shared
from svmtk_bridge.corpora.document import Sentence
from svmtk_bridge.corpora.passages import Passage
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.spacy_parser import Context, Parser, SpacyParser, as_parser, name_of
from svmtk_bridge.structures import is_structure_parser

_PASSAGES = 64  # A multiple of the parser's batch size, so that its batches are a local run's.


def parsing_on(cluster: Cluster | None, source: Source) -> Source:
    """The same source, whose spaCy parser runs on the cluster if there is one."""
    if cluster is None or not source.parser or is_structure_parser(source.parser):
        return source
    return replace(source, parser=RemoteParser(cluster, source.parser))


def parser_libraries(name: str) -> tuple[str, ...]:
    """The packages whose versions decide the parses of the pipeline with this name."""
    return ("spacy", name) if name else ("spacy",)


class RemoteParser(SpacyParser):
    """Each worker loads the pipeline, and this machine does not."""

    def __init__(self, cluster: Cluster, parser: Parser) -> None:
        self.name = name_of(parser)
        if isinstance(parser, str | os.PathLike):
            parser = self.name  # A worker has another working folder.
        self._cluster = cluster
        self._parser = Shared(partial(as_parser, parser), libraries=parser_libraries(self.name))

    def parse_passages(
        self, passages: Iterable[tuple[Passage, Context]]
    ) -> Iterator[tuple[list[Sentence], Context]]:
        sent, kept = tee(passages)
        calls = batches((passage for passage, _ in sent), _PASSAGES)
        parses = chain.from_iterable(self._cluster.map(_parse, self._parser, calls))
        return zip(parses, (context for _, context in kept), strict=True)


def _parse(parser: SpacyParser, passages: Sequence[Passage]) -> list[list[Sentence]]:
    parsed = parser.parse_passages((passage, None) for passage in passages)
    return [sentences for sentences, _ in parsed]
