"""What a file's offsets count. Tools differ in that, and their files do not say."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from svmtk_bridge.corpora.document import Range

Unit = Callable[[str], Sequence[int]]
"""For each offset in a text, up to its end, the number of characters before it."""


def characters(text: str) -> Sequence[int]:
    return range(len(text) + 1)


def utf16(text: str) -> Sequence[int]:
    """As Java and browsers count: an emoji is two."""
    return _code_units(text, "utf-16-le", 2)


def utf8(text: str) -> Sequence[int]:
    return _code_units(text, "utf-8", 1)


def _code_units(text: str, encoding: str, size: int) -> Sequence[int]:
    if len(text.encode(encoding)) == size * len(text):
        return characters(text)
    lengths = (len(character.encode(encoding)) // size for character in text)
    return [*(at for at, length in enumerate(lengths) for _ in range(length)), len(text)]


def graphemes(text: str) -> Sequence[int]:
    """As a reader counts: a letter with its accents is one, and so is CR LF."""
    import regex

    return [0, *accumulate(map(len, regex.findall(r"\X", text)))]


def _unspaced(text: str) -> str:
    return unicodedata.normalize("NFC", "".join(text.split()))


@dataclass(frozen=True, slots=True)
class Quote:
    """A mention's offsets, and the text that its file says is there, if it says."""

    fragments: Sequence[Range]
    text: str | None
    place: str

    def counted(self, offsets: Sequence[int]) -> "Quote":
        """The same in characters, by a unit's offsets. One outside the text never fits."""
        if all(0 <= start < end < len(offsets) for start, end in self.fragments):
            return replace(self, fragments=[(offsets[a], offsets[b]) for a, b in self.fragments])
        return replace(self, fragments=[*self.fragments, (0, 0)])

    def found_in(self, text: str) -> str:
        return " ".join(text[max(0, start) : end] for start, end in self.fragments if end)

    def fits(self, text: str, key: Callable[[str], str] = _unspaced) -> bool:
        if not all(0 <= start < end <= len(text) for start, end in self.fragments):
            return False
        found = self.found_in(text)
        return bool(found.strip()) and (self.text is None or key(found) == key(self.text))

    def is_blank(self, text: str) -> bool:
        """Whether only white space was marked, as a slip of the mouse does."""
        inside = all(0 <= start < end <= len(text) for start, end in self.fragments)
        return inside and not (self.found_in(text) + (self.text or "")).strip()

    def has_gaps(self, text: str) -> bool:
        """Whether more than white space parts its fragments."""
        neighbours = pairwise(sorted(self.fragments))
        return any(text[end:start].strip() for (_, end), (start, _) in neighbours)

    def is_whole_words(self, text: str) -> bool:
        edges = (text[max(0, edge - 1) : edge + 1] for part in self.fragments for edge in part)
        found = self.found_in(text)
        return found == found.strip() and not any(len(e) == 2 and e.isalnum() for e in edges)


def fit(
    quotes: Sequence[Quote], text: str, unit: Unit, key: Callable[[str], str] = _unspaced
) -> tuple[int, int]:
    """How many quotes fit a text when counted in a unit, and how many are whole words."""
    offsets = unit(text)
    counted = (quote.counted(offsets) for quote in quotes)
    fitting = [quote for quote in counted if quote.fits(text, key)]
    return len(fitting), sum(quote.is_whole_words(text) for quote in fitting)
