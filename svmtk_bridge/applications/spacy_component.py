"""The spaCy component: how it gets its model, and how that is saved with a pipeline."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from spacy import util
from spacy.tokens import Doc

from svmtk_bridge.applications.spacy_annotator import Annotator, Settings
from svmtk_bridge.batching import batches
from svmtk_bridge.conversion import WordClasses, read_word_classes
from svmtk_bridge.errors import InputError
from svmtk_bridge.files import StrPath
from svmtk_bridge.models import Model, as_model

_MODEL, _WORD_CLASSES = _FILES = "model", "word-classes.json"


class Component:
    """What `nlp.add_pipe("svmtk_bridge")` returns.

    The model comes by `initialize` and not by the config, which a saved pipeline reads again.
    """

    def __init__(self, name: str, settings: Settings) -> None:
        self.name, self._settings = name, settings
        self._annotator: Annotator | None = None
        # Here, because with several processes the one that reads the findings annotates nothing.
        if not Doc.has_extension(name):
            Doc.set_extension(name, default=None)

    def __reduce__(self) -> tuple[object, ...]:
        return Component, (self.name, self._settings), self.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self.from_bytes(state)

    def initialize(
        self,
        get_examples: Any = None,
        *,
        nlp: Any = None,
        model: Any = None,
        word_classes: Any = None,
    ) -> None:
        """Take a `Model`, a fitted estimator or a model's file, and training's word classes."""
        if get_examples is not None and not callable(get_examples):
            raise TypeError("give the model by keyword: initialize(model=...)")
        if isinstance(model, str | os.PathLike):
            model = Model.load(model, threads=self._settings.threads)
        if isinstance(word_classes, str | os.PathLike):
            word_classes = read_word_classes(word_classes)
        if model is not None:  # `nlp.initialize()` calls every component.
            self._annotator = Annotator(as_model(model), word_classes, self._settings)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        if self._annotator is None:
            raise InputError(
                f"the component {self.name} has no model; "
                f"call nlp.get_pipe({self.name!r}).initialize(model=FILE)"
            )
        for batch in batches(docs, batch_size):
            self._annotator.annotate(batch, self.name)
            yield from batch

    def to_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> None:
        """A folder with the model's own file. A source of word vectors is not copied."""
        folder = Path(path)
        folder.mkdir(exist_ok=True)
        if self._annotator is None:
            (folder / _MODEL).unlink(missing_ok=True)
            return
        self._annotator.model.save(folder / _MODEL)
        table = self._annotator.word_classes
        (folder / _WORD_CLASSES).write_text(json.dumps(dict(table.classes) if table else {}))

    def from_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> Self:
        if not Path(path).is_dir():
            raise InputError(f"{path}: is no folder; for a model's file, use initialize(model=...)")
        if Path(path, _MODEL).exists():
            classes = json.loads(Path(path, _WORD_CLASSES).read_bytes())
            table = WordClasses({word: tuple(names) for word, names in classes.items()})
            self.initialize(model=Path(path, _MODEL), word_classes=table if classes else None)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        with TemporaryDirectory() as folder:
            self.to_disk(folder)
            return util.to_bytes({p.name: p.read_bytes for p in sorted(Path(folder).iterdir())}, ())

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        with TemporaryDirectory() as folder:
            util.from_bytes(data, {name: Path(folder, name).write_bytes for name in _FILES}, ())
            return self.from_disk(folder)
