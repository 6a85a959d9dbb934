"""The model files of SVM-light-TK: 1.2 and 1.5 are read, and 1.5 is written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from svmtk_bridge import native
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Example, format_line, parse_line
from svmtk_bridge.examples.example import format_number
from svmtk_bridge.files import StrPath
from svmtk_bridge.models.formats.layout import (
    STOCK_KERNELS,
    VERSION_PREFIX,
    Expansion,
    ModelReader,
    count_lines,
    highest_index,
    weighted,
)
from svmtk_bridge.models.formats.tk_flags import VECTOR_NORMS, KernelFlags, Version

_VERSION_1_5 = "V5.01-TK-1.5"
_VERSIONS: dict[str, Version] = {"V5.01-TK-1.2": "1.2", _VERSION_1_5: "1.5"}
_RER_MARK = "(as 1.5-rer)"
"""The two variants of 1.5 write the same header, so our models tell them apart in a comment."""
_SPACES = re.compile(r"\s+", re.ASCII)
_RBF = STOCK_KERNELS.index("rbf")


@dataclass(frozen=True)
class TkModel:
    """A kernel, and a decision function over it."""

    flags: KernelFlags
    expansion: Expansion


def read_model(path: StrPath, encoding: str = "utf-8", *, rer: bool = False) -> TkModel:
    """Read a model. `rer` says that 1.5-rer wrote it, which the file does not."""
    reader = ModelReader(path, encoding)
    name = reader.version()
    if name not in _VERSIONS:
        advice = "svmtk-bridge predict runs it" if name.startswith("V6.") else "train it again"
        raise InputError(
            f"{reader.place}: the model is of version {name}, not TK 1.2 or 1.5; {advice}"
        )
    if rer and _VERSIONS[name] == "1.2":
        raise InputError(f"{reader.place}: this model is of version 1.2; leave out --rer")
    flags = _read_flags(reader, "1.5-rer" if rer else _VERSIONS[name])
    try:
        _refuse_defects(flags)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return TkModel(flags, reader.expansion(lambda *line: flags.as_seen(parse_line(*line))))


def _read_flags(reader: ModelReader, version: Version) -> KernelFlags:
    kind = reader.integer("the kernel type")
    flags = KernelFlags(
        version="1.5-rer" if _RER_MARK in reader.comment else version,
        kind=kind,
        degree=reader.integer("-d"),
        gamma=reader.real("-g"),
        scale=reader.real("-s"),
        offset=reader.real("-r"),
        custom=reader.text("-u"),
        decay=reader.real("-L"),
        tree_weight=reader.real("-T"),
        combination=reader.text("-C"),
        tree_kernel=reader.integer("-F"),
        vector_kernel=reader.integer("-S"),
    )
    if version == "1.2":
        flags = replace(flags, sigma=reader.real("-D"))
    else:
        flags = replace(flags, mu=reader.real("-M"))
    flags = replace(
        flags,
        norms=reader.integer("-N"),
        vector_pairing=reader.text("-V"),
        tree_pairing=reader.text("-W"),
    )
    if version != "1.2" and reader.integer("-U"):
        raise InputError(
            f"{reader.place}: the model was trained with -U 1, whose settings it does not hold; "
            f"train again with a kernel for each tree, as in: svmtk-bridge train -k 'sst@0+ptk@1'"
        )
    return flags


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


def model_lines(model: TkModel) -> Iterator[str]:
    """The lines of a version 1.5 model, whose expansion runs over all the training examples."""
    flags, expansion = model.flags, model.expansion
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
    support = weighted(expansion.support, expansion.coefficients)
    features = highest_index(vector for example in expansion.support for vector in example.vectors)

    yield f"{VERSION_PREFIX}{_VERSION_1_5}"
    yield f"{flags.kind} # kernel type" + (f" {_RER_MARK}" if flags.version == "1.5-rer" else "")
    for key, value in zip(
        "dgsr", (flags.degree, flags.gamma, flags.scale, flags.offset), strict=True
    ):
        yield f"{format_number(value)} # kernel parameter -{key} "
    yield f"{flags.custom if flags.kind == 6 else 'empty'}# kernel parameter -u "
    yield from (f"{value} # kernel parameter -{key} " for key, value in settings.items())
    yield from count_lines(features, len(expansion.support), len(support), expansion.bias)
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
    return "".join(pieces) + ")" * (len(open_nodes) - 1)
