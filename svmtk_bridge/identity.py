"""What counts as the same text, for folds, for scores and for merging repeated records.

Names of classes, and the tables that a recipe refers to, have identities too.
"""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable

_DIGITS = 16


def text_identity(text: str) -> str:
    """A short checksum that all copies of a text share.

    Copies may differ in letter case, in white space and in their Unicode form. White space is left
    out altogether, so a tokenised copy such as `Hello , world` equals `Hello, world`.
    """
    letters = identity_letters(text)
    return hashlib.sha256(letters.encode(errors="surrogatepass")).hexdigest()[:_DIGITS]


def identity_letters(text: str) -> str:
    """What all copies of a text have in common: its folded characters, without white space."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return "".join(folded.split())


def name_identity(name: str) -> str:
    """One spelling for the names of classes such as `Sí` and `sí.`, or `1` and `1.0`."""
    return re.sub(r"\.0*$", "", unicodedata.normalize("NFKC", name).casefold())


def known_spellings(names: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """The known spelling of each name that is spelt otherwise, such as `spam` for `Spam`.

    A name that fits several known ones, as `co` fits `CO` and `Co`, gets none.
    """
    by_identity = defaultdict(list)
    for name in known:
        by_identity[name_identity(name)].append(name)
    spellings = {}
    for name in names:
        alike = by_identity[name_identity(name)]
        if len(alike) == 1 and name not in alike:
            spellings[name] = alike[0]
    return spellings


def checksum_name(hexadecimal_sha256: str) -> str:
    """How a recipe names a table, an encoder or fitted weights by their contents."""
    return f"sha256:{hexadecimal_sha256[:_DIGITS]}"
