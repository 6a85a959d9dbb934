"""Test documents that the model was trained on. A name alone proves nothing, as it may be `1`."""

import warnings
from collections.abc import Collection

from svmtk_bridge.examples import Example, Notes, SentenceId
from svmtk_bridge.models import Model
from svmtk_bridge.models.checksum import sentence_checksum


class Overlap:
    """A document counts if it shares a sentence, or a support vector, with its namesake."""

    def __init__(self, model: Model) -> None:
        self._sentences = {
            *model.trained_on,
            *map(sentence_checksum, model.notes.sentences.values()),
        }
        self._support = {(each.trees, each.vectors, each.comment) for each in model.support}
        self._documents: set[str] = set()

    def add(self, example: Example, sentence: SentenceId) -> None:
        if sentence.document and (example.trees, example.vectors, example.comment) in self._support:
            self._documents.add(sentence.document)

    def warn(self, tested: Collection[SentenceId], notes: Notes, source: str) -> None:
        stored = (notes.sentences[key] for key in tested if key in notes.sentences)
        shared = {each.document for each in stored if sentence_checksum(each) in self._sentences}
        if shared := shared | self._documents:
            warnings.warn(
                f"{source}: the model was trained on {len(shared):,} of these "
                f"{len({key.document for key in tested}):,} documents, such as {min(shared)}, so "
                f"the scores overstate how it does on new text",
                stacklevel=3,
            )
