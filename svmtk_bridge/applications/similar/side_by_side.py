"""A pair of examples in two columns, as text or as a web page."""

from collections.abc import Iterator
from itertools import zip_longest

from rich.cells import chop_cells, set_cell_size

from svmtk_bridge.applications.explain.page import format_page
from svmtk_bridge.applications.similar.pair import MarkedText, Pair
from svmtk_bridge.diagrams.text import Run, markup, runs
from svmtk_bridge.files import StrPath, plain_name, write_text
from svmtk_bridge.quoting import printable

_COLUMN_WIDTH = 58
_GUTTER_WIDTH = 7
_STYLE = """<style>
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 1em; }
.pair pre { overflow-x: auto; }
.pair > div { min-width: 0; }
</style>
"""


def write_pair(path: StrPath, pair: Pair) -> None:
    """Write a self-contained page if the name ends in .html, and otherwise text."""
    with write_text(path) as stream:
        if plain_name(path).suffix.lower() in (".html", ".htm"):
            stream.writelines(format_page(_heading(pair), _page_body(pair)))
        else:
            stream.writelines(f"{line.rstrip()}\n" for line in _text_lines(pair))


def _lines(marked: MarkedText) -> Iterator[list[Run]]:
    start = 0
    for line in marked.text.split("\n"):
        marks = marked.is_marked[start : start + len(line)].tolist()
        yield runs(line.removesuffix("\r"), marks)
        start += len(line) + 1


def _heading(pair: Pair) -> str:
    return f"Score {pair.score:.4f} under {pair.kernel}"


# As text


def _text_lines(pair: Pair) -> Iterator[str]:
    yield f"{_heading(pair)}. A line with = is made mostly of shared fragments."
    for trees in pair.trees:
        yield ""
        yield from _beside(_wrapped(pair.query_title), _wrapped(pair.match_title))
        yield from _beside(_column(trees.query), _column(trees.match))
        yield ""
        yield f"Of {trees.shared_count:,} shared fragments, these weigh most:"
        for fragment in trees.heaviest:
            yield ""
            yield printable(f"{fragment.value:.4f} {fragment.name}")
            yield from _beside(_wrapped(fragment.in_query), _wrapped(fragment.in_match))


def _column(marked: MarkedText) -> list[str]:
    rows = []
    for number, line in enumerate(_lines(marked), 1):
        balance = sum(
            len("".join(run.split())) * (1 if is_marked else -1) for run, is_marked in line
        )
        gutter = f"{number} {'=' if balance > 0 else ' '} "
        for piece in _wrapped("".join(run for run, _ in line), _COLUMN_WIDTH - _GUTTER_WIDTH):
            rows.append(gutter.rjust(_GUTTER_WIDTH) + piece)
            gutter = ""
    return rows


def _wrapped(text: str, width: int = _COLUMN_WIDTH) -> list[str]:
    return chop_cells(printable(text.expandtabs(4).rstrip()), width) or [""]


def _beside(left: list[str], right: list[str]) -> Iterator[str]:
    for first, second in zip_longest(left, right, fillvalue=""):
        yield f"{set_cell_size(first, _COLUMN_WIDTH)} | {second}"


# As a page


def _page_body(pair: Pair) -> Iterator[str]:
    yield _STYLE
    yield "<p>What is marked is made mostly of shared fragments.</p>\n"
    for trees in pair.trees:
        yield '<div class="pair">\n'
        for title, marked in (pair.query_title, trees.query), (pair.match_title, trees.match):
            yield f"<div><h2>{markup(title)}</h2>\n<pre>"
            for number, line in enumerate(_lines(marked), 1):
                yield f"{number:>4}  {''.join(map(_marked_run, line))}\n"
            yield "</pre></div>\n"
        yield f"</div>\n<h2>Of {trees.shared_count:,} shared fragments, these weigh most</h2>\n"
        yield "<table>\n<tr><th>Value</th><th>Fragment</th><th>Query</th><th>Match</th></tr>\n"
        for fragment in trees.heaviest:
            cells = [f"{fragment.value:.4f}", fragment.name, fragment.in_query, fragment.in_match]
            yield f"<tr>{''.join(f'<td>{markup(cell)}</td>' for cell in cells)}</tr>\n"
        yield "</table>\n"


def _marked_run(run: Run) -> str:
    text, is_marked = run
    safe = markup(text.replace("\t", "    "))
    return f"<mark>{safe}</mark>" if is_marked and text.strip() else safe
