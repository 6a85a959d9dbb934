"""The features of a word that can hang below its node (Patwardhan et al. 2012, Table 1)."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache

from svmtk_bridge.corpora.document import Token
from svmtk_bridge.errors import InputError
from svmtk_bridge.trees import words

Decoration = Callable[[Token], Iterable[str]]
"""The labels of a word's leaves. A lone string is one label."""
MISC = "misc:"


@dataclass(frozen=True, slots=True)
class Single:
    """The decoration with one leaf `name=value`, or with none where the value is empty."""

    name: str
    value_of: Callable[[Token], str]

    def __call__(self, token: Token) -> tuple[str, ...]:
        value = self.value_of(token)
        return (f"{self.name}={value}",) if value else ()


@lru_cache(maxsize=1024)
def _sorted_pairs(*items: tuple[str, str]) -> tuple[str, ...]:
    return tuple(f"{key}={value}" for key, value in sorted(items))


DECORATIONS: dict[str, Decoration] = {
    "pos": Single("pos", words.pos),
    "surface": Single("surface", lambda token: token.form.lower()),
    "lemma": Single("lemma", words.lemma),
    "semantic": Single("semantic", words.entity_tag),
    "parse": lambda token: _sorted_pairs(*token.feats.items()) if token.feats else (),
    "role": Single("role", words.role_label),
}


def combined(features: Iterable[str | Decoration]) -> Callable[[Token], tuple[str, ...]]:
    """One function for the labels of several decorations. A lone name is a list of one."""
    given = [features] if isinstance(features, str) else features
    sources = [decoration(each) if isinstance(each, str) else each for each in given]

    def labels(token: Token) -> tuple[str, ...]:
        found: list[str] = []
        for source in sources:
            more = source(token)
            found += [more] if isinstance(more, str) else more
        return tuple(found)

    return labels


def decoration(name: str) -> Decoration:
    """One of `DECORATIONS`, or for `misc:KEY` that key of the MISC column."""
    if name in DECORATIONS:
        return DECORATIONS[name]
    key = name.removeprefix(MISC)
    if key and name.startswith(MISC):
        return Single(key, lambda token: token.misc.get(key, ""))
    raise InputError(
        f"unknown decoration {name!r}; choose from {', '.join(DECORATIONS)}, "
        f"or {MISC}KEY for a key of the MISC column"
    )
