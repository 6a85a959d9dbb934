"""A span problem of the size of CoNLL-2003: 200,000 words, and four types in 16 classes.

The text is that of other corpora. It is model-labelled, with the entities that their parser found.
Dates and amounts count as a type too, so that nearly a fifth of the words are in spans.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.bench import Bench
from svmtk_bridge.corpora.document import ENTITY_KEY, Sentence, without_misc
from svmtk_bridge.corpora.formats.conllu import format_sentence
from svmtk_bridge.corpora.treebank import read_blocks

_WORDS = 200_000
_SENTENCES_IN_A_DOCUMENT = 15
_TYPES = {"PERSON": "PER", "ORG": "ORG"}
_TYPES |= dict.fromkeys(["GPE", "LOC", "FAC"], "LOC")
_PARSES = ("timebank/conllu/*", "conll04/*.conllu", "trec/*.conllu", "semeval2010/test.conllu")

FROM_CONLLU = ("--from", "conllu", "spans.conllu", "--task", "spans", "--target", "Span")
FROM_COLUMNS = ("--from", "bio", "spans.bio", "--parses", "spans-parses.conllu")
"""The arguments of `convert` for the two forms that `write_corpus` gives the corpus."""


def _sentences(data: Path) -> Iterator[Sentence]:
    files = [path for pattern in _PARSES for path in sorted(data.glob(pattern))]
    words = 0
    for path in files:
        for block in read_blocks(path):
            if words >= _WORDS:
                return
            words += len(block.sentence.tokens)
            yield block.sentence


def _tags(sentence: Sentence) -> list[str]:
    tags = []
    for token in sentence.tokens:
        prefix, _, name = token.misc.get(ENTITY_KEY, "").partition("-")
        tags.append(f"{prefix}-{_TYPES.get(name, 'MISC')}" if name else "O")
    return tags


def write_corpus(bench: Bench) -> None:
    """Write it as CoNLL-U with tags in MISC, and as columns with the parses beside them."""
    labelled, parses, columns = [], [], []
    for number, tagged in enumerate(_sentences(bench.data)):
        document = None
        if number % _SENTENCES_IN_A_DOCUMENT == 0:
            document = f"spans-{number // _SENTENCES_IN_A_DOCUMENT + 1}"
            columns.append("-DOCSTART- O\n\n")
        tags = _tags(tagged)
        sentence = replace(without_misc(tagged, ENTITY_KEY), id=f"s{number + 1}")
        entities = {index: tag for index, tag in enumerate(tags) if tag != "O"}
        labelled.append(format_sentence(sentence, document, "Span", entities))
        parses.append(format_sentence(sentence, document))
        columns += [
            f"{token.form} {tag}\n" for token, tag in zip(sentence.tokens, tags, strict=True)
        ]
        columns.append("\n")
    (bench.work / "spans.conllu").write_text("".join(labelled), "utf-8")
    (bench.work / "spans-parses.conllu").write_text("".join(parses), "utf-8")
    (bench.work / "spans.bio").write_text("".join(columns), "utf-8")


def span_examples(bench: Bench) -> Path:
    """The example file."""
    write_corpus(bench)
    return bench.converted("spans.dat", *FROM_CONLLU)
