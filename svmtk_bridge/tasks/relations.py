"""A class for each pair of entity mentions in a sentence."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations
from typing import Any, ClassVar

from svmtk_bridge.corpora.blinding import blinded
from svmtk_bridge.corpora.document import Document, Mention, Relation, Sentence, Unplaced
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples import Miss
from svmtk_bridge.tasks.relation_features import relation_features
from svmtk_bridge.tasks.styles import FEATURES, roles, word_centred
from svmtk_bridge.tasks.task import (
    Annotation,
    Candidate,
    Decision,
    Encoded,
    Found,
    Gold,
    Info,
    Task,
)
from svmtk_bridge.trees import words
from svmtk_bridge.trees.reshaping import lift_function_words, merge_mentions
from svmtk_bridge.trees.tree import Tree
from svmtk_bridge.trees.word_trees import connecting_path

MAX_MENTIONS = 200
_SEEN = "seen"
_FORWARDS, _BACKWARDS = "(1,2)", "(2,1)"


def split_direction(class_name: str) -> tuple[str, str]:
    """A relation's type, and `(1,2)`, `(2,1)` or nothing."""
    if class_name.endswith((_FORWARDS, _BACKWARDS)):
        return class_name[:-5], class_name[-5:]
    return class_name, ""


class Relations(Task):
    """A candidate is the indices of two mentions: in text order, or with `ordered` in each."""

    styles: ClassVar = {
        "features": FEATURES,
        "roles": roles("modifiers"),
        "words": word_centred(connecting_path, "role"),
    }
    vector_style = "words"
    vector_kernel = "{trees}+2*linear@0+4*rbf@1:g=0.25"
    keys = ("directed", "implicit", "mention_types", "symmetric", "ordered", "type_pairs", "blind")
    ids = ("arg1", "arg2")
    finds = "relations"
    needs_mentions = True

    def defaults(self) -> dict[str, object]:
        if self.options.ordered and not self.options.directed:
            raise InputError("ordered: pairs are ordered by direction, so directed must be true")
        return {"classes": "types"}

    def arranged(self, documents: Sequence[Document]) -> Sequence[Document]:
        """Direction is a property of a type: one relation without it speaks for all."""
        kinds = {(r.type, r.symmetric) for each in documents for r in each.relations}
        kinds |= {(r.type, r.symmetric) for each in documents for r in each.unplaced}
        if kinds and (absent := {*self.options.symmetric} - {name for name, _ in kinds}):
            names = ", ".join(sorted(absent))
            warnings.warn(
                f"{parameter('symmetric')}: no relation has the type {names}", stacklevel=3
            )

        def marked(relations: Iterable[Any]) -> tuple[Any, ...]:
            return tuple(replace(r, symmetric=(r.type, True) in kinds) for r in relations)

        if len(kinds) == len(dict(kinds)):
            return documents
        return [
            replace(each, relations=marked(each.relations), unplaced=marked(each.unplaced))
            for each in documents
        ]

    def sizes(self, sentence: Sentence) -> Iterator[tuple[int, int, str]]:
        yield from super().sizes(sentence)
        yield len(sentence.mentions), MAX_MENTIONS, "mentions"

    def candidates(self, sentence: Sentence) -> list[Candidate]:
        mentions = sentence.mentions
        allowed = [i for i, mention in enumerate(mentions) if self._allows(mention.mention_type)]
        allowed.sort(key=lambda index: (mentions[index].start, mentions[index].end))
        pairs = permutations(allowed, 2) if self.options.ordered else combinations(allowed, 2)
        return [
            (a, b) for a, b in pairs if _is_offered(sentence, a, b) and self._fit(sentence, a, b)
        ]

    def _fit(self, sentence: Sentence, *candidate: int) -> bool:
        pairs = self.options.type_pairs
        return not pairs or _type_pair(sentence, candidate) in pairs

    def fitted(self, documents: Sequence[Document]) -> dict[str, Any]:
        if _SEEN not in self.options.type_pairs:
            return {}
        unlimited = Relations(replace(self.options, type_pairs=()))
        seen = {
            _type_pair(document.sentences[number], candidate)
            for document in documents
            for number, candidate in unlimited.gold(document).classes
        }
        if not seen:
            raise InputError(
                f"{parameter('type_pairs', _SEEN)}: these documents have no relation; for text to "
                f"be scored or labelled, take the pairs of training with {parameter('like')}"
            )
        return {"type_pairs": tuple(seen.union(self.options.type_pairs) - {_SEEN})}

    def as_seen(self, sentence: Sentence) -> Sentence:
        return blinded(sentence, self.options.blind) if self.options.blind else sentence

    def _allows(self, mention_type: str) -> bool:
        return not self.options.mention_types or mention_type in self.options.mention_types

    def wanted(self) -> str:
        if self.options.type_pairs:
            return f"two mentions of the types {' or '.join(self.options.type_pairs)}"
        kinds = " or ".join(self.options.mention_types)
        return f"two mentions of the type {kinds}" if kinds else "two mentions"

    def place(self, document: Document, gold: Gold) -> None:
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
            first, second = places[relation.first], places[relation.second]
            name = self.class_name(relation, backwards=first > second)
            if not (self.options.ordered and self._is_directed(relation)):
                first, second = sorted((first, second))
            kinds = [document.sentences[p[0]].mentions[p[-1]].mention_type for p in (first, second)]
            key = (first[0], (first[-1], second[-1]))
            if reason := self.unwanted(relation, name, kinds):
                gold.left_out[reason] += 1
                continue
            if (first, second, name) in seen:
                gold.left_out["repeats a relation of the same class and mentions"] += 1
                continue
            seen.add((first, second, name))
            if first[0] != second[0]:
                reason = "its mentions are in different sentences"
            elif first == second:
                reason = "joins a mention to itself"
            elif not _is_offered(document.sentences[first[0]], *key[1]):
                reason = "its mentions are not among the corpus's candidate pairs"
            elif not self._fit(document.sentences[first[0]], *key[1]):
                reason = "its mentions' types are not among the recipe's pairs"
            elif key in gold.classes:
                reason = "its pair of mentions has another relation"
            else:
                gold.classes[key] = name
                continue
            id_ = relation.id or f"{relation.first}->{relation.second}"
            gold.misses.append(Miss(document.name, id_, name, reason))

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

    def encoder(self, sentence: Sentence) -> Callable[[Candidate], Encoded]:
        def tree_for(*prefer: Mention) -> Tree:
            return self.whole_tree(lift_function_words(merge_mentions(sentence, prefer)))

        usual = tree_for()
        shown = {mention.id for mention in usual.sentence.mentions}
        heads = words.mention_heads(sentence)

        def encode(candidate: Candidate) -> Encoded:
            first, second = (sentence.mentions[index] for index in candidate)
            whole = usual if {first.id, second.id} <= shown else tree_for(first, second)
            aimed = whole.aim(*(heads[index] for index in candidate))
            features = relation_features(sentence, first, second, aimed, self.options.knowledge)
            return Encoded((aimed,), (str(self.shape(aimed)),), features)

        return encode

    def info(self, sentence: Sentence, candidate: Candidate) -> Info:
        first, second = (sentence.mentions[index] for index in candidate)
        return {
            "arg1": first.id,
            "arg2": second.id,
            "text1": words.text(sentence.tokens[first.start : first.end]),
            "text2": words.text(sentence.tokens[second.start : second.end]),
            "type1": first.type,
            "type2": second.type,
        }

    def spans(self, sentence: Sentence, candidate: Candidate) -> list[tuple[int, int]]:
        return [(sentence.mentions[i].start, sentence.mentions[i].end) for i in candidate]

    def pools(
        self, sentence: Sentence, candidate: Candidate, encoded: Encoded
    ) -> list[Sequence[int]]:
        """Each argument, the words between the two, and the other words on their path."""
        spans, tree = self.spans(sentence, candidate), encoded.wholes[0]
        (_, start), (end, _) = sorted(spans)
        above, (up, down) = tree.paths()
        path = [node.token for node in (*up, above[-1], *down) if node.token is not None]
        inner = [token for token in path if token not in tree.targets]
        return [*(range(*span) for span in spans), range(start, end), inner]

    def found(self, sentence: Sentence, decisions: Iterable[Decision]) -> Iterator[Found]:
        options = self.options
        has_directions = options.directed and not options.ordered and options.classes != "binary"
        by_id = {mention.id: mention for mention in sentence.mentions}
        for info, class_name, score, probability in decisions:
            name, order = _by_role(class_name)
            mentions = tuple(by_id[info[f"arg{n}"]] for n in order)
            symmetric = name in options.symmetric or (has_directions and name == class_name)
            texts = tuple(info[f"text{n}"] for n in order)
            yield Found(name, mentions, texts, score, symmetric, probability)

    @classmethod
    def describe(cls, info: Info, class_name: str) -> dict[str, Any]:
        """`arg1` is the argument in the first role."""
        name, order = _by_role(class_name)
        record: dict[str, Any] = {"type": name}
        for role, n in zip(cls.ids, order, strict=True):
            keys = {"id": f"arg{n}", "text": f"text{n}", "type": f"type{n}"}
            record[role] = {field: info.get(key) for field, key in keys.items()}
        return record

    @classmethod
    def outcomes(
        cls, gold: Sequence[str], predicted: Sequence[str], negative: str
    ) -> Iterable[tuple[str, str]]:
        """A relation without a direction is found in either."""
        for true, name in zip(gold, predicted, strict=True):
            yield true, true if split_direction(name)[0] == true else name


def _type_pair(sentence: Sentence, candidate: Candidate) -> str:
    """In the order that `Recipe` gives them."""
    return ":".join(sorted(p for i in candidate for p in sentence.mentions[i].type.split(":")))


def _is_offered(sentence: Sentence, *candidate: int) -> bool:
    """Some corpora list the pairs that are to be decided."""
    pairs = sentence.pairs
    return pairs is None or frozenset(sentence.mentions[i].id for i in candidate) in pairs


def _by_role(class_name: str) -> tuple[str, str]:
    """The type, and the numbers of the example's arguments in the order of their roles."""
    name, direction = split_direction(class_name)
    return name, "21" if direction == _BACKWARDS else "12"
