"""A sentence as one string, for `StoredSentence.parse`.

Spaces part the tokens, and ` # ` comes before the mentions. `|` parts the fields of each, and `;`
the items of FEATS and MISC. Text is percent-escaped.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from svmtk_bridge.corpora.document import Mention, Sentence, Token, without_misc
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples.escaping import escape, escape_each, unescape
from svmtk_bridge.examples.notes import StoredSentence
from svmtk_bridge.identity import text_identity
from svmtk_bridge.trees import words

_VECTOR_KEY = "@"
"""The last item of a word's MISC has the id of its vector."""


def store(document: str, sentence: Sentence) -> StoredSentence:
    tokens = sentence.tokens
    if sentence.vector_ids:
        tokens = tuple(map(_with_vector, tokens, sentence.vector_ids))
    forms = escape_each([token.form for token in tokens])
    lemmas = escape_each([token.lemma for token in tokens])
    parse = " ".join(map(_token_text, forms, lemmas, tokens))
    if sentence.mentions:
        parse += " # " + " ".join(map(_mention_text, sentence.mentions))
    return StoredSentence(document, sentence.id, sentence.text, parse)


def text_identities(sentences: Iterable[StoredSentence]) -> Iterator[tuple[StoredSentence, str]]:
    """Each sentence with the `text_identity` of its whole document.

    That identity holds where a parser cuts the same text into other sentences.
    """
    documents = defaultdict(list)
    for sentence in sentences:
        documents[sentence.document].append(sentence)
    for members in documents.values():
        # Sentences are numbered in their order, and a shorter number is the lower.
        members.sort(key=lambda each: (len(each.id), each.id))
        whole = text_identity("".join(each.text for each in members))
        yield from ((each, whole) for each in members)


def _with_vector(token: Token, vector_id: str) -> Token:
    return token.with_misc({**token.misc, _VECTOR_KEY: vector_id}) if vector_id else token


def _token_text(form: str, lemma: str, token: Token) -> str:
    tags = _tags_text(token.upos, token.xpos, token.deprel)
    head = 0 if token.head is None else token.head + 1
    feats = _items_text(*token.feats.items()) if token.feats else ""
    misc = _items_text(*token.misc.items()) if token.misc else ""
    return f"{form}|{lemma}|{tags}|{head}|{feats}|{misc}"


@lru_cache(maxsize=1 << 12)
def _tags_text(*tags: str) -> str:
    return "|".join(map(escape, tags))


@lru_cache(maxsize=1 << 12)
def _items_text(*items: tuple[str, str]) -> str:
    return ";".join([escape(f"{key}={value}") for key, value in items])


def _mention_text(mention: Mention) -> str:
    plain = _tags_text(mention.id, mention.type, mention.subtype, mention.mention_type)
    return f"{plain}|{mention.start}|{mention.end}"


def restore(stored: StoredSentence) -> Sentence:
    """The inverse of `store`."""
    token_texts, _, mention_texts = stored.parse.partition(" # ")
    try:
        tokens = tuple(map(_token, token_texts.split(" ")))
        mentions = tuple(map(_mention, mention_texts.split()))
        heads = [token.head for token in tokens]
        sound = (
            all(head is None or 0 <= head < len(tokens) for head in heads)
            and len(words.top_down(heads)) == len(tokens)
            and all(0 <= each.start < each.end <= len(tokens) for each in mentions)
        )
    except ValueError:
        sound = False
    if not sound:
        raise InputError(
            f"{stored.document}, sentence {stored.id}: the stored parse is missing or damaged; "
            f"convert the corpus again"
        )
    sentence = Sentence(stored.id, stored.text, tokens, mentions)
    vector_ids = tuple(token.misc.get(_VECTOR_KEY, "") for token in tokens)
    if not any(vector_ids):
        return sentence
    return replace(without_misc(sentence, _VECTOR_KEY), vector_ids=vector_ids)


def _token(text: str) -> Token:
    *plain, head, feats, misc = text.split("|")
    form, lemma, upos, xpos, deprel = map(unescape, plain)
    parent = int(head) - 1 if int(head) else None
    return Token(form, lemma, upos, xpos, _items(feats), parent, deprel, _items(misc))


def _items(text: str) -> dict[str, str]:
    pairs = (unescape(item).partition("=") for item in text.split(";") if item)
    return {key: value for key, _, value in pairs}


def _mention(text: str) -> Mention:
    id_, type_, subtype, mention_type, start, end = map(unescape, text.split("|"))
    return Mention(id_, type_, int(start), int(end), subtype, mention_type)
