"""Matches as a table, with a row for each."""

from collections.abc import Iterator, Sequence

from svmtk_bridge.applications.table_files import write_table
from svmtk_bridge.examples import Example
from svmtk_bridge.files import StrPath
from svmtk_bridge.kernels import Matches
from svmtk_bridge.tasks import task_of


def write_matches(
    path: StrPath, matches: Matches, queries: Sequence[Example], collection: Sequence[Example]
) -> None:
    """Write CSV, or TSV if the name says so. Examples are numbered from 1."""
    query_keys, query_cells = _sources(queries)
    match_keys, match_cells = _sources(collection)
    header = ["query", "rank", "match", "score"]
    header += [f"query_{key}" for key in query_keys]
    header += [f"match_{key}" for key in match_keys]

    def rows() -> Iterator[list[object]]:
        for query, positions in enumerate(matches.positions):
            found = zip(positions.tolist(), matches.scores[query].tolist(), strict=True)
            for rank, (match, score) in enumerate(found, 1):
                numbers = [query + 1, rank, match + 1, f"{score:.8g}"]
                yield [*numbers, *query_cells[query], *match_cells[match]]

    write_table(path, header, rows())


def _sources(examples: Sequence[Example]) -> tuple[list[str], list[list[str]]]:
    """The ids that these examples have, and their class if any has one; and each one's values."""
    infos = [example.info for example in examples]
    task_ids = task_of(examples[0]).ids if examples else ()
    wanted = dict.fromkeys(["doc", "sent", *task_ids, "class"])
    keys = [key for key in wanted if any(key in info for info in infos)]
    return keys, [[info.get(key, "") for key in keys] for info in infos]
