"""BERT and its close relatives on a CPU, in ONNX Runtime, straight from their weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from svmtk_bridge.errors import InputError
from svmtk_bridge.vectors.encoder_files import EncoderFiles, Tensor
from svmtk_bridge.vectors.network import INT8, AttentionSink, Ids, States, not_finite
from svmtk_bridge.vectors.onnx_layers import Layer, layer_session, norm_session, typical_inputs
from svmtk_bridge.vectors.words import Wants


@dataclass(frozen=True)
class _Family:
    """How a kind of model differs from BERT."""

    counts_from_padding: bool = False
    """Whether positions start after the id of the padding piece, and not at 0."""
    renamed: tuple[tuple[str, str], ...] = ()
    """BERT's names of settings and of parts of tensors, each with this family's."""

    def spelling(self, name: str) -> str:
        for berts, ours in self.renamed:
            name = name.replace(berts, ours)
        return name


_DISTILBERT = (
    ("num_hidden_layers", "n_layers"),
    ("num_attention_heads", "n_heads"),
    ("hidden_act", "activation"),
    ("encoder.", "transformer."),
    ("self.query", "q_lin"),
    ("self.key", "k_lin"),
    ("self.value", "v_lin"),
    ("attention.output.dense", "attention.out_lin"),
    ("attention.output.LayerNorm", "sa_layer_norm"),
    ("intermediate.dense", "ffn.lin1"),
    ("output.dense", "ffn.lin2"),
    ("output.LayerNorm", "output_layer_norm"),
)
_FAMILIES = {
    "bert": _Family(),
    "distilbert": _Family(renamed=_DISTILBERT),
    "roberta": _Family(counts_from_padding=True),
    "xlm-roberta": _Family(counts_from_padding=True),
    "camembert": _Family(counts_from_padding=True),
}


def onnx_depth(config: dict[str, Any]) -> int | None:
    """The number of layers of a model that this module can run, and None for any other."""
    family = _FAMILIES.get(config.get("model_type", ""))
    if family is None or config.get("is_decoder") or "quantization_config" in config:
        return None
    if config.get(family.spelling("hidden_act")) != "gelu":
        return None
    if config.get("position_embedding_type", "absolute") != "absolute":
        return None
    return config.get(family.spelling("num_hidden_layers"))


class OnnxNetwork:
    """A session for each layer. A batch runs on one thread, which scales best.

    Parameters
    ----------
    files : An encoder for which `onnx_depth` gives a number.
    layer : The layer whose states are wanted, from 1.
    precision : `int8` or `float32`.
    wants : What else is wanted.
    sample : The pieces of a fixed text, from which `int8` learns the states' usual sizes.
    """

    def __init__(
        self, files: EncoderFiles, layer: int, precision: str, wants: Wants, sample: Sequence[int]
    ) -> None:
        self._files = files
        self._layer = layer
        self._wants = wants
        self._family = _FAMILIES[files.config["model_type"]]
        self._readers = files.tensors()
        self._pieces = self._weights("embeddings.word_embeddings.weight")
        self._positions = self._position_vectors()

        embeddings = self._part("embeddings.")
        self._embedding_norm = norm_session(embeddings)
        embedded = self._pieces[list(sample)] + self._positions[: len(sample)]
        sample_states = embeddings.normalised(embedded.astype(np.float64), "LayerNorm")
        count = layer
        if wants.text:
            count = self._setting("num_hidden_layers")
        self._sessions = []
        for index in range(count):
            part = self._part(f"encoder.layer.{index}.")
            inputs = None
            if precision == INT8:
                inputs, sample_states = typical_inputs(part, sample_states)
            self._sessions.append(layer_session(part, inputs))
        del self._readers

    def run(self, ids: Ids, attend: AttentionSink) -> States:
        """The states of the windows. See `Network`."""
        embedded = self._pieces[ids] + self._positions[: ids.shape[1]]
        (states,) = self._embedding_norm.run(None, {"states": embedded})
        layers = [states]
        for number, session in enumerate(self._sessions, start=1):
            states, attention = session.run(None, {"states": states})
            layers.append(states)
            if self._wants.attention and number <= self._layer:
                attend(attention)
        return States(layers[self._layer], layers[self._layer // 2], layers[-1])

    def _position_vectors(self) -> Tensor:
        """What is added to a piece's vector at each position."""
        vectors = self._weights("embeddings.position_embeddings.weight")
        if self._family.counts_from_padding:
            vectors = vectors[self._files.config.get("pad_token_id", 1) + 1 :]
        if self._files.config["model_type"] != "distilbert":
            vectors = vectors + self._weights("embeddings.token_type_embeddings.weight")[0]
        return vectors

    def _part(self, prefix: str) -> Layer:
        return Layer(
            weights=cache(lambda name: self._weights(prefix + name)),
            heads=self._setting("num_attention_heads"),
            epsilon=self._files.config.get("layer_norm_eps", 1e-12),
        )

    def _setting(self, berts_name: str) -> int:
        return int(self._files.config[self._family.spelling(berts_name)])

    def _weights(self, berts_name: str) -> Tensor:
        name = self._family.spelling(berts_name)
        # A model that was saved with a head has its encoder's tensors under a prefix.
        for prefix in ("", "bert.", "roberta.", "distilbert."):
            if prefix + name in self._readers:
                tensor = self._readers[prefix + name]()
                if not np.isfinite(tensor).all():
                    raise not_finite(self._files)
                return tensor
        raise InputError(f"the encoder {self._files.name} lacks weights, such as {name}")
