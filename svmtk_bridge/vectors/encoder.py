"""Vectors of words in their context, from a frozen Hugging Face encoder."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from svmtk_bridge import progress
from svmtk_bridge.corpora.document import Sentence
from svmtk_bridge.errors import InputError, import_extra, parameter
from svmtk_bridge.vectors.cache import SentenceCache
from svmtk_bridge.vectors.words import Matrix, unit

EXTRA = "encoders"
_DEPTH = 2 / 3
"""How far up the default layer is."""
_MOST_PIECES = 512
_BATCH_PIECES = 1024
_SORTED_TOGETHER = 2048
_MODEL_FILES = {".json", ".txt", ".model", ".safetensors", ".bin"}

Words = tuple[str, ...]


class Encoder:
    """An encoder by its name on the Hub, or in a folder. It is loaded only if the cache misses.

    It reads a sentence's words with spaces between them. A word's vector is the mean of its
    pieces, and a word that the tokenizer drops has none.
    """

    def __init__(self, name: str, layer: int | None = None, revision: str | None = None) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            import_extra("torch", EXTRA)
            import_extra("transformers", EXTRA)
        if Path(name).is_dir():
            self.name, self.revision = str(Path(name).absolute()), _checksum(Path(name))
        else:
            self.name, self.revision = name, _commit(name, revision)
        self.layer = layer or math.ceil(self._config.num_hidden_layers * _DEPTH)
        self._cache = SentenceCache(f"{self.revision.removeprefix('sha256:')}-layer{self.layer}")

    def prefetch(self, sentences: Sequence[Sentence]) -> None:
        distinct = dict.fromkeys(map(_words, sentences))
        missing = [words for words in distinct if words and words not in self._cache]
        if not missing:
            return
        self._cache.make_room()
        missing.sort(key=len, reverse=True)
        done, total = 0, sum(map(len, missing))
        progress.report("Encoding", done, total)
        for start in range(0, len(missing), _SORTED_TOGETHER):
            for batch in self._encode(missing[start : start + _SORTED_TOGETHER]):
                self._cache.add(batch)
                done += sum(len(words) for words, _ in batch)
                progress.report("Encoding", done, total)

    def of(self, sentence: Sentence) -> Matrix:
        while (vectors := self._cache.get(_words(sentence))) is None:
            self.prefetch([sentence])
        return vectors

    def _encode(self, sentences: Sequence[Words]) -> Iterator[list[tuple[Words, Matrix]]]:
        """Batches of finished sentences. A long one is read in windows that overlap by a third."""
        tokenizer, _ = self._loaded
        positions = getattr(self._config, "max_position_embeddings", _MOST_PIECES + 2)
        size = min(tokenizer.model_max_length, positions - 2, _MOST_PIECES)
        windows = tokenizer(
            [list(words) for words in sentences],
            is_split_into_words=True,
            truncation=True,
            max_length=size,
            stride=size // 3,
            return_overflowing_tokens=True,
        )
        pieces, owners = windows["input_ids"], windows["overflow_to_sample_mapping"]
        waiting = np.bincount(owners)
        sums: dict[int, Matrix] = {}
        order = sorted(range(len(pieces)), key=lambda window: -len(pieces[window]))
        while order:
            count = _BATCH_PIECES // max(1, len(pieces[order[0]]))
            batch, order, finished = order[:count], order[count:], []
            for window, states in zip(batch, self._run([pieces[w] for w in batch]), strict=True):
                owner = owners[window]
                empty = np.zeros((len(sentences[owner]), states.shape[1]), np.float32)
                total = sums.setdefault(owner, empty)
                for word, state in zip(windows.word_ids(window), states, strict=False):
                    if word is not None:
                        total[word] += state
                waiting[owner] -= 1
                if not waiting[owner]:
                    finished.append((sentences[owner], unit(sums.pop(owner))))
            yield finished

    def _run(self, batch: Sequence[Sequence[int]]) -> Matrix:
        """The layer's state at each piece. The first of the batch is the longest."""
        torch, (tokenizer, model) = import_extra("torch", EXTRA), self._loaded
        ids = np.full((len(batch), max(1, len(batch[0]))), tokenizer.pad_token_id or 0)
        mask = np.zeros_like(ids)
        for row, pieces in enumerate(batch):
            ids[row, : len(pieces)], mask[row, : len(pieces)] = pieces, 1
        with torch.inference_mode():
            output = model(
                input_ids=torch.as_tensor(ids, device=model.device),
                attention_mask=torch.as_tensor(mask, device=model.device),
            )
        states: Matrix = output.last_hidden_state.float().cpu().numpy()
        if not np.isfinite(states[mask > 0]).all():
            raise InputError(f"the encoder {self.name} gives NaN or infinity; name another one")
        return states

    @cached_property
    def _config(self) -> Any:
        with self._loading() as (transformers, options):
            config = transformers.AutoConfig.from_pretrained(self.name, **options)
        if not getattr(config, "num_hidden_layers", None):
            raise InputError(f"{self.name} is a {config.model_type} model, and no text encoder")
        return config

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        """The tokenizer, and the model without the layers above ours."""
        if self.layer > (depth := self._config.num_hidden_layers):
            raise InputError(
                f"{parameter('layer', self.layer)}: the encoder {self.name} has {depth} layers"
            )
        torch = import_extra("torch", EXTRA)
        gpu = torch.accelerator.current_accelerator(check_available=True)
        fast = not gpu and torch.cpu.get_capabilities().get("avx512_bf16")
        with self._loading() as (transformers, options):
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                self.name, add_prefix_space=True, split_special_tokens=True, **options
            )
            model, report = transformers.AutoModel.from_pretrained(
                self.name,
                num_hidden_layers=self.layer,
                dtype=torch.bfloat16 if fast else torch.float32,
                output_loading_info=True,
                **options,
            )
        if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
            raise InputError(f"the encoder {self.name} has no tokenizer.json; name one that has")
        if absent := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise InputError(f"the encoder {self.name} lacks weights, such as {absent[0]}")
        if model.config.is_encoder_decoder:
            model = model.get_encoder()
        return tokenizer, model.to(gpu or "cpu").eval()

    @contextmanager
    def _loading(self) -> Iterator[tuple[Any, dict[str, object]]]:
        """`transformers`, kept from printing, and the options that pin what it loads."""
        transformers = import_extra("transformers", EXTRA)
        logging = transformers.logging
        verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        revision = None if Path(self.name).is_dir() else self.revision
        try:
            yield transformers, {"revision": revision, "trust_remote_code": False}
        except MemoryError:
            raise
        except Exception as error:
            raise InputError(f"the encoder {self.name} cannot be loaded: {_gist(error)}") from error
        finally:
            logging.set_verbosity(verbosity)
            if bars:
                logging.enable_progress_bar()


def _words(sentence: Sentence) -> Words:
    return tuple(token.form for token in sentence.tokens)


def _commit(name: str, revision: str | None) -> str:
    """The commit that was downloaded before, which needs no network, or else the Hub's newest."""
    hub = import_extra("huggingface_hub", EXTRA)
    try:
        path = hub.try_to_load_from_cache(name, "config.json", revision=revision)
        if not isinstance(path, str):
            path = hub.hf_hub_download(name, "config.json", revision=revision)
        return Path(path).parent.name
    except MemoryError:
        raise
    except Exception as error:
        at = f" at revision {revision}" if revision else ""
        raise InputError(
            f"{name}: no such file or folder, and the Hugging Face Hub gave no encoder of this "
            f"name{at} ({_gist(error)}); name one such as FacebookAI/roberta-base"
        ) from error


def _checksum(folder: Path) -> str:
    if not (folder / "config.json").is_file():
        raise InputError(
            f"{folder}: this folder has no config.json, so it is no Hugging Face encoder; "
            f"for a spaCy model, write spacy:{folder}"
        )
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        if path.suffix in _MODEL_FILES and path.is_file():
            with path.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return f"sha256:{digest.hexdigest()[:16]}"


def _gist(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].partition(". ")[0][:160] or type(error).__name__
