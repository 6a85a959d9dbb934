"""Flat features of a token, after Patwardhan et al. (2012), section 5.2.

A corpus has millions of them, so they are made for a whole sentence at once, as columns of `Names`.
Those that depend on one word, or on a few tags, are spelt once and then remembered.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import groupby, pairwise

from svmtk_bridge.corpora.document import Token
from svmtk_bridge.tasks.candidates import Names, as_names
from svmtk_bridge.trees import words
from svmtk_bridge.trees.knowledge import known

Column = Iterable[Names]
"""Some features of each token of a sentence."""

_SUBJECTS_AND_OBJECTS = {"nsubj", "nsubjpass", "dobj", "obj", "iobj", "attr", "pobj", "case"}
_BEFORE, _AFTER = "<s>", "</s>"
_WORD_N_GRAMS = (
    b"word[-1]=%b\xffword[+1]=%b\xff"
    b"word[-2..-1]=%b\xffword[-1..0]=%b\xffword[0..+1]=%b\xffword[+1..+2]=%b\xff"
    b"suffix[-1..+1]=%b %b %b\xff"
)
_remembered = lru_cache(maxsize=1 << 15)


def token_features(tokens: Sequence[Token], knowledge: Sequence[str] = ()) -> list[Column]:
    """Each token's features. `knowledge` lists MISC keys with classes of words."""
    forms = [token.form for token in tokens]
    roles = [token.deprel for token in tokens]
    lemmas = list(map(words.lemma, tokens))
    classes = list(map(words.general_pos, tokens))
    encoded_lemmas = list(map(str.encode, lemmas))
    return [
        *_windows(forms),
        map(_of_tags, *_with_neighbours(list(map(words.pos, tokens)))),
        map(_of_lemma, lemmas, classes),
        map(_of_role, roles, classes, map(words.entity_tag, tokens)),
        _phrases(tokens, encoded_lemmas),
        _dependencies(tokens, encoded_lemmas),
        *([as_names(*known(token, key)) for token in tokens] for key in knowledge),
    ]


def edge_features(tokens: Sequence[Token]) -> list[Column]:
    """Where the shape of the words changes, and where the parser's own entities begin and end."""
    of_forms, shapes = zip(*[_of_form_and_shape(token.form) for token in tokens], strict=True)
    return [
        of_forms,
        map(_of_shapes, *_with_neighbours(shapes)),
        map(_of_entity_tags, *_with_neighbours(words.entity_tags(tokens))),
    ]


def _with_neighbours(values: Sequence[str]) -> tuple[Sequence[str], ...]:
    """For each token the value before its own, its own, and the one after it."""
    return (_BEFORE, *values[:-1]), values, (*values[1:], _AFTER)


def _windows(forms: Sequence[str]) -> list[Column]:
    """The words around each token and their capitals, alone and as n-grams."""
    padded = [_BEFORE, _BEFORE, *forms, _AFTER, _AFTER]
    of_words, lowered, suffixes, capitals = zip(*map(_spelling, padded), strict=True)
    pairs = list(map(b" ".join, pairwise(lowered)))
    # With the padding, a list that begins at 2 is in step with the tokens.
    n_grams = zip(
        lowered[1:], lowered[3:],
        pairs, pairs[1:], pairs[2:], pairs[3:],
        suffixes[1:], suffixes[2:], suffixes[3:],
        strict=False,
    )  # fmt: skip
    return [
        of_words[2:-2],
        [_WORD_N_GRAMS % each for each in n_grams],
        map(_of_capitals, *_with_neighbours(capitals[2:-2])),
    ]


@_remembered
def _spelling(form: str) -> tuple[Names, bytes, bytes, str]:
    """A word's own features, the word in lower case, its suffix, and its pattern of capitals."""
    word = form.lower()
    names = as_names(f"word={word}", f"suffix={word[-3:]}")
    return names, word.encode(), word[-3:].encode(), _capitals(form)


def _capitals(form: str) -> str:
    if form[:1].isupper():
        return "XX" if form.isupper() else "Xx"
    if form.islower():
        return "x"
    return "9" if any(character.isdigit() for character in form) else "-"


def _window(key: str, before: str, value: str, after: str) -> Names:
    return as_names(
        f"{key}[-1]={before}",
        f"{key}={value}",
        f"{key}[+1]={after}",
        f"{key}[-1..+1]={before} {value} {after}",
    )


def _edges(key: str, before: str, value: str, after: str) -> Names:
    return as_names(
        f"{key}={value}", f"{key}[-1..0]={before} {value}", f"{key}[0..+1]={value} {after}"
    )


_of_tags = _remembered(partial(_window, "pos"))
_of_capitals = _remembered(partial(_window, "caps"))
_of_shapes = _remembered(partial(_edges, "shape"))
_of_entity_tags = _remembered(partial(_edges, "tag"))


@_remembered
def _of_lemma(lemma: str, word_class: str) -> Names:
    return as_names(f"lemma={lemma}", f"lemma,class={lemma} {word_class}")


@_remembered
def _of_role(role: str, word_class: str, entity: str) -> Names:
    names = as_names(f"role={role}", f"role,class={role} {word_class}")
    return names + as_names(f"semantic={entity}") if entity else names


@_remembered
def _of_form_and_shape(form: str) -> tuple[Names, str]:
    """The shape of `Apollo-11` is `Xx-9`."""
    shape = "".join([each for each, _ in groupby(map(_character_shape, form))])
    return as_names(f"form={form}", f"prefix={form[:3]}"), shape


@_remembered
def _character_shape(character: str) -> str:
    if character.isupper():
        return "X"
    if character.isalpha():
        return "x"
    return "9" if character.isdigit() else character


def _phrases(tokens: Sequence[Token], lemmas: Sequence[bytes]) -> Column:
    """The other words of a token's base phrase, and the heads of the phrases beside it."""
    tops = words.chunk_heads(tokens)
    tags = words.chunk_tags(tokens, tops)
    members: dict[int, list[int]] = {top: [] for top in sorted(tops)}
    for index, top in enumerate(tops):
        members[top].append(index)
    heads = [_BEFORE.encode(), *[lemmas[top] for top in members], _AFTER.encode()]
    column = [b""] * len(tokens)
    for (top, phrase), before, after in zip(members.items(), heads, heads[2:], strict=False):
        beside = b"phrase-head[-1]=%b\xffphrase-head[+1]=%b\xff" % (before, after)
        for index in phrase:
            names = [_of_phrase(tags[index], index == top), beside]
            for other in phrase:
                if other != index:
                    names += (b"phrase-word=", lemmas[other], b"\xff")
            column[index] = b"".join(names)
    return column


@_remembered
def _of_phrase(tag: str, is_head: bool) -> Names:
    return as_names(f"phrase={tag} {'head' if is_head else 'inside'}")


def _dependencies(tokens: Sequence[Token], lemmas: Sequence[bytes]) -> Column:
    """A token's head, and the pairs that a head makes with its subjects and objects."""
    roles = [token.deprel.encode() for token in tokens]
    column = [b""] * len(tokens)
    for index, token in enumerate(tokens):
        head, role = token.head, roles[index]
        if head is None:
            continue
        column[index] += b"head=%b %b\xffhead-role=%b\xff" % (lemmas[head], role, roles[head])
        if words.role(token) in _SUBJECTS_AND_OBJECTS:
            pair = b"head,lemma=%b %b %b\xff" % (lemmas[head], role, lemmas[index])
            column[index] += pair
            column[head] += b"dependent=%b %b\xffas-%b" % (role, lemmas[index], pair)
    return column
