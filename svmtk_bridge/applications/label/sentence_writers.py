"""Labelled sentences in one file: CoNLL-U, JSON Lines, or examples for `show` and `explain`."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from svmtk_bridge.applications.label.pieces import Found, Labelled
from svmtk_bridge.conversion import Recipe
from svmtk_bridge.corpora import Mention, format_block, format_sentence
from svmtk_bridge.examples import Notes, format_line

EVENT_KEY = "Event"


def conllu_text(sentences: Iterable[Labelled], recipe: Recipe, key: str | None) -> Iterator[str]:
    """Each word's class goes under `key` in MISC, as `convert --target` reads it."""
    key = key or recipe.target or EVENT_KEY
    document = None
    for each in sentences:
        values = {
            found.mentions[0].start: "Yes" if recipe.classes == "binary" else found.type
            for found in each.found
        }
        if block := each.piece.block:
            # Sentences from another file would otherwise join the document before them.
            if document not in (None, each.document) and block.newdoc is None:
                yield f"# newdoc id = {' '.join(each.document.split())}\n"
            yield format_block(block, key, values)
        else:
            tokens = tuple(
                replace(token, misc={**token.misc, key: values[at]}) if at in values else token
                for at, token in enumerate(each.sentence.tokens)
            )
            newdoc = each.document if each.document != document else None
            yield format_sentence(replace(each.sentence, tokens=tokens), newdoc)
        document = each.document


def json_lines(sentences: Iterable[Labelled], recipe: Recipe, key: str | None) -> Iterator[str]:
    """A record for each sentence, as `convert --from json` reads them."""
    for each in sentences:
        sentence = each.sentence
        if recipe.task == "tokens":
            entities = [_entity(each, f.mentions[0]) | {"score": _score(f)} for f in each.found]
            relations = []
        else:
            entities = [_entity(each, mention) for mention in sentence.mentions]
            relations = [_relation(each, found) for found in each.found]
        record = {
            "document": each.document,
            "orig_id": sentence.id,
            "text": sentence.text,
            "tokens": [token.form for token in sentence.tokens],
            "entities": entities,
            "relations": relations,
        }
        yield json.dumps(record, ensure_ascii=False) + "\n"


def _entity(labelled: Labelled, mention: Mention) -> dict[str, Any]:
    tokens = labelled.sentence.tokens[mention.start : mention.end]
    text = "".join(t.form + " " * (t.misc.get("SpaceAfter") != "No") for t in tokens).strip()
    return {
        "id": mention.id,
        "type": mention.type,
        "start": mention.start,
        "end": mention.end,
        "text": text,
        "characters": labelled.piece.range_of(mention),
    }


def _relation(labelled: Labelled, found: Found) -> dict[str, Any]:
    head, tail = map(labelled.sentence.mentions.index, found.mentions)
    return {
        "type": found.type,
        "head": head,
        "tail": tail,
        "head_text": found.texts[0],
        "tail_text": found.texts[1],
        "score": _score(found),
    }


def _score(found: Found) -> float:
    return round(found.score, 6)


def example_lines(sentences: Iterable[Labelled], recipe: Recipe, key: str | None) -> Iterator[str]:
    """Every candidate, unlabelled."""
    for number, each in enumerate(sentences):
        notes = each.examples.notes
        lines = Notes(None if number else notes.recipe, sentences=notes.sentences).lines()
        # The first line of any notes is the format's version, which the file needs once.
        yield from (f"{line}\n" for at, line in enumerate(lines) if at or not number)
        yield from (f"{format_line(example)}\n" for example in each.examples)
