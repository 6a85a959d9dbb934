"""The vector table, whose rows examples refer to. `formats/vectors` has the layout."""

import hashlib
import os
import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from svmtk_bridge import native
from svmtk_bridge.batching import batches
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import StrPath, require_not_output
from svmtk_bridge.vectors.words import Matrix

SUFFIX = ".vectors"
VARIABLE = "SVMTK_VECTORS"
NAMES = "names"
_HEADER = struct.Struct("<8s5I")
MAGIC = b"svmtkvec"
_VERSION = 1
_BLOCKS_MERGED = 256

Ids = NDArray[np.uint64]


@dataclass(frozen=True)
class Block:
    """Rows of one size and precision. The note is `NAMES`, a projection's checksum, or empty."""

    ids: Ids
    rows: Matrix
    note: str = ""

    def __bytes__(self) -> bytes:
        note, (count, dimensions) = self.note.encode(), self.rows.shape
        header = _HEADER.pack(MAGIC, _VERSION, self.rows.itemsize, dimensions, count, len(note))
        body = b"".join([header, note, self.ids.astype("<u8").tobytes(), self.rows.tobytes()])
        return body + struct.pack("<I", zlib.crc32(body))


def row_id(row: Matrix) -> int:
    """An id made from the row's content, so that equal ids mean equal rows in any table."""
    return int.from_bytes(hashlib.blake2b(row.tobytes(), digest_size=8).digest())


class Section:
    """The rows that follow a projection in a table, which are those that it made."""

    def __init__(self, projections: Sequence[Block], blocks: Sequence[Block]) -> None:
        self.projections = projections
        """Usually one. Where there are none or several, what made the rows is not known."""
        self.blocks = blocks
        ids = np.concatenate([block.ids for block in blocks])
        self._positions = np.argsort(ids, kind="stable")
        self._sorted_ids = ids[self._positions]
        self._starts = np.cumsum([0, *(len(block.ids) for block in blocks)])

    @property
    def checksum(self) -> str | None:
        """That of the projection which made the rows, if it is known."""
        checksums = {block.note for block in self.projections}
        return checksums.pop() if len(checksums) == 1 else None

    @cached_property
    def zero_ids(self) -> frozenset[int]:
        """The rows of zeros. Every projection makes them, so they tell nothing about it."""
        ids = []
        for block in self.blocks:
            candidates = np.flatnonzero(block.rows[:, 0] == 0)
            is_zero = ~block.rows[candidates].any(axis=1)
            ids += block.ids[candidates[is_zero]].tolist()
        return frozenset(ids)

    def holds(self, ids: Ids) -> NDArray[np.bool_]:
        return _among(ids, self._sorted_ids)

    def rows(self, ids: Ids) -> list[Matrix]:
        """The row of each of these ids, which it must hold."""
        positions = self._positions[self._sorted_ids.searchsorted(ids)]
        numbers = self._starts.searchsorted(positions, "right") - 1
        places = zip(numbers.tolist(), (positions - self._starts[numbers]).tolist(), strict=True)
        return [self.blocks[number].rows[row] for number, row in places]

    def select(self, ids: Ids) -> Iterator[Block]:
        """Its blocks, with only the rows of these sorted ids."""
        for block in self.blocks:
            is_wanted = _among(block.ids, ids)
            if is_wanted.any():
                yield Block(block.ids[is_wanted], block.rows[is_wanted])


class VectorTable:
    """A table in memory, or in a file that is read when it is first needed.

    Parameters
    ----------
    content : the table's bytes, or its file.
    place : what messages call a table in memory.
    is_shared : whether it may be another file's table, in which rows are merely looked for.
    """

    def __init__(
        self, content: bytes | Path, place: str = "the vector table", is_shared: bool = False
    ) -> None:
        self._content = content
        self.place = place
        self.is_shared = is_shared
        self.path: Path | None = None
        if isinstance(content, Path):
            self._content = self.path = content.absolute()
            self.place = str(content)

    @classmethod
    def of(cls, blocks: Iterable[Block]) -> "VectorTable":
        return cls(b"".join(map(bytes, merged(blocks))))

    @classmethod
    def of_names(cls, names: Sequence[str], rows: Matrix) -> "VectorTable":
        """A word space, in which `sptk:sim=kelp` finds words by name."""
        return cls.of([Block(native.name_ids(names), rows.astype("<f4"), NAMES)])

    def __reduce__(self) -> tuple[object, ...]:
        if self.is_shared or not self.exists:
            return VectorTable, (self.path, self.place, self.is_shared)
        return VectorTable, (self.data, self.place)

    def __deepcopy__(self, memo: object) -> "VectorTable":
        return self

    @property
    def exists(self) -> bool:
        if not isinstance(self._content, Path):
            return True
        # Each query asks, and most files have no table, which `access` finds soonest. It also
        # answers where the suffix has made the name too long, and `is_file` would raise.
        return os.access(self._content, os.F_OK) and self._content.is_file()

    @property
    def data(self) -> bytes:
        if isinstance(self._content, Path):
            self._content = self._content.read_bytes()
        return self._content

    @cached_property
    def handle(self) -> native.Handle:
        """The table for the C library, which checks all of it."""
        return native.create_table(self.data, self.place)

    @cached_property
    def blocks(self) -> list[Block]:
        _ = self.handle
        data, at, blocks = self.data, 0, []
        while at < len(data):
            _, _, width, dimensions, count, note_size = _HEADER.unpack_from(data, at)
            at += _HEADER.size + note_size
            note = data[at - note_size : at].decode(errors="replace")
            ids = np.frombuffer(data, "<u8", count, at)
            rows = np.frombuffer(data, f"<f{width}", count * dimensions, at + ids.nbytes)
            at += ids.nbytes + rows.nbytes + 4
            blocks.append(Block(ids, rows.reshape(count, dimensions), note))
        return blocks

    @cached_property
    def sections(self) -> list[Section]:
        """The rows that examples can refer to, by the projection that made them."""
        sections = []
        projections: list[Block] = []
        blocks = (block for block in self.blocks if block.note != NAMES)
        for is_projection, run in groupby(blocks, lambda block: bool(block.note)):
            if is_projection:
                projections = list(run)
            else:
                sections.append(Section(projections, list(run)))
        return sections

    def declare_input(self) -> None:
        """Keep the running command from replacing the table's file."""
        if self.path is not None:
            require_not_output(self.path)


def _among(ids: Ids, ordered: Ids) -> NDArray[np.bool_]:
    return np.asarray(ordered.searchsorted(ids, "right") > ordered.searchsorted(ids, "left"))


def merged(blocks: Iterable[Block]) -> Iterator[Block]:
    """The same rows in fewer blocks, without repeats inside one."""
    for (note, *_), alike in groupby(blocks, lambda b: (b.note, b.rows.shape[1], b.rows.dtype)):
        if note:
            yield next(alike)
            continue
        for some in batches(alike, _BLOCKS_MERGED):
            ids, first = np.unique(np.concatenate([b.ids for b in some]), return_index=True)
            yield Block(ids, np.concatenate([block.rows for block in some])[first])


Tables = tuple[VectorTable, ...]
"""Where rows are looked for, in order."""


def table_path(path: StrPath) -> Path:
    """Where the table of an example file, or of an exported model, lies."""
    return Path(f"{os.fspath(path)}{SUFFIX}")


def tables_of_file(path: StrPath) -> Tables:
    """Those that the plugin reads too: SVMTK_VECTORS, or the file's own and the folder's others.

    The others serve files that were renamed, or made by `cat` or `shuf`.
    """
    own = table_path(path)
    named = os.environ.get(VARIABLE)
    if named:
        paths = [Path(each) for each in named.split(":") if each]
    else:
        paths = list(dict.fromkeys([own, *sorted(own.parent.glob(f"*{SUFFIX}"))]))
    return tuple(VectorTable(each, is_shared=each != own) for each in paths)


def readable(tables: Tables) -> Iterator[VectorTable]:
    """Those that exist, each read only when its turn comes."""
    for table in tables:
        if not table.exists:
            continue
        try:
            _ = table.blocks
        except (InputError, OSError):
            # A damaged table that merely lies in the same folder is another file's concern.
            if table is tables[0]:
                raise
            continue
        yield table


@dataclass(frozen=True)
class Share:
    """The rows that one section gives."""

    section: Section
    ids: Ids

    @property
    def is_all_zeros(self) -> bool:
        zero_ids = self.section.zero_ids
        return len(self.ids) <= len(zero_ids) and zero_ids.issuperset(self.ids.tolist())


def search(tables: Tables, ids: Ids) -> tuple[list[Share], Ids]:
    """Where these rows are, and the ids that no table holds.

    Two projections can make some equal rows, so a section that has all rows gives them all.
    """
    shares: list[Share] = []
    if not len(ids):
        return shares, ids
    wanted = missing = np.unique(ids)
    for table in readable(tables):
        for section in table.sections:
            if section.holds(wanted).all():
                table.declare_input()
                return [Share(section, wanted)], wanted[:0]
        for section in table.sections:
            is_held = section.holds(missing)
            if is_held.any():
                table.declare_input()
                shares.append(Share(section, missing[is_held]))
                missing = missing[~is_held]
        if not len(missing):
            break
    return shares, missing


def selected(shares: Sequence[Share]) -> Iterator[Block]:
    """The rows that `search` found, after the projection that made them."""
    for share in shares:
        if not share.is_all_zeros:
            yield from share.section.projections
    for share in shares:
        yield from share.section.select(share.ids)


def noted(tables: Tables, note: str) -> Block | None:
    """The first block with this note."""
    for table in readable(tables):
        for block in table.blocks:
            if block.note == note:
                table.declare_input()
                return block
    return None


def missing_rows(tables: Tables, place: str, what: str) -> InputError:
    if not tables:
        cause = "it comes without a vector table; take it from convert or read_examples"
    elif tables[0].exists:
        cause = f"{tables[0].place} does not hold it; that table is of another conversion"
    else:
        cause = f"the vector table {tables[0].place} is missing"
    cure = f". Put back the table that convert wrote, name it in {VARIABLE}, or convert again"
    return InputError(f"{place}: needs {what}, and {cause}{cure if tables else ''}")
