"""Which tokens or pairs of mentions become examples, and what becomes of each gold annotation."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations

from svmtk_bridge.conversion.recipe import Recipe
from svmtk_bridge.corpora.document import Document, Mention, Relation, Sentence, Unplaced
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples.notes import Miss
from svmtk_bridge.trees import words

Candidate = tuple[int, ...]
"""The index of a token, or the indices of two of the sentence's mentions in text order."""


@dataclass
class Gold:
    """The fate of each of a document's annotations."""

    classes: dict[tuple[int, Candidate], str] = field(default_factory=dict)
    """The positive candidates, by the index of their sentence."""
    misses: list[Miss] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    """Annotations that the recipe does not ask for, by reason. They do not count against recall."""


def candidates(sentence: Sentence, recipe: Recipe) -> list[Candidate]:
    """Every word that is no punctuation, or every pair of mentions."""
    if recipe.task == "tokens":
        return [(i,) for i, token in enumerate(sentence.tokens) if not words.is_punctuation(token)]
    mentions = sentence.mentions
    allowed = [i for i, mention in enumerate(mentions) if _allowed(recipe, mention.mention_type)]
    allowed.sort(key=lambda index: (mentions[index].start, mentions[index].end))
    return list(combinations(allowed, 2))


def gold(document: Document, recipe: Recipe) -> Gold:
    """Give each annotation to its candidate, or say why it has none."""
    found = Gold()
    if recipe.task == "tokens":
        _place_tokens(document, recipe, found)
    else:
        _place_relations(document, recipe, found)
    for lost in document.unplaced:
        name = _class_name(recipe, lost)
        if reason := _unwanted(recipe, lost, name, lost.implicit, lost.mention_types):
            found.left_out[reason] += 1
        else:
            found.misses.append(Miss(document.name, lost.id, name, lost.reason))
    return found


def _place_tokens(document: Document, recipe: Recipe, found: Gold) -> None:
    for number, sentence in enumerate(document.sentences):
        for mention, head in zip(sentence.mentions, words.mention_heads(sentence), strict=True):
            name = _class_name(recipe, mention)
            if reason := _unwanted(recipe, mention, name):
                found.left_out[reason] += 1
            elif words.is_punctuation(sentence.tokens[head]):
                found.misses.append(Miss(document.name, mention.id, name, "tagged as punctuation"))
            elif (number, (head,)) in found.classes:
                reason = "shares its head word with another annotation"
                found.misses.append(Miss(document.name, mention.id, name, reason))
            else:
                found.classes[number, (head,)] = name


def _place_relations(document: Document, recipe: Recipe, found: Gold) -> None:
    places = {
        mention.id: (number, mention.start, mention.end, index)
        for number, sentence in enumerate(document.sentences)
        for index, mention in enumerate(sentence.mentions)
    }
    seen = set()
    for relation in sorted(document.relations, key=lambda relation: relation.implicit):
        for argument in (relation.first, relation.second):
            if argument not in places:
                raise InputError(
                    f"{document.name}: a {relation.type} relation points to the mention "
                    f"{argument!r}, which the document does not have"
                )
        first, second = sorted((places[relation.first], places[relation.second]))
        name = _class_name(recipe, relation, backwards=first != places[relation.first])
        kinds = tuple(
            document.sentences[p[0]].mentions[p[-1]].mention_type for p in (first, second)
        )
        key = (first[0], (first[-1], second[-1]))
        if reason := _unwanted(recipe, relation, name, relation.implicit, kinds):
            found.left_out[reason] += 1
            continue
        if (first, second, name) in seen:
            found.left_out["repeats a relation of the same class and mentions"] += 1
            continue
        seen.add((first, second, name))
        if first[0] != second[0]:
            reason = "its mentions are in different sentences"
        elif first == second:
            reason = "joins a mention to itself"
        elif key in found.classes:
            reason = "its pair of mentions has another relation"
        else:
            found.classes[key] = name
            continue
        id_ = relation.id or f"{relation.first}->{relation.second}"
        found.misses.append(Miss(document.name, id_, name, reason))


def _class_name(
    recipe: Recipe, annotation: Mention | Relation | Unplaced, *, backwards: bool = False
) -> str:
    name = annotation.type
    if recipe.classes == "binary":
        return "relation" if recipe.task == "relations" else recipe.target or "event"
    if recipe.classes == "subtypes" and annotation.subtype:
        name += f".{annotation.subtype}"
    if recipe.task == "relations" and recipe.directed:
        return name + ("(2,1)" if backwards else "(1,2)")
    return name or "event"


def _allowed(recipe: Recipe, mention_type: str) -> bool:
    return not recipe.mention_types or mention_type in recipe.mention_types


def _unwanted(
    recipe: Recipe,
    annotation: Mention | Relation | Unplaced,
    name: str,
    implicit: bool = False,
    mention_types: tuple[str, ...] = (),
) -> str:
    """Why the recipe does not ask for this annotation, or the empty string."""
    is_other = recipe.task == "relations" and annotation.type == "Other"
    if is_other or annotation.type == recipe.negative:
        return f"of the negative class ({annotation.type})"
    if implicit and not recipe.implicit:
        return "implicit"
    if not all(_allowed(recipe, kind) for kind in mention_types):
        return f"an argument is not {' or '.join(recipe.mention_types)}"
    if recipe.positive not in (None, name):
        return f"of the class {name}"
    return ""
