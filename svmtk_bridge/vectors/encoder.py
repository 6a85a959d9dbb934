"""Vectors of words in their context, from a frozen Hugging Face encoder."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from svmtk_bridge import progress
from svmtk_bridge.cluster import Cluster, Shared
from svmtk_bridge.corpora.document import Range, Sentence
from svmtk_bridge.errors import InputError, parameter
from svmtk_bridge.vectors import encoder_identity
from svmtk_bridge.vectors.cache import SentenceCache
from svmtk_bridge.vectors.encoder_files import EncoderFiles, Tensor
from svmtk_bridge.vectors.network import (
    BFLOAT16,
    FLOAT32,
    INT8,
    PRECISIONS,
    Network,
    cores,
    not_finite,
)
from svmtk_bridge.vectors.onnx_network import OnnxNetwork, onnx_depth
from svmtk_bridge.vectors.pieces import Splitter, Text, WordByWordSplitter
from svmtk_bridge.vectors.reading import Batch, Part, Reading, read, run_batch
from svmtk_bridge.vectors.torch_network import (
    CutNetwork,
    TorchNetwork,
    fastest_torch_precision,
    gpu,
    torch_depth,
)
from svmtk_bridge.vectors.words import ONLY_WORDS, Matrix, Wants

FASTEST = "fastest"
"""In place of a precision: whichever is fastest for this encoder on this machine."""

_DEFAULT_HEIGHT = 2 / 3
"""How far up the default layer is."""
_READ_TOGETHER = 2048
_CACHE_VERSION = 2
"""It rises whenever the same settings come to give other vectors, so that the old are not used."""

# What the cache holds of a text.
_WORDS, _LOWER, _TEXT, _ATTENTION = "words", "lower", "text", "attention"


class Encoder:
    """An encoder by its name on the Hub, or in a folder. It is loaded only if the cache misses.

    It reads a sentence's text. A word's vector is the mean of its pieces' states, and a word that
    the tokenizer drops has none. The parameters are those of `open_source`.
    """

    def __init__(
        self,
        name: str,
        layer: int | None = None,
        revision: str | None = None,
        precision: str | None = FASTEST,
        wants: Wants = ONLY_WORDS,
    ) -> None:
        self._files = EncoderFiles(name, revision)
        self.name = self._files.name
        self.revision = self._files.revision
        self.wants = wants
        # A sentence's pairs are asked for one after the other, and it may have thousands.
        self._latest_table: _AttentionTable | None = None
        depth = onnx_depth(self._files.config) or torch_depth(self._files)
        self.layer = math.ceil(depth * _DEFAULT_HEIGHT) if layer is None else layer
        if not 1 <= self.layer <= depth:
            raise InputError(
                f"{parameter('layer', self.layer)}: the encoder {self.name} has {depth} layers"
            )
        self.precision = self._settled(precision)
        if self.precision is None and wants != ONLY_WORDS:
            raise ValueError("without a precision, an encoder gives only the vectors of words")

    @cached_property
    def fingerprint(self) -> str:
        """A checksum that the encoder shares with its copies, however they were saved."""
        return encoder_identity.fingerprint(self._files, self._splitter)

    def stand_in_for(self, name: str, revision: str, fingerprint: str | None) -> None:
        """Take the revision of the encoder that a recipe names, or refuse if this is another."""
        if fingerprint is None:
            if self.revision == revision or encoder_identity.is_download_of(self._files, revision):
                self.revision = revision
                return
            fingerprint = encoder_identity.fingerprint_of_revision(name, revision)
        if fingerprint == self.fingerprint:
            self.revision = revision
            return
        theirs = f"those of the training examples, {name} (revision {revision})"
        if fingerprint is None and not revision.startswith("sha256:"):
            raise InputError(
                f"the word vectors {self.name} cannot be compared with {theirs}, which the Hub "
                f"does not give now; a copy is known without the Hub if it was made with: "
                f"hf download {name} --revision {revision} --local-dir FOLDER"
            )
        raise InputError(
            f"the word vectors {self.name} (revision {self.revision}) are not {theirs}; "
            f"use those, or convert and train again"
        )

    def prefetch(self, sentences: Sequence[Sentence], cluster: Cluster | None = None) -> None:
        """Encode those of the sentences that the cache lacks, which is faster than one by one."""
        texts = dict.fromkeys(self._text(sentence) for sentence in sentences if sentence.tokens)
        missing = [text for text in texts if not self._is_cached(text)]
        if not missing:
            return
        self._cache.make_room()
        missing.sort(key=lambda text: len(text.string), reverse=True)
        done, total = 0, sum(len(text.words) for text in missing)
        progress.report("Encoding", done, total)
        for start in range(0, len(missing), _READ_TOGETHER):
            for readings in self._read(missing[start : start + _READ_TOGETHER], cluster):
                done += sum(len(text.words) for text in readings)
                progress.report("Encoding", done, total)

    def of(self, sentence: Sentence) -> Matrix:
        """The vectors of the sentence's words, of unit length."""
        if not sentence.tokens:
            return np.zeros((0, 0), np.float16)
        return self._values(self._text(sentence), _WORDS).reshape(len(sentence.tokens), -1)

    def lower_vectors(self, sentence: Sentence) -> Matrix:
        """The same in the layer half as high. It needs `Wants(lower=True)`."""
        return self._values(self._text(sentence), _LOWER).reshape(len(sentence.tokens), -1)

    def text_vector(self, sentence: Sentence) -> Matrix:
        """The mean of the last layer's states, of unit length. It needs `Wants(text=True)`.

        A model of sentence-transformers that pools by its first piece gives that piece's state.
        """
        return self._values(self._text(sentence), _TEXT)

    def attention(self, sentence: Sentence, first: Range, second: Range) -> Matrix:
        """The attention between two mentions. It needs `Wants(attention=True)`.

        Parameters
        ----------
        sentence : The sentence that has both among its `mentions`.
        first, second : The `start` and `end` of each.

        Returns
        -------
        For each head of each layer up to `layer`, the share of the first mention's attention that
        goes to the second, from 0 to 1. Then the same from the second to the first.
        """
        table = self._latest_table
        if table is None or table.sentence is not sentence:
            text = self._text(sentence)
            table = _AttentionTable(sentence, text.mentions, self._values(text, _ATTENTION))
            self._latest_table = table
        return np.concatenate([table.between(first, second), table.between(second, first)])

    def _settled(self, precision: str | None) -> str | None:
        is_berts_kind = onnx_depth(self._files.config) is not None
        if precision == FASTEST:
            return INT8 if is_berts_kind and not gpu() else fastest_torch_precision()
        possible = PRECISIONS if is_berts_kind else (FLOAT32, BFLOAT16)
        if precision is not None and precision not in possible:
            raise InputError(
                f"{parameter('precision', precision)}: the encoder {self.name} runs in "
                f"{' or '.join(possible)}"
            )
        return precision

    def _text(self, sentence: Sentence) -> Text:
        return Text.of(sentence, self.wants.attention)

    def _keys(self, text: Text) -> dict[str, str]:
        """The cache's key for each thing that is wanted of the text."""
        keys = {_WORDS: json.dumps([_WORDS, text.string, text.words])}
        if self.wants.lower:
            keys[_LOWER] = json.dumps([_LOWER, text.string, text.words])
        if self.wants.text:
            keys[_TEXT] = json.dumps([_TEXT, text.string])
        if self.wants.attention:
            keys[_ATTENTION] = json.dumps([_ATTENTION, text.string, text.words, text.mentions])
        return keys

    def _is_cached(self, text: Text) -> bool:
        return all(self._cache.get(key) is not None for key in self._keys(text).values())

    def _values(self, text: Text, kind: str) -> Matrix:
        """In the cache's half precision, whether or not they come from there."""
        keys = self._keys(text)
        if kind not in keys:
            raise ValueError(f"this encoder was opened without Wants({kind}=True)")
        values = self._cache.get(keys[kind])
        if values is None:
            self._cache.make_room()
            for readings in self._read([text]):
                if readings:
                    values = _arrays(readings[text])[kind].astype(np.float16).ravel()
        assert values is not None
        return values

    def _read(
        self, texts: Sequence[Text], cluster: Cluster | None = None
    ) -> Iterator[dict[Text, Reading]]:
        """Encode the texts, and put each batch in the cache as it is finished."""
        splitter = self._splitter if self.precision else self._word_by_word_splitter
        windows = {text: splitter.windows(text) for text in texts}
        run_batches: Callable[[Sequence[Batch]], Iterator[list[Part]]] = self._run_in_threads
        if cluster:  # Its workers get the batches of a local run, and so give the same digits.
            run_batches = partial(cluster.map, Encoder._run, self._on_workers)
        for readings in read(windows, self._threads, run_batches):
            entries: dict[str, Tensor] = {}
            for text, reading in readings.items():
                arrays = _arrays(reading)
                entries |= {key: arrays[kind] for kind, key in self._keys(text).items()}
            if not all(np.isfinite(values).all() for values in entries.values()):
                raise not_finite(self._files)
            self._cache.add(entries)
            yield readings

    def _run(self, batch: Batch) -> list[Part]:
        return run_batch(self._network, self._files.pools_first_piece, batch)

    def _run_in_threads(self, batches: Sequence[Batch]) -> Iterator[list[Part]]:
        run = partial(run_batch, self._network, self._files.pools_first_piece)
        with ThreadPoolExecutor(self._threads) as pool:
            yield from pool.map(run, batches)

    @cached_property
    def _on_workers(self) -> Shared:
        settings = self.name, self.layer, self._files.revision, self.precision, self.wants
        libraries = ("onnxruntime",) if self._uses_onnx else ("torch", "transformers")
        return Shared(partial(_same_encoder, *settings), libraries=libraries)

    @cached_property
    def _uses_onnx(self) -> bool:
        if self.precision == FLOAT32:
            return bool(onnx_depth(self._files.config)) and not gpu()
        return self.precision == INT8

    @property
    def _threads(self) -> int:
        """In ONNX Runtime a batch takes one thread. PyTorch spreads each over the cores itself."""
        return cores() if self._uses_onnx else 1

    @cached_property
    def _cache(self) -> SentenceCache:
        parts = [self._files.revision.removeprefix("sha256:"), f"layer{self.layer}"]
        parts.append(self.precision or "wordwise")
        if self._files.pooling:
            # A folder's revision does not cover the file that says this.
            parts.append("first" if self._files.pools_first_piece else "mean")
        return SentenceCache("-".join([*parts, f"v{_CACHE_VERSION}"]))

    @cached_property
    def _splitter(self) -> Splitter:
        return Splitter(self._files)

    @cached_property
    def _word_by_word_splitter(self) -> WordByWordSplitter:
        return WordByWordSplitter(self._files)

    @cached_property
    def _network(self) -> Network:
        files = self._files
        if self.precision is None:
            return CutNetwork(files, self.layer)
        if self._uses_onnx:
            sample = self._splitter.sample()
            with files.loading():
                return OnnxNetwork(files, self.layer, self.precision, self.wants, sample)
        return TorchNetwork(files, self.layer, self.precision, self.wants)


def _same_encoder(
    name: str, layer: int, revision: str, precision: str | None, wants: Wants
) -> Encoder:
    """On a worker: the user's encoder, from the Hub or from a copy of its folder."""
    advice = "give each worker a copy of the encoder's folder, at this path"
    if revision.startswith("sha256:") and not Path(name).is_dir():
        raise InputError(f"{name}: there is no such folder; {advice}")
    encoder = Encoder(name, layer, revision, precision, wants)
    if encoder.revision != revision:
        raise InputError(f"{name}: this folder holds other files than the user's; {advice}")
    return encoder


class _AttentionTable:
    """The attention between all mentions of a sentence."""

    def __init__(self, sentence: Sentence, mentions: Sequence[Range], values: Matrix) -> None:
        self.sentence = sentence
        self._places = {mention: place for place, mention in enumerate(mentions)}
        self._values = values

    def between(self, giver: Range, taker: Range) -> Matrix:
        if giver not in self._places or taker not in self._places:
            raise ValueError(f"the sentence does not have mentions at both {giver} and {taker}")
        count = len(self._places)
        table = self._values.reshape(count, count, -1)
        return np.asarray(table[self._places[giver], self._places[taker]])


def _arrays(reading: Reading) -> dict[str, Tensor]:
    return {
        _WORDS: reading.words,
        _LOWER: reading.lower,
        _TEXT: reading.text,
        _ATTENTION: reading.attention,
    }
