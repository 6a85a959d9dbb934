"""Which source a name stands for."""

from pathlib import Path

from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.files import plain_name
from svmtk_bridge.vectors.encoder import Encoder
from svmtk_bridge.vectors.static import SPACY, open_spacy, open_word_space
from svmtk_bridge.vectors.words import Source

_FILE_SUFFIXES = (".txt", ".vec", ".bin")


def open_source(name: str, layer: int | None = None, revision: str | None = None) -> Source:
    """`spacy:NAME`, a file of vectors, or an encoder, which the Hub gives at `revision`."""
    path = Path(name).expanduser()
    if name.startswith(SPACY):
        return open_spacy(name)
    if path.is_dir():
        return Encoder(str(path), layer)
    if path.exists():
        return open_word_space(path)
    if path.is_absolute() or name[0] == "." or plain_name(path).suffix in _FILE_SUFFIXES:
        moved = f"; if they have moved, name them with {parameter('vectors')}" if revision else ""
        raise InputError(f"{name}: there is no such file or folder of word vectors{moved}")
    return Encoder(name, layer, revision)
