"""JSON records, in a list or one to a line, whose fields are checked as they are taken."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

from svmtk_bridge.corpora.columns import find_column
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.files import read_text

_Value = TypeVar("_Value")
_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,12}")
_KINDS = {list: "a list", str: "a string", int: "a whole number", dict: "an object"}


@dataclass(frozen=True, slots=True)
class Record:
    """A value that should be a JSON object, and where it stands."""

    value: Any
    place: str

    def get(self, key: str) -> Any:
        value = self.value.get(key) if isinstance(self.value, Mapping) else None
        if isinstance(value, Real) and not isinstance(value, int) and float(value).is_integer():
            return int(float(value))
        return list(value) if isinstance(value, tuple) else value

    def which(self, *keys: str) -> str:
        """The first of a field's spellings that the record has, or else the first."""
        return next((key for key in keys if self.get(key) is not None), keys[0])

    def chosen(self, choice: str | None, option: str, *usual: str) -> str:
        """The field that an option names or numbers. Without a choice, it is one of the usual."""
        if not choice:
            return self.which(*usual)
        keys = list(self.value) if isinstance(self.value, Mapping) else []
        return str(keys[find_column(keys, choice, option, self.place, "field")])

    def field(self, key: str, kind: type[_Value]) -> _Value:
        value = self.get(key)
        if kind is int and isinstance(value, str) and _WHOLE_NUMBER.fullmatch(value):
            value = int(value)  # Scripts that read a table first write every value as text.
        if not isinstance(value, kind) or isinstance(value, bool):
            found = json.dumps(self.value if value is None else value, default=repr)[:60]
            raise InputError(
                f'{self.place}: expected "{key}" with {_KINDS[kind]}, but found {found}'
            )
        return value

    def text(self, key: str, *, is_source: bool = False) -> str:
        """In the source of a program, a stray NUL is just a syntax error."""
        value = self.field(key, str)
        if _NOT_TEXT.search(value.replace("\0", "") if is_source else value):
            raise InputError(f'{self.place}: "{key}" holds something that is not text')
        return value

    def name(self, key: str, default: str = "") -> str:
        """An id or a type, which may be a number. Without a default, it must be there."""
        value = self.get(key)
        if default and value in (None, ""):
            return default
        if isinstance(value, int | float | list):
            return json.dumps(value)
        name = self.text(key).strip()
        if not name:
            raise InputError(f'{self.place}: "{key}" is empty, and cannot be a name')
        return name

    def strings(self, key: str) -> list[str]:
        values = self.field(key, list)
        if not all(isinstance(value, str) and not _NOT_TEXT.search(value) for value in values):
            raise InputError(f'{self.place}: "{key}" holds something that is not text; use strings')
        return values

    def part(self, key: str) -> "Record":
        return Record(self.field(key, dict), self.place)

    def parts(self, key: str, *names: str, required: bool = False) -> list["Record"]:
        """The members of a list. One that is itself a list has its values under `names`."""
        values = self.field(key, list) if required or self.get(key) is not None else []
        return [self.named(value, *names) for value in values]

    def named(self, value: Any, *names: str) -> "Record":
        is_row = names and isinstance(value, list | tuple)
        return Record(dict(zip(names, value, strict=False)) if is_row else value, self.place)


def read_records(path: Path, name: str, encoding: str) -> Iterator[tuple[Record, str]]:
    """Each record, with a name for it in case it has none: the file's, and its number."""
    return records_in(read_text(path, encoding), path, name)


def records_in(text: str, path: Path, name: str) -> Iterator[tuple[Record, str]]:
    for number, (value, line) in enumerate(_values(text, path), 1):
        place = f"{path}:{line}" if line else f"{path}, record {number}"
        yield Record(value, place), f"{name}-{number}"


def _values(text: str, path: Path) -> Iterator[tuple[Any, int | None]]:
    """Each record, with its line unless it is part of a list."""
    decoder = json.JSONDecoder()
    line, start = 1, 0
    opening = _NOT_SPACE.search(text)
    while opening:
        line += text.count("\n", start, opening.start())
        start = opening.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{path}:{error.lineno}: not valid JSON at column {error.colno} ({error.msg}); "
                f"correct it, or check {parameter('format')}"
            ) from error
        except (RecursionError, ValueError) as error:
            raise InputError(f"{path}:{line}: a value is too deep or too long to read") from error
        if isinstance(value, list):
            yield from ((record, None) for record in value)
        else:
            yield value, line
        opening = _NOT_SPACE.search(text, end)
