"""Any text encoder that `transformers` knows, in PyTorch, and on a GPU if there is one."""

from importlib.util import find_spec
from typing import Any

import numpy as np

from svmtk_bridge.errors import InputError, import_extra
from svmtk_bridge.vectors.encoder_files import EXTRA, EncoderFiles, Tensor, gist, quiet_transformers
from svmtk_bridge.vectors.network import BFLOAT16, FLOAT32, AttentionSink, Ids, States, cores
from svmtk_bridge.vectors.words import Wants

_TRIAL = np.arange(5, 12).reshape(1, -1)
"""Pieces that every vocabulary has."""


def gpu() -> Any:
    """PyTorch's GPU, or None. A build for the CPU is not imported, since that takes seconds."""
    from importlib.metadata import version  # Slow to import.

    if not find_spec("torch") or version("torch").endswith("+cpu"):
        return None
    return import_extra("torch", EXTRA).accelerator.current_accelerator(check_available=True)


def fastest_torch_precision() -> str:
    """`bfloat16` on a CPU that has instructions for it, and else `float32`."""
    if not gpu() and import_extra("torch", EXTRA).cpu.get_capabilities().get("avx512_bf16"):
        return BFLOAT16
    return FLOAT32


def torch_depth(files: EncoderFiles) -> int:
    """The number of the model's layers."""
    config = files.pretrained("AutoConfig")
    depth = getattr(config, "num_hidden_layers", None)
    if not isinstance(depth, int) or depth < 1:
        raise InputError(f"{files.name} is a {config.model_type} model, and no text encoder")
    return depth


class TorchNetwork:
    """The states of a layer are the model's `hidden_states[layer]`.

    Parameters
    ----------
    files : The encoder.
    layer : The layer whose states are wanted, from 1.
    precision : `float32` or `bfloat16`.
    wants : What else is wanted.
    """

    def __init__(self, files: EncoderFiles, layer: int, precision: str, wants: Wants) -> None:
        self._layer = layer
        self._wants = wants
        options = {"attn_implementation": "eager"} if wants.attention else {}
        self._model = _load(files, precision, **options)
        depth = torch_depth(files)
        try:
            expected = self._output(_TRIAL).hidden_states[layer]
            if expected.shape[:2] != _TRIAL.shape:
                raise ValueError("its layers have no state for each piece")
        except (MemoryError, InputError):
            raise
        except Exception as error:
            raise InputError(
                f"{files.name} is a {self._model.config.model_type} model, which cannot serve as "
                f"a text encoder ({gist(error)}); name one such as FacebookAI/roberta-base"
            ) from error
        if not wants.text:
            self._drop_upper_layers(depth, expected)

    def run(self, ids: Ids, attend: AttentionSink) -> States:
        """The states of the windows. See `Network`."""
        output = self._output(ids)
        if self._wants.attention:
            windows, pieces = ids.shape
            layers = getattr(output, "attentions", None) or [None] * self._layer
            for attention in layers[: self._layer]:
                if attention is not None and attention.shape[2:] == (pieces, pieces):
                    attend(_array(attention))
                else:
                    # A model such as Longformer or FNet has no attention between all pieces.
                    attend(np.zeros((windows, 1, pieces, pieces), np.float32))
        chosen, lower = output.hidden_states[self._layer], output.hidden_states[self._layer // 2]
        return States(_array(chosen), _array(lower), _array(output.last_hidden_state))

    def _output(self, ids: Ids) -> Any:
        return _call(
            self._model, ids, output_hidden_states=True, output_attentions=self._wants.attention
        )

    def _drop_upper_layers(self, depth: int, expected: Any) -> None:
        """Keep the fewest layers that give the expected states.

        Some models end in a norm, which would then touch our layer. They keep one layer more.
        """
        torch = import_extra("torch", EXTRA)
        stacks = [
            module
            for module in self._model.modules()
            if isinstance(module, torch.nn.ModuleList) and len(module) == depth
        ]
        if not stacks:
            return
        stack, layers = stacks[0], list(stacks[0])
        for count in (self._layer, self._layer + 1):
            del stack[count:]
            try:
                if torch.equal(self._output(_TRIAL).hidden_states[self._layer], expected):
                    return
            except (IndexError, ValueError, AssertionError):
                pass  # This model counts its layers by its configuration.
            stack.extend(layers[count:])


class CutNetwork:
    """For recipes that record no precision: the output of a model built with `layer` layers."""

    def __init__(self, files: EncoderFiles, layer: int) -> None:
        self._model = _load(files, fastest_torch_precision(), num_hidden_layers=layer)

    def run(self, ids: Ids, attend: AttentionSink) -> States:
        """The states of the windows. See `Network`."""
        states = _array(_call(self._model, ids).last_hidden_state)
        return States(states, states, states)


def _load(files: EncoderFiles, precision: str, **options: object) -> Any:
    """The model, or of one that also has a decoder, its encoder."""
    torch = import_extra("torch", EXTRA)
    model, report = files.pretrained(
        "AutoModel", dtype=getattr(torch, precision), output_loading_info=True, **options
    )
    absent = [key for key in sorted(report["missing_keys"]) if "pooler" not in key]
    if hasattr(model, "encoder") and hasattr(model, "decoder"):
        model = model.get_encoder()
        absent = [key for key in absent if not key.startswith("decoder.")]
    if absent:
        raise InputError(f"the encoder {files.name} lacks weights, such as {absent[0]}")
    return model.to(gpu() or "cpu").eval()


def _call(model: Any, ids: Ids, **options: object) -> Any:
    torch = import_extra("torch", EXTRA)
    pieces = torch.as_tensor(ids, device=model.device)
    threads_before = torch.get_num_threads()
    torch.set_num_threads(min(threads_before, cores()))
    try:
        with torch.inference_mode(), quiet_transformers():
            return model(input_ids=pieces, attention_mask=torch.ones_like(pieces), **options)
    finally:
        torch.set_num_threads(threads_before)


def _array(tensor: Any) -> Tensor:
    array: Tensor = tensor.float().cpu().numpy()
    return array
