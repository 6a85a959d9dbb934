"""The same tables as Markdown and as LaTeX. Names from the user or the corpus stay text."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from svmtk_bridge.applications.experiment.reports.tables import PROTOCOLS, Table, all_tables
from svmtk_bridge.applications.experiment.results import Json
from svmtk_bridge.quoting import printable

_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]|&$~#]|<(?!\d)|(?<![^\W_])_|_(?![^\W_])")
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # At the start of a row, these two would be read as part of the line break.
    "*": "{*}",
    "`": r"\textasciigrave{}",
    **{"≤": r"$\leq$", "≥": r"$\geq$", "≠": r"$\neq$", "≈": r"$\approx$", "−": "$-$"},
    **{
        letter: f"$\\{name if letter.islower() else name.title()}$".replace("amda", "ambda")
        for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
        for name in [unicodedata.name(letter).split()[-1].lower()]
    },
}
_IN_EVERY_LATEX = re.compile("[ -~]|[ßæÆøØłŁœŒ°±×µ²³§–—‘’“”…]|[a-zA-Z][\u0300-\u0303\u0308\u0327]")
"""Decomposed. pdfLaTeX stops at other characters, unless the document has set up fonts for them."""
_LATEX_START = r"""% Needs \usepackage{booktabs}, and graphicx to shrink wide tables.
% pdfLaTeX prints the code of a character that it may lack; define \svmtkchar to change that.
\providecommand{\resizebox}[3]{#3}
\providecommand{\svmtkchar}[2]{\ifdefined\Umathcode#1\else{[}U+#2]\fi}"""
_ROWS_PER_FLOAT = 40


def as_markdown(results: Json, plots: Mapping[str, str]) -> str:
    """`plots` gives each plot's title by its file."""
    blocks = [f"# {_markdown(results['title'])}"]
    for table in all_tables(results):
        blocks += [f"## {table.title}", table.caption, "\n".join(_markdown_rows(table))]
    if plots:
        blocks += ["## Plots", *(f"![{title}]({file})" for file, title in plots.items())]
    blocks += ["## Signatures", "\n".join(f"    {line}" for line in _signatures(results))]
    return "\n\n".join(blocks) + "\n"


def summary(results: Json) -> str:
    """The main tables, for a terminal."""
    main = [table for table in all_tables(results) if table.title in PROTOCOLS.values()]
    return "\n\n".join("\n".join([t.title, "", *_markdown_rows(t)]) for t in main)


def as_latex(results: Json) -> str:
    """Floats to \\input or to copy. A long table is continued in further floats."""
    lines = [f"% {line}" for line in (printable(results["title"]), *_signatures(results))]
    lines.append(_LATEX_START)
    for table in all_tables(results):
        for start in range(0, len(table.rows), _ROWS_PER_FLOAT):
            caption = f"{table.title}, continued." if start else f"{table.title}. {table.caption}"
            figures = len(table.headings) - table.labels
            lines += [
                "",
                r"\begin{table*}",
                r"\centering\small",
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                rf"\begin{{tabular}}{{{'l' * table.labels}{'r' * figures}}}",
                r"\toprule",
                _latex_row(table.headings),
                r"\midrule",
                *map(_latex_row, table.rows[start : start + _ROWS_PER_FLOAT]),
                r"\bottomrule",
                r"\end{tabular}}",
                rf"\caption{{{_latex(caption)}}}",
                r"\end{table*}",
            ]
    return "\n".join(lines) + "\n"


def _signatures(results: Json) -> Iterator[str]:
    for system in results["systems"]:
        for scores in filter(None, (system["cross_validation"], system["test"])):
            yield printable(f"{system['name']}: {scores['signature']}")


def _markdown_rows(table: Table) -> Iterator[str]:
    rows = [list(map(_markdown, row)) for row in (table.headings, *table.rows)]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * (w - 1) + ("-" if i < table.labels else ":") for i, w in enumerate(widths)]
    for row in (rows[0], rule, *rows[1:]):
        cells = (
            cell.ljust(width) if i < table.labels else cell.rjust(width)
            for i, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        yield f"| {' | '.join(cells)} |"


def _markdown(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", printable(" ".join(text.split())))


def _latex_row(cells: Sequence[str]) -> str:
    return " & ".join(map(_latex, cells)) + r" \\"


def _latex(text: str) -> str:
    def escaped(character: str) -> str:
        known = _IN_EVERY_LATEX.fullmatch(unicodedata.normalize("NFD", character))
        other = rf"\svmtkchar{{{character}}}{{{ord(character):04X}}}"
        return _LATEX.get(character, character if known else other)

    text = unicodedata.normalize("NFC", printable(" ".join(text.split())))
    return re.sub(r"(?<!\S)-(?=\d)", "$-$", re.sub("-(?=-)", "-{}", "".join(map(escaped, text))))
