"""Values that know their place in the file, so that every complaint names its key."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

import pydantic

from svmtk_bridge.errors import InputError, ToolError, parameter

_EXPECTED = {
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a number",
    "finite_number": "a number",
    "greater_than": "a number above {gt:g}",
    "greater_than_equal": "at least {ge:,.0f}",
    "less_than_equal": "at most {le:,.0f}",
    "string_type": "text in quotes",
    "string_pattern_mismatch": "one line of text",
    "string_too_long": "at most {max_length} characters",
    "dict_type": "a table",
    "model_type": "a table",
    "value_error": "{error}",
}
"""In our words, by the type of pydantic's error."""


@dataclass(frozen=True)
class Value:
    raw: Any
    file: Path
    data: Path | None
    """The folder that paths start from, unless they begin with ./ or ../."""
    key: str = ""

    def __getitem__(self, step: str | int) -> "Value":
        """A table's key, or a list's member. A lone value is a list of one."""
        if isinstance(step, str):
            raw = (self.raw or {}).get(step)
            return replace(self, raw=raw, key=f"{self.key}.{step}".lstrip("."))
        if not isinstance(self.raw, list):
            return self
        return replace(self, raw=self.raw[step], key=f"{self.key}[{step + 1}]")

    def error(self, problem: object) -> InputError:
        return InputError(f"{self.file}: {self.key}: {problem}")

    def expected(self, what: str) -> InputError:
        if self.raw is None:
            return self.error("this key is missing; add it")
        found = json.dumps(self.raw, default=str, ensure_ascii=False)
        return self.error(f"found {found[:60]}; expected {what}")

    def unknown(self, known: Collection[str], hint: str = "") -> InputError:
        close = get_close_matches(self.key.rpartition(".")[2].lower(), known, 1)
        start = f"did you mean {close[0]}? The" if close else "the"
        return self.error(f"unknown key; {start} keys here are {', '.join(known)}{hint}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Put this key in front of what goes wrong in the block."""
        try:
            yield
        except (InputError, ToolError) as error:
            raise type(error)(str(self.error(error))) from None

    def choice(self, choices: Collection[str]) -> str:
        if not isinstance(self.raw, str) or self.raw not in choices:
            raise self.expected(f"one of {', '.join(choices)}")
        return self.raw

    def each(self) -> list["Value"]:
        return [self[n] for n in range(len(self.read(Many[Any] | None) or ()))]

    def table(self, known: Collection[str] | None = None) -> dict[str, "Value"]:
        """An absent table is empty."""
        members = {name: self[name] for name in self.read(dict[str, Any] | None) or ()}
        for name, member in members.items():
            if known is not None and name not in known:
                raise member.unknown(known)
        return members

    def read(self, kind: Any) -> Any:
        """The value as an instance of a type."""
        try:
            return _adapter(kind).validate_python(self.raw, strict=True, context=self)
        except pydantic.ValidationError as failure:
            first = failure.errors()[0]
        place, details = self, first.get("ctx", {})
        for step in first["loc"]:
            place = place[step]
        cause = details.get("error")
        if isinstance(cause, InputError):
            raise place.error(cause)
        if isinstance(cause, _UnknownKey):
            place.table(*cause.args)
        raise place.expected(_EXPECTED.get(first["type"], first["msg"]).format(**details))


class _UnknownKey(ValueError):
    """Carries the keys that are known."""


class Table(pydantic.BaseModel, frozen=True):
    @pydantic.model_validator(mode="before")
    @classmethod
    def _known(cls, raw: Any) -> Any:
        known = [each.alias or name for name, each in cls.model_fields.items()]
        if isinstance(raw, dict) and raw.keys() - known:
            raise _UnknownKey(known)
        return raw


def _listed(raw: Any) -> tuple[Any, ...]:
    if raw == []:
        raise InputError("the list is empty; give at least one value")
    return tuple(raw) if isinstance(raw, list) else (raw,)


def _existing(raw: Any, info: pydantic.ValidationInfo) -> Path:
    if not isinstance(raw, str) or not raw.strip() or "\0" in raw:
        raise ValueError("a path in quotes")
    top: Any = info.context
    beside = raw.strip().startswith(("./", "../"))
    folder: Path = top.file.parent if beside or top.data is None else top.data
    path = folder / Path(raw.strip()).expanduser()
    if not path.exists():
        hint = "" if beside else f", or name the corpus's folder with {parameter('data')}"
        raise InputError(f"there is no file or folder {path}; correct the path{hint}")
    return path


_adapter = cache(pydantic.TypeAdapter)
_T = TypeVar("_T")
_LINE = r"^[^\x00-\x1f\x7f-\x9f\u2028\u2029]+$"
Text = Annotated[str, pydantic.StringConstraints(strip_whitespace=True, pattern=_LINE)]
Many = Annotated[tuple[_T, ...], pydantic.BeforeValidator(_listed)]
File = Annotated[Path, pydantic.BeforeValidator(_existing)]
