"""Sparse features of what surrounds a pair of mentions, for sentences that have many of them.

The flat features stay on the way between the two. These tell what the whole sentence says, see a
list of mentions as one, and notice names that are repeated.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import sqrt

from svmtk_bridge.corpora.blinding import name_of
from svmtk_bridge.corpora.document import Range, Sentence, Token
from svmtk_bridge.tasks.candidates import Features
from svmtk_bridge.trees import words
from svmtk_bridge.trees.reshaping import lift_function_words

_MENTION = "<mention>"
_REACH = 3
"""So many words on each side of an argument are its neighbours."""
_NEIGHBOURS = ((-1, 0), (-2, 0), (-3, 0), (0, 1), (0, 2), (0, 3), (-1, 1))
"""The first and last word of each run of neighbours, counted from the argument."""
_LIST_ROLES = ("conj", "appos")
_NAME_VALUE = 0.6


class Context:
    """The context of any pair of a sentence's mentions."""

    def __init__(self, sentence: Sentence) -> None:
        self._tokens = lift_function_words(sentence).tokens
        spans = [(mention.start, mention.end) for mention in sentence.mentions]
        self._heads = dict(zip(spans, words.mention_heads(sentence), strict=True))
        self._names = {(start, end): name_of(self._tokens[start:end]) for start, end in spans}
        self._lemmas = [words.lemma(token) for token in self._tokens]
        for head in self._heads.values():
            self._lemmas[head] = _MENTION
        self._outline, self._places = self._with_lists_joined(sorted(spans))
        outline = self._outline[_REACH:-_REACH]
        runs = [*outline, *map(" ".join, pairwise(outline))]
        self._of_sentence = _of_unit_length(f"sentence={run}" for run in runs)

    def features(self, first: Range, second: Range) -> Features:
        """By name. Each of the three large groups has the length 1, however many it has."""
        return {
            **self._of_sentence,
            **_of_unit_length(self._neighbours(first, second)),
            **_of_unit_length(self._path(first, second)),
            **dict.fromkeys(self._repeated_names(first, second), _NAME_VALUE),
        }

    def _with_lists_joined(self, spans: Sequence[Range]) -> tuple[list[str], dict[Range, int]]:
        """The lemmas, with one symbol for each list of mentions, and each mention's place there."""
        outline = ["<s>"] * _REACH
        places: dict[Range, int] = {}
        done = 0
        for start, end in spans:
            gap = self._tokens[done:start]
            if not (places and all(map(_joins_list, gap))):
                outline += [*self._lemmas[done:start], _MENTION]
            places[start, end] = len(outline) - 1
            done = max(done, end)
        return [*outline, *self._lemmas[done:], *["</s>"] * _REACH], places

    def _neighbours(self, first: Range, second: Range) -> Iterator[str]:
        outline = list(self._outline)
        places = self._places[first], self._places[second]
        outline[places[0]], outline[places[1]] = "<1>", "<2>"
        left, right = sorted(places)
        if left == right:
            outline[left] = "<1,2>"
        for place in places:
            for start, end in _NEIGHBOURS:
                yield f"neighbours={' '.join(outline[place + start : place + end + 1])}"
        yield f"lists-before={min(2, outline[:left].count(_MENTION))}"
        yield f"lists-between={min(3, outline[left:right].count(_MENTION))}"
        yield f"lists-after={min(2, outline[right:].count(_MENTION))}"
        yield f"list-distance={min(10, (right - left) // 2)}"

    def _path(self, first: Range, second: Range) -> Iterator[str]:
        """The path without its steps within lists, and the clause above it."""
        ways = [self._way_to_root(self._heads[span]) for span in (first, second)]
        shared = set(ways[0]) & set(ways[1])
        above = [index for index in ways[0] if index in shared]
        top = self._lemmas[above[0]] if above else ""
        all_roles, last_roles = [], []
        for number, way in enumerate(ways, 1):
            steps = [index for index in way if index not in shared and not self._is_listed(index)]
            roles = [words.role_label(self._tokens[index]) for index in steps]
            lemmas = [self._lemmas[index] for index in steps[1:]]
            all_roles.append(" ".join(roles))
            last_roles.append(" ".join(roles[-1:]))
            yield f"way{number}={all_roles[-1]}"
            yield f"way{number}-lemmas={' '.join(lemmas)}"
            yield f"way{number}-length={min(len(steps), 5)}"
            yield f"way{number}-start={' '.join(roles[:1] + lemmas[:1])}"
            yield f"way{number}-longer-start={' '.join(roles[:1] + lemmas[:2])}"
            yield f"way{number}-end={last_roles[-1]}"
            yield f"way{number}-end,top={last_roles[-1]} {top}"
            yield from (f"way{number}-lemma={lemma}" for lemma in lemmas)
        yield f"ways={', '.join(all_roles)}"
        yield f"way-ends={', '.join(last_roles)}"
        if above:
            yield from self._clause(above)

    def _clause(self, above: Sequence[int]) -> Iterator[str]:
        """`above` leads from the top of the path to the root."""
        tokens, lemmas = self._tokens, self._lemmas
        yield f"top={lemmas[above[0]]}"
        yield f"top-pos={words.general_pos(tokens[above[0]])}"
        yield from (f"above={lemmas[index]}" for index in above[1:])
        verbs = [index for index in above if words.general_pos(tokens[index]) == "verb"]
        verb = verbs[0] if verbs else above[0]
        yield f"verb={lemmas[verb]}"
        for token, lemma in zip(tokens, lemmas, strict=True):
            if token.head == verb and not words.is_punctuation(token):
                yield f"of-verb={words.role_label(token)} {lemma}"

    def _way_to_root(self, index: int | None) -> list[int]:
        way = []
        while index is not None:
            way.append(index)
            index = self._tokens[index].head
        return way

    def _is_listed(self, index: int) -> bool:
        token = self._tokens[index]
        return words.role(token) in _LIST_ROLES and words.general_pos(token) != "verb"

    def _repeated_names(self, first: Range, second: Range) -> Iterator[str]:
        """Where a name comes twice, annotators relate only one of its mentions."""
        names = self._names
        yield "names=same" if names[first] == names[second] else "names=different"
        left, right = sorted((first, second))
        for number, argument in enumerate((first, second), 1):
            for other, name in names.items():
                if name == names[argument] and other not in (first, second):
                    place = "before" if other < left else "between" if other < right else "after"
                    yield f"name{number}-again={place}"


def _joins_list(token: Token) -> bool:
    """Commas, brackets and conjunctions do. A colon or a semicolon ends a list."""
    is_mark = words.is_punctuation(token) or token.upos in ("SYM", "X")
    return (is_mark or token.upos == "CCONJ" or token.xpos == "CC") and token.form not in (":", ";")


def _of_unit_length(names: Iterable[str]) -> Features:
    distinct = dict.fromkeys(names)
    return dict.fromkeys(distinct, float(f"{1 / sqrt(len(distinct)):.2g}"))
