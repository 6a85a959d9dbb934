"""Encoded sentences on disk, so that an encoder sees each sentence once."""

import hashlib
import json
import os
import sqlite3
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from svmtk_bridge.errors import ToolError
from svmtk_bridge.vectors.words import Matrix

LIMIT = 4 << 30
"""Bytes, for one encoder and layer. Beyond it, the oldest sentences make room."""
_SCHEMA = "CREATE TABLE IF NOT EXISTS sentences (words BLOB UNIQUE, vectors BLOB)"


def cache_folder() -> Path:
    if folder := os.environ.get("SVMTK_CACHE"):
        return Path(folder)
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "svmtk-bridge").expanduser()


class SentenceCache:
    """An SQLite file, which several processes may share. It is always safe to delete."""

    def __init__(self, name: str) -> None:
        self._path = cache_folder() / f"{name}.sqlite"
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = _connect(str(self._path))
        except (OSError, sqlite3.Error) as error:
            warnings.warn(
                f"{self._path}: this cache cannot be used ({error}), so the encoded sentences "
                f"are not kept; delete it, or set SVMTK_CACHE to another folder",
                stacklevel=2,
            )
            self._database = _connect("")

    def __contains__(self, words: Sequence[str]) -> bool:
        return self._select("1", words) is not None

    def get(self, words: Sequence[str]) -> Matrix | None:
        if (row := self._select("vectors", words)) is None:
            return None
        return np.frombuffer(row[0], "<f2").reshape(len(words), -1)

    def add(self, sentences: Iterable[tuple[Sequence[str], Matrix]]) -> None:
        rows = [(_key(words), vectors.astype("<f2").tobytes()) for words, vectors in sentences]
        with self._using() as database:
            database.executemany("INSERT OR IGNORE INTO sentences VALUES (?, ?)", rows)

    def make_room(self) -> None:
        """Past the limit, forget the older half. SQLite uses the freed pages again."""
        with self._using() as database:
            pages, free, size = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("page_count", "freelist_count", "page_size")
            )
            if (pages - free) * size > LIMIT:
                database.execute(
                    "DELETE FROM sentences WHERE rowid <= "
                    "(SELECT (min(rowid) + max(rowid)) / 2 FROM sentences)"
                )

    def _select(self, column: str, words: Sequence[str]) -> tuple[bytes] | None:
        with self._using() as database:
            query = f"SELECT {column} FROM sentences WHERE words = ?"
            return next(iter(database.execute(query, [_key(words)]).fetchall()), None)

    @contextmanager
    def _using(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._database:
                yield self._database
        except sqlite3.Error as error:
            raise ToolError(
                f"{self._path}: the cache of encoded sentences failed ({error}); "
                f"delete it, or set SVMTK_CACHE to another folder"
            ) from error


def _connect(path: str) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=60, check_same_thread=False)
    database.execute(_SCHEMA)
    return database


def _key(words: Sequence[str]) -> bytes:
    return hashlib.blake2b(json.dumps(list(words)).encode(), digest_size=16).digest()
