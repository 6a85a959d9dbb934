"""Relations between concepts, which hold for a whole document, as in PubTator and BioC."""

import re
from dataclasses import replace
from itertools import combinations, product

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.document import Relation
from svmtk_bridge.errors import InputError

_MOST_PAIRS = 100_000


class Concepts:
    """The mentions of each concept in one document."""

    def __init__(self) -> None:
        self._mentions: dict[str, list[str]] = {}

    def add_mention(self, id_: str, concepts: str) -> None:
        """A mention may have several. A bar parts them too, but is also within variants' ids."""
        names = {concepts, *re.split("[,;]", concepts), *re.split("[,;|+]", concepts)}
        for name in names - {"", "-", "-1"}:
            self._mentions.setdefault(name, []).append(id_)

    def add_relation(self, annotations: Annotations, place: str, relation: Relation) -> None:
        """Give a relation, whose arguments are concepts, to every pair of their mentions."""
        remark = "relations of concepts, given to each pair of mentions in a sentence"
        annotations.remarks[remark] += 1
        firsts = self._mentions.get(relation.first, [])
        seconds = self._mentions.get(relation.second, [])
        if len(firsts) * len(seconds) > _MOST_PAIRS:
            raise InputError(f"{place}: more than the limit of {_MOST_PAIRS:,} pairs of mentions")
        if relation.symmetric and relation.first == relation.second:
            pairs = list(combinations(firsts, 2))
        else:
            pairs = [
                (first, second) for first, second in product(firsts, seconds) if first != second
            ]
        for first, second in pairs:
            annotations.add_relation(place, replace(relation, first=first, second=second))
        if not pairs:
            lost = replace(relation, first="", second="")
            annotations.add_unplaced(lost, "no mention has one of its concepts")
