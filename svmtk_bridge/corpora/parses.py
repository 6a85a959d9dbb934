"""Finds each annotated document's sentences among the user's CoNLL-U files."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain
from pathlib import Path

from svmtk_bridge.corpora.alignment import block_skeleton, skeleton
from svmtk_bridge.corpora.listing import bare_name
from svmtk_bridge.corpora.standoff import Standoff, paragraphs
from svmtk_bridge.corpora.treebank import Block, read_blocks
from svmtk_bridge.errors import InputError, parameter

_OPENING_LETTERS = 20


class Parses:
    """Looks for a document by its file's name, then by `# newdoc id`, then by its text."""

    def __init__(self, files: Sequence[Path], skip_bad: bool) -> None:
        """With `skip_bad`, a faulty sentence is passed over, so that its text has no parse."""
        self._on_problem = (lambda message: None) if skip_bad else None
        self._files = files
        self._read: dict[Path, list[Block]] = {}
        self._files_by_name = defaultdict(list)
        for file in files:
            self._files_by_name[bare_name(file.name)].append(file)

    def of(self, standoff: Standoff) -> Sequence[Block]:
        """The sentences of a document or record; none if it has no parse."""
        if standoff.row:
            by_text = self._by_text(standoff)
            if by_text or not standoff.spans:
                return by_text
        if standoff.is_record:
            return self._by_text(standoff) or self._stream.numbered(standoff.name)
        name = bare_name(standoff.name)
        files = map(self._blocks, self._files_by_name.get(name, ()))
        found: list[Sequence[Block]] = [blocks for blocks in files if _is_one_document(blocks)]
        # Ids repeat from one export to the next, and file names from one folder to the next.
        has_namesakes = "/" in standoff.name
        if has_namesakes or not found:
            named, letters = found or self._documents.get(name, []), skeleton(standoff.text)
            found = [each for each in named if all(block_skeleton(b) in letters for b in each)]
            if has_namesakes or not found:
                return self._by_text(standoff) or max(found or named, key=len, default=())
        first, *others = found
        if others:
            raise InputError(
                f"{others[0][0].place}: a second parse of {standoff.name}, after the one at "
                f"{first[0].place}; give only one to {parameter('parses')}"
            )
        return first

    def _by_text(self, standoff: Standoff) -> Sequence[Block]:
        key = "".join(skeleton(standoff.text[start:end]) for start, end in paragraphs(standoff))
        return self._stream.spelling(key, standoff.name)

    def _blocks(self, file: Path) -> list[Block]:
        if file not in self._read:
            self._read[file] = list(read_blocks(file, None, on_problem=self._on_problem))
        return self._read[file]

    @cached_property
    def _documents(self) -> dict[str, list[Sequence[Block]]]:
        documents: dict[str, list[Sequence[Block]]] = defaultdict(list)
        for file in self._files:
            members: list[Block] = []
            for block in self._blocks(file):
                if block.newdoc is not None:
                    members = []
                    documents[bare_name(block.newdoc)].append(members)
                members.append(block)
        return documents

    @cached_property
    def _stream(self) -> "_Stream":
        return _Stream([block for file in self._files for block in self._blocks(file)])


def _is_one_document(blocks: Sequence[Block]) -> bool:
    return bool(blocks) and sum(bool(block.newdoc) for block in blocks) <= 1


class _Stream:
    """All sentences in a row, for parsers that number them in their own way, or split a record."""

    def __init__(self, blocks: list[Block]) -> None:
        self._blocks = blocks
        keys = [block_skeleton(block) for block in blocks]
        self._letters = "".join(keys)
        self._starts = [0, *accumulate(map(len, keys))]
        self._last_at = {start: index for index, start in enumerate(self._starts)}
        self._by_key = {key: index for index, key in enumerate(keys)}
        self._by_id = defaultdict(list)
        for index, block in enumerate(blocks):
            self._by_id[block.sentence.id].append(index)
        self._by_opening = defaultdict(list)
        for start in self._last_at:
            self._by_opening[self._letters[start : start + _OPENING_LETTERS]].append(start)
        self._next = 0

    def numbered(self, sentence_id: str) -> list[Block]:
        return [self._blocks[index] for index in self._by_id.get(sentence_id, ())[:1]]

    def spelling(self, key: str, sentence_id: str) -> list[Block]:
        """The run of sentences whose skeleton is `key`."""
        if not key:
            return []
        likely = [*self._by_id.get(sentence_id, ()), self._next, self._by_key.get(key, 0)]
        for first in chain(likely, self._search(key)):
            start = self._starts[first]
            if start + len(key) in self._last_at and self._letters.startswith(key, start):
                self._next = self._last_at[start + len(key)]
                return self._blocks[first : self._next]
        return []

    def _search(self, key: str) -> Iterator[int]:
        """The sentences where `key` may begin, from the last match on and then from the top."""
        if len(key) >= _OPENING_LETTERS:
            starts = self._by_opening.get(key[:_OPENING_LETTERS], [])
            after = bisect_left(starts, self._starts[self._next])
            yield from (self._last_at[starts[i]] for i in range(after - len(starts), after))
            return
        for earliest in (self._starts[self._next], 0):
            start = self._letters.find(key, earliest)
            while start >= 0:
                if start in self._last_at:
                    yield self._last_at[start]
                start = self._letters.find(key, start + 1)
