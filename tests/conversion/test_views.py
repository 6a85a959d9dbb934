"""The further views of texts and relations."""

from itertools import pairwise

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import svmtk_bridge as sb
from svmtk_bridge.conversion import Converter, default_kernel, views_of
from svmtk_bridge.vectors.sources import open_source
from svmtk_bridge.vectors.words import unit

MINI = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def questions(formats):
    return sb.read_corpus("csv", formats / "csv/sample.csv", parses=formats / "csv/sample.conllu")


@pytest.fixture(scope="module")
def relations(formats):
    return sb.read_corpus(
        "brat", formats / "brat/sample/ann", parses=formats / "brat/sample/conllu"
    )


@pytest.mark.parametrize(
    ("position", "terms"),
    [(1, {"ngram_range": (1, 2)}), (2, {"analyzer": "char_wb", "ngram_range": (2, 5)})],
)
def test_the_term_views_are_scikit_learns_tf_idf(questions, position, terms, tmp_path):
    training = sb.convert(questions[:12], sb.Recipe(task="sentences"))
    sb.train(training, c=1).save(tmp_path / "model")
    test = sb.convert(questions[12:], like=sb.Model.load(tmp_path / "model"))
    texts = [each.text for each in questions]
    peer = TfidfVectorizer(sublinear_tf=True, **terms).fit(texts[:12])
    expected = (peer.transform(texts[12:]) @ peer.transform(texts[:12]).T).toarray()
    found = sb.Kernel(f"linear@{position}").gram(test, training)
    np.testing.assert_allclose(found, expected, atol=5e-4)


def test_a_test_set_with_weights_of_its_own_is_refused(questions):
    model = sb.train(sb.convert(questions[:12], sb.Recipe(task="sentences")), c=1)
    with pytest.raises(
        sb.InputError, match=r"view_weights is .* convert these examples with `like`"
    ):
        model.predict(sb.convert(questions[12:], sb.Recipe(task="sentences")))


def test_views_can_be_left_out(questions):
    examples = sb.convert(questions, sb.Recipe(task="sentences", views=[]))
    assert (len(examples[0].vectors), default_kernel(examples)) == (1, "ptk+linear")
    assert Converter.of(examples.notes, "").recipe.views == ()
    with pytest.raises(sb.InputError, match="the task tokens has only none"):
        sb.Recipe(views=["words"])


@pytest.mark.parametrize("damage", [{}, {"words": "AAAA", "characters": "?"}, "swapped"])
def test_damaged_weights_are_refused(questions, damage):
    notes = sb.convert(questions, sb.Recipe(task="sentences")).notes
    if damage == "swapped":
        damage = {"words": notes.views["characters"], "characters": notes.views["words"]}
    notes.views = damage
    with pytest.raises(sb.InputError, match="missing or damaged"):
        Converter.of(notes, "a.dat")


def test_terms_are_explained_by_name(questions):
    examples = sb.convert(questions, sb.Recipe(task="sentences"))
    names = [
        each.name for each in sb.Explainer(sb.train(examples, c=1)).explain(examples[0]).features
    ]
    assert {'words="who built"', 'characters=" who "'} <= set(names)
    assert not [name for name in names if "=" not in name]


@pytest.mark.parametrize(
    ("task", "added"),
    [
        ("sentences", ["text-vector"]),
        ("relations", ["attention", "sentence", "lower-layer"]),
        ("tokens", ["lower-layer"]),
        ("pairs", ["attention", "first-text"]),
    ],
)
@pytest.mark.filterwarnings("ignore:this recipe labels tokens")
def test_an_encoder_adds_views_that_a_model_makes_again(
    questions, relations, task, added, tmp_path
):
    pytest.importorskip("onnxruntime")
    documents = questions if task == "sentences" else relations[:2]
    if task == "pairs":
        rows = [f"{a.text}\t{b.text}\t{n % 2}" for n, (a, b) in enumerate(pairwise(questions))]
        (tmp_path / "pairs.tsv").write_text("\n".join(["a\tb\tlabel", *rows]))
        options = {"text": ["a", "b"], "parser": "en_core_web_md"}
        documents = sb.read_corpus("csv", tmp_path / "pairs.tsv", **options)
    examples = sb.convert(documents, sb.Recipe(task=task, vectors=MINI, dimensions=8))
    kernels = {each.name: each.kernel for each in views_of(examples)}
    for view in added:
        gram = sb.Kernel(f"linear@{kernels[view].split('@')[1][0]}").gram(examples)
        assert np.allclose(gram.diagonal(), 1)
        # The lower layer is centred on all words, and the other views on the examples.
        assert abs(gram.mean()) < 0.05 or view == "lower-layer"
    sb.train(examples, c=1).save(tmp_path / "model")
    model = sb.Model.load(tmp_path / "model")
    assert list(sb.convert(documents, like=model)) == list(examples)
    explained = {each.name for each in sb.Explainer(model).explain(examples[0]).features}
    assert {f"the view {view}" for view in added} <= explained


def test_the_lower_layer_pools_each_argument_and_the_words_between(relations):
    pytest.importorskip("onnxruntime")
    examples = sb.convert(relations[:1], sb.Recipe(task="relations", vectors=MINI))
    sentence = relations[0].sentences[0]  # Mark Ellis works for Skyline Air as a mechanic.
    converter = Converter.of(examples.notes, "")
    projection = converter.views["lower-layer"]._projection
    words = projection(open_source(MINI, layer=2).of(sentence)).astype(float)
    expected = unit([words[0:2].sum(axis=0), words[4:6].sum(axis=0), words[2:4].sum(axis=0)])
    ids = np.array([int(each[1:], 16) for each in examples[0].vectors[-1].split()], np.uint64)
    (block,) = [each for each in examples.notes.tables[0].blocks if each.rows.shape[1] == 256]
    found = [block.rows[block.ids == each][0] for each in ids]
    np.testing.assert_allclose(found, expected, atol=2e-3)


def test_a_table_of_word_vectors_has_no_such_view(questions, tmp_path):
    (tmp_path / "glove.txt").write_text("who 1 0\nthe 0 1\nwhere 1 1\n")
    examples = sb.convert(questions, sb.Recipe(task="sentences", vectors=tmp_path / "glove.txt"))
    assert [each.name for each in views_of(examples)][-2:] == ["words", "characters"]


@pytest.mark.parametrize("view", ["attention", "lower-layer"])
def test_asking_a_table_for_such_a_view_is_refused(relations, formats, view):
    table = formats / "vectors/glove.txt"
    with pytest.raises(sb.InputError, match=f"the view {view} is for encoders"):
        sb.convert(relations, sb.Recipe(task="relations", vectors=table, views=["context", view]))
