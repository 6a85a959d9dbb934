"""The ways to look at an example. The default kernel is a weighted sum with a term for each."""

from dataclasses import dataclass

TREE = "tree"
FEATURES = "features"
"""The flat features, which are vector 0."""
POOLS = "pooled-words"
"""The means of some word vectors, which are vector 1 where words have vectors."""
WORDS = "words"
"""The TF-IDF of a text's words and pairs of words."""
CHARACTERS = "characters"
"""The TF-IDF of its runs of two to five characters."""
TEXT_VECTOR = "text-vector"
"""The mean of an encoder's last layer."""
ATTENTION = "attention"
"""An encoder's attention between the two arguments of a relation, or the two texts of a pair."""
CONTEXT = "context"
"""Sparse features of the sentence around a relation's arguments."""
SENTENCE = "sentence"
"""The mean of a sentence's word vectors, before they are projected."""
FIRST_TEXT = "first-text"
"""The same for the first text of a pair, which an encoder has read beside the second."""
LOWER_LAYER = "lower-layer"
"""The candidate's words in the layer half as high, whose states say more of each word itself."""

FURTHER = (WORDS, CHARACTERS, TEXT_VECTOR, ATTENTION, CONTEXT, SENTENCE, FIRST_TEXT, LOWER_LAYER)
"""The views that a recipe chooses, in the order of their vectors."""
OF_ENCODERS = (TEXT_VECTOR, ATTENTION, FIRST_TEXT, LOWER_LAYER)


@dataclass(frozen=True)
class View:
    name: str
    kernel: str
    """One term of a kernel specification. In a task's own list, `@` still lacks its position."""
    weight: float = 1
    """Its weight unless tuning finds a better one."""
    fewest_examples: int = 0
    """With fewer it only adds noise, and is left out."""
