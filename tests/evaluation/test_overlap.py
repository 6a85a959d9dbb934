import warnings
from dataclasses import replace

import pytest

from svmtk_bridge import ExampleFile, Model, evaluate, train
from svmtk_bridge.examples import Notes, StoredSentence
from tests.learning.samples import make_examples


def corpus(seed, count=200):
    """Documents d0, d1, ..., whose text depends on the seed."""
    examples = make_examples(count, seed=seed)
    names = {example.info["doc"] for example in examples}
    stored = {(name, "1"): StoredSentence(name, "1", f"Text {seed} of {name}.") for name in names}
    return ExampleFile(examples, Notes(sentences=stored))


def test_other_lines_of_a_training_document_count(tmp_path):
    examples = corpus(0)
    train(examples[:60:2]).save(tmp_path / "model")
    with pytest.warns(UserWarning, match="trained on 3 of these 10 documents, such as d0"):
        evaluate(examples[1::2], Model.load(tmp_path / "model"))


def test_a_document_without_a_support_vector_counts():
    examples = corpus(0)
    model = train(
        ExampleFile([replace(e, cost=n >= 20) for n, e in enumerate(examples)], examples.notes)
    )
    assert ("d0", "1") not in model.notes.sentences
    with pytest.warns(UserWarning, match="trained on 1 of these 1 documents"):
        evaluate(examples[:20], model)


def test_support_vectors_tell_where_the_file_has_no_text():
    examples = make_examples(100)
    with pytest.warns(UserWarning, match="trained on 2 of these 5 documents"):
        evaluate(examples, train(examples[:40]))


def test_equal_names_and_unused_sentences_do_not_count():
    examples = corpus(0)
    model = train(ExampleFile(list(examples[:100]), examples.notes))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        evaluate(corpus(1), model)
        evaluate(examples[100:], model)
