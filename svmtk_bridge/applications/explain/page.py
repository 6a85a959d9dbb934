"""Explanations as HTML. A page runs no script and loads nothing."""

from collections.abc import Iterable, Iterator, Sequence

from svmtk_bridge.applications.explain import listing, tables
from svmtk_bridge.applications.explain.decision import Decision
from svmtk_bridge.diagrams.boxes import TOO_LARGE
from svmtk_bridge.diagrams.svg import format_svg
from svmtk_bridge.diagrams.text import markup, signed

_STYLE = """<style>
.svmtk{font:15px/1.45 system-ui,sans-serif;color:#1f2328;background:#fff;max-width:76rem;
 margin:auto;padding:.5rem 1rem;overflow-wrap:anywhere}
.svmtk h1{font-size:1.6rem;margin:1rem 0 .3rem}
.svmtk h2{font-size:1.2rem;margin:2rem 0 .5rem}
.svmtk h3{font-size:1.05rem;margin:1rem 0 0}
.svmtk h4,.svmtk caption{font-size:.9rem;font-weight:600;text-align:left;margin:1rem 0 .3rem}
.svmtk table{border-collapse:collapse}
.svmtk td,.svmtk th{padding:.1rem .7rem .1rem 0;text-align:left;vertical-align:baseline}
.svmtk .number{font:.85rem ui-monospace,monospace;text-align:right;white-space:nowrap}
.svmtk .for{color:#116329}.svmtk .against{color:#b42318}
.svmtk .bar{width:4rem;min-width:4rem}
.svmtk .bar i{display:block;height:.6rem;background:currentColor;opacity:.6}
.svmtk .sum td{border-top:1px solid #d0d7de}
.svmtk small,.svmtk .aside{color:#59636e;font-size:.85rem}
.svmtk td small{display:block}
.svmtk .tables{display:flex;flex-wrap:wrap;gap:0 2.5rem;align-items:start}
.svmtk .tree{overflow-x:auto}
.svmtk mark{background:#ffe2a8;font-weight:600;border-radius:3px;padding:0 .15em}
.svmtk .source td{font:.85rem ui-monospace,monospace;white-space:pre;padding-block:0}
.svmtk .source mark{padding:0;color:inherit;background:#c8f0d0}
.svmtk .source mark.against{background:#ffd8d3;text-decoration:underline wavy}
.svmtk details{border-top:1px solid #d0d7de;padding:.4rem 0}
.svmtk details[open]{padding-bottom:1.5rem}
.svmtk summary{cursor:pointer}
</style>"""


def format_page(title: str, body: Iterable[str]) -> Iterator[str]:
    """A whole page around `body`, which is HTML."""
    yield (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<title>{markup(title)}</title>\n{_STYLE}\n</head>\n<body>\n<main class="svmtk">\n'
        f"<h1>{markup(title)}</h1>\n"
    )
    yield from body
    yield "</main>\n</body>\n</html>\n"


def format_snippet(decision: Decision) -> str:
    """One explanation for a notebook."""
    body = "".join(_body([decision]))
    return f'{_STYLE}<div class="svmtk"><p>{_sentence(decision)}</p>\n{body}</div>'


def format_mistake(number: int, decisions: Sequence[Decision]) -> Iterator[str]:
    """One example, folded up to its sentence, with the explanation of one or two classes."""
    first = decisions[0]
    yield (
        f'<details id="example-{number}"><summary>{_number(first.value, "span")} '
        f"{_sentence(first)} <small>example&nbsp;{number}</small></summary>\n"
    )
    yield from _body(decisions)
    yield "</details>\n"


def _sentence(decision: Decision) -> str:
    if decision.located:
        return f"<bdi>{markup(tables.heading(decision))}</bdi>"
    words = (
        f"<mark>{markup(text.rstrip(' '))}</mark>{' ' * text.endswith(' ')}"
        if marked
        else markup(text)
        for text, marked in decision.runs
    )
    sentence = "".join(words).replace("</mark> <mark>", " ")
    sentence = sentence or markup(tables.leaves(decision.example) or tables.heading(decision))
    return f"<bdi>{sentence}</bdi>"


def _body(decisions: Sequence[Decision]) -> Iterator[str]:
    first = decisions[0]
    lines = (tables.heading(first), tables.verdict(first))
    yield f'<p class="aside">{"<br>".join(map(markup, filter(None, lines)))}</p>\n'
    if len(first.values) > 1:
        yield from _table(tables.class_values(first))
    for decision in decisions:
        if len(decisions) > 1:
            role = "gold" if decision.class_name == decision.gold else "predicted"
            yield f"<h3>The {role} class, {markup(decision.class_name)}</h3>\n"
        yield '<div class="tables">\n'
        for table in (tables.totals, tables.features, tables.fragments):
            yield from _table(table(decision))
        yield "</div>\n"
        if decision.located and decision.nodes:
            yield from _source(listing.source_rows(decision, decision.located))
        else:
            yield from _trees(decision)
        yield from _table(tables.words(decision))
        yield from _table(tables.support(decision))


def _source(rows: Iterable[listing.SourceRow]) -> Iterator[str]:
    yield f'<h4>{listing.TITLE}</h4>\n<div class="tree"><table class="source">\n'
    for row in rows:
        code = "".join(_piece(text, side) for text, side in row.pieces)
        line = f'<td class="number aside">{row.line or ""}</td>'
        yield f"<tr>{_number(row.value, 'td')}{line}<td>{code}</td></tr>\n"
    yield "</table></div>\n"


def _piece(text: str, side: int) -> str:
    return f'<mark class="{_side(side)}">{markup(text)}</mark>' if side else markup(text)


def _trees(decision: Decision) -> Iterator[str]:
    if any(decision.roots):
        yield f"<h4>{tables.NODES}</h4>\n"
    for root, nodes in zip(decision.roots, decision.nodes, strict=True):
        if root and not root.is_drawable():
            yield f"<p>{TOO_LARGE}</p>\n"
        elif root:
            shares = [[node.value for node in nodes]]
            yield f'<div class="tree">{format_svg([root], shares=shares)}</div>\n'


def _table(table: tables.Table) -> Iterator[str]:
    if not table.rows:
        return
    largest = max((abs(row.value) for row in table.rows if not row.is_sum), default=0) or 1
    yield f"<table><caption>{markup(table.title)}</caption>\n"
    for row in table.rows:
        bar = "" if row.is_sum else f'<i style="width:{abs(row.value) / largest:.0%}"></i>'
        below = "".join(f"<small>{markup(line)}</small>" for line in row.below)
        yield (
            ('<tr class="sum">' if row.is_sum else "<tr>")
            + f'{_number(row.value, "td")}<td class="bar {_side(row.value)}">{bar}</td>'
            + f"<td>{markup(row.text)}{below}</td></tr>\n"
        )
    yield "</table>\n"


def _number(value: float, tag: str) -> str:
    return f'<{tag} class="number {_side(value)}">{signed(value)}</{tag}>'


def _side(value: float) -> str:
    return "for" if value > 0 else "against"
