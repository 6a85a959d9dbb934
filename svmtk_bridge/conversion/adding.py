"""New annotations beside earlier examples, whatever format those were read from.

An example file stores its parsed sentences, so the converter can be fitted again on all texts. With
the earlier one, words that only the new texts have would get no weight.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from svmtk_bridge.cluster import Cluster
from svmtk_bridge.conversion import learning
from svmtk_bridge.conversion.converter import (
    Converter,
    SentenceCandidates,
    dependency_labels,
    qid_of,
)
from svmtk_bridge.conversion.corpus import Conversion
from svmtk_bridge.conversion.stored_sentences import restore, text_identities
from svmtk_bridge.conversion.word_vectors import fit_vectors
from svmtk_bridge.corpora.document import Document, Mention, Sentence
from svmtk_bridge.corpora.listing import distinct
from svmtk_bridge.corpora.origin import origin_of
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Example, ExampleFile, Learnt, StoredSentence
from svmtk_bridge.examples.example import QUOTES
from svmtk_bridge.files import StrPath
from svmtk_bridge.identity import text_identity
from svmtk_bridge.tasks import Candidate
from svmtk_bridge.tasks.answers import classes_in, is_labelled
from svmtk_bridge.trees.word_classes import WordClasses


def add_examples(
    earlier: ExampleFile,
    documents: Iterable[Document],
    word_classes: WordClasses | None = None,
    *,
    vectors: StrPath | None = None,
) -> ExampleFile:
    """Join earlier examples and those of more documents, under a converter fitted on all.

    Parameters
    ----------
    earlier : from `convert` or `read_examples`.
    documents : from `read_corpus` or `make_documents`. A text that `earlier` has too replaces it.
    word_classes, vectors : as for `convert` with `like`.
    """
    converter = Converter.of(earlier.notes, "earlier", word_classes, vectors)
    return add_documents(earlier, converter, list(documents)).examples()


def add_documents(
    earlier: ExampleFile,
    converter: Converter,
    documents: Sequence[Document],
    cluster: Cluster | None = None,
) -> Conversion:
    """The earlier examples, and then those of the documents. `converter` made the earlier ones.

    A text that is in both keeps only its new annotations. The summary counts the documents alone.
    """
    documents = _directed_as_before(_tagged_as_before(documents, converter), converter)
    new = Conversion.like(converter, documents, cluster=cluster)
    if not (new.sentences or new.passed):
        raise InputError("nothing to add: the input has no annotated text")
    replaced = _replaced(earlier, new)
    kept = {key: each for key, each in earlier.notes.sentences.items() if key not in replaced}
    sentences = list(_restored(earlier, converter, replaced))
    with_examples = {(each.document, each.sentence.id) for each in sentences}
    passed = [each for key, each in kept.items() if key not in with_examples]
    gone = {name for name, _ in replaced} - {name for name, _ in kept}
    misses = [miss for miss in earlier.notes.misses if miss.document not in gone]

    new = _renamed(new, kept)
    summary = new.summary
    summary.new_classes = ()
    summary.remarks["earlier examples, kept"] = sum(len(each.candidates) for each in sentences)
    summary.remarks["earlier texts that the input has too, replaced by it"] = len(replaced)
    summary.remarks = +summary.remarks
    sentences += new.sentences
    fitted = replace(new.converter, reading=converter.reading)
    learnt = learning.from_annotations(
        documents, converter.task, learning.annotation_names(documents)
    )
    fitted = _refitted(fitted, sentences, learnt, cluster)
    return Conversion(fitted, sentences, misses + new.misses, summary, [*passed, *new.passed])


def _tagged_as_before(documents: Sequence[Document], converter: Converter) -> Sequence[Document]:
    """A recipe that took its spans from CoNLL-U expects a tag on each of their words."""
    if not (converter.recipe.target and converter.task.is_joint):
        return documents
    return [
        document
        if origin_of(document).reading.format == "conllu"
        else replace(document, sentences=tuple(map(_with_tags, document.sentences)))
        for document in documents
    ]


def _with_tags(sentence: Sentence) -> Sentence:
    """Of spans that overlap, the longest is kept."""
    tags: dict[int, Mention] = {}
    for span in sorted(sentence.mentions, key=lambda each: each.start - each.end):
        words = range(span.start, span.end)
        if tags.keys().isdisjoint(words):
            for index in words:
                tag = f"{'B' if index == span.start else 'I'}-{span.type}"
                tags[index] = replace(span, type=tag, start=index, end=index + 1)
    return replace(sentence, mentions=tuple(tags[index] for index in sorted(tags)))


def _directed_as_before(documents: Sequence[Document], converter: Converter) -> Sequence[Document]:
    """In doccano and Prodigy every relation has a direction, even one that has none elsewhere."""
    if converter.learnt is None or converter.recipe.ordered:
        return documents
    without_direction = set(converter.learnt.classes)
    marked = []
    for document in documents:
        relations = tuple(
            replace(relation, symmetric=True) if relation.type in without_direction else relation
            for relation in document.relations
        )
        marked.append(replace(document, relations=relations))
    return marked


def _replaced(earlier: ExampleFile, new: Conversion) -> set[tuple[str, str]]:
    """The earlier sentences that are annotated anew, by themselves or with their whole document."""
    annotated = [
        StoredSentence(each.document, each.sentence.id, each.sentence.text)
        for each in new.sentences
        if each.candidates[0].class_name
    ]
    identities = set()
    for stored, whole in text_identities([*annotated, *new.passed]):
        identities |= {text_identity(stored.text), whole}
    return {
        (stored.document, stored.id)
        for stored, whole in text_identities(earlier.notes.sentences.values())
        if whole in identities or text_identity(stored.text) in identities
    }


def _restored(
    earlier: ExampleFile, converter: Converter, replaced: set[tuple[str, str]]
) -> Iterator[SentenceCandidates]:
    by_sentence: dict[tuple[str, str], list[Example]] = defaultdict(list)
    for example in earlier:
        by_sentence[example.sentence_id].append(example)
    for key, examples in by_sentence.items():
        stored = earlier.notes.sentences.get(key)
        if stored is None:
            raise _cannot_restore(examples[0], "its sentence is not in the file")
        sentence = _sentence(stored, converter)
        candidates = _candidates(examples, sentence, converter)
        if key not in replaced:
            group = _group(examples[0].qid, stored.document)
            yield SentenceCandidates(stored.document, sentence, candidates, group)


def _sentence(stored: StoredSentence, converter: Converter) -> Sentence:
    if converter.task.reads_structures:
        return Sentence(stored.id, stored.text, (), structure=str(converter.recipe.tree))
    return replace(restore(stored), vector_ids=())


def _candidates(
    examples: Sequence[Example], sentence: Sentence, converter: Converter
) -> list[Candidate]:
    """The candidate of each example, with the class that the example has."""
    unclaimed = {each.ids: each for each in converter.task.candidates(sentence)}
    candidates = []
    for example in examples:
        info = example.info
        candidate = unclaimed.pop(tuple(info.get(key, "") for key in converter.task.ids), None)
        if candidate is None:
            raise _cannot_restore(example, "another text has the same name, as happens with cat")
        if example.cost is not None or (example.target and "class" not in info):
            raise _cannot_restore(example, "the line was edited")
        texts = tuple(info[key] for key in QUOTES if key in info)
        name = info["class"] if is_labelled(example) else ""
        candidates.append(replace(candidate, texts=texts, class_name=name))
    return candidates


def _cannot_restore(example: Example, reason: str) -> InputError:
    return InputError(
        f"{example.place or 'an example'}: this example cannot be made again, since {reason}; "
        f"add to a file as convert wrote it"
    )


def _group(qid: int | None, document: str) -> str:
    """A ranked row's document has the name of its group."""
    if qid is None:
        return ""
    return document if qid_of(document) == qid else str(qid)


def _renamed(new: Conversion, kept: Mapping[tuple[str, str], StoredSentence]) -> Conversion:
    """Tools number each export from 1. A group keeps its name, and its rows get other ids."""
    taken = Counter({name for name, _ in kept})
    ungrouped = [each.document for each in new.sentences if not each.group]
    ungrouped += [each.document for each in new.passed]
    names = {name: distinct(name, taken) for name in dict.fromkeys(ungrouped)}
    row_ids = Counter({sentence_id for _, sentence_id in kept})
    sentences = []
    for each in new.sentences:
        if each.group:
            sentence = replace(each.sentence, id=distinct(each.sentence.id, row_ids))
            sentences.append(each._replace(sentence=sentence))
        else:
            sentences.append(each._replace(document=names[each.document]))
    passed = [replace(each, document=names[each.document]) for each in new.passed]
    misses = [
        replace(each, document=names.get(each.document, each.document)) for each in new.misses
    ]
    return replace(new, sentences=sentences, passed=passed, misses=misses)


def _refitted(
    converter: Converter,
    sentences: Sequence[SentenceCandidates],
    new: Learnt,
    cluster: Cluster | None,
) -> Converter:
    """The converter with the classes, the projection and the weights of all these sentences."""
    old = converter.learnt or new
    answers = {candidate.class_name for each in sentences for candidate in each.candidates}
    named = {name for answer in answers for name in classes_in(answer, converter.recipe.classes)}
    named -= {"", converter.task.options.negative}
    learnt = replace(
        old,
        classes=[*old.classes, *sorted(named - set(old.classes))],
        names=sorted({*old.names, *new.names}),
        tag_types={**new.tag_types, **old.tag_types},
    )
    parses = [each.sentence for each in sentences]
    labels = frozenset(dependency_labels(parses))
    converter = replace(converter, learnt=learnt, dependency_labels=labels)
    if converter.vectors:
        recipe = replace(converter.recipe, projection=None)
        vectors = fit_vectors(recipe, parses, converter.vectors.source, cluster)
        converter = replace(converter, recipe=vectors.describe(recipe), vectors=vectors)
    return learning.with_views(converter, sentences)
