"""Labelled documents in files of their own: TimeML and brat."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count, groupby
from pathlib import Path
from typing import TextIO
from xml.sax.saxutils import escape, quoteattr

from svmtk_bridge.applications.label.pieces import Labelled
from svmtk_bridge.conversion import Recipe
from svmtk_bridge.corpora.treebank import distinct
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import write_text

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LINE = re.compile(r"\S(?:[^\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]*\S)?")
_BRAT_ID = re.compile(r"T[0-9]+")
_LONGEST_NAME = 200


def write_timeml(output: Path, sentences: Iterable[Labelled], recipe: Recipe) -> None:
    """A folder with a file for each document, or one `.tml` file for a single document."""
    if output.suffix.lower() != ".tml":
        with _folder(output) as folder:
            for stem, name, own in _documents(sentences):
                with _new(folder / f"{stem}.tml") as stream:
                    stream.writelines(_timeml(name, own, recipe))
        return
    with write_text(output) as stream:
        for number, (_, name, own) in enumerate(_documents(sentences)):
            if number:
                raise InputError(
                    f"{output}: a TimeML file holds one document, and {name} is a second; "
                    f"name a folder, with --to timeml"
                )
            stream.writelines(_timeml(name, own, recipe))


def _timeml(name: str, sentences: Iterable[Labelled], recipe: Recipe) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<TimeML>\n'
    yield f"<DOCID>{_xml(name)}</DOCID>\n<TEXT>"
    numbers, written = count(1), 0
    for each in sentences:
        text, at = each.piece.text, 0
        for found in each.found:
            start, end = (edge - written for edge in each.piece.range_of(found.mentions[0]))
            if start < at:  # A second word of one written token, which has its tag already.
                continue
            kind = "" if recipe.classes == "binary" else f" class={quoteattr(_legal(found.type))}"
            yield f'{_xml(text[at:start])}<EVENT eid="e{next(numbers)}"{kind}>'
            yield f"{_xml(text[start:end])}</EVENT>"
            at = end
        yield _xml(text[at:])
        written += len(text)
    yield "</TEXT>\n</TimeML>\n"


def _legal(text: str) -> str:
    """XML has no way to write most control characters."""
    return _NOT_XML.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def _xml(text: str) -> str:
    return escape(_legal(text))


def write_brat(output: Path, sentences: Iterable[Labelled], recipe: Recipe) -> None:
    """A folder with a `.txt` and a `.ann` file for each document."""
    with _folder(output) as folder:
        for stem, _, own in _documents(sentences):
            with _new(folder / f"{stem}.txt") as text, _new(folder / f"{stem}.ann") as annotations:
                annotations.writelines(_brat(own, text, recipe))


def _brat(sentences: Iterable[Labelled], stream: TextIO, recipe: Recipe) -> Iterator[str]:
    entities, relations = count(1), count(1)
    text, offset, keeps_ids = "", 0, False
    for each in sentences:
        piece = each.piece
        if piece.text:
            stream.write(piece.text)
            text, offset = piece.text, offset + len(text)
            keeps_ids = piece.given is not None and all(map(_BRAT_ID.fullmatch, piece.given))
        of_words = recipe.task == "tokens"
        ids = {}
        for mention in [f.mentions[0] for f in each.found] if of_words else each.sentence.mentions:
            ids[mention] = mention.id if keeps_ids else f"T{next(entities)}"
            start, end = piece.range_of(mention)
            # brat has no line break inside a span, so each line of a mention is a fragment.
            lines = list(_LINE.finditer(text, start - offset, end - offset))
            edges = ";".join(f"{m.start() + offset} {m.end() + offset}" for m in lines)
            quote = " ".join(match[0] for match in lines)
            yield f"{ids[mention]}\t{_word(mention.type)} {edges or f'{start} {end}'}\t{quote}\n"
        for found in () if of_words else each.found:
            first, second = (ids[mention] for mention in found.mentions)
            yield f"R{next(relations)}\t{_word(found.type)} Arg1:{first} Arg2:{second}\n"
    stream.write("" if text.endswith("\n") else "\n")


def _word(name: str) -> str:
    return "_".join(name.split()) or "Entity"


def _documents(sentences: Iterable[Labelled]) -> Iterator[tuple[str, str, Iterator[Labelled]]]:
    """With each document's name, one that is safe for a file, and differs in more than case."""
    taken: Counter[str] = Counter()
    for name, own in groupby(sentences, lambda each: each.document):
        stem = re.sub(r"[^\w .~+,()-]", "_", name).lstrip(". ") or "_"
        stem = stem.encode()[:_LONGEST_NAME].decode(errors="ignore")
        yield stem + distinct(stem.casefold(), taken).removeprefix(stem.casefold()), name, own


def _new(path: Path) -> TextIO:
    return path.open("x", encoding="utf-8", newline="\n")


@contextmanager
def _folder(path: Path) -> Iterator[Path]:
    """A scratch folder, whose files move into `path` when the block ends without an error."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path}: is a file; name a folder to write the documents into")
    if not path.resolve().parent.is_dir():
        raise InputError(f"{path}: cannot be written, because its folder does not exist")
    beside = path if path.is_dir() else path.resolve().parent
    with tempfile.TemporaryDirectory(prefix=".svmtk-", dir=beside) as scratch:
        yield Path(scratch)
        path.mkdir(exist_ok=True)
        for file in Path(scratch).iterdir():
            file.replace(path / file.name)
