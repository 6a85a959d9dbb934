"""What a parse says about a word, whichever tag set and dependency labels it uses."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from svmtk_bridge.corpora.document import ENTITY_KEY, Sentence, Token

_UNIVERSAL = {
    "NOUN": "noun", "PROPN": "noun", "PRON": "pron", "VERB": "verb", "AUX": "verb", "ADJ": "adj",
    "ADV": "adv", "ADP": "prep", "DET": "det", "NUM": "num", "CCONJ": "conj", "SCONJ": "conj",
    "PART": "part", "PUNCT": "punct", "SPACE": "punct",
}  # fmt: skip
_PENN = {
    "NN": "noun", "PR": "pron", "WP": "pron", "EX": "pron", "VB": "verb", "MD": "verb",
    "JJ": "adj", "RB": "adv", "WR": "adv", "IN": "prep", "TO": "prep", "DT": "det", "WD": "det",
    "PD": "det", "CD": "num", "CC": "conj", "RP": "part", "PO": "part", "-L": "punct",
    "-R": "punct", "``": "punct",
}  # fmt: skip
_CHUNKS = {
    "noun": "NP", "pron": "NP", "num": "NP", "det": "NP", "verb": "VP", "adj": "ADJP",
    "adv": "ADVP", "prep": "PP",
}  # fmt: skip
_IN_HEADS_CHUNK = {
    "NP": {"det", "predet", "amod", "compound", "nn", "nummod", "num", "number", "quantmod",
           "poss", "flat", "fixed"},
    "VP": {"aux", "auxpass", "neg", "prt"},
    "ADJP": {"advmod", "npadvmod"},
    "ADVP": {"advmod"},
}  # fmt: skip
_CLAUSES = {
    "ccomp", "xcomp", "pcomp", "advcl", "acl", "relcl", "rcmod", "csubj", "csubjpass", "parataxis",
    "partmod", "infmod", "vmod",
}  # fmt: skip


def role(token: Token) -> str:
    """The dependency label without its subtype: `nmod` for `nmod:poss`."""
    return _main_label(token.deprel)


@lru_cache(maxsize=1024)
def _main_label(label: str) -> str:
    return label.partition(":")[0].lower()


def role_label(token: Token) -> str:
    """The whole dependency label. Parsers spell the root's in several ways; here it is `root`."""
    return "root" if token.head is None else token.deprel or "dep"


def pos(token: Token) -> str:
    """The finest part of speech that the parse has."""
    return token.xpos or token.upos


def lemma(token: Token) -> str:
    """The lemma in lower case, or else the word."""
    return (token.lemma or token.form).lower()


def text(tokens: Sequence[Token]) -> str:
    """The words as they were written."""
    return "".join(t.form + " " * (t.misc.get("SpaceAfter") != "No") for t in tokens).strip()


def composed(sentence: Sentence) -> Sentence:
    """The sentence with one spelling for each accented letter: Unicode's NFC."""

    def nfc(text: str) -> str:
        return unicodedata.normalize("NFC", text)

    def of(token: Token) -> Token:
        misc = {key: nfc(value) for key, value in token.misc.items()}
        return replace(token, form=nfc(token.form), lemma=nfc(token.lemma), misc=misc)

    tokens = sentence.tokens
    texts = [token.form for token in tokens] + [token.lemma for token in tokens]
    texts += [value for token in tokens if token.misc for value in token.misc.values()]
    if unicodedata.is_normalized("NFC", " ".join([sentence.text, *texts])):
        return sentence
    return replace(sentence, text=nfc(sentence.text), tokens=tuple(map(of, tokens)))


def general_pos(token: Token) -> str:
    """The word class: from UPOS, or where the parse has none from a Penn Treebank tag."""
    if token.upos:
        return _UNIVERSAL.get(token.upos, "other")
    if token.xpos[:2] in _PENN:
        return _PENN[token.xpos[:2]]
    marks = all(unicodedata.category(character)[0] == "P" for character in token.form)
    return "punct" if marks else "other"


def is_punctuation(token: Token) -> bool:
    return (_UNIVERSAL.get(token.upos) or general_pos(token)) == "punct"


def _without_span_prefix(tag: str) -> str:
    if tag[1:2] == "-" and tag[0] in "BILUES":
        return tag[2:]
    return "" if tag == "O" else tag


def entity_tag(token: Token) -> str:
    """The type in the MISC key `NER` (Stanza's `ner`), without its `B-` or `I-`."""
    tag = token.misc.get(ENTITY_KEY) or token.misc.get("ner", "")
    return tag and _without_span_prefix(tag)


def entity_tags(tokens: Sequence[Token], key: str = ENTITY_KEY) -> list[str]:
    """Each word's tag under a MISC key, such as `B-ORG` or `O`."""
    lowered = key.lower()
    return [token.misc.get(key) or token.misc.get(lowered, "O") for token in tokens]


def heads_clause(token: Token) -> bool:
    label = role(token)
    return (
        token.head is None
        or label in _CLAUSES
        or (label == "conj" and general_pos(token) == "verb")
    )


def dependents(heads: Sequence[int | None]) -> list[list[int]]:
    """For each word, the words that it heads, in sentence order."""
    below: list[list[int]] = [[] for _ in heads]
    for index, head in enumerate(heads):
        if head is not None:
            below[head].append(index)
    return below


def top_down(heads: Sequence[int | None]) -> list[int]:
    """The words in an order that has each head before its dependents."""
    below = dependents(heads)
    order = [index for index, head in enumerate(heads) if head is None]
    for index in order:
        order.extend(below[index])
    return order


def depths(tokens: Sequence[Token]) -> list[int]:
    """For each word, the number of words above it."""
    depth = [0] * len(tokens)
    for index in top_down([token.head for token in tokens]):
        head = tokens[index].head
        if head is not None:
            depth[index] = depth[head] + 1
    return depth


def mention_heads(sentence: Sentence) -> list[int]:
    """For each mention, its word nearest the root: the last of several, and no punctuation."""
    tokens = sentence.tokens
    if all(each.end - each.start == 1 for each in sentence.mentions):
        return [each.start for each in sentence.mentions]
    depth = depths(tokens)
    return [
        min(range(each.start, each.end), key=lambda i: (is_punctuation(tokens[i]), depth[i], -i))
        for each in sentence.mentions
    ]


def chunk_heads(tokens: Sequence[Token]) -> list[int]:
    """For each word, the head of its base phrase: a noun, say, for its determiner."""
    inner_roles = [_IN_HEADS_CHUNK.get(_CHUNKS.get(general_pos(each), ""), ()) for each in tokens]
    tops = []
    for top, token in enumerate(tokens):
        while token.head is not None and _main_label(token.deprel) in inner_roles[token.head]:
            top = token.head
            token = tokens[top]
        tops.append(top)
    return tops


def chunk_tags(tokens: Sequence[Token], tops: Sequence[int] = ()) -> list[str]:
    """NP, VP, PP and so on for each word: from the MISC key `Chunk`, or else from the parse.

    `tops` is the result of `chunk_heads`, where the caller has it already.
    """
    if any("Chunk" in token.misc for token in tokens):
        return [_without_span_prefix(token.misc.get("Chunk", "")) or "O" for token in tokens]
    return [_CHUNKS.get(general_pos(tokens[head]), "O") for head in tops or chunk_heads(tokens)]
