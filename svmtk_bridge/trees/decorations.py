"""The features of a word that can hang below its node (Patwardhan et al. 2012, Table 1)."""

from collections.abc import Callable, Iterable

from svmtk_bridge.corpora.document import Token
from svmtk_bridge.errors import InputError
from svmtk_bridge.trees import words

Decoration = Callable[[Token], Iterable[str]]
"""The labels of a word's leaves. A lone string is one label."""
MISC = "misc:"


def _single(name: str, value_of: Callable[[Token], str]) -> Decoration:
    prefix = f"{name}="
    return lambda token: (prefix + value,) if (value := value_of(token)) else ()


DECORATIONS: dict[str, Decoration] = {
    "pos": _single("pos", words.pos),
    "surface": _single("surface", lambda token: token.form.lower()),
    "lemma": _single("lemma", words.lemma),
    "semantic": _single("semantic", words.entity_tag),
    "parse": lambda token: [f"{key}={value}" for key, value in sorted(token.feats.items())],
    "role": _single("role", words.role_label),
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
    if name.startswith(MISC) and (key := name.removeprefix(MISC)):
        return _single(key, lambda token: token.misc.get(key, ""))
    raise InputError(
        f"unknown decoration {name!r}; choose from {', '.join(DECORATIONS)}, "
        f"or {MISC}KEY for a key of the MISC column"
    )
