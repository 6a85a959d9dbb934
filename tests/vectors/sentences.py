from svmtk_bridge.corpora import Sentence, Token


def sentence(*words):
    """Each word is a form, or a form, a lemma and a tag."""
    fields = [(word, "", "") if isinstance(word, str) else word for word in words]
    tokens = (Token(form, lemma, "", tag, {}, None, "", {}) for form, lemma, tag in fields)
    return Sentence("1", "", tuple(tokens))
