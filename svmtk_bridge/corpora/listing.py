"""Which files an INPUT stands for, what their documents are called, and which are selected."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path

from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.files import UNDECODED, StrPath, plain_name, read_lines

CONLLU_SUFFIXES = (".conllu", ".conll")
_EXTENSIONS = re.compile(
    r"(?<=.)(?:\.(?:conllu?|txt|tml|xml|sgm|tmx|rdc|apf|ann|json|jsonl|gz|pubtator|bio|iob2?|csv|tsv|mrg|ptb|spacy|bioc)){1,7}$",
    re.IGNORECASE,
)


def bare_name(name: str) -> str:
    """A file or document name without folders and known extensions. Other dots stay."""
    last_part = name.replace("\\", "/").rpartition("/")[2]
    return as_name(_EXTENSIONS.sub("", last_part))


def as_name(text: str) -> str:
    """Part of a file's name in one spelling on every system. A byte that is no text becomes %XX."""
    text = UNDECODED.sub(lambda match: f"%{ord(match[0]) & 0xFF:02X}", text)
    return unicodedata.normalize("NFC", text)


def distinct(name: str, taken: Counter[str]) -> str:
    """The name itself the first time, and then `name~2`, `name~3` and so on."""
    taken[name] += 1
    return name if taken[name] == 1 else distinct(f"{name}~{taken[name]}", taken)


def file_names(files: Sequence[Path]) -> list[str]:
    """Each file's bare name. Where two have one, with as many folders as tell them apart."""
    names = [bare_name(file.name) for file in files]
    namesakes: dict[str, list[int]] = defaultdict(list)
    for at, name in enumerate(names):
        namesakes[name].append(at)
    for name, positions in namesakes.items():
        if len(positions) == 1:
            continue
        folders = {at: files[at].absolute().parent.parts for at in positions}
        for depth in range(1, max(map(len, folders.values())) + 1):
            if len({parts[-depth:] for parts in folders.values()}) == len(folders):
                for at, parts in folders.items():
                    names[at] = as_name("/".join((*parts[-depth:], name)))
                break
    return names


def has_suffix(path: StrPath, *suffixes: str) -> bool:
    return plain_name(path).name.lower().endswith(suffixes)


def as_paths(paths: StrPath | Sequence[StrPath]) -> Sequence[StrPath]:
    """A lone path is taken as a list of one, and not letter by letter."""
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def nothing_in(inputs: Sequence[StrPath]) -> InputError:
    return InputError(f"{', '.join(map(str, inputs)) or 'the input'}: found nothing to read")


def find_files(inputs: Sequence[StrPath], *suffix_choices: tuple[str, ...]) -> list[Path]:
    """The named files, and those under the named folders, each once.

    A folder gives its files with the first choice of suffixes that any of them has.
    """
    found: dict[Path, Path] = {}
    for path in map(Path, inputs):
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder")
        files = _files_under(path, suffix_choices) if path.is_dir() else [path]
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def _files_under(folder: Path, suffix_choices: Sequence[tuple[str, ...]]) -> list[Path]:
    visible = visible_files(folder)
    for suffixes in suffix_choices:
        files = [file for file in visible if has_suffix(file, *suffixes)]
        if files:
            return files
    wanted = " or ".join(suffix for suffixes in suffix_choices for suffix in suffixes)
    raise InputError(
        f"{folder}: has no {wanted} files; check {parameter('format')}, or name the files"
    )


def visible_files(folder: Path) -> list[Path]:
    """The files at every depth, in order, except hidden ones and those in hidden folders."""
    return sorted(_visible_files(folder, set()))


def _visible_files(folder: Path, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() not in seen:
            yield from _visible_files(path, seen)


def beside(path: Path, *suffixes: str) -> Path:
    """The file of the same document with another extension, such as the text of annotations."""
    stem = _EXTENSIONS.sub("", path.name)
    for name, suffix in product((plain_name(path).stem, stem), suffixes):
        for zipped, spelling in product(("", ".gz"), (suffix, suffix.upper(), suffix.title())):
            other = path.with_name(name + spelling + zipped)
            if other.is_file():
                return other
    raise InputError(f"{path}: {stem}{suffixes[0]} is not beside it; put both files in one folder")


def annotation_files(files: Sequence[Path], text_suffix: str, *suffixes: str) -> list[Path]:
    """The same files, each once, but with its annotations in the place of each text."""
    found = (beside(f, *suffixes) if has_suffix(f, text_suffix) else f for f in files)
    return list(dict.fromkeys(found))


class Selection:
    """The documents that a file names, or all of them if there is no such file."""

    def __init__(self, path: StrPath | None, encoding: str) -> None:
        self.names: Counter[str] = Counter()
        """For a reader that numbers documents of one name before they are selected."""
        self._path = path
        lines = () if path is None else read_lines(path, encoding)
        names = ((number, line.strip()) for number, line in lines)
        self._lines = {name: number for number, name in names if name[:1] not in ("", "#")}
        self._spellings: dict[str, list[str]] = {}
        for name in self._lines:
            parts = [*as_name(name).replace("\\", "/").split("/")[:-1], bare_name(name)]
            for spelling in {name, *("/".join(parts[at:]) for at in range(len(parts)))}:
                self._spellings.setdefault(spelling, []).append(name)
        if path is not None and not self._lines:
            raise InputError(f"{path}: names no documents; write one name a line")

    def takes(self, *names: str) -> bool:
        """Whether a document that goes by any of these names is wanted."""
        listed = [line for name in names for line in self._spellings.get(name, ())]
        for line in listed:
            self._lines.pop(line, None)
        return self._path is None or bool(listed)

    def require_all(self, inputs: Iterable[StrPath]) -> None:
        """Refuse a list with names that no document answered to."""
        if self._lines:
            name, number = next(iter(self._lines.items()))
            more = f" (nor {len(self._lines) - 1} more of the list)" if len(self._lines) > 1 else ""
            raise InputError(
                f"{self._path}:{number}: there is no document {name[:80]!r}{more} in "
                f"{', '.join(map(str, inputs))[:200]}; correct the name or remove it"
            )
