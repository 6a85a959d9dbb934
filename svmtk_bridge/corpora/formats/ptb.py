"""Bracketed trees, as in the Penn Treebank: in files of their own, or in a table's cells.

A tree becomes a sentence of its leaves. Each keeps the brackets around it in its MISC column.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from svmtk_bridge.corpora.document import CLOSES, OPENS, Row, Sentence, Token
from svmtk_bridge.corpora.rows import bad_row, row_document
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Standoff, joined
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.files import read_lines

SUFFIXES = (".mrg", ".ptb", ".trees", ".tree")
_WORD = r"[^\s()]+(?:[^\S\t-\r ][^\s()]+)*"
"""A no-break space may be within a word, as in Stanford's `1 1/2`, but ends a label."""
_PART = re.compile(rf"\(\s*([^\s()]+)\s*\)|\(\s*([^\s()]*)|(\))|({_WORD})")
_CLASSES = ("file", "folder", "root")


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    """A tree's class is what stands before it on its line, unless the source names another."""
    if source.label and source.label not in _CLASSES:
        raise InputError(
            f"{parameter('label')}: found {source.label!r}; for trees it is "
            f"{' or '.join(_CLASSES)}, or is left out where a class stands before each"
        )
    fixed = {"file": name.rpartition("/")[2], "folder": path.absolute().parent.name}
    is_labelled = None
    for number, (line, label, text) in enumerate(_trees(path, source.encoding), 1):
        place, tokens = f"{path}:{line}", leaves(text)
        if source.label == "root" and tokens:
            label, tokens = tokens[0].misc.get(OPENS, "").partition(" ")[0], _unlabelled(tokens)
        label = fixed.get(source.label or "", label)
        is_labelled = bool(label) if is_labelled is None else is_labelled
        row = Row(("tree",), (" ".join(text.split()),), label=label)
        if not tokens:
            yield bad_row(f"{name}-{number}", row, place, "a node has no label", source)
        elif bool(label) != is_labelled:
            raise InputError(
                f"{place}: found {repr(label[:40]) if label else 'no class'} before this tree, "
                f"unlike before the first; give every tree a class or none, and check the brackets"
            )
        else:
            yield tree_document(f"{name}-{number}", row, place, [tokens])


def _trees(path: Path, encoding: str) -> Iterator[tuple[int, str, str]]:
    """Each tree's first line, the words before it, and its text. It may fill several lines."""
    depth, first, label, text = 0, 0, "", ""
    for number, line in read_lines(path, encoding):
        if not depth and line.lstrip().startswith(("#", "*x*", ";;")):
            continue
        for piece in filter(None, re.split(r"([()])", f"{line}\n")):
            if not depth and piece not in "()":
                label += piece
                continue
            first, text = first if depth else number, text + piece
            depth += (piece == "(") - (piece == ")")
            if depth < 0:
                break
            if not depth:
                yield first, label.strip(), text
                label = text = ""
        if depth < 0 or (not depth and label.strip()):
            found = "a ) too many" if depth else repr(label.strip()[:40])
            raise InputError(f"{path}:{number}: found {found} outside any tree; check the brackets")
    if depth:
        raise InputError(f"{path}:{first}: the tree that begins here lacks {depth} closing )")


@dataclass
class _Leaf:
    form: str
    opens: list[str]
    """The labels of the nodes that begin at it."""
    closes: int = 0


def leaves(text: str) -> list[Token]:
    """None at all, unless the text is a tree. An outer bracket without a label is dropped."""
    found: list[_Leaf] = []
    stack: list[str] = []
    opens: list[str] = []
    for match in _PART.finditer(text):
        bracketed_word, label, close, word = match.groups()
        if label is not None:
            if stack and not label:
                return []
            stack.append(label)
            opens += label.split()
        elif not stack or (close and (opens or not found)):
            return []
        elif close:
            found[-1].closes += stack.pop() != ""
        else:
            found.append(_Leaf(bracketed_word or word, opens))
            opens = []
    if stack:
        return []
    return [_token(leaf.form, leaf.opens, ")" * leaf.closes) for leaf in found]


def _token(form: str, opens: Sequence[str], closes: str) -> Token:
    tag = opens[-1] if opens else ""
    return Token(form, "", "", tag, {}, None, "", {OPENS: " ".join(opens), CLOSES: closes})


def _unlabelled(tokens: Iterable[Token]) -> list[Token]:
    """Without the root's label. Numbers go too: sentiment treebanks give every phrase a class."""
    plain: list[Token] = []
    for token in tokens:
        labels = ["X" if label.isdecimal() else label for label in token.misc[OPENS].split()]
        labels = labels if plain else ["ROOT", *labels[1:]]
        plain.append(_token(token.form, labels, token.misc[CLOSES]))
    return plain


def tree_document(name: str, row: Row, place: str, trees: Sequence[list[Token]]) -> Standoff:
    """A row whose texts are the leaves of these trees, and which needs no parser."""
    texts = [joined([token.form for token in tokens]) for tokens in trees]
    document = row_document(name, row, place, [text for text, _ in texts])
    sentences = tuple(
        Sentence(name, text, tuple(tokens), offsets=tuple((a + at, b + at) for a, b in words))
        for tokens, (text, words), (at, _) in zip(trees, texts, document.body or (), strict=True)
    )
    return replace(document, sentences=sentences)


def text_or_tree_document(
    name: str, row: Row, place: str, texts: Sequence[str], source: Source
) -> Standoff:
    """A row whose texts are to be parsed. Without a parser or parses, they must be trees."""
    if source.parser or source.parses:
        return row_document(name, row, place, texts)
    trees = [leaves(text) for text in texts]
    if all(trees):
        return tree_document(name, row, place, trees)
    if all(text.lstrip().startswith("(") for text in texts):
        return bad_row(name, row, place, "a tree's brackets or labels are not complete", source)
    raise InputError(
        f"{place}: found a text that is no bracketed tree; name a spaCy model, as in "
        f"{parameter('parser', 'en_core_web_md')}, or CoNLL-U files with {parameter('parses')}"
    )
