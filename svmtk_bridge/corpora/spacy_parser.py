"""Dependency parses from a spaCy pipeline. spaCy is an extra, imported on first use."""

import os
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, Union, cast

from svmtk_bridge.corpora.document import ENTITY_KEY, Sentence, Token
from svmtk_bridge.corpora.passages import Passage, composed, respelled
from svmtk_bridge.corpora.standoff import outside
from svmtk_bridge.errors import InputError, ToolError, import_extra
from svmtk_bridge.files import StrPath

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Span

Context = TypeVar("Context")
Parser: TypeAlias = Union[StrPath, "Language", "SpacyParser"]
"""A pipeline's name or folder, or one that is loaded."""
_BATCH_SIZE = 16


class SpacyParser:
    """A spaCy pipeline as a parser. Give one in place of a name to load it only once.

    Parameters
    ----------
    model : a loaded pipeline, or the name of its package, or its folder.
    """

    def __init__(self, model: "StrPath | Language") -> None:
        self._pipeline = _loaded(model)
        self.name = name_of(model)
        names = self._pipeline.pipe_names
        if not any("token.dep" in self._pipeline.get_pipe_meta(name).assigns for name in names):
            name = self._pipeline.meta["name"] if model is self._pipeline else model
            raise InputError(
                f"the spaCy model {name} has no dependency parser; name one that has, "
                "such as en_core_web_md"
            )

    def parse_passages(
        self, passages: Iterable[tuple[Passage, Context]]
    ) -> Iterator[tuple[list[Sentence], Context]]:
        """Each passage's sentences, still without ids, and whatever came with the passage."""

        def docs() -> Iterator[tuple["Doc", tuple[Passage, Passage, Context]]]:
            for given, context in passages:
                passage = given if unicodedata.is_normalized("NFC", given.text) else composed(given)
                yield self._tokenise(passage), (passage, given, context)

        parsed = self._pipeline.pipe(docs(), as_tuples=True, batch_size=_BATCH_SIZE)
        for doc, (passage, given, context) in parsed:
            if doc.text != passage.text or (passage.words and len(doc) != len(passage.words)):
                raise InputError(
                    f"the spaCy model changed the tokens of {passage.text[:60]!r}; "
                    "use one that does not"
                )
            allowed = _possible_starts(doc, passage)
            starts = [index for index in allowed if index == 0 or doc[index].is_sent_start]
            spans = (doc[a:b] for a, b in pairwise([*starts, len(doc)]))
            sentences = [sentence_of(span, passage.origins) for span in spans]
            if passage is not given:
                sentences = [respelled(each, passage, given) for each in sentences]
            yield sentences, context

    def _tokenise(self, passage: Passage) -> "Doc":
        from spacy.tokens import Doc

        text, doc = passage.text, self._pipeline.tokenizer(passage.text)
        spacy_tokens = {(token.idx, token.idx + len(token)): token for token in doc}
        words, edges = list(passage.words), sorted(set(passage.token_edges))
        if not words:
            for start, end in spacy_tokens:
                inner = edges[bisect_left(edges, start + 1) : bisect_left(edges, end)]
                words.extend(pairwise([start, *inner, end]))
        if words != list(spacy_tokens):
            spaces = [text[end : end + 1] == " " for _, end in words]
            doc = Doc(self._pipeline.vocab, [text[start:end] for start, end in words], spaces)
            # The models read the tokenizer's norms: "sha" in "shan't" is "shall".
            for token, word in zip(doc, words, strict=True):
                token.norm_ = spacy_tokens.get(word, token).norm_
        # Token.is_sent_start checks the whole document each time that it is set.
        allowed = set(_possible_starts(doc, passage))
        marks: Any = doc.to_array("SENT_START").view("int64")
        marks[[index for index in range(len(doc)) if index not in allowed]] = -1
        doc.from_array(["SENT_START"], marks.view("uint64"))
        return doc


def as_parser(parser: Parser) -> SpacyParser:
    """Load a parser. The latest one that was loaded by its package's name is kept for reuse."""
    if isinstance(parser, SpacyParser):
        return parser
    if isinstance(parser, str) and not Path(parser).exists():
        return _installed(parser)
    return SpacyParser(parser)


_installed = lru_cache(maxsize=1)(SpacyParser)


def name_of(parser: Parser) -> str:
    """What loads this parser again from any folder; empty for a pipeline made in memory."""
    if isinstance(parser, SpacyParser):
        return parser.name
    if isinstance(parser, str | os.PathLike):
        path = Path(parser)
        return str(path.absolute()) if (path / "config.cfg").exists() else os.fspath(parser)
    if getattr(parser, "path", None) is None:
        return ""
    package = f"{parser.meta['lang']}_{parser.meta['name']}"
    return package if package in parser.path.parts else str(parser.path.absolute())


def _loaded(model: "StrPath | Language") -> "Language":
    spacy = import_extra("spacy", "parse")
    if not isinstance(model, str | os.PathLike):
        if not isinstance(model, spacy.Language):
            raise InputError(
                f"found a {type(model).__name__} as the parser; give a spaCy pipeline, or its name"
            )
        return cast("Language", model)
    try:
        pipeline: Language = spacy.load(os.fspath(model))
    except OSError as error:
        raise ToolError(
            f"the spaCy model {model} is neither installed nor a model's folder; "
            f"to install it, run: python -m spacy download {model}"
        ) from error
    except (ValueError, ImportError, AttributeError, TypeError) as error:
        raise ToolError(f"spaCy cannot load the model {model}: {error}") from error
    return pipeline


def _possible_starts(doc: "Doc", passage: Passage) -> Sequence[int]:
    if passage.is_sentence:
        return range(min(1, len(doc)))
    indices = {token.idx: token.i for token in doc}
    return [indices[offset] for offset in outside(indices, passage.unbroken)]


def sentence_of(span: "Span", origins: Sequence[int]) -> Sentence:
    """Without its white space. Of several roots, the rest hang from the first.

    `origins` has the offset in the document's text of each character of the span's Doc.
    """
    words = [word for word in span if not word.is_space]
    indices = {word.i: index for index, word in enumerate(words)}
    root = None
    tokens = []
    for index, word in enumerate(words):
        above = next((each.i for each in word.ancestors if not each.is_space), -1)
        head, deprel = indices.get(above), word.dep_
        if head is None and root is None:
            root, deprel = index, "root"
        elif head is None:
            head, deprel = root, "dep"
        misc = {ENTITY_KEY: f"{word.ent_iob_}-{word.ent_type_}"} if word.ent_type_ else {}
        if not (word.whitespace_ or word.i + 1 == len(span.doc) or word.nbor().is_space):
            misc["SpaceAfter"] = "No"
        feats = word.morph.to_dict()
        tokens.append(
            Token(word.text, word.lemma_, word.pos_, word.tag_, feats, head, deprel, misc)
        )
    offsets = tuple((origins[word.idx], origins[word.idx + len(word) - 1] + 1) for word in words)
    return Sentence("", " ".join(span.text.split()), tuple(tokens), offsets=offsets)
