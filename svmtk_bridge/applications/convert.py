"""From the files of a corpus to its conversion: for training, or like an earlier one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from svmtk_bridge.cluster import Cluster
from svmtk_bridge.conversion import Conversion, Converter, Recipe, WordClasses
from svmtk_bridge.conversion.adding import add_documents
from svmtk_bridge.conversion.recipe import require_choices
from svmtk_bridge.corpora import Document, Source
from svmtk_bridge.corpora.corpus import documents_of, read_annotations
from svmtk_bridge.corpora.formats import TOOLS
from svmtk_bridge.corpora.inputs import usual_options
from svmtk_bridge.corpora.remote_parser import parsing_on
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples import Notes, read_examples, stream_examples
from svmtk_bridge.files import StrPath
from svmtk_bridge.models.formats import read_model
from svmtk_bridge.models.formats.native import is_model
from svmtk_bridge.structures import is_structure_parser
from svmtk_bridge.tasks.answers import SEVERAL, doubt_about_classes


def training_conversion(
    source: Source,
    choices: Mapping[str, Any],
    word_classes: WordClasses | None,
    cluster: Cluster | None = None,
) -> Conversion:
    """Fit a converter on a corpus. `choices` are the options of the recipe that the user gave."""
    has_several = choices.get("classes") == SEVERAL
    source = replace(source, target=choices.get("target"), has_several_classes=has_several)
    standoffs = read_annotations(source)
    values = {**usual_options(source, standoffs), **choices}
    if word_classes:
        values["word_classes"] = word_classes.checksum
    labels = [each.row.label for each in standoffs if each.row and each.row.label]
    doubt = doubt_about_classes(labels, choices.get("classes"))
    if doubt and "positive" not in choices:
        raise InputError(doubt)
    recipe = Recipe.for_format(source.format, **values)
    documents = documents_of(standoffs, parsing_on(cluster, source), recipe.rules.mention_role)
    return Conversion.fit(documents, recipe, word_classes, cluster=cluster)


def conversion_like(
    like: StrPath,
    source: Source,
    choices: Mapping[str, Any],
    word_classes: WordClasses | None,
    cluster: Cluster | None = None,
) -> Conversion:
    """Use the converter of a model or an example file. An empty format means the same as there."""
    converter = _stored_converter(_notes_in(like), like, choices, word_classes)
    source = replace(source, target=converter.recipe.target)
    documents = _read_like(like, converter, source, cluster)
    return Conversion.like(converter, documents, cluster=cluster)


def conversion_added(
    path: StrPath,
    source: Source,
    choices: Mapping[str, Any],
    word_classes: WordClasses | None,
    cluster: Cluster | None = None,
) -> Conversion:
    """The examples of a file, and after them those of a corpus in any format."""
    earlier = read_examples(path)
    converter = _stored_converter(earlier.notes, path, choices, word_classes)
    if (source.format or converter.reading.format) == "conllu":
        source = replace(source, target=converter.recipe.target)
    if source.format in TOOLS and source.group is None:  # They pass a table's columns through.
        source = replace(source, group=converter.reading.group)
    return add_documents(earlier, converter, _read_like(path, converter, source, cluster), cluster)


def _stored_converter(
    notes: Notes, path: StrPath, choices: Mapping[str, Any], word_classes: WordClasses | None
) -> Converter:
    choices = dict(choices)
    converter = Converter.of(notes, str(path), word_classes, choices.pop("vectors", None))
    if "blind" in choices and choices.pop("blind") != bool(converter.recipe.blind):
        raise InputError(
            f"{path}: was made {'with' if converter.recipe.blind else 'without'} "
            f"{parameter('blind')}, and {parameter('like')} takes the whole recipe; leave it out"
        )
    require_choices(converter.recipe, choices, str(path))
    return converter


def _read_like(
    like: StrPath, converter: Converter, source: Source, cluster: Cluster | None
) -> list[Document]:
    format = source.format or converter.reading.format
    if not format:
        raise InputError(
            f"{like}: does not say how its corpus was read; give {parameter('format')}, and any "
            f"{parameter('parser')} and columns, as for the training data"
        )
    source = converter.reading.completing(replace(source, format=format))
    source = replace(source, has_several_classes=converter.recipe.classes == SEVERAL)
    standoffs = read_annotations(source)
    return documents_of(standoffs, parsing_on(cluster, source), converter.task.mention_role)


def _notes_in(path: StrPath) -> Notes:
    """Those of a model, or of an example file."""
    if is_model(path):
        return read_model(path).notes
    notes = Notes()
    for _ in stream_examples(path, notes, keep_sentences=True):
        has_views = notes.views or "views" not in (notes.recipe or {})
        has_labels = notes.labels or (notes.reading and is_structure_parser(notes.reading.parser))
        if notes.recipe and notes.reading and notes.learnt and has_labels and has_views:
            break
    return notes
