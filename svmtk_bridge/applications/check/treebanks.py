"""The check of a CoNLL-U file."""

from collections import Counter
from collections.abc import Sequence

from svmtk_bridge import progress
from svmtk_bridge.applications.check.report import CheckReport
from svmtk_bridge.corpora.alignment import block_skeleton, skeleton
from svmtk_bridge.corpora.document import Token
from svmtk_bridge.corpora.treebank import Block, read_blocks
from svmtk_bridge.files import StrPath
from svmtk_bridge.tasks.task import MAX_WORDS
from svmtk_bridge.trees.words import top_down

# A MISC key is shown as classes unless it is rare, or has as many values as a gloss or an offset.
_LEAST_SHARE = 0.005
_MOST_CLASSES = 50


def check_conllu(path: StrPath, encoding: str, report: CheckReport) -> None:
    report.kind = "a CoNLL-U file"
    counts = Counter({"Sentences": 0})
    labels: set[str] = set()
    misc: dict[str, Counter[str]] = {}
    with report.catching():
        for block in read_blocks(path, encoding, on_problem=report.problems.append):
            progress.report("Checking")
            tokens = block.sentence.tokens
            _check_sentence(block, report)
            counts["Sentences"] += 1
            counts["Words"] += len(tokens)
            counts["Documents (# newdoc)"] += block.newdoc is not None
            counts["Multiword tokens"] += len(block.multiword_tokens)
            rows = sum(not line.startswith("#") for line in block.lines)
            counts["Empty nodes, left out"] += rows - len(tokens) - len(block.multiword_tokens)
            for token in tokens:
                labels.add(token.deprel)
                for key, value in token.misc.items():
                    misc.setdefault(key, Counter())[value] += 1
    counts["Dependency labels"] = len(labels - {""})
    report.facts |= {name: count for name, count in counts.items() if count or name == "Sentences"}
    if misc:
        report.facts["MISC keys"] = ", ".join(sorted(misc))
    report.counted = "words"
    for key, values in misc.items():
        is_common = values.total() >= _LEAST_SHARE * counts["Words"]
        if is_common and len(values) <= _MOST_CLASSES and not key.startswith("Space"):
            report.classes.update({f"{key}={value}": n for value, n in values.items()})


def _check_sentence(block: Block, report: CheckReport) -> None:
    tokens = block.sentence.tokens
    children = Counter(token.head for token in tokens)
    roots = children.pop(None)
    report.sizes["Words of a sentence"].append(len(tokens))
    report.sizes["Depth of its tree"].append(_depth(tokens))
    report.sizes["Children of its widest node"].append(max(children.values(), default=0))
    oddities = {
        "several roots, which get one artificial root above them": roots > 1,
        f"more than the {MAX_WORDS:,} words that convert takes": len(tokens) > MAX_WORDS,
        "no word has a DEPREL, which the trees are made of": not any(t.deprel for t in tokens),
        "the words do not spell the sentence's # text; is a row missing?": (
            block_skeleton(block) != skeleton(block.sentence.text)
        ),
    }
    for note, applies in oddities.items():
        if applies:
            report.notes[note].append(block.place)


def _depth(tokens: Sequence[Token]) -> int:
    heads = [token.head for token in tokens]
    depths: dict[int | None, int] = {None: 0}
    for index in top_down(heads):
        depths[index] = depths[heads[index]] + 1
    return max(depths.values())
