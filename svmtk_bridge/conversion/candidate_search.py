"""Finding the candidates of many documents, here or on the workers of a Dask cluster."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from svmtk_bridge.batching import batches
from svmtk_bridge.cluster import Cluster, Shared
from svmtk_bridge.conversion.converter import Converter, SentenceCandidates
from svmtk_bridge.corpora.document import Document
from svmtk_bridge.corpora.origin import Origin, with_origin
from svmtk_bridge.corpora.remote_parser import parser_libraries
from svmtk_bridge.tasks.candidates import Gold

_DOCUMENTS_IN_A_CALL = 16

_Found = tuple[list[SentenceCandidates], Gold]


def find_candidates(
    converter: Converter, documents: Sequence[Document], labelled: bool, cluster: Cluster | None
) -> Iterator[_Found]:
    """`Converter.candidates` of each document. Only blinding, which parses, is worth a cluster."""
    parser = converter.recipe.blind
    if not (cluster and parser):
        return (converter.candidates(each, labelled=labelled) for each in documents)
    # Candidates need neither the encoder nor the documents' parser, and these cannot travel.
    without_vectors = replace(converter, vectors=None, views={})
    plain = [with_origin(each, Origin()) for each in documents]
    shared = Shared(lambda: without_vectors, libraries=parser_libraries(str(parser)))
    calls = batches(plain, _DOCUMENTS_IN_A_CALL)
    return chain.from_iterable(cluster.map(partial(_on_worker, labelled), shared, calls))


def _on_worker(labelled: bool, converter: Converter, documents: Sequence[Document]) -> list[_Found]:
    return list(find_candidates(converter, documents, labelled, cluster=None))
