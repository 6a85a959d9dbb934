"""Documents on their way to a model: checked, and with no annotation but the mentions it needs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from svmtk_bridge.applications.label.chain import Chain
from svmtk_bridge.applications.label.mentions import Mentions
from svmtk_bridge.conversion.agreement import ParseDoubts
from svmtk_bridge.corpora import Document, Sentence


class Intake:
    """Takes the documents of one run, and warns of signs that they do not suit the model."""

    def __init__(
        self, chain: Chain, mentions: Mentions | None, warn: Callable[[str], None]
    ) -> None:
        self.mentions, self._warn = mentions, warn
        self._task = chain.stage.converter.task
        self._doubts = ParseDoubts(chain.stages[0].model.notes)

    def take_all(self, documents: Iterable[Document], given: bool) -> Iterator[Document]:
        """As `take`, for a whole input, whose entity types are judged at its end."""
        yield from (self.take(document, given) for document in documents)
        for warning in self.mentions.finish() if self.mentions else ():
            self._warn(warning)

    def take(self, document: Document, given: bool) -> Document:
        """With `given`, the mentions are the document's own, and otherwise its entity tags."""
        sentences = []
        for sentence in document.sentences:
            for warning in self._doubts.add(sentence):
                self._warn(warning)
            arguments = self.mentions.of(document.name, sentence, given) if self.mentions else ()
            sentences.append(replace(sentence, mentions=arguments, label=""))
        bare = replace(document, sentences=tuple(sentences), relations=(), unplaced=())
        if self._task.finds == "classes" and _lacks_a_text(bare):
            # A sentence without words has no candidate, so the row keeps its place without a class.
            remarks = {**bare.remarks, "empty texts, which get no class": 1}
            return replace(bare, sentences=(Sentence(bare.name, "", ()),), remarks=remarks)
        return self._task.arranged([bare])[0]


def _lacks_a_text(document: Document) -> bool:
    """Whether this is a row whose text is empty, or one of whose two texts is."""
    ranges = document.row.texts if document.row else ()
    return not all(document.text[start:end].strip() for start, end in ranges)
