"""From unlabelled input to the texts to label next, with a model's suggestions on them."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

import numpy as np

from svmtk_bridge.applications.label import Found, Labelled, Labeller
from svmtk_bridge.applications.label.inputs import input_source
from svmtk_bridge.applications.label.outputs import output_settings
from svmtk_bridge.applications.review.choosing import pick, shortlist_size
from svmtk_bridge.applications.review.doubts import require_top
from svmtk_bridge.applications.review.margins import leads
from svmtk_bridge.applications.review.similarity import Cosines
from svmtk_bridge.conversion import Recipe
from svmtk_bridge.conversion.stored_sentences import text_identities
from svmtk_bridge.corpora import FORMATS, Document, Source, stream_documents
from svmtk_bridge.corpora.excerpts import excerpts
from svmtk_bridge.corpora.formats import TOOLS, WRITERS
from svmtk_bridge.corpora.listing import nothing_in
from svmtk_bridge.corpora.spacy_parser import Parser
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples import Example, Notes, notes_of
from svmtk_bridge.files import StrPath
from svmtk_bridge.identity import text_identity
from svmtk_bridge.models import Model
from svmtk_bridge.tasks.answers import NUMBERS, is_labelled

DEFAULT_TOP = 50
MOST_TEXTS = 2000
_TEXTS_LOOKED_AT = 200


@dataclass(frozen=True, eq=False)
class NextText:
    """A text that is worth labelling: a whole record, or one sentence of running text."""

    name: str
    text: str
    margin: float
    """By how much the best class leads the second, in the text's least certain decision."""
    found: tuple[Found, ...]
    """The model's suggestions."""
    document: Document = field(repr=False)
    """The text, with the suggestions as its annotations."""
    example: Example = field(repr=False)
    """That of the least certain decision."""


def choose_next(
    labeller: Labeller,
    examples: Iterable[Example],
    inputs: Sequence[StrPath],
    top: int = DEFAULT_TOP,
    *,
    format: str | None = None,
    parser: Parser | None = None,
    parses: Sequence[StrPath] = (),
    text: str | Sequence[str] = (),
    sentence_per_line: bool = False,
    encoding: str = "utf-8",
    skip_bad: bool = False,
) -> list[NextText]:
    """Choose texts that the model is unsure of and that are unlike each other, the best first.

    Parameters
    ----------
    labeller : a `Labeller` of the model that was trained on the examples.
    examples : what is labelled already. None of their texts is chosen.
    inputs : files or folders of texts, which are read as `label_files` reads them.
    top : how many texts to choose.
    format, parser, parses, text, sentence_per_line, encoding, skip_bad : as for `label_files`.
    """
    require_few_enough(top)
    require_classes(labeller.recipe)
    source = input_source(
        labeller,
        inputs,
        format,
        parser,
        parses,
        encoding=encoding,
        skip_bad=skip_bad,
        sentence_per_line=sentence_per_line,
        text=text,
    )
    left_out: Counter[str] = Counter()
    judged = _new_texts(_texts(labeller, source), _labelled_texts(examples), left_out, labeller)
    shortlist = heapq.nsmallest(shortlist_size(top), judged, key=lambda each: each.margin)

    reasons = "; ".join(f"{count:,} {reason}" for reason, count in left_out.most_common())
    if not shortlist and not reasons:
        raise nothing_in(source.inputs)
    if not shortlist:
        raise InputError(f"{source.inputs[0]}: has no text to label next ({reasons})")
    if reasons:
        labeller.warn(f"texts left out: {reasons}")
    cosines = Cosines(labeller.model.kernel.prepare([each.example for each in shortlist]))
    margins = np.array([each.margin for each in shortlist])
    return [shortlist[position] for position in pick(margins, cosines.square(), top)]


def write_next(labeller: Labeller, texts: Sequence[NextText], output: StrPath, to: str) -> None:
    """Write a file for an annotation tool to import, whole or not at all.

    Parameters
    ----------
    labeller : the one that chose the texts.
    texts : from `choose_next`.
    output : the file to write.
    to : "doccano", "label-studio" or "prodigy".
    """
    if to not in TOOLS:
        raise InputError(f"unknown tool {to!r}; choose from {', '.join(TOOLS)}")
    (writer,) = (each for each in WRITERS if each.name == to)
    writer.write(output_settings(labeller, Path(output), to), (each.document for each in texts))


def require_few_enough(top: int) -> None:
    require_top(top)
    if top > MOST_TEXTS:
        raise InputError(f"{parameter('top')} is {top:,}, and the limit is {MOST_TEXTS:,}")


def require_classes(recipe: Recipe) -> None:
    if recipe.classes == NUMBERS:
        raise InputError(
            "a model of numbers does not say how sure it is, so it cannot choose what to label "
            "next; label texts at random"
        )


def tool_of(notes: Notes) -> str:
    """The annotation tool that some examples came from."""
    if notes.reading is None or notes.reading.format not in TOOLS:
        raise InputError(f"name the annotation tool, with {parameter('to')} {'|'.join(TOOLS)}")
    return notes.reading.format


def _labelled_texts(examples: Iterable[Example]) -> set[str]:
    """The identities of the labelled sentences, and of their documents as wholes."""
    files = defaultdict(list)
    for example in examples:
        files[id(example.notes)].append(example)
    identities: set[str] = set()
    for members in files.values():
        unlabelled = {example.sentence_id for example in members if not is_labelled(example)}
        stored = notes_of(members).sentences
        for sentence, whole in text_identities(stored[key] for key in stored.keys() - unlabelled):
            identities |= {text_identity(sentence.text), whole}
    return identities


def _texts(labeller: Labeller, source: Source) -> Iterator[tuple[Document, list[Labelled]]]:
    """The input with the model's findings. Mentions are the input's own if it has any."""
    documents = stream_documents(source, labeller.mention_role)
    opening = list(islice(documents, _TEXTS_LOOKED_AT))
    has_mentions = any(sentence.mentions for each in opening for sentence in each.sentences)
    given = has_mentions and source.format in FORMATS and not FORMATS[source.format].has_events
    return labeller.label_documents(chain(opening, documents), given=given)


def _new_texts(
    documents: Iterable[tuple[Document, list[Labelled]]],
    labelled: set[str],
    left_out: Counter[str],
    labeller: Labeller,
) -> Iterator[NextText]:
    """Those with something new to decide. The others are counted in `left_out`."""
    seen = set()
    for whole, sentences in documents:
        if not sentences:
            continue
        is_whole_labelled = _identity(sentences) in labelled
        parts = [(whole, sentences)]
        if whole.row is None:
            parts = list(zip(excerpts(whole), ([each] for each in sentences), strict=True))
        for document, members in parts:
            new = [each for each in members if _identity([each]) not in labelled]
            if is_whole_labelled or not new:
                left_out["labelled already"] += 1
            elif _identity(members) in seen:
                left_out["repeated in the input"] += 1
            elif not any(each.values for each in new):
                left_out[f"without {labeller.converter.task.wanted()}"] += 1
            else:
                seen.add(_identity(members))
                yield _judged(document, members, new, labeller.model)


def _identity(sentences: Sequence[Labelled]) -> str:
    return text_identity("".join(each.sentence.text for each in sentences))


def _judged(
    document: Document, sentences: Sequence[Labelled], new: Sequence[Labelled], model: Model
) -> NextText:
    """A text is as uncertain as the least certain decision in its `new` sentences."""
    examples = [example for each in new for example in each.examples]
    values = np.array([row for each in new for row in each.values])
    margins = leads(values, model.classes, model.threshold)
    return NextText(
        name=document.name,
        text=" ".join(each.sentence.text for each in sentences),
        margin=float(margins.min()),
        found=tuple(found for each in sentences for found in each.found),
        document=document,
        example=examples[int(margins.argmin())],
    )
