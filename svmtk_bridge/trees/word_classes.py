"""A user's own table from words to classes, such as Brown clusters."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field

from svmtk_bridge.corpora.document import Token
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import StrPath, read_lines

_BROWN_ROW = re.compile(r"([01]+)\t([^\t]+)\t\d+")
_BROWN_PREFIXES = (10, 6, 4)


@dataclass(frozen=True)
class WordClasses:
    """For each word its classes, the finest first. `checksum` depends on these alone."""

    classes: Mapping[str, tuple[str, ...]] = field(repr=False)
    checksum: str = field(init=False)

    def __post_init__(self) -> None:
        digest = hashlib.sha256(json.dumps(sorted(self.classes.items())).encode())
        object.__setattr__(self, "checksum", f"sha256:{digest.hexdigest()[:16]}")

    def of(self, token: Token) -> tuple[str, ...]:
        """The classes of the word as written, or else of its lower case, or else of its lemma."""
        for word in (token.form, token.form.lower(), token.lemma, token.lemma.lower()):
            if found := self.classes.get(unicodedata.normalize("NFC", word)):
                return found
        return ()


def read_word_classes(path: StrPath, encoding: str = "utf-8") -> WordClasses:
    """Read lines of `word TAB class`, or Brown clustering's `bits TAB word TAB count`."""
    classes: dict[str, tuple[str, ...]] = {}
    for number, line in read_lines(path, encoding):
        if not (line := line.strip()):
            continue
        cells = [cell.strip() for cell in line.split("\t")]
        if brown := _BROWN_ROW.fullmatch("\t".join(cells)):
            bits, word = brown.groups()
            found = (bits, *(f"{bits[:n]}*" for n in _BROWN_PREFIXES if len(bits) >= n))
        elif len(cells) == 2:
            word, found = cells[0], (cells[1],)
        else:
            raise InputError(
                f"{path}:{number}: found {line[:60]!r}; expected a word, a tab and a class, "
                f"or Brown clustering's bits, word and count with tabs between"
            )
        if (earlier := classes.setdefault(unicodedata.normalize("NFC", word), found)) != found:
            raise InputError(
                f"{path}:{number}: {word!r} has the class {found[0]!r} here and {earlier[0]!r} "
                f"on an earlier line; give each word one class, with the word first"
            )
    if not classes:
        raise InputError(f"{path}: the table holds no words")
    return WordClasses(classes)
