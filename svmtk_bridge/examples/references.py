"""The rows of vector tables that examples refer to."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

import numpy as np

from svmtk_bridge import native
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples.example import Example, file_of
from svmtk_bridge.examples.notes import Notes
from svmtk_bridge.vectors.table import (
    NAMES,
    Block,
    Ids,
    Share,
    Tables,
    VectorTable,
    missing_rows,
    noted,
    search,
    selected,
)

Projections = Mapping[str, str]
"""For each projection's checksum, the place of an example whose word vectors it made."""

_REFERENCE = re.compile(r"@([0-9a-f]{16})")
_NO_IDS = np.empty(0, np.uint64)


def by_notes(examples: Iterable[Example]) -> list[tuple[Notes, list[Example]]]:
    """The notes of each file that the examples are from, with its own examples."""
    files: dict[int, tuple[Notes, list[Example]]] = {}
    for key, run in groupby(examples, lambda each: id(each.notes)):
        members = list(run)
        notes = members[0].notes
        if notes is not None:
            files.setdefault(key, (notes, []))[1].extend(members)
    return list(files.values())


def tables_of(examples: Iterable[Example]) -> Tables:
    return tuple(dict.fromkeys(table for notes, _ in by_notes(examples) for table in notes.tables))


def referred_rows(examples: Sequence[Example]) -> list[Block]:
    """The rows that these examples need, from whichever of their tables hold them."""
    shares, missing = search(tables_of(examples), _references(examples))
    if len(missing):
        lacking = set(missing.tolist())
        for example in examples:
            ids = lacking.intersection(_references([example]).tolist())
            if ids:
                place = example.place or "an example"
                raise missing_rows(tables_of([example]), place, f"the vector @{min(ids):016x}")
    return list(selected(shares))


def own_table(examples: Sequence[Example], notes: Notes) -> Tables:
    """One table with all that these examples and their recipe need and no more, or none."""
    require_one_projection(projections_of(examples))
    blocks = referred_rows(examples)
    tables = notes.tables + tables_of(examples)
    checksum = recipe_projection(notes)
    if checksum:
        projection = noted(tables, checksum)
        if projection is None:
            raise missing_rows(tables, "the recipe", "the projection of its word vectors")
        blocks.insert(0, projection)
    elif not blocks:
        word_space = noted(tables[:1], NAMES)
        if word_space:
            blocks.append(word_space)
    return (VectorTable.of(blocks),) if blocks else ()


def recipe_projection(notes: Notes) -> str | None:
    """The checksum of the projection that the recipe names."""
    return (notes.recipe or {}).get("projection")


def projections_of(examples: Iterable[Example]) -> dict[str, str]:
    """The `Projections` that made these examples' word vectors.

    Every row is traced to its table, since a line may stand in a file without its recipe, or under
    another's.
    """
    projections: dict[str, str] = {}
    for notes, members in by_notes(examples):
        shares, _ = search(notes.tables, possible_references(members if notes.tables else ()))
        for share in shares:
            checksum = share.section.checksum
            if checksum and checksum not in projections and not share.is_all_zeros:
                projections[checksum] = _first_place(members, share)
        checksum = recipe_projection(notes)
        if checksum:
            projections.setdefault(checksum, f"the recipe of {file_of(members[0])}")
    return projections


def require_one_projection(projections: Projections) -> None:
    """Refuse word vectors that lie in different spaces."""
    if len(projections) > 1:
        (first, first_place), (second, second_place), *_ = projections.items()
        raise InputError(
            f"{first_place} and {second_place}: these word vectors have different projections, and "
            f"cannot be compared (projection is {first} for one and {second} for the other); "
            f"convert one part with {parameter('like')} and the other"
        )


def possible_references(examples: Iterable[Example]) -> Ids:
    """All ids that examples refer to, and any word that looks like one. No tree is parsed."""
    digits: set[str] = set()
    for example in examples:
        for text in example.trees + example.vectors:
            if "@" in text:
                digits.update(_REFERENCE.findall(text))
    if not digits:
        return _NO_IDS
    return np.frombuffer(bytes.fromhex("".join(digits)), ">u8").astype(np.uint64)


def _first_place(examples: Sequence[Example], share: Share) -> str:
    ids = set(share.ids.tolist()) - share.section.zero_ids
    users = (each for each in examples if not ids.isdisjoint(possible_references([each]).tolist()))
    return next(users).place or "an example"


def _references(examples: Iterable[Example]) -> Ids:
    return native.references(text for each in examples for text in (*each.trees, *each.vectors))
