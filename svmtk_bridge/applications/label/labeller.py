"""Candidates by the model's own recipe, and the model's decisions on them."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from svmtk_bridge import progress
from svmtk_bridge.applications.label.mentions import ENTITY_KEY, Mentions
from svmtk_bridge.applications.label.mismatch import ParseCheck
from svmtk_bridge.applications.label.pieces import Found, Labelled, Piece
from svmtk_bridge.applications.label.plain_text import text_pieces
from svmtk_bridge.conversion import Converter, Recipe, WordClasses
from svmtk_bridge.corpora import Document, Mention, Sentence, SpacyParser
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import ExampleFile, Notes
from svmtk_bridge.models import Model, Prediction, split_direction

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
        if model.notes.recipe is None:
            raise InputError(
                "the model has no recipe, so new text cannot be converted for it; train it with "
                "svmtk-bridge train, on a file that convert wrote in the plugin dialect"
            )
        self.model, self.warn = model, warn
        self.recipe = Recipe.from_dict(model.notes.recipe)
        if self.recipe.task == "tokens" and (types or entities != ENTITY_KEY):
            raise InputError("--types and --entities are for relations; this model labels words")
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
        check, mentions = ParseCheck(self.model), None
        if self.recipe.task == "relations":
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
        notes = Notes(self.model.notes.recipe, batch.notes.labels, batch.notes.sentences)
        return ExampleFile(batch.examples, notes)

    def _decided(self, batch: Sequence[tuple[Piece, ExampleFile]]) -> Iterator[Labelled]:
        predictions = iter(list(self.model.stream(e for _, examples in batch for e in examples)))
        for piece, examples in batch:
            found = tuple(
                _found(prediction, piece.sentence)
                for prediction in islice(predictions, len(examples))
                if prediction.class_name != self.model.classes.negative
            )
            yield Labelled(piece, found, examples)


def _found(prediction: Prediction, sentence: Sentence) -> Found:
    info, name = prediction.example.info, prediction.class_name
    if "token" in info:
        end = int(info["token"])
        mention = Mention(f"{sentence.id}:{end}", name, end - 1, end)
        return Found(name, (mention,), (info["text"],), prediction.score)
    name, direction = split_direction(name)
    by_id = {mention.id: mention for mention in sentence.mentions}
    order = "21" if direction == "(2,1)" else "12"
    mentions = tuple(by_id[info[f"arg{n}"]] for n in order)
    return Found(name, mentions, tuple(info[f"text{n}"] for n in order), prediction.score)
