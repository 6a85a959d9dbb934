"""A TOML table that knows its place, so that every complaint names the file and the key."""

import json
import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from svmtk_bridge.errors import InputError, ToolError

T = TypeVar("T")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


@dataclass(frozen=True)
class Value:
    """A value of the file, with its full key. Each method checks it, and returns it."""

    raw: Any
    key: str
    file: Path

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.file}: {self.key}: {problem}")

    def expected(self, what: str) -> InputError:
        found = json.dumps(self.raw, default=str, ensure_ascii=False)
        return self.error(f"found {found[:60]}; expected {what}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Put this key in front of what goes wrong in the block."""
        try:
            yield
        except (InputError, ToolError) as error:
            raise type(error)(f"{self.file}: {self.key}: {error}") from None

    def text(self) -> str:
        if not isinstance(self.raw, str) or not self.raw.strip() or _CONTROL.search(self.raw):
            raise self.expected("one line of text in quotes")
        return self.raw.strip()

    def choice(self, choices: Collection[str]) -> str:
        if not isinstance(self.raw, str) or self.raw not in choices:
            raise self.expected(f"one of {', '.join(choices)}")
        return self.raw

    def flag(self) -> bool:
        if not isinstance(self.raw, bool):
            raise self.expected("true or false")
        return self.raw

    def integer(self, least: int, most: int) -> int:
        if type(self.raw) is not int or not least <= self.raw <= most:
            raise self.expected(f"a whole number from {least} to {most}")
        return self.raw

    def number(self, *, zero: bool = False, most: float = 1e12) -> float:
        raw = self.raw if type(self.raw) in (int, float) else math.nan
        if not (0 < raw <= most or (zero and raw == 0)):
            raise self.expected(f"a number {'from' if zero else 'above'} 0, up to {most:g}")
        return float(raw)

    def each(self) -> list["Value"]:
        """The members of a list, counted from 1. A lone value is a list of one."""
        if not isinstance(self.raw, list):
            return [self]
        if not self.raw:
            raise self.error("the list is empty; give at least one value")
        return [Value(raw, f"{self.key}[{n}]", self.file) for n, raw in enumerate(self.raw, 1)]

    def table(self, known: Collection[str] | None = None) -> "Table":
        if not isinstance(self.raw, dict):
            raise self.expected("a table")
        table = Table(self)
        for name in self.raw:
            if known is not None and name not in known:
                raise table[name].error(unknown(name, known))
        return table


class Table(Mapping[str, Value]):
    def __init__(self, value: Value) -> None:
        self.value = value

    def __iter__(self) -> Iterator[str]:
        return iter(list(self.value.raw))

    def __len__(self) -> int:
        return len(self.value.raw)

    def __getitem__(self, name: str) -> Value:
        return self._at(name, self.value.raw[name])

    def need(self, name: str) -> Value:
        if name not in self:
            raise self._at(name, None).error("this key is missing; add it")
        return self[name]

    def given(self, name: str, default: object) -> Value:
        return self._at(name, self.value.raw.get(name, default))

    def maybe(self, name: str, read: Callable[[Value], T]) -> T | None:
        return read(self[name]) if name in self else None

    def _at(self, name: str, raw: object) -> Value:
        return Value(raw, f"{self.value.key}.{name}".lstrip("."), self.value.file)


def unknown(name: str, known: Collection[str]) -> str:
    close = get_close_matches(name.lower(), known, 1)
    hint = f"did you mean {close[0]}? The" if close else "the"
    return f"unknown key; {hint} keys here are {', '.join(known)}"
