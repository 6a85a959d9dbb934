"""What a converter learns from training documents, besides the projection of word vectors."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from svmtk_bridge.conversion.converter import Converter, SentenceCandidates, dependency_labels
from svmtk_bridge.conversion.further_views import FURTHER_VIEWS, checksum
from svmtk_bridge.corpora.classes import label_of, listed_classes
from svmtk_bridge.corpora.document import Document, Sentence
from svmtk_bridge.corpora.tags import tagged_spans
from svmtk_bridge.examples import Learnt
from svmtk_bridge.identity import known_spellings, name_identity
from svmtk_bridge.tasks import Task
from svmtk_bridge.tasks.answers import NUMBERS
from svmtk_bridge.tasks.sentences import TEXT_MENTION
from svmtk_bridge.trees import words

_LONGEST_SYMBOL = 2


def from_annotations(documents: Sequence[Document], task: Task, names: Collection[str]) -> Learnt:
    """The annotations' `names`, their negative class, and how the parser's entities match them."""
    if task.options.classes == NUMBERS:
        return Learnt()
    negative = task.negative(documents) if names else ""
    tag_types = _tag_types(documents) if task.needs_mentions else {}
    return Learnt(negative=negative, names=sorted(names), tag_types=tag_types)


def with_annotations(converter: Converter, documents: Sequence[Document]) -> Converter:
    """A converter that did not know its classes, with what these documents say of them."""
    learnt = from_annotations(documents, converter.task, annotation_names(documents))
    if converter.learnt:
        learnt = replace(
            learnt, entity_tags=converter.learnt.entity_tags, grammar=converter.learnt.grammar
        )
    return replace(converter, learnt=learnt)


def with_parses(converter: Converter, sentences: Sequence[Sentence]) -> Converter:
    """The converter, with what the parser's output was like in training."""
    annotated = (token for each in sentences for token in each.tokens if token.misc)
    has_tags = any(map(words.entity_tag, annotated))
    return replace(
        converter,
        dependency_labels=frozenset(dependency_labels(sentences)),
        learnt=replace(
            converter.learnt or Learnt(),
            entity_tags="present" if has_tags else "absent",
            grammar=converter.task.grammar(),
        ),
    )


def with_views(converter: Converter, sentences: Sequence[SentenceCandidates]) -> Converter:
    """The converter, with the further views of its recipe fitted on these candidates."""
    recipe = converter.recipe
    if not recipe.views:
        return converter
    subjects = converter.subjects(sentences)
    views = {name: FURTHER_VIEWS[name].fit(subjects, converter.vectors) for name in recipe.views}
    return replace(converter, recipe=replace(recipe, view_weights=checksum(views)), views=views)


def with_one_spelling(
    documents: Sequence[Document], task: Task
) -> tuple[Sequence[Document], set[str]]:
    """The documents with one spelling for types such as `Spam` and `spam`, and their types.

    That is the one that an option names, or else the commonest. Symbols such as `CO` and `Co` may
    differ on purpose, so the shortest names stay apart, except for the answer `no`.
    """
    options = task.options
    if options.classes == NUMBERS:
        return documents, set()
    named = {options.positive, options.negative, *options.symmetric, *options.mention_types}
    named.update(name for pair in options.type_pairs for name in pair.split(":"))
    counts = annotation_names(documents)
    kept: dict[str, str] = {}
    for name in sorted(counts, key=lambda name: (name not in named, -counts[name], name)):
        is_symbol = len(name) <= _LONGEST_SYMBOL and name.casefold() != "no"
        kept.setdefault(name if is_symbol else name_identity(name), name)
    corrections = known_spellings(counts, list(kept.values()))
    return _all_corrected(documents, corrections), counts.keys() - corrections.keys()


def respelled(documents: Sequence[Document], known: Sequence[str]) -> Sequence[Document]:
    """The documents with the known spelling of each type, such as `moving` for `Moving`."""
    return _all_corrected(documents, known_spellings(annotation_names(documents), known))


def _all_corrected(
    documents: Sequence[Document], corrections: Mapping[str, str]
) -> Sequence[Document]:
    if not corrections:
        return documents
    return [_corrected(document, corrections) for document in documents]


def _corrected(document: Document, corrections: Mapping[str, str]) -> Document:
    remarks = Counter(document.remarks)

    def correct(name: str) -> str:
        if name in corrections:
            remarks[f"annotations of {name}, read as {corrections[name]}"] += 1
        return corrections.get(name, name)

    def relabelled(sentence: Sentence) -> str:
        return label_of([correct(name) for name in listed_classes(sentence.label)], document.name)

    def retyped(annotations: Iterable[Any]) -> tuple[Any, ...]:
        return tuple(replace(each, type=correct(each.type)) for each in annotations)

    sentences = tuple(
        replace(each, label=relabelled(each), mentions=retyped(each.mentions))
        for each in document.sentences
    )
    return replace(
        document,
        sentences=sentences,
        relations=retyped(document.relations),
        unplaced=retyped(document.unplaced),
        unplaced_mentions=retyped(document.unplaced_mentions),
        remarks=remarks,
    )


def annotation_names(documents: Iterable[Document]) -> Counter[str]:
    """How often each class or type is used."""
    names: Counter[str] = Counter()
    for document in documents:
        names.update(each.type for each in document.relations)
        names.update(each.type for each in (*document.unplaced, *document.unplaced_mentions))
        for sentence in document.sentences:
            names.update(listed_classes(sentence.label))
            names.update(each.type for each in sentence.mentions if each.type != TEXT_MENTION)
    del names[""]
    return names


def _tag_types(documents: Iterable[Document]) -> dict[str, str]:
    """For each of the parser's entity types, the mention type that at least half of them have."""
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for document in documents:
        for sentence in document.sentences:
            type_of_word: dict[int, str] = {}
            for mention in sentence.mentions:
                type_of_word |= dict.fromkeys(range(mention.start, mention.end), mention.type)
            for tag, _, end in tagged_spans(words.entity_tags(sentence.tokens)):
                outcomes[tag][type_of_word.get(end - 1, "")] += 1
    tag_types = {}
    for tag, counts in sorted(outcomes.items()):
        total = counts.total()
        del counts[""]
        for name, count in counts.most_common(1):
            if 2 * count >= total:
                tag_types[tag] = name
    return tag_types
