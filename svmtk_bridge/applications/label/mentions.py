"""The mentions that relations are sought between, in the entity types of the model."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count

from svmtk_bridge.conversion import Converter
from svmtk_bridge.conversion.hashing import names_by_index
from svmtk_bridge.corpora import Mention, Sentence
from svmtk_bridge.corpora.document import ENTITY_KEY
from svmtk_bridge.corpora.tags import tagged_spans
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.models import Model
from svmtk_bridge.tasks.relation_features import mention_types_feature
from svmtk_bridge.trees import words

_NAME = "NAM"
_ENOUGH_MENTIONS = 50
"""Among fewer, it is no sign of a mistake that a type does not occur."""


class Mentions:
    """Gives each sentence of one run its mentions, and counts those that the model cannot use."""

    def __init__(
        self, model: Model, converter: Converter, types: Mapping[str, str], key: str
    ) -> None:
        self._known = entity_types(model)
        for tag, name in types.items():
            if self._known and name not in self._known:
                raise InputError(
                    f"{parameter('types')} {tag}={name}: the model has no entity type {name!r}; "
                    f"its types are {_listed(self._known)}"
                )
        self._types, self._key = types, key
        self._tag_types = types
        if converter.learnt and key == ENTITY_KEY and not types:
            learnt = converter.learnt.tag_types
            self._tag_types = {tag: name for tag, name in learnt.items() if name in self._known}
        # Taggers find names, and a model of ACE has learnt that mention type.
        has_kinds = converter.recipe.mention_types or _learnt_mention_types(model)
        self.mention_type = _NAME if has_kinds else ""
        self._document: str | None = None
        self._numbers = count(1)
        self.seen: Counter[str] = Counter()
        """The input's entities by their own types."""
        self._unknown: Counter[str] = Counter()
        self._given = False

    def of(self, document: str, sentence: Sentence, given: bool) -> tuple[Mention, ...]:
        """The sentence's own mentions if they are `given`, and otherwise its tagged entities."""
        if document != self._document:
            self._document, self._numbers = document, count(1)
        self._given = given
        return tuple(self._own(sentence) if given else self._tagged(sentence))

    def of_tagger(self, classes: Iterable[str]) -> Iterator[str]:
        """The warnings about a tagger's types, which are known before any text."""
        names = {name for each in classes for name, _, _ in tagged_spans([each])}
        unknown = {each for each in names if self._types.get(each, each) not in self._known}
        types = parameter("types")
        if self._known and unknown == names:
            raise InputError(self._misfit("the tagger's", names))
        unused = self._types.keys() - names
        if unused:
            yield f"{types} names {_listed(unused)}, which the tagger does not find"
        if self._known and unknown:
            yield f"the model has not seen these types (see {types}): {_listed(unknown)}"

    def _own(self, sentence: Sentence) -> Iterator[Mention]:
        for mention in sentence.mentions:
            self.seen[mention.type] += 1
            name = self._types.get(mention.type, mention.type)
            if self._known and name not in self._known:
                self._unknown[name] += 1
            yield replace(mention, type=name)

    def _tagged(self, sentence: Sentence) -> Iterator[Mention]:
        for tag, start, end in tagged_spans(words.entity_tags(sentence.tokens, self._key)):
            self.seen[tag] += 1
            name = self._tag_types.get(tag, tag)
            if self._known and name not in self._known:
                self._unknown[tag] += 1
            else:
                yield Mention(f"T{next(self._numbers)}", name, start, end, "", self.mention_type)

    def finish(self) -> Iterator[str]:
        """The warnings. It is an error if nothing leads from the input's types to the model's."""
        types = parameter("types")
        if not self.seen:
            if self._document is not None:
                yield (
                    f"found no entity mention; give mentions with {parameter('format')}, or tags "
                    f"such as {self._key}=B-PERSON in the MISC column (see {parameter('entities')})"
                )
            return
        is_enough = self.seen.total() >= _ENOUGH_MENTIONS
        has_mapping = self._types if self._given else self._tag_types
        if self._unknown.total() == self.seen.total() and (is_enough or not has_mapping):
            problem = self._misfit("the input's", self.seen)
            raise InputError(problem if self._given else f"{problem}, or {_remedy()}")
        unused = self._types.keys() - self.seen
        if unused and is_enough:
            yield f"{types} names {_listed(unused)}, which no mention of the input has"
        counts = ", ".join(f"{name} {number:,}" for name, number in self._unknown.most_common())
        if counts and self._given:
            yield f"the model has not seen these types (see {types}): {counts}"
        elif counts:
            yield f"left out entities of other types (see {types}): {counts}"
        unreached = self._known - {*self._tag_types.values(), *self.seen, ""}
        if unreached and not (self._given or self._types):
            yield f"no entity tag stands for the model's types {_listed(unreached)}; {_remedy()}"

    def _misfit(self, whose: str, names: Iterable[str]) -> str:
        return (
            f"{whose} entity types ({_listed(names)}) are not the model's "
            f"({_listed(self._known)}); map them with {parameter('types')} FROM=TO,FROM=TO"
        )


def _remedy() -> str:
    return (
        f"find them with a {parameter('tagger')}, trained on the same corpus with "
        f"{parameter('task', 'spans')}"
    )


def entity_types(model: Model) -> set[str]:
    """The entity types of the arguments that a model of relations has learnt from."""
    infos = (example.info for example in model.support)
    return {info[key] for info in infos for key in ("type1", "type2") if key in info}


def _learnt_mention_types(model: Model) -> bool:
    """Whether some support vector has mention types, and so lacks the feature for having none."""
    (index,) = names_by_index({mention_types_feature("", ""): 1})
    vectors = (vector for example in model.support for vector in example.vectors[:1])
    return any(f" {index}:" not in f" {vector}" for vector in vectors)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(names))
