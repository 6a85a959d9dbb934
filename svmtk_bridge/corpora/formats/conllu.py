"""CoNLL-U as a corpus: documents of parsed sentences, with labels in the MISC column."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import chain, groupby, repeat
from pathlib import Path

from svmtk_bridge.corpora.alignment import verbatim_offsets
from svmtk_bridge.corpora.document import (
    ENTITY_KEY,
    Document,
    Mention,
    Range,
    Sentence,
    Token,
    Unplaced,
)
from svmtk_bridge.corpora.listing import as_name, bare_name, distinct, nothing_in
from svmtk_bridge.corpora.output import Output
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Standoff
from svmtk_bridge.corpora.treebank import (
    ATTRIBUTE_BREAK,
    Block,
    attributes,
    scan_blocks,
    written_forms,
)
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.files import plain_name, write_text

_NO_LABEL = frozenset({"no", "false", "o", "0", "_"})
_ROW_BREAKS = str.maketrans("\t\n\r", "   ")
_EMPTY_NODE = re.compile(r"\d+\.\d")


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    """A document's text is its sentences, one a line."""
    faulty: list[Block] = []
    selected = groupby(_selected(path, name, source, faulty), lambda each: each[0])
    if source.streamed:
        for (_, document), group in selected:
            offset, ids = 0, Counter[str]()
            for _, block in group:
                part = _standoff(document, [block], offset, ids)
                yield _labelled(part, source.target) if source.target else part
                offset += len(part.text)
        lost = tuple(_lost_labels(faulty, source.target or ""))
        if lost:
            yield Standoff(name, unplaced=lost, unplaced_mentions=lost)
        return
    documents = [
        _standoff(key[1], [b for _, b in group], 0, Counter(), source.label)
        for key, group in selected
    ]
    if source.target:
        documents = [_labelled(document, source.target) for document in documents]
    if faulty:
        first = documents[0] if documents else Standoff(name)
        remark = f"faults in sentences that were skipped (the first is {faulty[0].problems[0]})"
        remarks = {**first.remarks, remark: sum(len(block.problems) for block in faulty)}
        lost = (*first.unplaced, *_lost_labels(faulty, source.target or ""))
        key = source.label
        if key:
            lost += tuple(Unplaced(b.sentence.id, _comment(b, key), "it is faulty") for b in faulty)
        documents[:1] = [replace(first, remarks=remarks, unplaced=lost, unplaced_mentions=lost)]
    if not documents and not (source.only or source.skip_bad):
        raise nothing_in([path])
    yield from documents


def _selected(
    path: Path, name: str, source: Source, faulty: list[Block]
) -> Iterator[tuple[tuple[int, str], Block]]:
    """The wanted sentences, each after the number and name of its document.

    A sentence outside any `# newdoc` is selected alone. It is also a document of its own, except
    in labelling, where such sentences together have the file's name.
    """
    stem, in_document, is_taken, key = as_name(plain_name(path).stem), False, False, (0, name)
    for number, block in enumerate(scan_blocks(path, source.encoding, parsed=not source.parser)):
        if block.newdoc is not None or not in_document:
            in_document, id_ = block.newdoc is not None, block.sentence.id
            document = block.newdoc or (f"{stem}-{id_}" if id_.isdigit() else id_)
            if source.streamed:
                key = number if in_document else -1, block.newdoc or name
            else:
                document = distinct(document, source.selection.names)
                key = number, document
            is_taken = source.selection.takes(document, bare_name(path.name), id_)
        if block.problems and not source.skip_bad:
            raise InputError(block.problems[0])
        if not is_taken:
            continue
        for problem in block.problems:
            source.on_skipped(problem)
        if not block.problems:
            yield key, block
        elif source.target or not source.streamed:
            faulty.append(block)


def _standoff(
    name: str, blocks: Iterable[Block], offset: int, ids: Counter[str], key: str | None = None
) -> Standoff:
    text, sentences = "", []
    for block in blocks:
        if text or offset:
            text += "\n\n" if _has_comment(block.lines, "newpar") else "\n"
        parse = block.sentence
        # The `# text` line serves if it has the words as they are written.
        line = parse.text
        offsets = _offsets(block, line, len(text))
        if not offsets:
            written = written_forms(parse.tokens, block.multiword_tokens)
            spelt = "".join(form + " " * space for form, _, space in written)
            _, _, last_space = written[-1]
            line = spelt.removesuffix(" " * last_space)
            offsets = _offsets(block, line, len(text))
        text += line
        id_ = distinct(parse.id, ids)
        label = _comment(block, key) if key else ""
        sentences.append(
            Sentence(id_, parse.text, parse.tokens, offsets=offsets, lines=block.lines, label=label)
        )
    return Standoff(name, tuple(sentences), text=text, offset=offset, has_events=True)


def _comment(block: Block, key: str) -> str:
    for line in block.lines:
        name, _, value = (part.strip() for part in line[1:].partition("="))
        if line[0] == "#" and name == key and value:
            return unicodedata.normalize("NFC", value)
    raise InputError(f"{block.place}: the sentence has no comment # {key} = CLASS; give each one")


def _has_comment(lines: Iterable[str], key: str) -> bool:
    return any(line[0] == "#" and line.lstrip("# ").startswith(key) for line in lines)


def _offsets(block: Block, text: str, shift: int) -> tuple[Range, ...]:
    """The place of each word. The words of a multiword token share its place."""
    tokens = block.sentence.tokens
    if not block.multiword_tokens:
        return tuple(verbatim_offsets([token.form for token in tokens], text, shift))
    forms, counts, _ = zip(*written_forms(tokens, block.multiword_tokens), strict=True)
    return tuple(chain(*map(repeat, verbatim_offsets(forms, text, shift), counts)))


def _label(misc: Mapping[str, str], key: str) -> str:
    return "" if misc.get(key, "_").casefold() in _NO_LABEL else misc[key] or "Yes"


def _labelled(document: Standoff, key: str) -> Standoff:
    """Make a mention of each word that has a label. One under a garbled key is a miss."""
    sentences, remarks, lost = [], Counter[str](), []
    for sentence in document.sentences:
        mentions = []
        for index, token in enumerate(sentence.tokens):
            if not token.misc:
                continue
            id_ = f"{sentence.id}:{index + 1}"
            if key in token.misc:
                label = _label(token.misc, key)
                if label:
                    mentions.append(Mention(id_, label, index, index + 1))
                continue
            for fault, label in _garbled(key, *token.misc.items()):
                remarks[f"words taken as negative, whose MISC key {fault}"] += 1
                if label:
                    lost.append(Unplaced(id_, label, f"its MISC key {fault}"))
        sentences.append(replace(sentence, mentions=tuple(mentions)))
    return replace(
        document,
        sentences=tuple(sentences),
        remarks=remarks,
        unplaced=tuple(lost),
        unplaced_mentions=tuple(lost),
    )


@lru_cache(maxsize=1024)
def _garbled(key: str, *items: tuple[str, str]) -> list[tuple[str, str]]:
    """What is wrong with each item of a word's MISC that is meant as the key, and its label."""
    faults = []
    for other, value in items:
        inner = re.search(rf"\b{re.escape(key)}=([^\s,;]*)", value)
        if other.casefold() == key.casefold():
            faults.append((f"is spelt {other} and not {key}", _label({key: value}, key)))
        elif inner:
            faults.append((f"{key} stands in the value of {other}", _label({key: inner[1]}, key)))
    return faults


def _lost_labels(blocks: Iterable[Block], key: str) -> Iterator[Unplaced]:
    for block in blocks:
        for row in (line.split() for line in block.lines if line[0] != "#"):
            label = key and _label(attributes(row[-1]), key)
            if label:
                yield Unplaced(f"{block.sentence.id}:{row[0]}", label, "its sentence is faulty")


def check_target(documents: list[Document], key: str) -> list[Document]:
    """Say so if no word at all has the key."""
    sentences = [sentence for document in documents for sentence in document.sentences]
    if any(key in token.misc for sentence in sentences for token in sentence.tokens):
        return documents
    keys = {name for sentence in sentences for token in sentence.tokens for name in token.misc}
    alike = sorted(name for name in keys if name.casefold() == key.partition("=")[0].casefold())
    if alike:
        raise InputError(
            f"no word has {key!r} in its MISC column; use {parameter('target', alike[0])}"
        )
    remark = f"sentences without labels, as no word at all has {key} in its MISC column"
    return [replace(d, remarks={**d.remarks, remark: len(d.sentences)}) for d in documents]


def reparsed(given: Sentence, new: Sentence) -> Sentence:
    """A sentence with a new parse. Its comments, ranges and MISC stay.

    Its entity tags, if it has any, are not mixed with new ones. Empty nodes go, since they belong
    to the enhanced graph of the old parse.
    """
    has_tags = any(ENTITY_KEY in token.misc for token in given.tokens)
    tokens = tuple(
        replace(token, misc=old.misc if has_tags else {**token.misc, **old.misc})
        for old, token in zip(given.tokens, new.tokens, strict=True)
    )
    rows = map(_row, range(1, len(tokens) + 1), tokens)
    kept = (line for line in given.lines if not _EMPTY_NODE.match(line))
    lines = tuple(next(rows) if _is_word(line) else line for line in kept)
    return replace(given, tokens=tokens, lines=lines)


def write(output: Output, parts: Iterable[Document]) -> None:
    """Each mention's type goes under the output's key in MISC, where `read` finds it again."""
    key, name = output.key, None
    if key.split() != [key] or {*key} & {*"=|"} or key == "_":
        raise InputError(f"{parameter('key')}: found {key!r}; write a name without spaces, = or |")
    with write_text(output.path) as stream:
        for part in parts:
            for sentence in part.sentences:
                values = {
                    at: ("I-" if at > mention.start else "B-") * output.tagged
                    + (mention.type if output.typed else "Yes")
                    for mention in sentence.mentions
                    for at in range(mention.start, mention.end)
                }
                # Sentences from another file would otherwise join the document before them.
                begins = part.name != name and not (
                    sentence.lines and (name is None or _has_comment(sentence.lines, "newdoc"))
                )
                stream.write(format_sentence(sentence, part.name if begins else None, key, values))
                name = part.name


def format_sentence(
    sentence: Sentence, newdoc: str | None = None, key: str = "", values: Mapping[int, str] = {}
) -> str:
    """A sentence as it was read, or else from scratch. `newdoc` names the document that it begins.

    With a `key`, the words whose indices (from 0) are in `values` get it in MISC; the rest lose it.
    """
    comments = {"newdoc id": newdoc}
    if not sentence.lines:
        comments |= {"sent_id": sentence.id, "text": sentence.text}
    lines = [f"# {name} = {' '.join(value.split())}" for name, value in comments.items() if value]
    words = 0
    for line in sentence.lines or map(_row, range(1, len(sentence.tokens) + 1), sentence.tokens):
        if key and line[0] != "#":
            *columns, misc = line.split("\t")
            parts = ATTRIBUTE_BREAK.split(misc)
            parts = [part for part in parts if part.partition("=")[0].strip() not in (key, "_")]
            if _is_word(line):
                parts += [_attributes({key: values[words]})] if words in values else []
                words += 1
            line = "\t".join([*columns, "|".join(parts) or "_"])
        lines.append(line)
    return "\n".join(lines) + "\n\n"


def _is_word(line: str) -> bool:
    return line.partition("\t")[0].strip().isdigit()


def _row(number: int, token: Token) -> str:
    head = str(0 if token.head is None else token.head + 1)
    columns = [str(number), token.form, token.lemma, token.upos, token.xpos]
    columns += [_attributes(token.feats), head, token.deprel, "", _attributes(token.misc)]
    return "\t".join(column.translate(_ROW_BREAKS) or "_" for column in columns)


def _attributes(pairs: Mapping[str, str]) -> str:
    for key, value in pairs.items():
        if "=" in key or ATTRIBUTE_BREAK.search(f"{key}={value}"):
            raise InputError(
                f"CoNLL-U cannot hold the attribute {key!r} with the value {value!r}; "
                "choose a name without = or |, and a value without | or a space before a ="
            )
    parts = (f"{key}={value}" if value else key for key, value in pairs.items())
    return "|".join(parts).translate(_ROW_BREAKS)
