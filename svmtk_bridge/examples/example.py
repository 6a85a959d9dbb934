"""One example: trees and vectors, a target, and where it came from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from svmtk_bridge.diagrams.boxes import boxes_of_text
from svmtk_bridge.examples.escaping import escape_info, unescape
from svmtk_bridge.examples.notes import Notes, SentenceId, StoredSentence
from svmtk_bridge.examples.tree_text import FileTree, is_nltk_tree, tree_text
from svmtk_bridge.examples.vector_text import vector_text

QUOTES = ("text", "text1", "text2")
"""The keys of `Example.info` that hold a candidate's words."""
_SOURCES = {"doc": "document", "sent": "sentence"}


@dataclass(frozen=True, slots=True)
class Example:
    """One line of an example file. Trees and vectors are kept as text; the C library reads them.

    A tree may also be given as an `nltk.Tree` or nested tuples, and a vector as a row of NumPy or
    SciPy.

    >>> Example(trees=("(NP (D a)(N dog))",), vectors=("3:1 17:0.5",), target=1).info
    {}

    Parameters
    ----------
    trees : bracketed trees.
    vectors : feature vectors, as in `3:1 17:0.5`.
    target : -1 for the negative class, 1, 2, ... for the others, 0 for none, or a value.
    comment : any text. Its `key=value` pairs are the `info`.
    qid : the number of the group within which it is ranked.
    cost : a factor on C for this example.
    place, notes : where it is from. `read_examples` and `convert` fill them in.
    """

    trees: tuple[str, ...] = ()
    vectors: tuple[str, ...] = ()
    target: float = 0.0
    """-1 for the negative class, 1..K for the others, 0 if unlabelled, or a regression value."""
    comment: str = ""
    """The rest of the line. `convert` puts a `key=value` list here; see `info`."""
    qid: int | None = None
    cost: float | None = None
    place: str = field(default="", compare=False)
    """The file and line, for messages."""
    notes: Notes | None = field(default=None, compare=False, repr=False, kw_only=True)
    """Those of its file, which all its examples share, so that any selection of them has them."""

    def __post_init__(self) -> None:
        if isinstance(self.trees, str) or isinstance(self.vectors, str) or is_nltk_tree(self.trees):
            raise TypeError('trees and vectors come in tuples or lists: Example(trees=["(a b)"])')
        object.__setattr__(self, "trees", tuple(map(tree_text, self.trees)))
        object.__setattr__(self, "vectors", tuple(map(vector_text, self.vectors)))

    def _repr_svg_(self) -> str | None:
        """How a notebook shows it."""
        from svmtk_bridge.diagrams.svg import format_svg

        roots = [root for tree in self.trees if (root := boxes_of_text(tree, self.place))]
        if not roots or not all(root.is_drawable() for root in roots):
            return None
        return format_svg(roots, heading_of(self))

    @property
    def info(self) -> dict[str, str]:
        """The comment's `key=value` pairs, such as `class`, `doc`, `sent` and `token`."""
        pairs = (word.partition("=") for word in self.comment.split())
        return {key: unescape(value) for key, equals, value in pairs if equals}

    @property
    def sentence_id(self) -> SentenceId:
        """The key of its sentence in `Notes.sentences`."""
        return SentenceId(info_value(self, "doc"), info_value(self, "sent"))


class _Unfinished:
    """An `Example` before it is frozen, whose fields can be set at the usual speed."""

    __slots__ = Example.__slots__


def written_example(
    trees: Iterable[str],
    vectors: Iterable[str],
    target: float,
    comment: str,
    qid: int | None = None,
    cost: float | None = None,
    place: str = "",
    notes: Notes | None = None,
) -> Example:
    """An `Example` of texts that are already spelt as in a file, which need no checks."""
    example: Any = _Unfinished()
    example.trees = tuple(map(FileTree, trees))
    example.vectors = tuple(vectors)
    example.target = target
    example.comment = comment
    example.qid = qid
    example.cost = cost
    example.place = place
    example.notes = notes
    example.__class__ = Example
    return cast(Example, example)


def stored_sentence(example: Example) -> StoredSentence | None:
    """The sentence that the example was made from, if its notes hold it."""
    return example.notes.sentences.get(example.sentence_id) if example.notes else None


def info_value(example: Example, key: str) -> str:
    """`example.info.get(key, "")`, in a fraction of the time."""
    comment = example.comment
    if not comment.isprintable():  # It may have other white space than spaces.
        comment = " ".join(comment.split())
    _, found, rest = f" {comment}".rpartition(f" {key}=")
    return unescape(rest.partition(" ")[0]) if found else ""


def file_of(example: Example) -> str:
    """The file that an example is from, for messages."""
    return example.place.rpartition(":")[0] or "the input"


def subject_of(example: Example) -> str:
    """The target word or the two arguments, in quotes; empty if the example does not say."""
    info = example.info
    return " and ".join(f'"{info[key]}"' for key in QUOTES if key in info)


def source_of(example: Example) -> str:
    """The document and the sentence, or else the file and the line."""
    info = example.info
    if info.get("sent") == info.get("doc"):  # The document is one text.
        info.pop("sent", None)
    parts = [f"{name} {info[key]}" for key, name in _SOURCES.items() if key in info]
    return ", ".join(parts) or example.place


def heading_of(example: Example) -> str:
    name = example.info.get("class") or (f"{example.target:+g}" if example.target else "")
    parts = (subject_of(example), f"class {name}" if name else "", source_of(example))
    return ", ".join(filter(None, parts))


def format_info(info: Mapping[str, str]) -> str:
    """The comment whose `Example.info` is `info`."""
    return " ".join([f"{key}={escape_info(value)}" for key, value in info.items()])


def format_number(value: float) -> str:
    """The shortest text that reads back as `value`."""
    return repr(float(value)).removesuffix(".0")
