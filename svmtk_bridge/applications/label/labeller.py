"""Candidates by the model's own recipe, and the model's decisions on them."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from svmtk_bridge import progress
from svmtk_bridge.applications.label.mentions import ENTITY_KEY, Mentions
from svmtk_bridge.applications.label.mismatch import ParseCheck
from svmtk_bridge.applications.label.pieces import Labelled, Piece
from svmtk_bridge.applications.label.plain_text import text_pieces
from svmtk_bridge.conversion import Converter, WordClasses, recipe_of
from svmtk_bridge.corpora import Document, SpacyParser
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples import ExampleFile
from svmtk_bridge.models import Model
from svmtk_bridge.tasks import Decision

_BATCH = 1000
"""Examples and sentences together."""


class Labeller:
    """Applies one model to any amount of text, in memory that does not grow.

    For relations, `entities` is the MISC key with the entity tags, and `types` maps the input's
    entity types to the model's. `warn` takes each warning's text.
    """

    def __init__(
        self,
        model: Model,
        *,
        types: Mapping[str, str] | None = None,
        entities: str = ENTITY_KEY,
        word_classes: WordClasses | None = None,
        warn: Callable[[str], None] = warnings.warn,
    ) -> None:
        if (recipe := recipe_of(model.notes)) is None:
            raise InputError(
                "the model has no recipe, so new text cannot be converted for it; train it with "
                "svmtk-bridge train, on a file that convert wrote in the plugin dialect"
            )
        self.model, self.recipe, self.warn = model, recipe, warn
        if not recipe.rules.needs_mentions and (types or entities != ENTITY_KEY):
            raise InputError(
                f"{parameter('types')} and {parameter('entities')} are for relations; "
                f"this model labels {recipe.task}"
            )
        self._types, self._entities = types or {}, entities
        self._converter = Converter(self.recipe, word_classes)

    def label(self, texts: Iterable[str] | str, parser: SpacyParser) -> Iterator[Labelled]:
        """Parse and label plain texts, sentence by sentence. The documents are called 1, 2, ..."""
        numbered = enumerate([texts] if isinstance(texts, str) else texts, 1)
        documents = ((str(number), text.split("\n")) for number, text in numbered)
        return self.label_pieces(text_pieces(documents, parser, sentence_per_line=False))

    def label_pieces(self, pieces: Iterable[Piece]) -> Iterator[Labelled]:
        batch: list[tuple[Piece, ExampleFile]] = []
        size = done = 0
        for piece in self._checked(pieces):
            batch.append((piece, self._examples(piece)))
            size += 1 + len(batch[-1][1])
            if size >= _BATCH:
                yield from self._decided(batch)
                done += len(batch)
                progress.report(f"Labelled {done:,} sentences")
                batch, size = [], 0
        yield from self._decided(batch)

    def _checked(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        """The pieces with their mentions."""
        check, mentions = ParseCheck(self.model, self.recipe), None
        if self.recipe.rules.needs_mentions:
            mentions = Mentions(self.model, self.recipe, self._types, self._entities)
        is_empty = True
        for piece in pieces:
            is_empty = False
            for warning in check.add(piece.sentence):
                self.warn(warning)
            yield mentions.add_to(piece) if mentions else piece
        for warning in (*check.finish(), *(mentions.finish() if mentions and not is_empty else ())):
            self.warn(warning)

    def _examples(self, piece: Piece) -> ExampleFile:
        document = Document(piece.document, (piece.sentence,))
        (batch,) = self._converter.batches(document, labelled=False)
        return ExampleFile(batch.examples, batch.notes)

    def _decided(self, batch: Sequence[tuple[Piece, ExampleFile]]) -> Iterator[Labelled]:
        predictions = iter(list(self.model.stream(e for _, examples in batch for e in examples)))
        for piece, examples in batch:
            decisions = [
                Decision(each.example.info, each.class_name, each.score)
                for each in islice(predictions, len(examples))
                if each.class_name != self.model.classes.negative
            ]
            found = tuple(self.recipe.rules.found(piece.sentence, decisions))
            yield Labelled(piece, found, examples)
