"""The model files of SVM-light-TK: 1.2 and 1.5 are read, and 1.5 is written."""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from svmtk_bridge import native
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples import Example, format_line
from svmtk_bridge.examples.example import format_number
from svmtk_bridge.examples.tree_text import FileTree
from svmtk_bridge.models.contents import Contents
from svmtk_bridge.models.formats.layout import (
    STOCK_KERNELS,
    VERSION_PREFIX,
    ModelReader,
    count_lines,
    highest_index,
    weighted,
)
from svmtk_bridge.models.formats.tk_flags import VECTOR_NORMS, KernelFlags, Version

PROGRAM = "SVM-light-TK"
_VERSION_1_5 = "V5.01-TK-1.5"
_VERSIONS: dict[str, Version] = {"V5.01-TK-1.2": "1.2", _VERSION_1_5: "1.5"}
_RER_MARK = "(as 1.5-rer)"
"""The two variants of 1.5 write the same header, so our models tell them apart in a comment."""
_SPACES = re.compile(r"\s+", re.ASCII)
_RBF = STOCK_KERNELS.index("rbf")
_Value = TypeVar("_Value")


class _OtherHeaderError(Exception):
    """A line of an unknown version's header is not about the flag that stands there in ours."""


def read(reader: ModelReader) -> Contents:
    """Another version than 1.2 and 1.5 is read if its header names the flags of one of them."""
    name = reader.first.removeprefix(VERSION_PREFIX)
    known = _VERSIONS.get(name)
    try:
        flags = _read_flags(reader, known)
    except _OtherHeaderError:
        raise InputError(
            f"{reader.place}: the model is of version {name}, and its header is not that of "
            f"TK 1.2 or 1.5; train it again"
        ) from None
    try:
        _refuse_defects(flags)
    except InputError as error:
        raise InputError(f"{reader.path}: {error}") from error
    training = {"solver": PROGRAM, "version": flags.version}
    model = reader.contents(flags.kernel(reader.threads), training, built_in=flags.built_in)
    if not known:
        warnings.warn(
            f"{reader.path}: the model is of version {name}, and is read as one of "
            f"{flags.version}, whose header it has; compare some predictions with that program's",
            stacklevel=2,
        )
    if flags.version == "1.5" and (flag := _halved_by_rer(flags, model.support)):
        warnings.warn(
            f"{reader.path}: {flag} compares only the first two here, as version 1.5 does. "
            f"1.5-rer compares halves, and gives other values; if it trained this model, "
            f"add {parameter('rer', True)}",
            stacklevel=2,
        )
    return model


def _read_flags(reader: ModelReader, known: Version | None) -> KernelFlags:
    def setting(flags: str, read: Callable[[str], _Value]) -> _Value:
        value = read(flags.split()[0])
        if not known and not set(flags.split()) & set(reader.comment.split()):
            raise _OtherHeaderError
        return value

    kind = reader.integer("the kernel type")
    rer = reader.rer or _RER_MARK in reader.comment
    flags = KernelFlags(
        kind=kind,
        degree=setting("-d", reader.integer),
        gamma=setting("-g", reader.real),
        scale=setting("-s", reader.real),
        offset=setting("-r", reader.real),
        custom=setting("-u", reader.text),
        decay=setting("-L", reader.real),
        tree_weight=setting("-T", reader.real),
        combination=setting("-C", reader.text),
        tree_kernel=setting("-F", reader.integer),
        vector_kernel=setting("-S", reader.integer),
    )
    mu_or_sigma = setting("-D" if known == "1.2" else "-M -D", reader.real)
    if known == "1.2" or (not known and "-D" in reader.comment):
        reader.refuse_rer("a model of version 1.2")
        if not known and flags.tree_kernel != 1:  # 1.2 ignores -F, and a later version may not.
            raise _OtherHeaderError
        flags = replace(flags, version="1.2", sigma=mu_or_sigma)
    else:
        flags = replace(flags, version="1.5-rer" if rer else "1.5", mu=mu_or_sigma)
    flags = replace(
        flags,
        norms=setting("-N", reader.integer),
        vector_pairing=setting("-V", reader.text),
        tree_pairing=setting("-W", reader.text),
    )
    if flags.version != "1.2" and setting("-U", reader.integer):
        raise InputError(
            f"{reader.place}: the model was trained with -U 1, whose settings it does not hold; "
            f"train again with a kernel for each tree, as in: svmtk-bridge train -k 'sst@0+ptk@1'"
        )
    return flags


def _halved_by_rer(flags: KernelFlags, support: Sequence[Example]) -> str:
    """The pairing flag, if any, that means something else to 1.5-rer on these examples."""
    for flag, pairing, unused, part in (
        ("-W", flags.tree_pairing, "V", "trees"),
        ("-V", flags.vector_pairing, "T", "vectors"),
    ):
        most = max((len(getattr(example, part)) for example in support), default=0)
        if (flags.kind, pairing) == (5, "R") and flags.combination != unused and most > 3:
            return f"of {most} {part}, {flag} R"
    return ""


def _refuse_defects(flags: KernelFlags) -> None:
    """Coefficients that were found under wrong kernel values mean nothing under the right ones."""
    if not flags.kernel().uses_vectors or flags.built_in or not flags.norms & VECTOR_NORMS:
        return
    if flags.vector_kernel == _RBF:
        defect = "SVM-light-TK normalises -S 2 with uninitialised memory"
    elif (flags.version, flags.kind, flags.vector_pairing) == ("1.2", 5, "R"):
        defect = "SVM-light-TK 1.2 normalises only part of -V R"
    else:
        return
    raise InputError(f"{defect}, and this model was trained so; train it again with svmtk-learn")


def model_lines(model: Contents, flags: KernelFlags) -> Iterator[str]:
    """The lines of a version 1.5 model, whose `support` is all the training examples."""
    if flags.built_in:
        flags = replace(flags, vector_kernel=flags.kind)
    elif flags.vector_kernel == _RBF:
        # Normalising an RBF kernel changes nothing, and SVM-light-TK would get it wrong.
        flags = replace(flags, norms=flags.norms & ~VECTOR_NORMS)
    six_decimals = f"{flags.mu:f}"
    settings = {
        "L": format_number(flags.decay),
        "T": format_number(flags.tree_weight),
        "C": flags.combination,
        "F": flags.tree_kernel,
        "S": flags.vector_kernel,
        "M": six_decimals if float(six_decimals) == flags.mu else format_number(flags.mu),
        "N": flags.norms,
        "V": flags.vector_pairing,
        "W": flags.tree_pairing,
        "U": 0,
    }
    support = weighted(model, 0)
    features = highest_index(vector for example in model.support for vector in example.vectors)

    yield f"{VERSION_PREFIX}{_VERSION_1_5}"
    yield f"{flags.kind} # kernel type" + (f" {_RER_MARK}" if flags.version == "1.5-rer" else "")
    for key, value in zip(
        "dgsr", (flags.degree, flags.gamma, flags.scale, flags.offset), strict=True
    ):
        yield f"{format_number(value)} # kernel parameter -{key} "
    yield f"{flags.custom if flags.kind == 6 else 'empty'}# kernel parameter -u "
    yield from (f"{value} # kernel parameter -{key} " for key, value in settings.items())
    yield from count_lines(features, len(model.support), len(support), model.biases[0])
    yield from map(_support_line, support)


def _support_line(example: Example) -> str:
    plain = Example(
        trees=tuple(map(_bracketed, example.trees)),
        vectors=tuple(" ".join(vector.split()) for vector in example.vectors),
        target=example.target,
    )
    return format_line(plain, "tk").removeprefix("+")


def _bracketed(tree: str) -> str:
    """A tree as 1.5 writes it, `(NP (D (a))(N (dog)))`, whatever style it came in.

    A word that holds a space stays bare, since `(ask a)` would be read as two nodes.
    """
    nodes = native.tree_nodes(tree) if tree.strip() else []
    parents = {parent for _, parent in nodes}
    pieces = []
    open_nodes = [-1]
    for index, (label, parent) in enumerate(nodes):
        while open_nodes[-1] != parent:
            open_nodes.pop()
            pieces.append(")")
        if index in parents:
            open_nodes.append(index)
            pieces.append(f"({label} ")
        else:
            words, spaces = _SPACES.subn(" ", label)
            pieces.append(words if spaces else f"({label})")
    return FileTree("".join(pieces) + ")" * (len(open_nodes) - 1))
