"""Kernels on word vectors and on dense features, beside `ptk` and NumPy, on one thread."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from benchmarks.bench import Bench
from benchmarks.measuring import median_seconds, time_rows
from benchmarks.tables import agreement, figure, nanoseconds, print_table, times
from svmtk_bridge import Example, Kernel, read_examples
from svmtk_bridge.examples import Notes
from svmtk_bridge.vectors.table import Block, VectorTable

_WORD = re.compile(r"LEX##(([^()]*?)::([^()]*))")
_DIMENSIONS = 250
_KELPS_TREES = 632
"""As many as KeLP was timed on."""
_DENSE_SHAPE = (5000, 768)
_PTK = "ptk:tf=0.2"


def _with_table(examples: Sequence[Example], table: VectorTable) -> list[Example]:
    notes = Notes(tables=(table,))
    return [replace(example, notes=notes) for example in examples]


def _random(rows: int, columns: int = _DIMENSIONS) -> NDArray[np.float32]:
    return np.random.default_rng(0).standard_normal((rows, columns), np.float32)


def _numpy_products(columns: Sequence[Example], queries: Sequence[Example], dtype: Any) -> float:
    """Seconds per kernel value for the dot products of all words with the same tag."""
    sides = [
        [m[3] for e in side for m in _WORD.finditer(e.trees[0])] for side in (columns, queries)
    ]
    groups = [[_random(side.count(tag)).astype(dtype) for side in sides] for tag in set(sides[1])]
    seconds = median_seconds(lambda: [(ours @ theirs.T).size for theirs, ours in groups])
    return seconds / len(columns) / len(queries)


def _tree_rows(bench: Bench) -> Iterator[list[str]]:
    train, test = (
        list(read_examples(bench.data / "kelp" / f"{name}.coarse.klp.gz", representations="lct"))
        for name in ("train_5500", "TREC_10")
    )
    names = sorted({m[1] for e in (*train, *test) for m in _WORD.finditer(e.trees[0])})
    space = VectorTable.of_names(names, _random(len(names)))
    ids = count()

    def in_context(example: Example) -> Example:
        return Example((_WORD.sub(lambda m: f"{m[3]}|@{next(ids):016x}", example.trees[0]),))

    contextual = list(map(in_context, train)), list(map(in_context, test))
    words = next(ids)
    table = VectorTable.of([Block(np.arange(words, dtype=np.uint64), _random(words))])

    def seconds(spec: str, sides: Sequence[Sequence[Example]], own: VectorTable) -> list[float]:
        kernel = Kernel(spec, threads=1)
        columns, queries = (kernel.prepare(_with_table(side, own)) for side in sides)
        some = _with_table(sides[0][:_KELPS_TREES], own)
        whole = median_seconds(lambda: kernel.gram(some))
        rows = [time_rows(columns.columns(), queries, t)[0] for t in (np.float32, np.float64)]
        return [*rows, whole / (len(some) * (len(some) + 1) / 2)]

    ptk = seconds(_PTK, (train, test), space)
    yield ["`ptk`", *map(nanoseconds, ptk)]
    for name, ours in (
        ("`sptk`, a word space", seconds("sptk:sim=kelp,tf=0.2,cap=20", (train, test), space)),
        ("`sptk`, a vector for each occurrence", seconds("sptk:tf=0.2", contextual, table)),
        ("`ptk` on those trees' keys", seconds(_PTK, contextual, table)),
    ):
        yield [name, *(f"{nanoseconds(a)}, {times(a / b)}" for a, b in zip(ours, ptk, strict=True))]
    products = [_numpy_products(train, test, dtype) for dtype in (np.float32, np.float64)]
    yield ["NumPy, the dot products of all occurrences", *map(nanoseconds, products), ""]


def _dense_rows() -> Iterator[list[str]]:
    matrix = _random(*_DENSE_SHAPE)
    x = matrix.astype(np.float64)
    written = [Example(vectors=(row,)) for row in x]
    table = VectorTable.of([Block(np.arange(len(x), dtype=np.uint64), matrix)])
    referring = _with_table([Example(vectors=(f"@{i:016x}",)) for i in range(len(x))], table)
    squares = (x * x).sum(axis=1)
    definitions: dict[str, Callable[[], NDArray[np.float64]]] = {
        "linear:n=0": lambda: x @ x.T,
        "poly:d=2,s=0.001,n=0": lambda: (0.001 * (x @ x.T) + 1) ** 2,
        "rbf:g=0.001": lambda: np.exp(-0.001 * (squares[:, None] - 2 * (x @ x.T) + squares)),
    }

    def row(spec: str) -> list[str]:
        kernel = Kernel(spec, threads=1)
        theirs = median_seconds(definitions[spec])
        ours = [
            median_seconds(lambda: kernel.gram(referring)),
            median_seconds(lambda: kernel.gram(written)),
        ]
        difference = agreement(kernel.gram(written), definitions[spec](), 1e-9)
        cells = (f"{figure(each)} s, {times(each / theirs)}" for each in ours)
        return [f"`{spec}`", f"{figure(theirs)} s", *cells, difference]

    return map(row, definitions)


def run(bench: Bench) -> None:
    with threadpool_limits(1):
        print_table(
            f"One value on TREC's LCT trees with {_DIMENSIONS} dimensions, and its ratio to `ptk`",
            ["Kernel", "Rows, single", "Rows, double", f"All of `gram` on {_KELPS_TREES} trees"],
            _tree_rows(bench),
        )
        print_table(
            "`gram` of {:,} dense vectors of {} dimensions".format(*_DENSE_SHAPE),
            ["Kernel", "NumPy", "Ours, from a table", "Ours, from text", "Values differ by"],
            _dense_rows(),
        )
