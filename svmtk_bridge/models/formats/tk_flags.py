"""SVM-light-TK's kernel flags, and the kernel specification that they stand for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeVar

from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples import Example
from svmtk_bridge.examples.example import format_number
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.models.formats.layout import STOCK_KERNELS, STOCK_KEYS, first_vector_only

Version = Literal["1.2", "1.5", "1.5-rer"]
Key = TypeVar("Key")

_TREE_KERNELS = {
    0: "st",
    1: "sst",
    2: "sst-bow",
    3: "ptk",
    4: "uptk",
    6: "sk",
    -1: "shallow-semantic",
}
_VECTOR_KERNELS = dict(enumerate(STOCK_KERNELS))
_COMBINATIONS = {
    "T": "{trees}",
    "V": "{vectors}",
    "+": "{weighted_trees}+{vectors}",
    "*": "{trees}*{vectors}",
}
_RER_CAP = 5
TREE_NORMS = 1
VECTOR_NORMS = 2


@dataclass(frozen=True)
class KernelFlags:
    """The defaults are SVM-light-TK's."""

    version: Version = "1.5"
    kind: int = 0  # -t
    degree: int = 3  # -d
    gamma: float = 1.0  # -g
    scale: float = 1.0  # -s
    offset: float = 1.0  # -r
    custom: str = "empty"  # -u
    decay: float = 0.4  # -L
    tree_weight: float = 1.0  # -T
    combination: str = "T"  # -C
    tree_kernel: int = 1  # -F
    vector_kernel: int = 1  # -S
    mu: float = 0.4  # -M
    sigma: float = 1.0  # -D, in 1.2
    norms: int = TREE_NORMS | VECTOR_NORMS  # -N
    vector_pairing: str = "S"  # -V
    tree_pairing: str = "S"  # -W

    @property
    def built_in(self) -> bool:
        """Whether the kernel is one of SVM-light's own, on the first vector."""
        return self.kind in _VECTOR_KERNELS

    def as_seen(self, example: Example) -> Example:
        """The part of an example that the kernel is given."""
        return first_vector_only(example) if self.built_in else example

    def kernel(self, threads: int | None = None) -> Kernel:
        """The kernel that these flags describe."""
        spec = self._spec()
        try:
            return Kernel(spec, threads=threads)
        except InputError as error:
            raise InputError(f"the flags stand for an invalid kernel: {error}") from error

    def _spec(self) -> str:
        if self.norms not in range(4):
            raise InputError(f"-N {self.norms} is not supported; choose 0, 1, 2 or 3")
        match self.kind:
            case 0 | 1 | 2 | 3:
                name = STOCK_KERNELS[self.kind]
                return _factor(f"{name}@0", {**self._stock_keys(name), "n": 0})
            case 5:
                return self._combined()
            case 6:
                return self._trees(position=self._tree_position())
            case 11 if self.version == "1.2":
                return self._trees("rerank")
            case 11:
                return self._weighted(self._trees("rerank"))
            case 12:
                return f"{self._weighted(self._trees('rerank'))}+{self._vectors('middle')}"
            case 13:
                return self._vectors("middle")
        raise InputError(
            f"-t {self.kind} is not supported; choose 0 to 3, 5, 6 or 11 to 13. For a kernel of "
            f"your own design, give its specification to: svmtk-bridge train -k"
        )

    def _combined(self) -> str:
        pattern = _choice(_COMBINATIONS, "-C", self.combination)
        pairings = {"S": "", "A": "all", "R": "halves" if self.version == "1.5-rer" else "rerank"}
        tree_pairing = _choice(pairings, "-W", self.tree_pairing)
        vector_pairing = _choice(pairings, "-V", self.vector_pairing)
        trees = self._trees(tree_pairing) if self.combination != "V" else ""
        vectors = self._vectors(vector_pairing) if self.combination != "T" else ""
        return pattern.format(trees=trees, weighted_trees=self._weighted(trees), vectors=vectors)

    def _trees(self, pairing: str = "", position: int | None = None) -> str:
        name = "sst" if self.version == "1.2" else _choice(_TREE_KERNELS, "-F", self.tree_kernel)
        keys: dict[str, float | str] = {"l": self.decay}
        if self.version == "1.2" and self.sigma != 1:
            keys["sigma"] = self.sigma
        if name in ("ptk", "uptk"):
            keys["m"] = self.mu
        if self.version == "1.5-rer" and name == "uptk":
            raise InputError(
                f"-F 4 of 1.5-rer is not a valid kernel, and is not imitated; "
                f"train without {parameter('rer', True)}"
            )
        if self.version == "1.5-rer" and name == "ptk":
            keys["cap"] = _RER_CAP
        name += "" if position is None else f"@{position}"
        return _factor(name, {**keys, **self._common_keys(TREE_NORMS, pairing)})

    def _vectors(self, pairing: str) -> str:
        name = _choice(_VECTOR_KERNELS, "-S", self.vector_kernel)
        return _factor(name, {**self._stock_keys(name), **self._common_keys(VECTOR_NORMS, pairing)})

    def _stock_keys(self, name: str) -> dict[str, float]:
        values = {"d": self.degree, "g": self.gamma, "s": self.scale, "r": self.offset}
        return {key: values[key] for key in STOCK_KEYS[name]}

    def _common_keys(self, norm: int, pairing: str) -> dict[str, float | str]:
        keys: dict[str, float | str] = {} if self.norms & norm else {"n": 0}
        return {**keys, "pair": pairing} if pairing else keys

    def _weighted(self, factor: str) -> str:
        return factor if self.tree_weight == 1 else f"{format_number(self.tree_weight)}*{factor}"

    def _tree_position(self) -> int:
        if self.custom == "empty":
            return 0
        if not self.custom.isdecimal() or len(self.custom) > 9:
            raise InputError(f"-t 6 needs a tree's position, from 0, in -u; found {self.custom!r}")
        return int(self.custom)


def _factor(name: str, keys: Mapping[str, float | str]) -> str:
    settings = ",".join(
        f"{key}={value if isinstance(value, str) else format_number(value)}"
        for key, value in keys.items()
    )
    return f"{name}:{settings}" if settings else name


def _choice(table: Mapping[Key, str], flag: str, value: Key) -> str:
    if value not in table:
        choices = ", ".join(map(str, table))
        raise InputError(f"{flag} {value} is not supported; choose one of {choices}")
    return table[value]
