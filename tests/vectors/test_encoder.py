import json
import shutil
import sys

import numpy as np
import pytest

from svmtk_bridge import InputError, ToolError, read_examples
from svmtk_bridge.vectors import encoder, onnx_network
from svmtk_bridge.vectors.sources import open_source
from svmtk_bridge.vectors.words import Wants
from tests.vectors.encoders import (
    MINI,
    assert_same_directions,
    bert_output,
    save_bert,
    states,
    torch,
    transformers,
    with_mentions,
    without_space_after,
)
from tests.vectors.sentences import sentence

EVERYTHING = Wants(text=True, attention=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(params=["onnx", "torch"])
def exact(request, folder, monkeypatch):
    """Open the encoder in `float32`. Where there is a GPU, PyTorch runs it."""
    monkeypatch.setattr(encoder, "gpu", lambda: request.param == "torch")
    return lambda layer=None, **options: open_source(str(folder), layer, None, "float32", **options)


@pytest.mark.parametrize(("layer", "meant"), [(1, 1), (3, 3), (None, 2)])
def test_a_word_is_the_mean_of_its_pieces(exact, folder, layer, meant):
    pieces = states(folder, meant, "a", "##b", "##a", "c")
    found = exact(layer).of(sentence("aba", "c"))
    assert_same_directions(found, [pieces[:3].mean(axis=0), pieces[3]])


@pytest.mark.parametrize(("layer", "lower"), [(1, 0), (3, 1)])
def test_the_lower_layer_is_half_as_high(exact, folder, layer, lower):
    pieces = states(folder, lower, "a", "##b", "##a", "c")
    found = exact(layer, wants=Wants(lower=True)).lower_vectors(sentence("aba", "c"))
    assert_same_directions(found, [pieces[:3].mean(axis=0), pieces[3]])


def test_words_without_a_space_between_them_are_read_as_written(exact, folder):
    pieces = states(folder, 2, "a", "##b", "c")
    assert_same_directions(exact().of(without_space_after("abc", 0)), pieces)


def test_a_piece_that_spans_two_words_counts_for_both(exact, folder):
    pieces = states(folder, 2, "[UNK]", "c")
    assert_same_directions(exact().of(without_space_after("xyc", 0)), pieces[[0, 0, 1]])


def test_a_long_sentence_is_read_in_overlapping_windows(exact, folder):
    words = list("abcabbacbcaacbbcabca")
    first, second = states(folder, 2, *words[:14]), states(folder, 2, *words[9:])
    expected = np.concatenate([first[:9], first[9:] + second[:5], second[5:]])
    assert_same_directions(exact().of(sentence(*words)), expected)


@pytest.mark.parametrize("length", [13, 14, 15, 23, 24, 100])
def test_windows_leave_out_no_word(folder, length):
    found = open_source(str(folder), precision="int8").of(sentence(*"a" * length))
    assert found.any(axis=1).tolist() == [True] * length


def test_a_word_without_pieces_has_no_vector_and_a_special_token_is_text(exact, folder):
    found = exact().of(sentence("a", "\u200b", "[SEP]"))
    pieces = states(folder, 2, "a", "[", "[UNK]", "]")
    assert not found[1].any()
    assert_same_directions(found[::2], [pieces[0], pieces[1:].mean(axis=0)])
    assert not exact().of(sentence("\u200b")).any()
    assert len(exact().of(sentence())) == 0


def test_a_texts_vector_is_the_mean_of_the_last_layer(exact, folder):
    source, text = exact(1, wants=Wants(text=True)), sentence("ab", "c")
    expected = bert_output(folder, "a", "##b", "c")
    assert_same_directions(source.text_vector(text), expected.last_hidden_state[0].mean(axis=0))
    assert_same_directions(source.of(text)[1], expected.hidden_states[1][0, 3])


def test_a_model_that_pools_by_its_first_piece_gives_that_one(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    open_source(str(copy), None, None, "float32", wants=EVERYTHING).text_vector(sentence("a"))
    (copy / "1_Pooling").mkdir()
    (copy / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode_cls_token": True}))
    source = open_source(str(copy), None, None, "float32", wants=EVERYTHING)
    expected = bert_output(folder, "a").last_hidden_state[0, 0]
    assert_same_directions(source.text_vector(sentence("a")), expected)


def test_attention_goes_from_the_mean_piece_of_one_mention_to_all_of_another(exact, folder):
    text = with_mentions(["ab", "c", "b", "a"], (2, 4), (0, 1), (1, 2))
    layers = bert_output(folder, "a", "##b", "c", "b", "a").attentions[:2]
    heads = torch.cat(layers, dim=1)[0].numpy()
    forth = heads[:, 1:3, 4:6].sum(axis=(1, 2)) / 2
    back = heads[:, 4:6, 1:3].sum(axis=(1, 2)) / 2
    source = exact(wants=EVERYTHING)
    assert source.attention(text, (0, 1), (2, 4)) == pytest.approx([*forth, *back], rel=1e-3)
    assert source.attention(text, (2, 4), (0, 1)) == pytest.approx([*back, *forth], rel=1e-3)
    with pytest.raises(ValueError, match="does not have mentions at both"):
        source.attention(text, (0, 1), (3, 4))


def test_attention_in_a_long_sentence_is_the_mean_of_the_windows_that_hold_both(exact, folder):
    words = list("abcabbacbcaacbbcabca")
    text = with_mentions(words, (0, 1), (10, 11), (12, 13), (19, 20))
    first = bert_output(folder, *words[:14]).attentions[0][0].numpy()
    second = bert_output(folder, *words[9:]).attentions[0][0].numpy()
    source = exact(1, wants=Wants(attention=True))
    expected = (first[:, 11, 13] + second[:, 2, 4]) / 2
    assert source.attention(text, (10, 11), (12, 13))[:2] == pytest.approx(expected, rel=1e-3)
    assert source.attention(text, (0, 1), (10, 11))[:2] == pytest.approx(first[:, 1, 11], rel=1e-3)
    assert source.attention(text, (0, 1), (19, 20)).tolist() == [0] * 4


def test_each_sentence_takes_one_pass_through_only_the_layers_it_needs(folder, monkeypatch):
    passes, run = [], onnx_network.OnnxNetwork.run

    def counted(network, ids, attend):
        passes.append((len(ids), len(network._sessions)))
        return run(network, ids, attend)

    monkeypatch.setattr(onnx_network.OnnxNetwork, "run", counted)
    texts = [with_mentions(words, (0, 1), (1, 2)) for words in ("ab", "ca", "ab")]
    for _ in range(2):
        open_source(str(folder), precision="int8").prefetch(texts)
    assert passes == [(2, 2)]
    source = open_source(str(folder), precision="int8", wants=EVERYTHING)
    source.prefetch(texts)
    source.of(texts[0]), source.text_vector(texts[0]), source.attention(texts[1], (0, 1), (1, 2))
    assert passes == [(2, 2), (2, 3)]
    open_source(str(folder), 1, precision="int8").of(texts[0])
    assert passes == [(2, 2), (2, 3), (1, 1)]


def test_the_fastest_precision_is_int8_unless_there_is_a_gpu(folder, monkeypatch):
    monkeypatch.setattr(encoder, "gpu", lambda: None)
    assert open_source(str(folder), precision=encoder.FASTEST).precision == "int8"
    for module in ("encoder", "torch_network"):
        monkeypatch.setattr(f"svmtk_bridge.vectors.{module}.gpu", lambda: "cuda")
    assert open_source(str(folder), precision=encoder.FASTEST).precision == "float32"
    assert open_source(str(folder), precision="int8").of(sentence("a")).any()


def test_what_is_no_encoder_gets_one_message(folder, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="has 3 layers"):
        open_source(str(folder), 4)
    with pytest.raises(InputError, match="runs in int8 or float32 or bfloat16"):
        open_source(str(folder), precision="int4")
    with pytest.raises(InputError, match=r"has no config\.json"):
        open_source(str(tmp_path))
    cut = shutil.copytree(folder, tmp_path / "cut")
    (cut / "model.safetensors").write_bytes(b"")
    for precision in (None, "int8", "bfloat16"):
        with pytest.raises(InputError, match="cut cannot be loaded"):
            open_source(str(cut), precision=precision).of(sentence("a"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match=r"^no/encoder: no such file or folder, and the Hugging"):
        open_source("no/encoder")


@pytest.mark.parametrize("precision", ["int8", "float32", "bfloat16"])
def test_absent_and_broken_weights_are_refused(folder, tmp_path, precision):
    copy = shutil.copytree(folder, tmp_path / "copy")
    model = transformers.AutoModel.from_pretrained(folder)
    model.encoder.layer[0].output.dense.bias.data[0] = float("nan")
    model.save_pretrained(copy)
    with pytest.raises(InputError, match="gives NaN or infinity"):
        open_source(str(copy), precision=precision).of(sentence("a"))
    model = transformers.AutoModel.from_pretrained(folder)
    del model.encoder.layer[1:]
    model.save_pretrained(copy)
    with pytest.raises(InputError, match=r"lacks weights, such as encoder\.layer\.1"):
        open_source(str(copy), precision=precision).of(sentence("a"))


@pytest.mark.parametrize(("package", "precision"), [("onnxruntime", "int8"), ("torch", None)])
def test_a_missing_extra_is_named(folder, monkeypatch, package, precision):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(ToolError, match=rf"needs the package {package}.*\[encoders\]"):
        open_source(str(folder), precision=precision).of(sentence("a"))


def test_an_encoder_from_the_hub_from_annotations_to_labels(convert, run, formats, tmp_path):
    train, test, model = (tmp_path / name for name in ("train.dat", "test.dat", "model"))
    said = convert("timeml", "train", train, "--vectors", MINI).output
    assert "Loading" not in said
    recipe = read_examples(train).notes.recipe
    assert (recipe["vectors"], recipe["layer"], recipe["dimensions"]) == (MINI, 4, 128)
    assert len(recipe["revision"]) == 40
    run("train", train, model, "--no-tune")
    convert("timeml", "test", test, "--like", model)
    assert "event" in run("evaluate", test, model).output
    run("label", model, formats / "timeml/sample/conllu", "-o", tmp_path / "out.conllu")
    assert "Event=" in (tmp_path / "out.conllu").read_text()
    dog, puppy, tax = (open_source(MINI).of(sentence("a", w))[1] for w in ("dog", "puppy", "tax"))
    assert dog @ puppy > dog @ tax + 0.2
