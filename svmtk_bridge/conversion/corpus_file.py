"""Writing examples to a file as they are made, without holding them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from svmtk_bridge import progress
from svmtk_bridge.conversion.corpus import Conversion
from svmtk_bridge.conversion.processes import CAN_FORK, forked_map
from svmtk_bridge.conversion.summary import Summary, syntax_errors
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples import Dialect, Notes
from svmtk_bridge.files import StrPath
from svmtk_bridge.tasks.answers import SEVERAL
from svmtk_bridge.vectors.table import Tables
from svmtk_bridge.vectors.writing import write_with_table

_PARTS_FOR_A_PROCESS = 3
"""A process is started only for so many batches; with fewer, it would cost more than it saves."""

Written = tuple[bytes, Tables]
"""The lines of a batch of examples in UTF-8, and the word vectors that they refer to."""


def write_converted(
    path: StrPath, conversion: Conversion, dialect: Dialect = "plugin", processes: int = 1
) -> None:
    """Write the examples of a corpus, whole or not at all."""
    converter, parts = conversion.converter, conversion.parts()
    if converter.vectors and dialect != "plugin":
        raise InputError(
            f"SVM-light-TK reads no word vectors; leave out {parameter('dialect', dialect)}"
        )
    if converter.recipe.classes == SEVERAL and dialect != "plugin":
        raise InputError(
            f"SVM-light-TK has one class for a text, and these have several; choose one with "
            f"{parameter('positive')}, or leave out {parameter('dialect', dialect)}"
        )
    if not parts:
        raise InputError(
            f"nothing to write: no sentence of the input has {converter.task.wanted()}"
        )

    def convert_part(number: int) -> tuple[Written, Counter[str]]:
        batch = converter.batch_in_parts(parts[number])
        return as_written(batch.notes, batch.lines(dialect), dialect), syntax_errors(batch.comments)

    processes = min(processes, len(parts) // _PARTS_FOR_A_PROCESS)
    # Forked processes would share the open cache of an encoder's vectors.
    if processes > 1 and CAN_FORK and not converter.vectors:
        batches = forked_map(convert_part, len(parts), processes)
    else:
        batches = map(convert_part, range(len(parts)))
    write_batches(
        path, conversion.notes(), _counted(batches, len(parts), conversion.summary), dialect
    )


def _counted(
    batches: Iterable[tuple[Written, Counter[str]]], total: int, summary: Summary
) -> Iterator[Written]:
    for done, (batch, remarks) in enumerate(batches, 1):
        summary.remarks += remarks
        yield batch
        progress.report("Converting", done, total)


def as_written(notes: Notes, lines: Iterable[str], dialect: Dialect = "plugin") -> Written:
    """The lines of a batch's examples, after those of its sentences."""
    sentences = notes.sentence_lines() if dialect == "plugin" else ()
    return b"\n".join([*map(str.encode, chain(sentences, lines)), b""]), notes.tables


def write_batches(
    path: StrPath, header: Notes, batches: Iterable[Written], dialect: Dialect = "plugin"
) -> None:
    """Write an example file and any vector table. `header` has the converter's notes."""
    with write_with_table(path, has_table=bool(header.tables)) as output:
        output.add_tables(header.tables)
        if dialect == "plugin":
            output.text.writelines(f"{line}\n" for line in header.lines())
        output.text.flush()
        for text, tables in batches:
            output.text.buffer.write(text)
            output.add_tables(tables)
