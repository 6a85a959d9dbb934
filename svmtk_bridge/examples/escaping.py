"""Reversible percent-escapes for users' text inside an example line."""

import re
from functools import lru_cache
from urllib.parse import quote, unquote

_LABEL_SYNTAX = re.compile(r"[%|#();\s\x00-\x1f\x7f\ufeff]")
_INFO_SYNTAX = re.compile(r"[%|#\s\x00-\x1f\x7f\ufeff]")


def _percent(match: re.Match[str]) -> str:
    return quote(match[0], safe="")


def escape(text: str) -> str:
    """Text that is safe as a tree label, or as one feature of a relation node's label."""
    return _LABEL_SYNTAX.sub(_percent, text)


escaped = lru_cache(maxsize=1 << 14)(escape)
"""The same for words and labels, which recur."""


def escape_each(texts: list[str]) -> list[str]:
    """Most sentences have nothing to escape, and one search shows that."""
    return list(map(escaped, texts)) if _LABEL_SYNTAX.search("".join(texts)) else texts


def escape_info(text: str) -> str:
    """Text that is safe as a value in an example's `key=value` list."""
    return _INFO_SYNTAX.sub(_percent, text)


def unescape(text: str) -> str:
    """The inverse of both escapes."""
    return unquote(text) if "%" in text else text
