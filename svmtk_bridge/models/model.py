"""A trained classifier: its machines, its classes, and how its examples were made."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Example, ExampleFile, Notes
from svmtk_bridge.examples.example import file_of
from svmtk_bridge.examples.notes import require_same_recipe
from svmtk_bridge.files import StrPath
from svmtk_bridge.models.classes import Classes
from svmtk_bridge.models.machines import Items, Machines, each_example
from svmtk_bridge.solvers.problem import Floats


@dataclass(frozen=True, eq=False)
class Prediction:
    """What a model makes of one example."""

    example: Example
    class_name: str
    values: Floats
    """The decision value of each positive class."""

    @property
    def score(self) -> float:
        """The highest decision value."""
        return float(self.values.max())


@dataclass(frozen=True, eq=False, repr=False)
class Model(Machines):
    """One machine for each of `classes.positive`, whichever solver trained them."""

    classes: Classes
    notes: Notes = field(default_factory=Notes)
    """The recipe, the parses' labels, and the text of the support vectors' sentences."""
    training: Mapping[str, Any] = field(default_factory=dict)
    """The solver, its settings, and the size and checksum of the training data."""

    def __repr__(self) -> str:
        return (
            f"<Model {self.kernel.spec} for {', '.join(self.classes.positive)}, "
            f"with {len(self.support):,} support vectors>"
        )

    @staticmethod
    def load(path: StrPath, *, threads: int | None = None, encoding: str = "utf-8") -> "Model":
        """Read a model that `save` or `svm_learn` wrote. `encoding` is for the latter."""
        from svmtk_bridge.models.formats.native import read_model

        return read_model(path, threads=threads, encoding=encoding)

    def save(self, path: StrPath) -> None:
        """Write the model as one file, whole or not at all."""
        from svmtk_bridge.models.formats.native import write_model

        write_model(path, self)

    def predict(self, items: Items) -> list[str]:
        """The class of each item."""
        return self.classes.choose(self.decision_function(items))

    def stream(self, items: Items, notes: Notes | None = None) -> Iterator[Prediction]:
        """Predictions as the items come. `notes` are those that `stream_examples` is filling."""
        for examples, values in self.chunks(items, notes):
            yield from map(Prediction, examples, self.classes.choose(values), values)

    def chunks(
        self, items: Items, notes: Notes | None = None
    ) -> Iterator[tuple[list[Example], Floats]]:
        """As for any machines, but refuses input that was made in another way than the model's."""
        if isinstance(items, ExampleFile):
            notes = items.notes
        rest = each_example(items)
        if (first := next(rest, None)) is None:
            return
        source = file_of(first)
        # A recipe may stand on any line, so it is checked before, during and after the work.
        self._check_recipe(notes, source)
        lacking = self._parts_expected()
        for examples, values in super().chunks(chain([first], rest)):
            self._check_recipe(notes, source)
            lacking = [part for part in lacking if not any(getattr(e, part) for e in examples)]
            yield examples, values
        self._check_recipe(notes, source)
        if lacking:
            raise InputError(
                f"{source}: no example has {lacking[0]}, and the model ({self.kernel.spec}) "
                f"was trained with them; convert both with the same options"
            )

    def _parts_expected(self) -> list[str]:
        used = {"trees": self.kernel.uses_trees, "vectors": self.kernel.uses_vectors}
        return [part for part in used if used[part] and all(getattr(e, part) for e in self.support)]

    def _check_recipe(self, notes: Notes | None, source: str) -> None:
        if notes and notes.recipe is not None and self.notes.recipe is not None:
            require_same_recipe(self.notes.recipe, notes.recipe, source, "the model")
