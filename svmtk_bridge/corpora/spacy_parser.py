"""Dependency parses from a spaCy pipeline. spaCy is an extra, imported on first use."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeVar

from svmtk_bridge.corpora.document import Sentence, Token
from svmtk_bridge.corpora.passages import Passage
from svmtk_bridge.corpora.standoff import outside
from svmtk_bridge.errors import InputError, ToolError, import_extra
from svmtk_bridge.files import StrPath

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Span

Context = TypeVar("Context")
_BATCH_SIZE = 16


class SpacyParser:
    """Loads a pipeline, by package name or folder, once. Parsing streams."""

    def __init__(self, model: StrPath) -> None:
        spacy = import_extra("spacy", "parse")
        try:
            self._pipeline: Language = spacy.load(model)
        except OSError as error:
            raise ToolError(
                f"the spaCy model {model} is neither installed nor a model's folder; "
                f"to install it, run: python -m spacy download {model}"
            ) from error
        except (ValueError, ImportError, AttributeError, TypeError) as error:
            raise ToolError(f"spaCy cannot load the model {model}: {error}") from error
        names = self._pipeline.pipe_names
        if not any("token.dep" in self._pipeline.get_pipe_meta(name).assigns for name in names):
            raise InputError(
                f"the spaCy model {model} has no dependency parser; name one that has, "
                "such as en_core_web_md"
            )

    def parse_passages(
        self, passages: Iterable[tuple[Passage, Context]]
    ) -> Iterator[tuple[list[Sentence], Context]]:
        """Each passage's sentences, still without ids, and whatever came with the passage."""
        docs = ((self._tokenise(passage), (passage, context)) for passage, context in passages)
        parsed = self._pipeline.pipe(docs, as_tuples=True, batch_size=_BATCH_SIZE)
        for doc, (passage, context) in parsed:
            allowed = _possible_starts(doc, passage)
            starts = [index for index in allowed if index == 0 or doc[index].is_sent_start]
            yield [_sentence(doc[a:b]) for a, b in pairwise([*starts, len(doc)])], context

    def _tokenise(self, passage: Passage) -> "Doc":
        from spacy.tokens import Doc

        text, words = passage.text, list(passage.words)
        if not words:
            edges = sorted(set(passage.token_edges))
            for token in self._pipeline.tokenizer(text):
                start, end = token.idx, token.idx + len(token)
                inner = edges[bisect_left(edges, start + 1) : bisect_left(edges, end)]
                words.extend(pairwise([start, *inner, end]))
        doc = Doc(
            self._pipeline.vocab,
            words=[text[start:end] for start, end in words],
            spaces=[end == len(text) or text[end] == " " for _, end in words],
        )
        # Token.is_sent_start checks the whole document each time that it is set.
        allowed = set(_possible_starts(doc, passage))
        marks: Any = doc.to_array("SENT_START").view("int64")
        marks[[index for index in range(len(doc)) if index not in allowed]] = -1
        doc.from_array(["SENT_START"], marks.view("uint64"))
        return doc


def _possible_starts(doc: "Doc", passage: Passage) -> Sequence[int]:
    if passage.is_sentence:
        return range(min(1, len(doc)))
    indices = {token.idx: token.i for token in doc}
    return [indices[offset] for offset in outside(indices, passage.unbroken)]


def _sentence(span: "Span") -> Sentence:
    """Where the pipeline saw several sentences in this one, later roots hang from the first."""
    root = None
    tokens = []
    for index, word in enumerate(span):
        head: int | None = word.head.i - span.start
        deprel = word.dep_
        if word.head.i == word.i or not span.start <= word.head.i < span.end:
            head, deprel = root, "root" if root is None else "dep"
            root = index if root is None else root
        misc = {"NER": f"{word.ent_iob_}-{word.ent_type_}"} if word.ent_type_ else {}
        if not word.whitespace_:
            misc["SpaceAfter"] = "No"
        feats = word.morph.to_dict()
        tokens.append(
            Token(word.text, word.lemma_, word.pos_, word.tag_, feats, head, deprel, misc)
        )
    return Sentence("", span.text, tuple(tokens))
