"""The rows of vector tables that examples refer to."""

from collections.abc import Iterable, Sequence

from svmtk_bridge import native
from svmtk_bridge.examples.example import Example
from svmtk_bridge.examples.notes import Notes
from svmtk_bridge.vectors.table import (
    NAMES,
    Block,
    Ids,
    Tables,
    VectorTable,
    missing_rows,
    noted,
    search,
    selected,
)


def tables_of(examples: Iterable[Example]) -> Tables:
    notes = {id(each.notes): each.notes for each in examples if each.notes}
    return tuple(dict.fromkeys(table for each in notes.values() for table in each.tables))


def referred_rows(examples: Sequence[Example]) -> list[Block]:
    """The rows that these examples need, from whichever of their tables hold them."""
    found, missing = search(tables_of(examples), _references(examples))
    if len(missing):
        lacking = set(missing.tolist())
        for example in examples:
            if ids := lacking.intersection(_references([example]).tolist()):
                place = example.place or "an example"
                raise missing_rows(tables_of([example]), place, f"the vector @{min(ids):016x}")
    return list(selected(found))


def own_table(examples: Sequence[Example], notes: Notes) -> Tables:
    """One table with all that these examples and their recipe need and no more, or none."""
    blocks, tables = referred_rows(examples), notes.tables + tables_of(examples)
    if checksum := (notes.recipe or {}).get("projection"):
        if (projection := noted(tables, checksum)) is None:
            raise missing_rows(tables, "the recipe", "the projection of its word vectors")
        blocks.insert(0, projection)
    elif not blocks and (names := noted(tables[:1], NAMES)):
        blocks.append(names)
    return (VectorTable.of(blocks),) if blocks else ()


def _references(examples: Iterable[Example]) -> Ids:
    return native.references(text for each in examples for text in (*each.trees, *each.vectors))
