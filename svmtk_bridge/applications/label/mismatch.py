"""Whether new parses are of the kind that a model was trained on, which nothing else shows."""

from collections import Counter
from collections.abc import Iterator

from svmtk_bridge.conversion import Recipe
from svmtk_bridge.corpora import Sentence
from svmtk_bridge.models import Model
from svmtk_bridge.trees import words

ENOUGH_WORDS = 2000
_TOLERATED = 0.1
"""A small training set lacks some rare labels of its own scheme."""
_TELLING = {"obj", "obl", "cop", "dobj", "pobj", "prep", "root", "ROOT"}
"""Frequent labels, in which Universal Dependencies and spaCy's English scheme differ."""
_LISTED = 8


class ParseCheck:
    """Looks at the start of the input, so that a long run warns early."""

    def __init__(self, model: Model, recipe: Recipe) -> None:
        self._model, self._recipe = model, recipe
        self._labels: Counter[str] = Counter()
        self._has_entities = False
        self._judged = False

    def add(self, sentence: Sentence) -> Iterator[str]:
        if not self._judged:
            self._labels.update(token.deprel or "_" for token in sentence.tokens)
            self._has_entities |= any(map(words.entity_tag, sentence.tokens))
            if self._labels.total() >= ENOUGH_WORDS:
                yield from self.finish()

    def finish(self) -> Iterator[str]:
        if self._judged:
            return
        self._judged = True
        known, total = self._model.notes.labels, self._labels.total()
        unknown = Counter({label: n for label, n in self._labels.items() if label not in known})
        if known and (unknown.total() > _TOLERATED * total or unknown.keys() & _TELLING):
            names = ", ".join(label for label, _ in unknown.most_common(_LISTED))
            yield (
                f"the parse's dependency labels are not the model's: {unknown.total():,} of the "
                f"first {total:,} words have one that training never saw ({names}); use the "
                f"parser that made the training parses, or train again on this parser's"
            )
        if total >= ENOUGH_WORDS and not self._has_entities and self._learnt_entities():
            yield (
                f"the model uses entity tags (NER= in the MISC column), and the first {total:,} "
                f"words have none; use the parser that made the training parses"
            )

    def _learnt_entities(self) -> bool:
        """Whether they came from the parser. A mention brings its own."""
        trees = (tree for example in self._model.support for tree in example.trees)
        return not self._recipe.rules.needs_mentions and any("(semantic=" in tree for tree in trees)
