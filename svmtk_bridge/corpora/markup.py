"""XML as a tree whose elements know their lines. No DTD or outside entity is ever opened."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from svmtk_bridge.errors import InputError
from svmtk_bridge.files import StrPath, read_text

MAX_DEPTH = 200


@dataclass(slots=True)
class Element:
    """An element, whose text lies in `content` from `start` up to `end`."""

    tag: str
    attributes: dict[str, str]
    place: str
    start: int
    end: int = 0
    children: list["Element"] = field(default_factory=list)
    comment: str = ""
    content: str = field(default="", repr=False)
    """All the text between the tags of its file."""

    @property
    def text(self) -> str:
        """Its own, with that of its descendants."""
        return self.content[self.start : self.end]

    def children_named(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.tag == tag]

    def text_of(self, tag: str) -> str:
        """The text of the first child with this tag, or the empty string if there is none."""
        return next((child.text for child in self.children_named(tag)), "")

    def find_all(self, *tags: str) -> Iterator["Element"]:
        """The descendants with one of these tags, in the order of the file."""
        for child in self.children:
            if child.tag in tags:
                yield child
            if child.children:
                yield from child.find_all(*tags)

    def find(self, *tags: str) -> "Element | None":
        return next(self.find_all(*tags), None)

    def require(self, *names: str) -> str:
        """The value of an attribute that must be there, under one of these names."""
        for name in names:
            if self.attributes.get(name, "").strip():
                return self.attributes[name].strip()
        raise InputError(f"{self.place}: <{self.tag}> has no {names[0]} attribute; add one")

    def whole_number(self, name: str, written: str | None = None) -> int:
        """The number that is `written` for it, or else in the attribute of this name."""
        written = self.require(name) if written is None else written.strip()
        if not re.fullmatch(r"-?[0-9]{1,12}", written):
            raise InputError(
                f"{self.place}: the {name.lower()} is {written[:20]!r}; write a whole number"
            )
        return int(written)


def scraped(text: str, *tags: str) -> Iterator[tuple[str, dict[str, str]]]:
    """The opening tags of these names, with their attributes, in a file that is not well-formed."""
    for tag, inside in re.findall(rf"<({'|'.join(tags)})(\s[^<>]*)?>", text):
        yield tag, dict(re.findall(r"""\b(\w+)\s*=\s*["']([^"']*)""", inside))


def read_xml(path: StrPath, encoding: str) -> Element:
    """The root element."""
    source = read_text(path, encoding)
    markup = source.lstrip()
    if not markup:
        raise InputError(f"{path}: found nothing to read")
    skipped_lines = source.count("\n", 0, len(source) - len(markup))
    parser = expat.ParserCreate()
    top = Element("", {}, str(path), 0)
    elements, open_elements = [], [top]
    pieces: list[str] = []
    length = 0

    def place() -> str:
        return f"{path}:{parser.CurrentLineNumber + skipped_lines}"

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(open_elements) > MAX_DEPTH:
            raise InputError(f"{place()}: elements nest deeper than the limit of {MAX_DEPTH}")
        element = Element(tag, attributes, place(), length)
        open_elements[-1].children.append(element)
        open_elements.append(element)
        elements.append(element)

    def end(tag: str) -> None:
        open_elements.pop().end = length

    def characters(piece: str) -> None:
        nonlocal length
        pieces.append(piece)
        length += len(piece)

    def comment(text: str) -> None:
        open_elements[-1].comment = text

    def entity(name: str, *details: object) -> None:
        raise InputError(
            f"{place()}: found the entity {name!r}, but entities and DTDs are never loaded; "
            "write out the text that it stands for"
        )

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = characters
    parser.CommentHandler = comment
    parser.EntityDeclHandler = entity
    parser.SkippedEntityHandler = entity
    try:
        parser.Parse(markup, True)
    except expat.ExpatError as error:
        raise InputError(
            f"{path}:{error.lineno + skipped_lines}: not well-formed XML at column "
            f"{error.offset + 1} ({expat.ErrorString(error.code)}); "
            "check the tags, and that & and < in text are written &amp; and &lt;"
        ) from error
    # These refer to the parser, and that cycle would keep the whole tree in memory.
    parser.StartElementHandler = parser.EntityDeclHandler = parser.SkippedEntityHandler = None
    content = "".join(pieces)
    for element in elements:
        element.content = content
    return elements[0]
