"""What conversion refuses, before the work that it would make slow or wrong."""

from collections import Counter
from collections.abc import Iterable

from svmtk_bridge.conversion.recipe import Recipe
from svmtk_bridge.corpora.document import Document
from svmtk_bridge.errors import InputError

MAX_WORDS = 1500
MAX_MENTIONS = 200
MAX_NODES = 20_000


def check_document(document: Document, recipe: Recipe) -> None:
    """A sentence's examples grow with the square of its length, so length has a limit."""
    for sentence in document.sentences:
        sizes = [(len(sentence.tokens), MAX_WORDS, "words")]
        if recipe.task == "relations":
            sizes.append((len(sentence.mentions), MAX_MENTIONS, "mentions"))
        for size, limit, unit in sizes:
            if size > limit:
                raise InputError(
                    f"{document.name}, sentence {sentence.id}: {size:,} {unit}, and the limit is "
                    f"{limit:,}; split the text into sentences before parsing it"
                )


def check_names(documents: Iterable[Document]) -> None:
    """Examples find their sentence by its id and the document's name."""
    places = Counter((each.name, sentence.id) for each in documents for sentence in each.sentences)
    for (name, sentence_id), count in places.items():
        if count > 1:
            raise InputError(
                f"{name}, sentence {sentence_id}: occurs {count} times in the input; "
                f"give each document once, under a name of its own"
            )


def check_tree(text: str, document: str, sentence_id: str) -> None:
    if len(text) > MAX_NODES and (nodes := text.count("(")) > MAX_NODES:
        raise InputError(
            f"{document}, sentence {sentence_id}: a tree of {nodes:,} nodes, and the limit is "
            f"{MAX_NODES:,}; prune it, or choose fewer decorations"
        )
