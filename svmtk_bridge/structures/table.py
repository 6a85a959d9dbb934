"""The table of parsers for programs and markup.

Every command needs their names, so each parser is imported only when it is loaded.
"""

from collections.abc import Callable, Mapping
from functools import partial

from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.structures.languages import LANGUAGES, Language
from svmtk_bridge.structures.source_tree import SourceTree

Parse = Callable[[str], SourceTree]


def _code_parser(language: Language) -> Parse:
    from svmtk_bridge.structures.code import CodeParser

    return CodeParser(language)


def _markup_parser(*, is_html: bool) -> Parse:
    from svmtk_bridge.structures.markup import HTML, XML, parse_markup

    return partial(parse_markup, HTML if is_html else XML)


PARSERS: Mapping[str, Callable[[], Parse]] = {
    **{f"code:{name}": partial(_code_parser, language) for name, language in LANGUAGES.items()},
    "xml": partial(_markup_parser, is_html=False),
    "html": partial(_markup_parser, is_html=True),
}
"""For each name, what loads the parser."""


def is_structure_parser(name: object) -> bool:
    """Whether a parser's name is meant for this table, even if it is not spelt as there."""
    if not isinstance(name, str):
        return False
    return name.lower().partition(":")[0] in ("code", *PARSERS, *LANGUAGES)


def load_parser(name: str) -> Parse:
    """The function from a text to its tree.

    >>> load_parser("xml")("<a><b/>word</a>").labels
    ['document', '<a>', '<b>', 'text', 'word']
    """
    if name.lower() not in PARSERS:
        raise InputError(
            f"{parameter('parser')}: found {name!r}; for programs and markup, choose from "
            f"{', '.join(PARSERS)}"
        )
    return PARSERS[name.lower()]()


def installed_grammar(name: str) -> str:
    """The wheel behind a parser, as in `tree-sitter-c==0.23.4`; empty if it has none here."""
    from importlib.metadata import distributions  # Slow to import.

    language = LANGUAGES.get(name.removeprefix("code:"))
    if language is None:
        return ""
    wheel = language.module.replace("_", "-")
    return next((f"{wheel}=={each.version}" for each in distributions(name=wheel)), "")
