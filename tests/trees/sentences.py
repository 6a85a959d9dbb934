"""Small parses, written as `form/XPOS/head/label[/lemma]` for each word."""

from dataclasses import replace

from svmtk_bridge.corpora import Mention, Sentence, Token

UPOS = {
    "DT": "DET", "JJ": "ADJ", "NN": "NOUN", "NNS": "NOUN", "NNP": "PROPN", "RB": "ADV",
    "IN": "ADP", "POS": "PART", "TO": "PART", "PRP": "PRON", "CC": "CCONJ", ".": "PUNCT",
    "VB": "VERB", "VBD": "VERB", "VBG": "VERB", "VBN": "VERB", "VBZ": "VERB",
}  # fmt: skip


def parse(text, *mentions, id="1"):
    tokens = []
    for word in text.split():
        form, xpos, head, label, *lemma = word.split("/")
        parent = int(head) - 1 if int(head) else None
        tokens.append(Token(form, "".join(lemma) or form, UPOS[xpos], xpos, {}, parent, label, {}))
    return Sentence(id, " ".join(token.form for token in tokens), tuple(tokens), mentions)


def changed(sentence, index, **fields):
    tokens = list(sentence.tokens)
    tokens[index] = replace(tokens[index], **fields)
    return replace(sentence, tokens=tuple(tokens))


def name(id, type, start, end=None):
    return Mention(id, type, start, end or start + 1, mention_type="NAM")


def random_sentence(random, mentions=0):
    """Any shape: several roots, crossing edges, punctuation as a head, overlapping mentions."""
    size = random.randint(1, 12)
    order = random.sample(range(1, size + 1), size)
    heads = {word: random.choice([0, *order[:i] * 4]) for i, word in enumerate(order)}
    labels = ["nsubj", "case", "cop", "mark", "conj", "ccomp", "compound", "det"]
    words = (
        f"w{word}/{random.choice(list(UPOS))}/{heads[word]}/{random.choice(labels)}"
        for word in range(1, size + 1)
    )
    spans = (sorted(random.sample(range(size + 1), 2)) for _ in range(mentions))
    return parse(" ".join(words), *(name(f"m{i}", "X", *span) for i, span in enumerate(spans)))


# The sentence of Patwardhan et al. (2012), Figures 1 and 2.
CAMPAIGN = parse(
    "The/DT/4/det/the real/JJ/4/amod referendum/NN/4/compound campaign/NN/7/nsubj "
    "has/VBZ/7/aux/have clearly/RB/7/advmod begun/VBN/0/ROOT/begin ././7/punct"
)
# The sentences of Reichartz et al. (2009), Figure 1.
OBAMA = parse(
    "Recently/RB/3/advmod Obama/NNP/3/nsubj became/VBD/0/ROOT/become the/DT/5/det "
    "president/NN/3/attr of/IN/5/prep the/DT/8/det USA/NNP/6/pobj",
    name("obama", "PER", 1),
    name("usa", "GPE", 7),
)
BALLMER = {
    scheme: parse(text, name("ballmer", "PER", 0), name("microsoft", "ORG", 5))
    for scheme, text in {
        "spaCy": "Ballmer/NNP/2/nsubj is/VBZ/0/ROOT/be the/DT/4/det CEO/NN/2/attr of/IN/4/prep "
        "Microsoft/NNP/5/pobj",
        "Stanford": "Ballmer/NNP/4/nsubj is/VBZ/4/cop/be the/DT/4/det CEO/NN/0/root of/IN/4/prep "
        "Microsoft/NNP/5/pobj",
        "UD": "Ballmer/NNP/4/nsubj is/VBZ/4/cop/be the/DT/4/det CEO/NN/0/root of/IN/6/case "
        "Microsoft/NNP/4/nmod",
    }.items()
}
