"""The partial tree kernels in a specification, and the part of the whole that each stands for.

The C library has accepted the specification before it comes here, so nothing is checked again.
"""

import re
from collections import deque
from dataclasses import dataclass, replace

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_SETTING = rf"[a-z]+=(?:{_NUMBER}|[a-z]+)"
_NAMED = re.compile(rf"([a-z][a-z-]*)(?:@({_NUMBER}))?(?::({_SETTING}(?:,{_SETTING})*))?")
_OPERAND = re.compile(f"{_NUMBER}|{_NAMED.pattern}")


@dataclass(frozen=True)
class PartialTreeFactor:
    """It accounts for `portion * multiplier(x, y) * itself(x, y)` of the kernel's value."""

    name: str
    position: int | None
    settings: dict[str, str]
    multiplier: str = "1"
    """The specification of all that the factor is multiplied by."""
    portion: float = 1
    """The kernels in a product share its value equally, as in `Kernel.shares`."""

    def number(self, key: str, default: float) -> float:
        return float(self.settings.get(key, default))

    @property
    def unnormalised(self) -> str:
        """The specification of the factor alone, with n=0, for examples of one tree."""
        settings = {**self.settings, "n": "0", "pair": "position"}
        return f"{self.name}:{','.join(map('='.join, settings.items()))}"


@dataclass(frozen=True)
class _Term:
    text: str
    degree: int
    factors: list[PartialTreeFactor]


def partial_tree_factors(spec: str) -> list[PartialTreeFactor]:
    return _sum(_tokens("".join(spec.split()))).factors


def _tokens(spec: str) -> deque[str]:
    """A `+` is a number's sign only where an operand is due."""
    tokens: deque[str] = deque()
    at = 0
    while at < len(spec):
        operand = _OPERAND.match(spec, at) if not at or tokens[-1] in ("+", "*", "(") else None
        tokens.append(operand[0] if operand else spec[at])
        at += len(tokens[-1])
    return tokens


def _chain(tokens: deque[str], sign: str) -> list[_Term]:
    read = _product if sign == "+" else _operand
    terms = [read(tokens)]
    while tokens and tokens[0] == sign:
        tokens.popleft()
        terms.append(read(tokens))
    return terms


def _sum(tokens: deque[str]) -> _Term:
    terms = _chain(tokens, "+")
    text = "+".join(term.text for term in terms)
    return _Term(text, max(term.degree for term in terms), [f for t in terms for f in t.factors])


def _product(tokens: deque[str]) -> _Term:
    terms = _chain(tokens, "*")
    degree = sum(term.degree for term in terms)
    factors = [
        replace(
            factor,
            multiplier="*".join([factor.multiplier, *(t.text for t in terms if t is not term)]),
            portion=factor.portion * term.degree / degree,
        )
        for term in terms
        for factor in term.factors
    ]
    return _Term("*".join(term.text for term in terms), degree, factors)


def _operand(tokens: deque[str]) -> _Term:
    token = tokens.popleft()
    if token == "(":
        inner = _sum(tokens)
        tokens.popleft()
        return replace(inner, text=f"({inner.text})")
    if not (named := _NAMED.fullmatch(token)):
        return _Term(token, 0, [])
    name, position, keys = named.groups()
    settings = {key: value for key, _, value in (s.partition("=") for s in (keys or "").split(","))}
    settings.pop("", None)
    factor = PartialTreeFactor(name, int(float(position)) if position else None, settings)
    return _Term(token, 1, [factor] if name in ("ptk", "uptk") else [])
