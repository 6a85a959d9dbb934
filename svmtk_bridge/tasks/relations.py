"""A class for each pair of entity mentions in a sentence."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations
from typing import Any, ClassVar, NamedTuple

from svmtk_bridge.corpora.document import Document, Mention, Range, Relation, Sentence, Unplaced
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples import Miss
from svmtk_bridge.tasks.candidates import (
    Candidate,
    Decision,
    Found,
    Gold,
    Indices,
    Info,
    Representation,
)
from svmtk_bridge.tasks.relation_features import relation_features
from svmtk_bridge.tasks.styles import NODE_FEATURES, roles, word_centred
from svmtk_bridge.tasks.task import Annotation, Task, require_at_most
from svmtk_bridge.tasks.views import (
    ATTENTION,
    CONTEXT,
    FEATURES,
    LOWER_LAYER,
    POOLS,
    SENTENCE,
    View,
)
from svmtk_bridge.trees import words
from svmtk_bridge.trees.reshaping import lift_function_words, merge_mentions
from svmtk_bridge.trees.tree import Tree
from svmtk_bridge.trees.word_trees import connecting_path

MAX_MENTIONS = 200
_MANY_EXAMPLES = 2000
_SEEN = "seen"
_FORWARDS, _BACKWARDS = "(1,2)", "(2,1)"


def split_direction(class_name: str) -> tuple[str, str]:
    """A relation's type, and `(1,2)`, `(2,1)` or nothing."""
    if class_name.endswith((_FORWARDS, _BACKWARDS)):
        return class_name[:-5], class_name[-5:]
    return class_name, ""


class _Place(NamedTuple):
    """Where a mention is in its document. Places sort in the order of the text."""

    sentence: int
    start: int
    end: int
    mention: int
    """Its index among the mentions of its sentence."""


class Relations(Task):
    """A candidate is two mentions: in text order, or with `ordered` in each order."""

    styles: ClassVar = {
        "features": NODE_FEATURES,
        "roles": roles("modifiers"),
        "words": word_centred(connecting_path, "role"),
    }
    vector_style = "words"
    lone_features_weight = 4
    views = (
        View(FEATURES, "linear@", lone_features_weight),
        View(CONTEXT, "rbf@:g=0.7", 2, _MANY_EXAMPLES),
    )
    vector_views = (
        View(FEATURES, "linear@", 2),
        View(POOLS, "rbf@:g=0.25", 4),
        View(ATTENTION, "linear@"),
        View(CONTEXT, "rbf@:g=0.7", 2, _MANY_EXAMPLES),
        View(SENTENCE, "rbf@:g=0.5", 0.5, _MANY_EXAMPLES),
        View(LOWER_LAYER, "rbf@:g=0.27", 4, _MANY_EXAMPLES),
    )
    keys = (
        "directed", "implicit", "mention_types", "symmetric", "ordered", "type_pairs",
        "type_pairs_seen", "blind",
    )  # fmt: skip
    ids = ("arg1", "arg2")
    finds = "relations"
    needs_mentions = True

    def defaults(self) -> dict[str, object]:
        if self.options.ordered and not self.options.directed:
            raise InputError("ordered: pairs are ordered by direction, so directed must be true")
        defaults = super().defaults()
        if not (self.options.vectors or self.options.blind):
            # Beside the arguments' own words, and without vectors, the context seldom helps.
            defaults["views"] = ()
        return defaults

    def arranged(self, documents: Sequence[Document]) -> Sequence[Document]:
        """Direction is a property of a type: one relation without it speaks for all."""
        directed: set[str] = set()
        symmetric: set[str] = set()
        for document in documents:
            annotations: list[Relation | Unplaced] = [*document.relations, *document.unplaced]
            directed.update(each.type for each in annotations if not each.symmetric)
            symmetric.update(each.type for each in annotations if each.symmetric)
        absent = set(self.options.symmetric) - directed - symmetric
        if absent and (directed or symmetric):
            names = ", ".join(sorted(absent))
            warnings.warn(
                f"{parameter('symmetric')}: no relation has the type {names}", stacklevel=3
            )
        if directed.isdisjoint(symmetric):
            return documents

        def marked(relations: Iterable[Any]) -> tuple[Any, ...]:
            return tuple(replace(each, symmetric=each.type in symmetric) for each in relations)

        return [
            replace(each, relations=marked(each.relations), unplaced=marked(each.unplaced))
            for each in documents
        ]

    def check(self, sentence: Sentence, place: str) -> None:
        super().check(sentence, place)
        require_at_most(len(sentence.mentions), MAX_MENTIONS, "mentions", place)

    def candidates(self, sentence: Sentence) -> list[Candidate]:
        mentions = sentence.mentions
        allowed = [i for i, mention in enumerate(mentions) if self._allows(mention.mention_type)]
        allowed.sort(key=lambda index: (mentions[index].start, mentions[index].end))
        pairs = permutations(allowed, 2) if self.options.ordered else combinations(allowed, 2)
        texts = [words.text(sentence.tokens[each.start : each.end]) for each in mentions]
        return [
            Candidate(
                (first, second),
                ids=(mentions[first].id, mentions[second].id),
                texts=(texts[first], texts[second]),
                types=(mentions[first].type, mentions[second].type),
            )
            for first, second in pairs
            if not self._why_no_candidate(sentence, (first, second))
        ]

    def _why_no_candidate(self, sentence: Sentence, indices: Indices) -> str:
        """Why two mentions of a sentence make no candidate, or the empty string."""
        first, second = indices
        if first == second:
            return "joins a mention to itself"
        ids = frozenset(sentence.mentions[index].id for index in indices)
        if sentence.pairs is not None and ids not in sentence.pairs:
            return "its mentions are not among the corpus's candidate pairs"
        if self.options.type_pairs and _type_pair(sentence, indices) not in self.options.type_pairs:
            return "its mentions' types are not among the recipe's pairs"
        return ""

    def fitted(self, documents: Sequence[Document]) -> dict[str, Any]:
        if _SEEN not in self.options.type_pairs:
            return {}
        unlimited = Relations(replace(self.options, type_pairs=()))
        seen = {
            _type_pair(document.sentences[number], indices)
            for document in documents
            for number, indices in unlimited.gold(document).classes
        }
        if not seen:
            raise InputError(
                f"{parameter('type_pairs', _SEEN)}: these documents have no relation; for text to "
                f"be scored or labelled, take the pairs of training with {parameter('like')}"
            )
        pairs = seen.union(self.options.type_pairs) - {_SEEN}
        return {"type_pairs": tuple(pairs), "type_pairs_seen": True}

    def _allows(self, mention_type: str) -> bool:
        return not self.options.mention_types or mention_type in self.options.mention_types

    def wanted(self) -> str:
        if self.options.type_pairs:
            return f"two mentions of the types {' or '.join(self.options.type_pairs)}"
        kinds = " or ".join(self.options.mention_types)
        return f"two mentions of the type {kinds}" if kinds else "two mentions"

    def place(self, document: Document, gold: Gold) -> None:
        places = {
            mention.id: _Place(number, mention.start, mention.end, index)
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
            first, second = places[relation.first], places[relation.second]
            name = self.class_name(relation, backwards=first > second)
            if not (self.options.ordered and self._is_directed(relation)):
                first, second = sorted((first, second))
            mentions = [document.sentences[p.sentence].mentions[p.mention] for p in (first, second)]
            unwanted = self.unwanted(relation, name, [each.mention_type for each in mentions])
            if unwanted or (first, second, name) in seen:
                gold.left_out[unwanted or "repeats a relation of the same class and mentions"] += 1
                continue
            seen.add((first, second, name))
            indices = (first.mention, second.mention)
            if first.sentence != second.sentence:
                reason = "its mentions are in different sentences"
            elif (first.sentence, indices) in gold.classes:
                reason = "its pair of mentions has another relation"
            else:
                reason = self._why_no_candidate(document.sentences[first.sentence], indices)
            if reason:
                id_ = relation.id or f"{relation.first}->{relation.second}"
                gold.misses.append(Miss(document.name, id_, name, reason))
            else:
                gold.classes[first.sentence, indices] = name

    def _is_directed(self, annotation: Annotation) -> bool:
        is_marked = isinstance(annotation, Relation | Unplaced) and annotation.symmetric
        return self.options.directed and not (
            is_marked or annotation.type in self.options.symmetric
        )

    def class_name(self, annotation: Annotation, *, backwards: bool = False) -> str:
        if self.options.classes == "binary":
            return "relation"
        name = super().class_name(annotation)
        if self._is_directed(annotation) and not self.options.ordered:
            return name + (_BACKWARDS if backwards else _FORWARDS)
        return name or "relation"

    def unwanted(self, annotation: Annotation, name: str, kinds: Sequence[str] = ()) -> str:
        if annotation.type in ("Other", self.options.negative):
            return f"of the negative class ({annotation.type})"
        is_implicit = isinstance(annotation, Relation | Unplaced) and annotation.implicit
        if is_implicit and not self.options.implicit:
            return "implicit"
        kinds = annotation.mention_types if isinstance(annotation, Unplaced) else kinds
        if not all(map(self._allows, kinds)):
            return f"an argument is not {' or '.join(self.options.mention_types)}"
        return super().unwanted(annotation, name)

    def hint(self) -> str:
        name = self.options.positive
        if not name or "(" in name or not self.options.directed or self.options.ordered:
            return ""
        return f"add {parameter('directed', False)}, or name a direction, as in '{name}{_FORWARDS}'"

    def without_answers(self, sentence: Sentence) -> Sentence:
        return replace(super().without_answers(sentence), mentions=sentence.mentions)

    def representer(self, sentence: Sentence) -> Callable[[Candidate], Representation]:
        def tree_showing(*preferred: Mention) -> Tree:
            return self.whole_tree(lift_function_words(merge_mentions(sentence, preferred)))

        # Of mentions with one head, a tree shows only one. A pair with a hidden one gets its own.
        usual = tree_showing()
        shown = {mention.id for mention in usual.sentence.mentions}
        heads = words.mention_heads(sentence)

        def represent(candidate: Candidate) -> Representation:
            first, second = (sentence.mentions[index] for index in candidate.indices)
            whole = usual if {first.id, second.id} <= shown else tree_showing(first, second)
            aimed = whole.aim(*(heads[index] for index in candidate.indices))
            features = relation_features(sentence, first, second, aimed, self.options.knowledge)
            return Representation((aimed,), (str(self.shape(aimed)),), features)

        return represent

    def spans(self, sentence: Sentence, candidate: Candidate) -> list[Range]:
        mentions = [sentence.mentions[index] for index in candidate.indices]
        return [(mention.start, mention.end) for mention in mentions]

    def pools(self, sentence: Sentence, candidate: Candidate, whole: Tree) -> list[Sequence[int]]:
        """Each argument, the words between the two, and the other words on their path."""
        spans = self.spans(sentence, candidate)
        (_, end_of_earlier), (start_of_later, _) = sorted(spans)
        above, (up, down) = whole.paths()
        path = [node.token for node in (*up, above[-1], *down) if node.token is not None]
        inner = [token for token in path if token not in whole.targets]
        return [*(range(*span) for span in spans), range(end_of_earlier, start_of_later), inner]

    def found(self, sentence: Sentence, decisions: Iterable[Decision]) -> Iterator[Found]:
        options = self.options
        has_directions = options.directed and not options.ordered and options.classes != "binary"
        for candidate, class_name, score, probability in decisions:
            name, direction = split_direction(class_name)
            mentions = tuple(sentence.mentions[index] for index in candidate.indices)
            texts = candidate.texts
            if direction == _BACKWARDS:
                mentions, texts = mentions[::-1], texts[::-1]
            symmetric = name in options.symmetric or (has_directions and not direction)
            yield Found(name, mentions, texts, score, symmetric, probability)

    @classmethod
    def describe(cls, info: Info, class_name: str) -> dict[str, Any]:
        """`arg1` is the argument in the first role."""
        name, direction = split_direction(class_name)
        numbers = (2, 1) if direction == _BACKWARDS else (1, 2)
        record: dict[str, Any] = {"type": name}
        for role, number in zip(cls.ids, numbers, strict=True):
            record[role] = {
                "id": info.get(f"arg{number}"),
                "text": info.get(f"text{number}"),
                "type": info.get(f"type{number}"),
            }
        return record

    @classmethod
    def outcomes(
        cls, gold: Sequence[str], predicted: Sequence[str], negative: str
    ) -> Iterable[tuple[str, str]]:
        """A gold relation without a direction counts as found in either direction."""
        for true, said in zip(gold, predicted, strict=True):
            said_type, _ = split_direction(said)
            if said_type == true:
                yield true, true
            else:
                yield true, said


def _type_pair(sentence: Sentence, indices: Indices) -> str:
    """The entity types of two mentions, spelt as in `Recipe.type_pairs`."""
    types = ":".join(sentence.mentions[index].type for index in indices)
    return ":".join(sorted(types.split(":")))
