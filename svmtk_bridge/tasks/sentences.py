"""A class for each text: a sentence, or a row of a table with any number of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any, ClassVar

from svmtk_bridge.corpora.classes import is_list, label_of, listed_classes
from svmtk_bridge.corpora.document import Document, Mention, Row, Sentence, Token, is_bracketed
from svmtk_bridge.errors import InputError, LimitError, parameter
from svmtk_bridge.examples.example import format_number
from svmtk_bridge.quoting import shortened
from svmtk_bridge.tasks.answers import (
    NUMBERS,
    SEVERAL,
    label_members,
    number_in,
    required_number,
    set_name,
)
from svmtk_bridge.tasks.candidates import Candidate, Decision, Found, Gold, Info, Representation
from svmtk_bridge.tasks.styles import Style
from svmtk_bridge.tasks.task import Task
from svmtk_bridge.tasks.text_features import ngram_features, syntax_features
from svmtk_bridge.tasks.views import CHARACTERS, FEATURES, POOLS, TEXT_VECTOR, WORDS, View
from svmtk_bridge.trees import sentence_trees
from svmtk_bridge.trees.parser_labels import are_parses

MAX_TEXT_WORDS = 4000
_QUOTED_LETTERS = 80
TEXT_MENTION = "text"
"""The type of the mentions that mark where each text of a row is."""
_NO_AND_YES = {"0": "1", "-1": "1", "0.0": "1.0", "-1.0": "1.0", "false": "true", "no": "yes"}


class Sentences(Task):
    """A sentence is its only candidate. The sentences of a row are joined into one."""

    styles: ClassVar = {
        "grct": Style("ptk", sentence_trees.grct),
        "lct": Style("ptk", sentence_trees.lct),
        "loct": Style("ptk", sentence_trees.loct),
        "shallow": Style("ptk", sentence_trees.shallow),
        "given": Style("ptk", sentence_trees.given),
    }
    vector_style = "lct"
    views: ClassVar[Sequence[View]] = (
        View(FEATURES, "linear@", 2),
        View(WORDS, "linear@", 2),
        View(CHARACTERS, "linear@", 4),
    )
    vector_views: ClassVar[Sequence[View]] = (
        View(FEATURES, "linear@", 0.5),
        View(POOLS, "rbf@:g=0.5", 0.5),
        View(WORDS, "linear@", 0.5),
        View(CHARACTERS, "linear@"),
        View(TEXT_VECTOR, "linear@"),
    )
    finds = "classes"
    misses_are_examples = True
    measure = "accuracy"
    texts_in_row: ClassVar[int] = 1

    def defaults(self) -> dict[str, object]:
        """A user's own tree gets no further views, since its leaves need not make a text."""
        defaults = super().defaults()
        if self.options.tree == "given":
            defaults["views"] = ()
        return defaults

    def arranged(self, documents: Sequence[Document]) -> Sequence[Document]:
        """A row becomes one sentence, in a document that has the name of its group."""
        joined = []
        for document in documents:
            if document.row and document.row.texts:
                document = _joined(document, document.row, self.texts_in_row)
            if self.options.classes == SEVERAL:
                document = _with_lists(document)
            joined.append(document)
        arranged = []
        for _, run in groupby(joined, lambda document: document.name):
            rows = list(run)
            arranged.append(_merged(rows) if len(rows) > 1 else rows[0])
        return arranged

    def fitted(self, documents: Sequence[Document]) -> dict[str, Any]:
        """If any text has a list of classes, every text may have several."""
        labels = (sentence.label for each in documents for sentence in each.sentences)
        is_default = self.options.classes == "types" and self.options.positive is None
        return {"classes": SEVERAL} if is_default and any(map(is_list, labels)) else {}

    def negative(self, documents: Sequence[Document]) -> str:
        """Of two classes such as 0 and 1, or no and yes, the first needs no option."""
        labels = {sentence.label for each in documents for sentence in each.sentences} - {""}
        is_default = self.options.negative == "none" and self.options.positive is None
        if is_default and self.options.classes not in (SEVERAL, NUMBERS):
            for no in labels:
                yes = _NO_AND_YES.get(no.casefold())
                others = {label.casefold().removeprefix("+") for label in labels - {no}}
                if yes and others <= {yes}:
                    return no
        return self.options.negative

    def check(self, sentence: Sentence, place: str) -> None:
        size = len(sentence.tokens)
        if size > MAX_TEXT_WORDS:
            raise LimitError(
                f"{place}: {size:,} words, and the limit is {MAX_TEXT_WORDS:,}; shorten it"
            )
        if is_bracketed(sentence) and self.options.tree != "given":
            raise InputError(
                f"{place}: is a tree without dependencies; use {parameter('tree', 'given')}, "
                f"or parse its words with {parameter('parser')}"
            )
        if self.options.tree == "given" and not is_bracketed(sentence):
            raise InputError(
                f"{place}: is a parsed text, and {parameter('tree', 'given')} takes bracketed "
                f"trees from a table or a ptb file, without a parser"
            )

    def candidates(self, sentence: Sentence) -> list[Candidate]:
        openings = tuple(shortened(text, _QUOTED_LETTERS) for text in self.texts(sentence))
        return [Candidate((), ids=(), texts=openings)]

    def wanted(self) -> str:
        return "a word"

    def place(self, document: Document, gold: Gold) -> None:
        from svmtk_bridge.corpora.origin import origin_of  # Slow to import.

        skips_words = self.options.classes == NUMBERS and origin_of(document).skip_bad
        for number, sentence in enumerate(document.sentences):
            if not sentence.label:
                gold.unlabelled.add(number)
                continue
            if skips_words and number_in(sentence.label) is None:
                gold.left_out["is no number, so its text is unlabelled"] += 1
                gold.unlabelled.add(number)
                continue
            name = self._answer(sentence.label, f"{document.name}, text {sentence.id}")
            if name:
                gold.classes[number, ()] = name

    def _answer(self, label: str, place: str) -> str:
        """What a label is learnt as; the empty string for the negative class."""
        options = self.options
        if options.classes == NUMBERS:
            return format_number(required_number(label, place) + 0.0)  # That makes -0 plain 0.
        if options.classes == SEVERAL:
            return set_name(set(label_members(label)) - {options.negative})
        names = listed_classes(label)
        if options.positive in (*names, *label_members(label)):
            names = [options.positive]
        if len(names) > 1 and options.positive is None and options.classes != "binary":
            raise InputError(
                f"{place}: has {len(names)} classes, and the training texts had one each; "
                f"keep one, or convert and train again with {parameter('classes', SEVERAL)}"
            )
        annotation = Mention("", names[0], 0, 0)
        name = self.class_name(annotation)
        return "" if self.unwanted(annotation, name) else name

    def class_name(self, annotation: Any) -> str:
        if self.options.classes == "binary":
            return "positive"
        return set_name(listed_classes(super().class_name(annotation)))

    def group(self, sentence: Sentence) -> str:
        return sentence.group

    def hint(self) -> str:
        return "" if self.options.positive else f"name the classes with {parameter('label')}"

    def without_answers(self, sentence: Sentence) -> Sentence:
        """The mentions that stay are the texts of a row."""
        texts = tuple(each for each in sentence.mentions if each.type == TEXT_MENTION)
        return replace(super().without_answers(sentence), mentions=texts)

    def representer(self, sentence: Sentence) -> Callable[[Candidate], Representation]:
        whole = self.whole_tree(sentence)
        tokens = sentence.tokens
        features = {**ngram_features(tokens, self.options.knowledge), **syntax_features(tokens)}
        return lambda candidate: Representation((whole,), (str(self.shape(whole)),), features)

    def found(self, sentence: Sentence, decisions: Iterable[Decision]) -> Iterator[Found]:
        for _, name, score, probability in decisions:
            yield Found(name, (), self.texts(sentence), score, probability=probability)

    @classmethod
    def describe(cls, info: Info, class_name: str) -> dict[str, Any]:
        return {key: info.get(key) for key in ("text", "text1", "text2")} | {"type": class_name}


def _joined(document: Document, row: Row, count: int) -> Document:
    """Join a row's sentences into one, which has a mention for each of its `count` texts."""
    if len(row.texts) != count:
        raise InputError(
            f"{document.name}: this task takes {count} of a row's columns, and "
            f"{parameter('text')} names {len(row.texts)}; sentences have one, and pairs two"
        )
    tokens: list[Token] = []
    for sentence in document.sentences:
        shift = len(tokens)
        for token in sentence.tokens:
            tokens.append(token if token.head is None else replace(token, head=token.head + shift))
    offsets = tuple(offset for sentence in document.sentences for offset in sentence.offsets)
    # Each text but the last ends after the tokens that start within it.
    cuts = [sum(start < end for start, _ in offsets) for _, end in row.texts[:-1]]
    mentions = tuple(
        Mention(f"text{number}", TEXT_MENTION, start, end)
        for number, (start, end) in enumerate(pairwise([0, *cuts, len(tokens)]), 1)
    )
    text = " ".join(" ".join(document.text[start:end] for start, end in row.texts).split())
    whole = Sentence(
        document.name,
        text,
        tuple(tokens),
        mentions,
        offsets=offsets,
        label=row.label,
        group=row.group,
    )
    if count == 1 and tokens and is_bracketed(whole):
        tree = str(sentence_trees.given(whole))
        if not are_parses([tree]):
            # Its leaves make no sentence, and other trees with the same leaves are no copies of it.
            whole = replace(whole, text=tree)
    sentences = (whole,) if tokens else ()
    name = row.group or document.name
    return replace(document, name=name, sentences=sentences, row=replace(row, texts=()))


def _with_lists(document: Document) -> Document:
    """A label such as `anger; joy` becomes a list, so that each class is known by its own name."""
    sentences = tuple(
        replace(each, label=label_of(label_members(each.label), document.name))
        for each in document.sentences
    )
    return replace(document, sentences=sentences)


def _merged(documents: Sequence[Document]) -> Document:
    return replace(
        documents[0],
        text="",
        row=None,
        sentences=tuple(sentence for each in documents for sentence in each.sentences),
        unplaced=tuple(lost for each in documents for lost in each.unplaced),
        remarks=sum((Counter(each.remarks) for each in documents), Counter()),
    )
