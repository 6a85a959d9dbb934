"""CoNLL-U files as documents, with token labels taken from the MISC column."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from svmtk_bridge.corpora.conllu import Block, read_blocks
from svmtk_bridge.corpora.document import Document, Mention, Sentence
from svmtk_bridge.corpora.listing import as_name
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import StrPath

_NO_LABEL = frozenset({"no", "false", "o", "0", "_"})


def read_conllu(path: StrPath, encoding: str = "utf-8") -> Iterator[Document]:
    """Stream a file's documents. A sentence outside any `# newdoc` is a document of its own."""
    return read_treebank(path, encoding, Counter())


def read_treebank(
    path: StrPath,
    encoding: str,
    names: Counter[str],
    on_problem: Callable[[str], None] | None = None,
) -> Iterator[Document]:
    """As `read_conllu`, keeping clear of the `names` that other files took."""
    for name, blocks in group_documents(path, read_blocks(path, encoding, on_problem=on_problem)):
        yield Document(distinct(name, names), sentences_of(blocks))


def group_documents(path: StrPath, blocks: Iterable[Block]) -> Iterator[tuple[str, list[Block]]]:
    """Each document's name and sentences. A mere number gets the file's name before it."""
    stem = as_name(Path(path).stem)
    name = ""
    members: list[Block] = []
    for block in blocks:
        if block.newdoc is None and members:
            members.append(block)
            continue
        if members:
            yield name, members
        name = block.newdoc or block.sentence.id
        if not block.newdoc and name.isdigit():
            name = f"{stem}-{name}"
        if block.newdoc is None:
            yield name, [block]
        else:
            members = [block]
    if members:
        yield name, members


def distinct(name: str, taken: Counter[str]) -> str:
    """The name itself the first time, and then `name~2`, `name~3` and so on."""
    taken[name] += 1
    return name if taken[name] == 1 else distinct(f"{name}~{taken[name]}", taken)


def sentences_of(blocks: Iterable[Block]) -> tuple[Sentence, ...]:
    """One document's sentences, with ids that differ."""
    taken: Counter[str] = Counter()
    return tuple(replace(b.sentence, id=distinct(b.sentence.id, taken)) for b in blocks)


def with_labels(documents: list[Document], key: str) -> list[Document]:
    """Make a mention of each word that has a label under `key` in its MISC column."""
    keys = {k for d in documents for s in d.sentences for token in s.tokens for k in token.misc}
    alike = sorted(k for k in keys - {key} if k.casefold() == key.partition("=")[0].casefold())
    if key in keys:
        return [_labelled_document(document, key, alike) for document in documents]
    if alike:
        raise InputError(f"no word has {key!r} in its MISC column; use --target {alike[0]}")
    remark = f"sentences without labels, as no word at all has {key} in its MISC column"
    return [replace(d, remarks={**d.remarks, remark: len(d.sentences)}) for d in documents]


def _labelled_document(document: Document, key: str, alike: list[str]) -> Document:
    misspelt = Counter(
        f"words taken as negative, whose MISC key is spelt {other} and not {key}"
        for other in alike
        for sentence in document.sentences
        for token in sentence.tokens
        if other in token.misc and key not in token.misc
    )
    sentences = tuple(_labelled(sentence, key) for sentence in document.sentences)
    return replace(document, sentences=sentences, remarks={**document.remarks, **misspelt})


def _labelled(sentence: Sentence, key: str) -> Sentence:
    mentions = tuple(
        Mention(f"{sentence.id}:{index + 1}", token.misc[key] or "Yes", index, index + 1)
        for index, token in enumerate(sentence.tokens)
        if token.misc.get(key, "_").casefold() not in _NO_LABEL
    )
    return replace(sentence, mentions=mentions)
