"""What a model keeps of the examples that it was trained on.

Models are passed on, so one holds what deciding needs and its support vectors' ids. Sentences,
and the names that blinding hid, stay in the example file.
"""

from collections.abc import Sequence

from svmtk_bridge.examples import Example, Notes
from svmtk_bridge.examples.example import QUOTES, written_example
from svmtk_bridge.examples.references import own_table

_PREFIXES = tuple(f"{key}=" for key in QUOTES)


def kept_for_model(support: Sequence[Example], notes: Notes) -> tuple[list[Example], Notes]:
    """The support vectors and the notes of a model, given the notes of its training examples."""
    kept = notes.converter_only()
    kept.tables = own_table(support, notes)
    examples = [
        written_example(
            each.trees, each.vectors, each.target, comment_without_text(each),
            each.qid, each.cost, each.place, kept,
        )
        for each in support
    ]  # fmt: skip
    return examples, kept


def comment_without_text(example: Example) -> str:
    """The comment less the candidate's words. A group's name goes too: it may be a question."""
    prefixes = _PREFIXES if example.qid is None else (*_PREFIXES, "doc=")
    if not any(prefix in example.comment for prefix in prefixes):
        return example.comment
    return " ".join([word for word in example.comment.split() if not word.startswith(prefixes)])
