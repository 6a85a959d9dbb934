import shutil
import sys

import numpy as np
import pytest

from svmtk_bridge import InputError, ToolError, read_examples
from svmtk_bridge.vectors import cache, encoder
from svmtk_bridge.vectors.sources import open_source
from tests.vectors.sentences import sentence

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

MINI = "sentence-transformers/all-MiniLM-L6-v2"
PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "b", "c", "##a", "##b", "[", "]"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A seeded BERT of three layers, which reads 16 pieces at a time."""
    path = tmp_path_factory.mktemp("bert")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "max_position_embeddings": 18}
    config = transformers.BertConfig(
        vocab_size=len(PIECES), num_hidden_layers=3, num_attention_heads=2, **sizes
    )
    config.initializer_range = 0.3
    transformers.BertModel(config).save_pretrained(path)
    transformers.BertTokenizer({piece: n for n, piece in enumerate(PIECES)}).save_pretrained(path)
    return path


def states(folder, layer, *pieces):
    """Straight from the whole model, in single precision."""
    ids = torch.tensor([[PIECES.index(piece) for piece in ("[CLS]", *pieces, "[SEP]")]])
    model = transformers.AutoModel.from_pretrained(folder).eval()
    return model(ids, output_hidden_states=True).hidden_states[layer][0, 1:-1].detach().numpy()


def assert_same_directions(found, expected):
    cosines = (found * expected).sum(axis=1) / np.linalg.norm(expected, axis=1)
    assert cosines == pytest.approx(1, abs=5e-3)


@pytest.mark.parametrize(("layer", "meant"), [(1, 1), (3, 3), (None, 2)])
def test_a_word_is_the_mean_of_its_pieces_whatever_else_is_in_the_batch(folder, layer, meant):
    source, short = open_source(str(folder), layer), sentence("aba", "c")
    source.prefetch([sentence(*"abcabcabc"), short])
    pieces = states(folder, meant, "a", "##b", "##a", "c")
    assert_same_directions(source.of(short), np.array([pieces[:3].mean(axis=0), pieces[3]]))


def test_a_long_sentence_is_read_in_overlapping_windows(folder):
    words = list("abcabbacbcaacbbcabca")
    first, second = states(folder, 2, *words[:14]), states(folder, 2, *words[9:])
    expected = np.concatenate([first[:9], first[9:] + second[:5], second[5:]])
    assert_same_directions(open_source(str(folder)).of(sentence(*words)), expected)


def test_a_word_without_pieces_has_no_vector_and_a_special_token_is_text(folder):
    source = open_source(str(folder))
    found = source.of(sentence("a", "\u200b", "[SEP]"))
    pieces = states(folder, 2, "a", "[", "[UNK]", "]")
    assert not found[1].any()
    assert_same_directions(found[::2], np.array([pieces[0], pieces[1:].mean(axis=0)]))
    assert not source.of(sentence("\u200b")).any()


def test_a_sentence_is_encoded_once_also_by_a_later_run(folder, monkeypatch):
    batches, run = [], encoder.Encoder._run
    monkeypatch.setattr(encoder.Encoder, "_run", lambda e, b: batches.append(len(b)) or run(e, b))
    sentences = [sentence("a", "b"), sentence("c"), sentence("a", "b")]
    open_source(str(folder)).prefetch(sentences)
    open_source(str(folder)).prefetch(sentences)
    assert batches == [2]
    open_source(str(folder), 1).of(sentences[0])
    assert batches == [2, 1]


def test_a_full_cache_forgets_its_oldest_sentences(monkeypatch):
    kept = cache.SentenceCache("x")
    kept.add(([word], np.ones((1, 4))) for word in "abcd")
    kept.make_room()
    assert [[word] in kept for word in "abcd"] == [True] * 4
    monkeypatch.setattr(cache, "LIMIT", 0)
    kept.make_room()
    assert [[word] in kept for word in "abcd"] == [False, False, True, True]


def test_a_damaged_cache_costs_only_time(folder):
    expected = open_source(str(folder)).of(sentence("a"))
    next(cache.cache_folder().iterdir()).write_text("not a database, by any means" * 9)
    with pytest.warns(UserWarning, match="this cache cannot be used"):
        assert open_source(str(folder)).of(sentence("a")).tolist() == expected.tolist()


def test_a_folders_revision_follows_its_files_and_not_its_place(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    assert open_source(str(copy)).revision == open_source(str(folder)).revision
    transformers.BertModel(transformers.AutoConfig.from_pretrained(copy)).save_pretrained(copy)
    assert open_source(str(copy)).revision != open_source(str(folder)).revision


def test_what_is_no_encoder_gets_one_message(folder, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="has 3 layers"):
        open_source(str(folder), 4).of(sentence("a"))
    with pytest.raises(InputError, match=r"has no config\.json"):
        open_source(str(tmp_path))
    cut = shutil.copytree(folder, tmp_path / "cut")
    (cut / "model.safetensors").write_bytes(b"")
    with pytest.raises(InputError, match="cut cannot be loaded"):
        open_source(str(cut)).of(sentence("a"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match=r"^no/encoder: no such file or folder, and the Hugging"):
        open_source("no/encoder")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ToolError, match=r"needs the package torch.*\[encoders\]"):
        open_source(MINI)


def test_an_encoder_from_the_hub_from_annotations_to_labels(convert, run, formats, tmp_path):
    train, test, model = (tmp_path / name for name in ("train.dat", "test.dat", "model"))
    said = convert("timeml", "train", train, "--vectors", MINI).output
    assert "Loading" not in said
    recipe = read_examples(train).notes.recipe
    assert (recipe["vectors"], recipe["layer"], recipe["dimensions"]) == (MINI, 4, 128)
    assert len(recipe["revision"]) == 40
    run("train", train, model)
    convert("timeml", "test", test, "--like", model)
    assert "event" in run("evaluate", test, model).output
    run("label", model, formats / "timeml/sample/conllu", "-o", tmp_path / "out.conllu")
    assert "Event=" in (tmp_path / "out.conllu").read_text()
    dog, puppy, tax = (open_source(MINI).of(sentence("a", w))[1] for w in ("dog", "puppy", "tax"))
    assert dog @ puppy > dog @ tax + 0.2
