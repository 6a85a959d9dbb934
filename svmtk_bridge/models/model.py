"""A trained model, whichever solver or program made it, and its decisions."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from numbers import Real
from threading import Event
from typing import Any, Protocol, Self

import numpy as np

from svmtk_bridge import progress
from svmtk_bridge.arrays import Floats
from svmtk_bridge.batching import batches
from svmtk_bridge.conversion import require_fit
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.examples import Example
from svmtk_bridge.examples.example import file_of
from svmtk_bridge.examples.kelp import note_other_representations
from svmtk_bridge.examples.references import by_notes
from svmtk_bridge.files import StrPath
from svmtk_bridge.kernels import Columns, Prepared, as_example
from svmtk_bridge.kernels.items import Item, is_one_item
from svmtk_bridge.kernels.sums import Sums
from svmtk_bridge.models.classes import NEGATIVE, sentence_numbers
from svmtk_bridge.models.contents import Contents
from svmtk_bridge.models.formats import native, read_model
from svmtk_bridge.models.formats.layout import first_vector_only
from svmtk_bridge.tasks import Task, task_of
from svmtk_bridge.tasks.answers import set_name

Items = Iterable[Item]
Chunk = tuple[list[Example], Floats]

_CHUNK_EXAMPLES = 512


@dataclass(eq=False)
class Prediction:
    """What a model makes of one example."""

    example: Example
    class_name: str
    values: Floats
    """The decision value of each positive class."""
    score: float
    """The value of the predicted class, or for the negative class the highest."""
    threshold: float = 0
    probabilities: Mapping[str, float] | None = None
    """Of each class, if the model is calibrated."""
    members: Mapping[str, float] = field(default_factory=dict)
    """If the text has several classes, the value of each. `class_name` then lists them."""

    @property
    def probability(self) -> float | None:
        """Of the predicted class; of several, the lowest; of none of several, that none holds."""
        if not self.probabilities:
            return None
        if self.members:
            return min(self.probabilities[name] for name in self.members)
        if self.class_name in self.probabilities:
            return self.probabilities[self.class_name]
        return math.prod(1 - each for each in self.probabilities.values())

    def classes(self) -> list[tuple[str, float, float | None]]:
        """Each predicted class, with its value and its probability."""
        if not self.members:
            return [(self.class_name, self.score, self.probability)]
        chances = self.probabilities or {}
        return [(name, value, chances.get(name)) for name, value in self.members.items()]


class Model(Contents):
    """One SVM for each of `classes.positive`, over one set of support vectors."""

    def __repr__(self) -> str:
        return (
            f"<Model {self.kernel.spec} for {', '.join(self.classes.positive)}, "
            f"with {len(self.support):,} support vectors>"
        )

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @classmethod
    def load(
        cls,
        path: StrPath,
        *,
        threads: int | None = None,
        encoding: str = "utf-8",
        rer: bool = False,
    ) -> Self:
        """Read a model of `save`, SVM-light, SVM-light-TK or `svmtk-learn`.

        Parameters
        ----------
        path : the model's file.
        threads : for its kernel work; by default all cores.
        encoding : that of a model of the last three programs.
        rer : whether SVM-light-TK's variant 1.5-rer wrote it.
        """
        return cls(**vars(read_model(path, threads, encoding, rer=rer)))

    def save(self, path: StrPath) -> None:
        """Write the model as one file at `path`, whole or not at all."""
        native.write(path, self)

    def with_threshold(self, threshold: float | None) -> Self:
        """The same model with another `threshold`. None keeps its own."""
        if threshold is None:
            return self
        if not isinstance(threshold, Real) or not math.isfinite(threshold):
            raise InputError(f"{parameter('threshold')} is {threshold!r}; give a finite number")
        if not self.classes.has_threshold:
            raise InputError(
                f"{parameter('threshold')} decides when the negative class wins, and in this model "
                f"the highest value always does; leave it out"
            )
        return replace(self, threshold=float(threshold))

    @cached_property
    def task(self) -> type[Task]:
        return task_of(replace(next(iter(self.support), Example()), notes=self.notes))

    @cached_property
    def prepared(self) -> Prepared:
        """The support vectors, as the kernel has read them."""
        return self.kernel.prepare(self.support)

    @cached_property
    def columns(self) -> Columns:
        """The support vectors, laid out for kernel rows."""
        return self.prepared.columns()

    def decision_function(self, items: Items) -> Floats:
        """The decision values: a row for each of `items`, a column for each positive class."""
        return self.joined(self.chunks(items))

    def predict(self, items: Items) -> list[Any]:
        """The class of each of the `items`, which are `Example`s or bracketed trees.

        Several classes of one text are joined by `;`. In regression, each gets its number.
        """
        if self.classes.is_regression:
            return [prediction.score for prediction in self.stream(items)]
        return [prediction.class_name for prediction in self.stream(items)]

    def predict_proba(self, items: Items) -> Floats:
        """A tuned model's probabilities of `items`, in the order of `classes.names`."""
        return self.probabilities(self.decision_function(items if self.calibration else []))

    def probabilities(self, values: Floats) -> Floats:
        """The same from decision values."""
        if self.classes.is_regression:
            raise InputError("this is a model of regression, which has no probabilities")
        if self.calibration is None:
            raise InputError(
                f"the model has no probabilities; train with {parameter('tune', True)}"
            )
        if self.classes.several:
            return self.calibration.probabilities_of_each(values)
        return self.calibration.probabilities(values, negative=self.classes.has_threshold)

    def stream(self, items: Items) -> Iterator[Prediction]:
        """A `Prediction` for each of the `items`, as they come, in memory that does not grow."""
        chunks = self.chunks(items)
        decide = self._several_classes if self.classes.several else self._one_class
        if self.task.is_joint:
            chunks = self._whole_sentences(chunks)
        for examples, values in chunks:
            yield from decide(examples, values)

    def _one_class(self, examples: list[Example], values: Floats) -> Iterator[Prediction]:
        sentences = sentence_numbers(examples) if self.task.is_joint else None
        winners = self.classes.decode(values, self.threshold, self.task, sentences)
        columns = np.where(winners == NEGATIVE, values.argmax(axis=1), winners)
        scores = values[np.arange(len(values)), columns].tolist()
        names, chances = self.classes.names, self._named_probabilities(values)
        for example, winner, row, score, chance in zip(
            examples, winners.tolist(), values, scores, chances, strict=True
        ):
            yield Prediction(example, names[winner], row, score, self.threshold, chance)

    def _several_classes(self, examples: list[Example], values: Floats) -> Iterator[Prediction]:
        marks = self.classes.marks(values, self.threshold)
        chances = self._named_probabilities(values)
        for row, example in enumerate(examples):
            columns = np.flatnonzero(marks[row]).tolist()
            chosen = {self.classes.positive[at]: float(values[row, at]) for at in columns}
            name, highest = set_name(chosen) or str(self.classes.negative), float(values[row].max())
            yield Prediction(
                example, name, values[row], highest, self.threshold, chances[row], chosen
            )

    def _named_probabilities(self, values: Floats) -> Sequence[Mapping[str, float] | None]:
        if self.calibration is None:
            return [None] * len(values)
        names = self.classes.names
        return [dict(zip(names, row, strict=True)) for row in self.probabilities(values).tolist()]

    def chunks(self, items: Items) -> Iterator[Chunk]:
        """As `unchecked_chunks`, but refuses input that was not made as the model's was."""
        return self._decided(self._fitting(batches(each_example(items), _CHUNK_EXAMPLES)))

    def _fitting(self, chunks: Iterator[list[Example]]) -> Iterator[list[Example]]:
        """The same chunks, each once it is known to fit the model."""
        lacking = self._parts_expected
        last: list[Example] = []
        for chunk in chunks:
            if not last:
                note_other_representations(self.support, chunk[0])
            self._require_fit(chunk)
            lacking = [part for part in lacking if not any(getattr(each, part) for each in chunk)]
            yield chunk
            last = chunk
        self._require_fit(last)  # A file's notes may stand after its last example.
        if last and lacking:
            raise InputError(
                f"{file_of(last[0])}: no example has {lacking[0]}, and the model "
                f"({self.kernel.spec}) was trained with them; convert both with the same options"
            )

    def unchecked_chunks(self, items: Items) -> Iterator[Chunk]:
        """Some examples at a time with their decision values, in memory that does not grow."""
        return self._decided(batches(each_example(items), _CHUNK_EXAMPLES))

    def _decided(self, chunks: Iterator[list[Example]]) -> Iterator[Chunk]:
        if self.built_in:
            chunks = (list(map(first_vector_only, chunk)) for chunk in chunks)
        done = 0
        for chunk, sums in self.summed(chunks):
            values = sums - self.biases
            if not np.isfinite(values).all():
                raise InputError("a decision value overflows; the model's numbers are too large")
            yield chunk, values
            done += len(chunk)
            progress.report(f"Classified {done:,} examples")

    def summed(self, chunks: Iterable[list[Example]]) -> Iterator[Chunk]:
        """Each chunk with its weighted sums of kernel values, which is all the work.

        Other threads sum one chunk while this one reads the next, and its caller uses the last.
        """
        started: deque[tuple[list[Example], Future[Floats]]] = deque()
        is_abandoned = Event()
        with ThreadPoolExecutor(1) as pool:
            try:
                for chunk in chunks:
                    queries = self.kernel.prepare(chunk)
                    is_all_input = not started and len(chunk) < _CHUNK_EXAMPLES
                    if queries.threads == 1 or is_all_input:
                        yield chunk, self._sums(queries)
                        continue
                    started.append((chunk, pool.submit(self._sums, queries, is_abandoned)))
                    if len(started) > 1:
                        earlier, sums = started.popleft()
                        yield earlier, sums.result()
                yield from ((last, sums.result()) for last, sums in started)
            finally:
                is_abandoned.set()

    def joined(self, chunks: Iterable[Chunk]) -> Floats:
        """The values of all chunks as one matrix."""
        return np.concatenate([np.empty((0, len(self.biases))), *(values for _, values in chunks)])

    @cached_property
    def _sums(self) -> Sums:
        return Sums(self.columns, self.coefficients.T)

    @cached_property
    def _parts_expected(self) -> list[str]:
        used = {"trees": self.kernel.uses_trees, "vectors": self.kernel.uses_vectors}
        return [part for part in used if used[part] and all(getattr(e, part) for e in self.support)]

    def _require_fit(self, examples: list[Example]) -> None:
        for notes, members in by_notes(examples):
            require_fit(self.notes, notes, file_of(members[0]), "the model")

    def _whole_sentences(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        """Moves each chunk's last sentence to the next, in which it may go on."""
        examples, values = list[Example](), self.joined([])
        for new_examples, new_values in chunks:
            examples, values = examples + new_examples, np.concatenate([values, new_values])
            starts = np.flatnonzero(np.diff(sentence_numbers(examples))) + 1
            if len(starts):
                last_start = int(starts[-1])
                yield examples[:last_start], values[:last_start]
                examples, values = examples[last_start:], values[last_start:]
        if examples:
            yield examples, values


class Estimator(Protocol):
    """A fitted `TreeKernelSVC` or `TreeKernelSVR`."""

    model_: Model


def as_model(model: Model | Estimator) -> Model:
    """A model itself, or that of a fitted estimator or of a search over one."""
    found = getattr(getattr(model, "best_estimator_", model), "model_", model)
    if not isinstance(found, Model):
        raise InputError(
            f"expected a Model or a fitted TreeKernelSVC, and found {repr(model)[:60]}; "
            f"fit an estimator first, and open a model's file with Model.load"
        )
    return found


def each_example(items: Items) -> Iterator[Example]:
    """The items as examples. A lone string is refused rather than taken letter by letter."""
    if is_one_item(items):
        raise InputError(
            "expected a list of trees or examples, and found a single item; "
            "put it in a list, or for a file's name, pass read_examples(name)"
        )
    return map(as_example, items)
