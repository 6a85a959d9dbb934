"""The files that an experiment names."""

from dataclasses import dataclass, field
from pathlib import Path

from svmtk_bridge.applications.experiment.plans.table import Value
from svmtk_bridge.conversion import WordClasses, read_word_classes


@dataclass
class Files:
    """A path starts from `data`, or from the experiment file if it begins with ./ or ../."""

    data: Path | None
    encoding: str
    word_classes: dict[Path, WordClasses] = field(default_factory=dict)

    def find(self, value: Value) -> Path:
        name = value.text()
        beside = name.startswith(("./", "../"))
        folder = value.file.parent if beside or self.data is None else self.data
        path = folder / Path(name).expanduser()
        if not path.exists():
            hint = "" if beside else ", or name the corpus's folder with --data"
            raise value.error(f"there is no file or folder {path}; correct the path{hint}")
        return path

    def table_checksum(self, value: Value) -> str | None:
        """Read a table of word classes. `false` stands for none."""
        if value.raw is False:
            return None
        path = self.find(value)
        if path not in self.word_classes:
            with value.blamed():
                self.word_classes[path] = read_word_classes(path, self.encoding)
        return self.word_classes[path].checksum
