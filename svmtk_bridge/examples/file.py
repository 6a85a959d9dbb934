"""Reading and writing whole example files."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import overload

from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples import kelp
from svmtk_bridge.examples.example import Example
from svmtk_bridge.examples.formats import format_of, refuse_other_kinds
from svmtk_bridge.examples.kelp import Choice
from svmtk_bridge.examples.lines import Dialect, format_line
from svmtk_bridge.examples.notes import Notes
from svmtk_bridge.examples.references import by_notes, own_table, tables_of
from svmtk_bridge.files import StrPath, read_lines, require_not_output
from svmtk_bridge.vectors.table import tables_of_file
from svmtk_bridge.vectors.writing import write_with_table

FOREST = ("|BT", "|ET|")
"""Around the trees of a line, where SVM-light and SVM-light-TK take a CR as part of the line."""


@dataclass(frozen=True, repr=False)
class ExampleFile(Sequence[Example]):
    """A sequence of examples, with the recipe, sentences and misses that go with them.

    Parameters
    ----------
    examples : any selection of examples.
    notes : by default, those that the examples bring.
    """

    examples: Sequence[Example]
    notes: Notes = field(default_factory=Notes)

    def __post_init__(self) -> None:
        if self.notes == Notes() and not self.notes.tables:
            object.__setattr__(self, "notes", notes_of(self.examples))
        if any(example.notes is not self.notes for example in self.examples):
            tables = tuple(dict.fromkeys(self.notes.tables + tables_of(self.examples)))
            notes = replace(self.notes, size=len(self.examples), tables=tables)
            object.__setattr__(self, "notes", notes)
            object.__setattr__(self, "examples", [replace(e, notes=notes) for e in self.examples])

    def __len__(self) -> int:
        return len(self.examples)

    def __iter__(self) -> Iterator[Example]:
        return iter(self.examples)

    @overload
    def __getitem__(self, index: int) -> Example: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Example]: ...
    def __getitem__(self, index: int | slice) -> Example | Sequence[Example]:
        return self.examples[index]

    def __repr__(self) -> str:
        return f"<ExampleFile of {len(self):,} examples>"


def notes_of(examples: Iterable[object]) -> Notes:
    """The notes of a file, or of any selection of examples from one file or several.

    Misses belong to a whole file, so they are kept only where all its examples are there.
    """
    if isinstance(examples, ExampleFile):
        return examples.notes
    parts = by_notes(each for each in examples if isinstance(each, Example))
    joined = Notes(tables=tables_of(members[0] for _, members in parts))
    for notes, members in parts:
        is_whole = len(members) >= notes.size
        if is_whole and len(parts) == 1:
            return notes
        joined.add_converter(notes, members[0].place or "an example")
        keys: Iterable[tuple[str, str]] = notes.sentences
        if notes.sentences and not is_whole:
            keys = (example.sentence_id for example in members)
        joined.sentences.update((k, notes.sentences[k]) for k in keys if k in notes.sentences)
        joined.misses += notes.misses if is_whole else ()
    return joined


def stream_examples(
    path: StrPath,
    notes: Notes,
    encoding: str = "utf-8",
    *,
    keep_sentences: bool = False,
    choice: Choice | None = None,
) -> Iterator[Example]:
    """The examples one by one. `notes` fills as the file goes by, and is whole only at its end."""
    empty, read, choice = True, None, choice or Choice()
    if choice.word_space is not None:
        notes.tables = (kelp.word_space(choice.word_space),)
    notes.tables = notes.tables or tables_of_file(path)
    name = str(path)
    for number, line in read_lines(path, encoding, unbroken=FOREST):
        place = f"{name}:{number}"
        if empty:
            refuse_other_kinds(line, place)
        if read is None and line.strip():
            read = format_of(path, line).reader(notes, choice, keep_sentences)
        if read and (example := read(line, place)):
            empty = False
            yield example
    if empty:
        raise InputError(f"{path}: the file holds no examples")
    source = (notes.recipe or {}).get("vectors")
    if isinstance(source, str):
        # These examples' model can label no text without the user's word vectors.
        require_not_output(source)
    if choice.word_space is not None and notes.recipe is not None:
        raise InputError(
            f"{path}: a word space is for KeLP's trees; convert wrote these, so give "
            f"{parameter('vectors')} to convert"
        )


def read_examples(
    path: StrPath,
    encoding: str = "utf-8",
    *,
    representations: Sequence[str] | str = (),
    several_labels: bool = False,
    word_space: StrPath | None = None,
) -> ExampleFile:
    """Read an example file of either dialect, or KeLP's.

    Parameters
    ----------
    path : the file. Any vector table beside it is found.
    encoding : that of the file.
    representations : of KeLP's file, the trees and vectors to take.
    several_labels : take an example of KeLP's that has several as unlabelled, and list them in
        `info["labels"]`.
    word_space : KeLP's file of word vectors.
    """
    names = [representations] if isinstance(representations, str) else representations
    choice = Choice(names, several_labels=several_labels, word_space=word_space)
    return read_chosen(path, encoding, choice)


def read_chosen(path: StrPath, encoding: str, choice: Choice) -> ExampleFile:
    notes = Notes()
    examples = stream_examples(path, notes, encoding, keep_sentences=True, choice=choice)
    return ExampleFile(list(examples), notes)


def write_examples(path: StrPath, examples: Iterable[Example], dialect: Dialect = "plugin") -> None:
    """Write examples, and in the plugin dialect their notes and table, whole or not at all.

    Parameters
    ----------
    path : the file to write.
    examples : any selection of examples.
    dialect : "plugin" for stock SVM-light, or "tk" for SVM-light-TK.
    """
    examples = examples if isinstance(examples, Sequence) else list(examples)
    notes = notes_of(examples)
    tables = own_table(examples, notes)
    with write_with_table(path, has_table=bool(tables)) as output:
        output.add_tables(tables)
        stream = output.text
        if dialect == "plugin" and (isinstance(examples, ExampleFile) or notes != Notes()):
            stream.writelines(f"{line}\n" for line in notes.lines())
        stream.writelines(f"{format_line(example, dialect)}\n" for example in examples)
