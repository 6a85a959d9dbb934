"""The PTK's fragments, listed one by one. A tree is (label, (child, ...))."""

from collections import defaultdict
from itertools import combinations, product
from math import prod

from tests.kernels.oracles import bracketed, gaps, nodes


def occurrences(node):
    """Each fragment rooted at a node, with its gaps, its inner nodes, and its leaves' nodes."""
    yield (node[0], ()), 0, 0, [node]
    for length in range(1, len(node[1]) + 1):
        for chosen in combinations(range(len(node[1])), length):
            for parts in product(*(list(occurrences(node[1][i])) for i in chosen)):
                shapes, skipped, inner, leaves = zip(*parts, strict=True)
                flat = [leaf for own in leaves for leaf in own]
                yield (node[0], shapes), gaps(chosen) + sum(skipped), 1 + sum(inner), flat


def shared_fragments(x, y, lam=0.4, mu=0.4, tf=1, cap=None):
    """What each fragment gives to K(x, y), by its bracketed text."""
    theirs = defaultdict(list)
    for node in nodes(y):
        for shape, skipped, _, leaves in occurrences(node):
            theirs[shape].append((skipped, leaves))
    values = defaultdict(float)
    for node in nodes(x):
        for shape, skipped, inner, leaves in occurrences(node):
            if cap and any(len(children) > cap for _, children in nodes(shape)):
                continue
            for more, others in theirs[shape]:
                pairs = zip(leaves, others, strict=True)
                ends = prod(mu * lam**2 * (1 if a[1] and b[1] else tf) for a, b in pairs)
                values[bracketed(shape)] += mu**inner * lam ** (skipped + more) * ends
    return values
