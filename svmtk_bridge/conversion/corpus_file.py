"""Convert a corpus straight into a file, without holding its examples."""

from collections.abc import Sequence
from dataclasses import replace

from svmtk_bridge.conversion.converter import corpus_batches
from svmtk_bridge.conversion.recipe import Recipe
from svmtk_bridge.conversion.summary import Summary, summarise
from svmtk_bridge.corpora.document import Document
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Dialect, Notes, format_line
from svmtk_bridge.files import StrPath, write_text
from svmtk_bridge.trees.word_classes import WordClasses


def write_converted(
    path: StrPath,
    documents: Sequence[Document],
    recipe: Recipe,
    word_classes: WordClasses | None = None,
    dialect: Dialect = "plugin",
) -> Summary:
    """Write what `convert` would return, whole or not at all."""
    documents = recipe.rules.arranged(documents)
    batches = corpus_batches(documents, recipe, word_classes)
    summary = replace(summarise(documents, recipe), dialect=dialect)
    if not summary.examples:
        raise InputError(f"nothing to write: no sentence of the input has {recipe.rules.wanted()}")
    labels = {t.deprel for each in documents for s in each.sentences for t in s.tokens} - {""}
    header = list(Notes(recipe.to_dict(), labels).lines())
    with write_text(path) as stream:
        if dialect == "plugin":
            stream.writelines(f"{line}\n" for line in header)
        for batch in batches:
            if dialect == "plugin":
                notes = Notes(sentences=batch.notes.sentences, misses=batch.notes.misses)
                stream.writelines(f"{line}\n" for line in notes.lines() if line not in header)
            stream.writelines(f"{format_line(example, dialect)}\n" for example in batch)
    return summary
