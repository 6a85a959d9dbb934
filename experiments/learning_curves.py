"""Test F of the default on samples of sentences, beside tuned SVMs on parts of its kernel.

    python experiments/learning_curves.py TRAIN.dat TEST.dat

The files need word vectors. Each figure is the mean of several samples, and a part's has the
standard error of its difference from the default.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from svmtk_bridge import Example, evaluate, read_examples, train
from svmtk_bridge.arrays import Floats
from svmtk_bridge.conversion.views import kernel_of, views_of
from svmtk_bridge.tasks.views import FEATURES, POOLS, TREE

SAMPLES = {100: 8, 500: 5, 2000: 3}
"""How many are drawn of each size."""
PARTS = {"linear": {FEATURES}, "pooled": {FEATURES, POOLS}, "tree": {TREE}}


def sample(examples: Sequence[Example], size: int, seed: int) -> list[Example]:
    """Whole sentences, until there are `size` examples."""
    sentences = defaultdict(list)
    for example in examples:
        sentences[example.sentence_id].append(example)
    chosen: list[Example] = []
    for sentence in random.Random(seed).sample(list(sentences.values()), len(sentences)):
        if len(chosen) < size:
            chosen += sentence
    return chosen


def main(training_file: str, test_file: str) -> None:
    examples, test = read_examples(training_file), read_examples(test_file)
    kernels = {
        name: kernel_of([view for view in views_of(examples) if view.name in views])
        for name, views in PARTS.items()
    }

    def scores(samples: Sequence[Sequence[Example]], kernel: str | None) -> Floats:
        return np.array([100 * evaluate(test, train(each, kernel)).f1 for each in samples])

    for size, count in SAMPLES.items():
        samples = [sample(examples, size, seed) for seed in range(count)]
        default = scores(samples, None)
        cells = [f"default {default.mean():.1f}"]
        for name, kernel in kernels.items():
            part = scores(samples, kernel)
            error = np.std(part - default, ddof=1) / np.sqrt(count)
            cells.append(f"{name} {part.mean():.1f} ({error:.1f})")
        print(f"{size}: {', '.join(cells)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
