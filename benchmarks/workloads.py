"""The kernels and trees on which single kernel values are timed."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchmarks.bench import Bench
from svmtk_bridge.examples import Example, read_examples
from svmtk_bridge.models.formats.tk_flags import KernelFlags

PTK = KernelFlags(kind=5, tree_kernel=3)
SST = KernelFlags(kind=5, tree_kernel=1)
PTK_AND_LINEAR = KernelFlags(kind=5, tree_kernel=3, combination="+", vector_kernel=0)

_COLUMNS = 8000


@dataclass(frozen=True)
class Workload:
    """Test examples as rows, against training examples as columns."""

    name: str
    flags: KernelFlags
    columns: Sequence[Example]
    queries: Sequence[Example]


def sample(examples: Sequence[Example], count: int) -> list[Example]:
    """A seeded choice. Neighbours in a file share subtrees, which would flatter the row engine."""
    return random.Random(0).sample(examples, min(count, len(examples)))


def timebank(bench: Bench, *, is_pruned: bool) -> Workload:
    columns, queries = (
        read_examples(bench.timebank(part, is_pruned=is_pruned)) for part in ("train", "test")
    )
    return Workload(
        f"PTK + linear, TimeBank {'pruned' if is_pruned else 'unpruned'}",
        PTK_AND_LINEAR,
        sample(columns, _COLUMNS),
        sample(queries, 200 if is_pruned else 30),
    )


def workloads(bench: Bench) -> Iterator[Workload]:
    for name, flags, stem in (
        ("PTK, NUM", PTK, "NUM"),
        ("PTK, question GRCT", PTK, "qc_grct"),
        ("SST, NUM", SST, "NUM"),
    ):
        columns, queries = (bench.questions(f"{stem}_{part}.dat") for part in ("train", "test"))
        yield Workload(name, flags, columns, queries)
    yield timebank(bench, is_pruned=True)
    yield timebank(bench, is_pruned=False)
