"""The C library, as plain Python values. This is the one file that touches `ffi`."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from svmtk_bridge._svmtk import ffi, lib
from svmtk_bridge.errors import InputError

Handle = Any
"""An object of the library, which is destroyed with its last reference."""

Addresses = NDArray[np.uintp]
"""Prepared examples. Whoever holds them keeps the `Handle`s that own them."""

MAX_TREE_NODES: int = lib.SVMTK_MAX_TREE_NODES

# The kernels other than `fragments` take smaller trees.
MAX_NODES: int = lib.SVMTK_MAX_NODES
MAX_DEPTH: int = lib.SVMTK_MAX_DEPTH

PROBLEMS_AT_ONCE: int = lib.SVMTK_PROBLEMS_AT_ONCE

NAME_END = b"\xff"
"""It ends each name for `hashed_vectors`. No text in UTF-8 has this byte."""

_ERROR = ffi.typeof("svmtk_error *")
_FEATURE = np.dtype([("key", np.uint64), ("value", np.float64)])
_MATCH = np.dtype(
    [(name, np.intp) for name in ("node", "other", "other_node")]
    + [(name, np.float64) for name in ("similarity", "value")]
)
_FRAGMENT = np.dtype(
    [("fingerprint", np.uint64), ("node", np.int32), ("kind", np.uint8), ("levels", np.uint8)],
    align=True,
)
_FRAGMENT_SHARE = np.dtype(
    [("root", np.intp), ("factor", np.intp), ("fingerprint", np.uint64), ("value", np.float64)]
)
_NODE = np.dtype(
    {
        "names": ["end", "child_count"],
        "formats": ["i4", "i4"],
        "offsets": [ffi.offsetof("svmtk_tree_node", name) for name in ("end", "child_count")],
        "itemsize": ffi.sizeof("svmtk_tree_node"),
    }
)


class Factor(NamedTuple):
    """One use of a named kernel in a specification."""

    name: str
    position: int | None
    """The one tree or vector that it reads."""
    keys: dict[str, str]
    """All of them, as the canonical specification would spell their values."""
    reads_trees: bool
    reads_relations: bool
    """Its trees have lists of features as labels, and two arguments."""
    reads_word_vectors: bool
    lists_fragments: bool
    """It compares the sets of the trees' fragments, which `Fragments` lists."""


class Split(NamedTuple):
    """One example's shares, as `svmtk_shares` holds them."""

    nodes: NDArray[np.float64]
    features: NDArray[np.float64]
    rest: float
    factor_weights: NDArray[np.float64]
    word_matches: NDArray[np.void]
    fragments: NDArray[np.void]


@dataclass(eq=False)
class Part:
    """A dual problem on a working set, with the fields of `svmtk_dual`.

    A solver sets the coefficients, and counts its steps.
    """

    lower: NDArray[np.float64]
    knee: NDArray[np.float64]
    upper: NDArray[np.float64]
    target: NDArray[np.float64]
    coefficients: NDArray[np.float64]
    sums: NDArray[np.float64]
    tube: float
    tolerance: float
    is_regression: bool
    steps: int = 0


def _raise(error: Handle, place: str = "") -> None:
    message = ffi.string(error.message).decode(errors="replace")
    if error.status == lib.SVMTK_NO_MEMORY:
        raise MemoryError(message)
    raise InputError(f"{place}: {message}" if place else message)


def _call(function: Callable[..., Any], *arguments: object, place: str = "") -> Any:
    error = ffi.new(_ERROR)
    result = function(*arguments, error)
    if not result:
        _raise(error, place)
    return result


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def _decode(text: Handle) -> str:
    return str(ffi.unpack(text.start, text.length), "utf-8", "surrogatepass")


def _string(text: Handle) -> str:
    return str(ffi.string(text), "ascii")


def _pointers(examples: Addresses) -> Handle:
    return ffi.from_buffer("svmtk_example *[]", examples)


def split_line(
    text: str, place: str
) -> tuple[list[str], list[str], float, str, int | None, float | None]:
    """The trees, vectors, target, comment, qid and cost of an example line."""
    data = _encode(text)
    line = _call(lib.svmtk_line_create, data, len(data), place=place)
    try:
        texts = _decode(line.joined).split("\0")
        tree_count = line.parts.tree_count
        return (
            texts[:tree_count],
            texts[tree_count:-1],
            line.target,
            texts[-1],
            line.qid if line.has_qid else None,
            line.cost if line.has_cost else None,
        )
    finally:
        lib.svmtk_line_destroy(line)


def tree_nodes(text: str, place: str = "") -> list[tuple[str, int]]:
    """The label and the parent's index of each node, in pre-order. The root's parent is -1."""
    data = _encode(text)
    tree = _call(lib.svmtk_tree_create, data, len(data), place=place)
    try:
        nodes = (tree.nodes[i] for i in range(tree.count))
        return [(_decode(node.label), node.parent) for node in nodes]
    finally:
        lib.svmtk_tree_destroy(tree)


def tree_size(text: str) -> tuple[int, int, int]:
    """A tree's nodes, its depth, and the most children of one node."""
    data = _encode(text)
    tree = _call(lib.svmtk_tree_create, data, len(data))
    try:
        if not tree.count:
            return 0, 0, 0
        nodes = np.frombuffer(ffi.buffer(tree.nodes, tree.count * _NODE.itemsize), _NODE)
        closed = np.bincount(nodes["end"])[:-1].cumsum()
        depths = np.arange(1, tree.count + 1) - closed
        return tree.count, int(depths.max()), int(nodes["child_count"].max())
    finally:
        lib.svmtk_tree_destroy(tree)


def create_table(data: bytes | memoryview, place: str) -> Handle:
    """Check the bytes of a table of vectors, which the handle keeps alive."""
    view = ffi.from_buffer(data)
    table = _call(lib.svmtk_vectors_create, view, len(view), ffi.NULL, place=place)
    destroy = lib.svmtk_vectors_destroy  # At exit, the module's names may go before the handle.
    return ffi.gc(table, lambda own, _view=view: destroy(own))


def name_ids(names: Iterable[str]) -> NDArray[np.uint64]:
    """The ids under which `sim=kelp` looks for words such as `dog::n`."""
    return np.array([lib.svmtk_name_id(name, len(name)) for name in map(_encode, names)], np.uint64)


def split_label(label: str) -> tuple[str, str | None]:
    """The key that kernels compare, and the word if the label refers to a vector."""
    if "|" not in label:
        return label, None
    data = _encode(label)
    parts = lib.svmtk_split_label(data, len(data))
    return _decode(parts.key), _decode(parts.word) if parts.has_vector else None


def references(texts: Iterable[str]) -> NDArray[np.uint64]:
    """The ids to which checked trees and vectors refer, as often as they do."""
    ids = []
    for text in (text for text in texts if "@" in text):
        if text.lstrip().startswith("@"):
            ids += [int(word[1:], 16) for word in text.split()]
            continue
        data = _encode(text)
        tree = ffi.gc(_call(lib.svmtk_tree_create, data, len(data)), lib.svmtk_tree_destroy)
        for node in tree.nodes[0 : tree.count]:
            if node.key.length < node.label.length:
                ids.append(lib.svmtk_split_label(node.label.start, node.label.length).id)
    return np.array(ids, np.uint64)


def read_vector(
    text: str, table: Handle | None, place: str = ""
) -> tuple[NDArray[np.uint64], NDArray[np.float64]]:
    """The indices and the values of a vector, whether it lists them or refers to a table."""
    data = _encode(text)
    vector = _call(lib.svmtk_vector_create, data, len(data), table or ffi.NULL, place=place)
    try:
        memory = ffi.buffer(vector.features, vector.count * _FEATURE.itemsize)
        features = np.frombuffer(memory, _FEATURE)
        return features["key"].copy(), features["value"].copy()
    finally:
        lib.svmtk_vector_destroy(vector)


def hashed_vectors(rows: Sequence[bytes], values: list[float], dimensions: int) -> list[str]:
    """The vector of each row of names. `values` has one for each name, or none if all are 1."""
    data = b"\xfe".join(rows)
    lines = _call(lib.svmtk_hashed_vectors_create, data, len(data), values or ffi.NULL, dimensions)
    return _string(ffi.gc(lines, lib.svmtk_hashed_vectors_destroy)).split("\n")[: len(rows)]


def create_kernel(specification: str, defaults: Sequence[float] = ()) -> Handle:
    """`defaults`, if given, are those of the vector kernels' keys d, g, s and r."""
    place = f"kernel {specification[:200]!r}"
    if "\0" in specification:
        raise InputError(f"{place}: found a NUL character")
    given = ffi.new("svmtk_vector_defaults *", list(defaults)) if defaults else ffi.NULL
    kernel = _call(lib.svmtk_kernel_create, _encode(specification), given, place=place)
    return ffi.gc(kernel, lib.svmtk_kernel_destroy)


def write_kernel(kernel: Handle) -> str:
    text = ffi.new("char[]", lib.svmtk_kernel_write(kernel, ffi.NULL, 0) + 1)
    lib.svmtk_kernel_write(kernel, text, len(text))
    return _string(text)


def factors(kernel: Handle) -> list[Factor]:
    found: list[Factor] = []
    factor = ffi.new("svmtk_description *")
    while lib.svmtk_kernel_describe(kernel, len(found), factor):
        settings = factor.settings[0 : factor.setting_count]
        found.append(
            Factor(
                _string(factor.name),
                factor.position if factor.position >= 0 else None,
                {_string(setting.key): _string(setting.value) for setting in settings},
                factor.reads_trees,
                factor.reads_relations,
                factor.reads_word_vectors,
                factor.lists_fragments,
            )
        )
    return found


def create_fragments(kernel: Handle, factor: int, tree: str, place: str = "") -> Handle:
    """List the occurrences of a tree's fragments. The handle keeps the tree's text alive."""
    data = _encode(tree)
    fragments = _call(lib.svmtk_fragments_create, kernel, factor, data, len(data), place=place)
    destroy = lib.svmtk_fragments_destroy
    return ffi.gc(fragments, lambda handle, _data=data: destroy(handle))


def fragment_occurrences(fragments: Handle) -> tuple[NDArray[np.uint64], NDArray[np.int32]]:
    """The fingerprint and the root of each occurrence."""
    memory = ffi.buffer(fragments.occurrences, fragments.count * _FRAGMENT.itemsize)
    occurrences = np.frombuffer(memory, _FRAGMENT)
    return occurrences["fingerprint"].copy(), occurrences["node"].copy()


def fragment_name(fragments: Handle, occurrence: int) -> str:
    view = ffi.new("svmtk_fragment_view *")
    lib.svmtk_view_fragment(fragments, occurrence, view)
    view.name = name = ffi.new("char[]", view.name_length)
    lib.svmtk_view_fragment(fragments, occurrence, view)
    return str(ffi.buffer(name), "utf-8", "surrogatepass")


def fragment_nodes(fragments: Handle, occurrence: int) -> list[int]:
    view = ffi.new("svmtk_fragment_view *")
    lib.svmtk_view_fragment(fragments, occurrence, view)
    view.nodes = nodes = ffi.new("int32_t[]", view.node_count)
    lib.svmtk_view_fragment(fragments, occurrence, view)
    return list(nodes)


def create_examples(
    kernel: Handle,
    parts: Sequence[tuple[Sequence[str], Sequence[str]]],
    threads: int,
    place: Callable[[int], str],
    tables: Sequence[Handle | None] | None = None,
) -> tuple[Addresses, Handle]:
    """Prepare examples from their trees and vectors. `place` names the one that is at fault."""
    texts = [text for trees, vectors in parts for text in (*trees, *vectors)]
    if "\0" in "".join(texts):
        first = next(i for i, (a, b) in enumerate(parts) if "\0" in "".join((*a, *b)))
        raise InputError(f"{place(first)}: found a NUL character")
    data = _encode("\0".join(texts))
    sizes = ffi.new("uint32_t[]", [len(part) for pair in parts for part in pair])
    count = len(parts)
    addresses = np.zeros(count, np.uintp)
    destroy = lib.svmtk_examples_destroy
    owner = ffi.gc(_pointers(addresses), lambda own: destroy(own, count))
    error = ffi.new(_ERROR)
    each = ffi.NULL
    if tables and any(tables):
        each = ffi.new("svmtk_vectors *[]", [table or ffi.NULL for table in tables])
    if not lib.svmtk_examples_create(kernel, data, sizes, each, count, threads, owner, error):
        _raise(error, place(error.example))
    return addresses, owner


def weigh_fragments(kernel: Handle, examples: Addresses) -> None:
    """Give a new kernel the IDF weights of a collection."""
    _call(lib.svmtk_kernel_weigh_fragments, kernel, _pointers(examples), len(examples))


def examples_bytes(examples: Addresses) -> int:
    return int(lib.svmtk_examples_bytes(_pointers(examples), len(examples)))


def diagonal(examples: Addresses) -> NDArray[np.float64]:
    values = np.empty(len(examples))
    lib.svmtk_examples_diagonal(
        _pointers(examples), len(examples), ffi.from_buffer("double[]", values)
    )
    return values


def split(
    kernel: Handle,
    example: Addresses,
    others: Addresses,
    weights: NDArray[np.float64],
    node_count: int,
    feature_count: int,
) -> Split:
    """Split the one example's weighted sum of kernel values with the others."""
    first = _pointers(example)[0]
    given = ffi.from_buffer("double[]", weights)
    shares = ffi.new("svmtk_shares *", {"match_count": 64 * len(others)})
    while True:
        nodes = np.zeros(node_count)
        features = np.zeros(feature_count)
        factor_weights = np.zeros((len(factors(kernel)), len(others)))
        matches = np.empty(shares.match_count, _MATCH)
        fragments = np.zeros(lib.svmtk_count_fragments(kernel, first), _FRAGMENT_SHARE)
        fields = {
            "nodes": ffi.from_buffer("double[]", nodes),
            "features": ffi.from_buffer("double[]", features),
            "factor_weights": ffi.from_buffer("double[]", factor_weights),
            "matches": ffi.from_buffer("svmtk_word_match[]", matches),
            "match_room": len(matches),
            "fragments": ffi.from_buffer("svmtk_fragment_share[]", fragments),
        }
        shares = ffi.new("svmtk_shares *", fields)
        _call(lib.svmtk_split, kernel, first, _pointers(others), given, len(others), shares)
        if shares.match_count <= len(matches):
            matches = matches[: shares.match_count]
            fragments = fragments[fragments["value"] != 0]
            return Split(nodes, features, shares.rest, factor_weights, matches, fragments)


def instruction_sets() -> list[str]:
    """The values of SVMTK_ISA that this processor runs, the best one last."""
    return ["pair", "portable", "avx2", "avx512"][: lib.svmtk_best_isa() + 1]


def create_index(kernel: Handle, examples: Addresses, threads: int) -> Handle:
    isa = ffi.new("svmtk_isa *")
    _call(lib.svmtk_isa_named, os.fsencode(os.environ.get("SVMTK_ISA", "")), isa, place="SVMTK_ISA")
    index = _call(
        lib.svmtk_index_create, kernel, _pointers(examples), len(examples), isa[0], threads
    )
    return ffi.gc(index, lib.svmtk_index_destroy)


def index_bytes(index: Handle) -> int:
    return int(lib.svmtk_index_bytes(index))


def fill_rows(
    index: Handle, queries: Addresses, out: NDArray[Any], first_column: int, threads: int
) -> None:
    """Write a row for each query into `out`, a contiguous float32 or float64 array."""
    is_single = out.dtype == np.float32
    values = ffi.from_buffer("float[]" if is_single else "double[]", out, require_writable=True)
    matrix = ffi.new("svmtk_matrix *", {"singles" if is_single else "doubles": values})
    matrix.first_column = first_column
    _call(lib.svmtk_rows, index, _pointers(queries), len(queries), matrix, threads)


def create_weights(index: Handle, weights: NDArray[np.float64], threads: int) -> Handle | None:
    """None if the sums of this index need its rows."""
    if not lib.svmtk_index_takes_weights(index):
        return None
    values = ffi.from_buffer("double[]", weights)
    created = _call(lib.svmtk_weights_create, index, values, len(weights), threads)
    return ffi.gc(created, lib.svmtk_weights_destroy)


def fill_sums(
    index: Handle,
    weights: Handle,
    queries: Addresses,
    single: bool,
    out: NDArray[Any],
    threads: int,
) -> None:
    sums = ffi.from_buffer("double[]", out)
    _call(lib.svmtk_sums, index, weights, _pointers(queries), len(queries), single, sums, threads)


def row_addresses(matrix: NDArray[Any]) -> Addresses:
    offsets = np.arange(len(matrix), dtype=np.uintp) * np.uintp(matrix.strides[0])
    return offsets + np.uintp(matrix.ctypes.data)


def _row_list(rows: Addresses, is_double: bool) -> Handle:
    """The caller keeps `rows`, and what they point to."""
    return ffi.new("svmtk_row_list *", [ffi.from_buffer("void *[]", rows), len(rows), is_double])


def add_rows(
    rows: Addresses, is_double: bool, weights: NDArray[Any], sums: NDArray[Any], threads: int
) -> None:
    """sums += weights @ rows."""
    left, out = (ffi.from_buffer("double[]", a) for a in (np.ascontiguousarray(weights), sums))
    count, width = sums.shape
    _call(lib.svmtk_add_rows, _row_list(rows, is_double), left, count, out, width, threads)


def place_rows(
    gram: NDArray[Any], rows: Addresses, places: NDArray[Any], columns: NDArray[Any], threads: int
) -> None:
    """gram[places] = rows[:, columns], and the same transposed."""
    own = row_addresses(gram)
    lists = [_row_list(each, gram.dtype == np.float64) for each in (own, rows)]
    indices = [ffi.from_buffer("size_t[]", each) for each in (places, columns)]
    _call(lib.svmtk_place_rows, *lists, *indices, threads)


def _duals(parts: Sequence[Part]) -> Handle:
    """The caller keeps the parts, whose arrays the library changes in place."""
    duals = ffi.new("svmtk_dual[]", len(parts))
    for dual, part in zip(duals, parts, strict=True):
        for name in ("lower", "knee", "upper", "target", "coefficients", "sums"):
            setattr(dual, name, ffi.from_buffer("double[]", getattr(part, name)))
        dual.tube = part.tube
        dual.tolerance = part.tolerance
    return duals


def smo(gram: NDArray[Any], parts: Sequence[Part], most_steps: int, threads: int) -> None:
    """Solve in place, and count each part's steps."""
    rows = row_addresses(gram)
    matrix = _row_list(rows, gram.dtype == np.float64)
    duals = _duals(parts)
    steps = min(most_steps, 10**8 // len(gram) // len(duals) + 100)  # Then Ctrl-C is answered.
    for _ in range(most_steps // steps):
        _call(lib.svmtk_smo, matrix, duals, len(duals), steps, threads)
        if all(dual.is_solved for dual in duals):
            break
    for part, dual in zip(parts, duals, strict=True):
        part.steps = dual.steps


def is_explicit(kernel: Handle) -> bool:
    """Whether the kernel is a weighted sum of `fragments` and `linear`."""
    return bool(lib.svmtk_kernel_is_explicit(kernel))


def has_features(kernel: Handle) -> bool:
    """Whether `create_features` takes the kernel. They give only part of a tree kernel."""
    return bool(lib.svmtk_kernel_has_features(kernel))


def create_features(kernel: Handle, examples: Addresses, most_bytes: int) -> Handle | None:
    """The explicit features of examples, or None if they need more than `most_bytes`."""
    error = ffi.new(_ERROR)
    pointers = _pointers(examples)
    features = lib.svmtk_features_create(kernel, pointers, len(examples), most_bytes, error)
    if features:
        return ffi.gc(features, lib.svmtk_features_destroy)
    if error.status != lib.SVMTK_PAST_LIMIT:
        _raise(error)
    return None


def features_bytes(features: Handle) -> int:
    return int(lib.svmtk_features_bytes(features))


def feature_sums(
    features: Handle, weights: NDArray[np.float64], threads: int
) -> NDArray[np.float64]:
    """weights @ K."""
    sums = np.empty(weights.shape)
    given = ffi.from_buffer("double[]", weights)
    out = ffi.from_buffer("double[]", sums)
    _call(lib.svmtk_feature_sums, features, given, len(weights), out, threads)
    return sums


def descend_coordinates(
    features: Handle, parts: Sequence[Part], offsets: Sequence[float], steps: int, threads: int
) -> None:
    """Improve the coefficients in place, and count each part's steps."""
    duals = _duals(parts)
    _call(lib.svmtk_descend_coordinates, features, duals, list(offsets), len(duals), steps, threads)
    for part, dual in zip(parts, duals, strict=True):
        part.steps = dual.steps
