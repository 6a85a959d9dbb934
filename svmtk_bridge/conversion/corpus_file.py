"""Convert a corpus straight into a file, without holding its examples."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from svmtk_bridge import progress
from svmtk_bridge.conversion.converter import Batch, corpus_batches, corpus_converter
from svmtk_bridge.conversion.processes import CAN_FORK, forked_map
from svmtk_bridge.conversion.recipe import Recipe
from svmtk_bridge.conversion.summary import Summary, summarise
from svmtk_bridge.conversion.word_vectors import WordVectors, table_writer
from svmtk_bridge.corpora.document import Document
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples import Dialect, Notes, format_line
from svmtk_bridge.files import StrPath, write_text
from svmtk_bridge.trees.word_classes import WordClasses

_WORDS_IN_A_PART, _FEWEST_PARTS, _MOST_WORDS = 800, 6, 50_000


def write_converted(
    path: StrPath,
    documents: Sequence[Document],
    recipe: Recipe,
    word_classes: WordClasses | None = None,
    dialect: Dialect = "plugin",
    processes: int = 1,
    vectors: WordVectors | None = None,
) -> Summary:
    """Write what `convert` would return, whole or not at all."""
    if recipe.vectors and dialect != "plugin":
        raise InputError(
            f"SVM-light-TK reads no word vectors; leave out {parameter('dialect', dialect)}"
        )
    documents = recipe.rules.arranged(documents)
    converter = corpus_converter(documents, recipe, word_classes, vectors=vectors)
    summary = replace(summarise(documents, converter.recipe), dialect=dialect)
    if not summary.examples:
        raise InputError(f"nothing to write: no sentence of the input has {recipe.rules.wanted()}")
    labels = {t.deprel for each in documents for s in each.sentences for t in s.tokens} - {""}
    header = list(Notes(converter.recipe.to_dict(), labels).lines())

    def lines(batches: Iterable[Batch]) -> Iterator[str]:
        for batch in batches:
            write_rows(batch.notes)
            if dialect == "plugin":
                notes = Notes(sentences=batch.notes.sentences, misses=batch.notes.misses)
                yield from (f"{line}\n" for line in notes.lines() if line not in header)
            yield from (f"{format_line(example, dialect)}\n" for example in batch)

    def text(number: int) -> str:
        return "".join(lines(batch for each in parts[number] for batch in converter.batches(each)))

    parts = _parts(documents) if processes > 1 and CAN_FORK and converter.can_fork else []
    with write_text(path) as stream, table_writer(path, converter.vectors) as write_rows:
        if dialect == "plugin":
            stream.writelines(f"{line}\n" for line in header)
        if len(parts) < _FEWEST_PARTS:
            stream.writelines(lines(corpus_batches(converter, documents)))
        else:
            processes = min(processes, 2 * len(parts) // _FEWEST_PARTS)
            for done, each in enumerate(forked_map(text, len(parts), processes), 1):
                stream.write(each)
                progress.report("Converting", done, len(parts))
    return summary


def _parts(documents: Sequence[Document]) -> list[list[Document]]:
    """Runs of documents for the processes; none if a document's examples would fill the memory."""
    parts: list[list[Document]] = []
    room = 0
    for document in documents:
        size = sum(len(sentence.tokens) for sentence in document.sentences)
        if size > _MOST_WORDS:
            return []
        if room <= 0:
            parts.append([])
            room = _WORDS_IN_A_PART
        parts[-1].append(document)
        room -= size
    return parts
