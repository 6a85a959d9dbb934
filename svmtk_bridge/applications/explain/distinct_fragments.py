"""What the fragments of an example give to a decision under the kernel `fragments`."""

from collections.abc import Iterable, Iterator, Mapping

from svmtk_bridge.applications.explain.fragments import Fragment
from svmtk_bridge.kernels import Fragments, Kernel
from svmtk_bridge.structures import Located


def heaviest_first(
    kernel: Kernel,
    tree: str,
    position: int,
    values: Mapping[int, float],
    min_nodes: int,
    located: Located | None,
) -> Iterator[Fragment]:
    """The fragments of one tree, given their values by fingerprint, each with its marks."""
    if not values:
        return
    listings = [
        Fragments(tree, kernel.spec, factor=number)
        for number, factor in enumerate(kernel.factors)
        if factor.lists_fragments
    ]
    for fingerprint in sorted(values, key=lambda each: -abs(values[each])):
        if not values[fingerprint]:
            return
        listing = next(each for each in listings if each.occurrences(fingerprint))
        occurrences = listing.occurrences(fingerprint)
        if len(listing.nodes(occurrences[0])) < min_nodes:
            continue
        spans, lines = [], []
        if located:
            spans = located.marks(node for each in occurrences for node in listing.nodes(each))
            starts = (located.tree.starts[root] for root in listing.roots[occurrences])
            lines = sorted(set(map(located.line_of, starts)))
        yield Fragment(listing.name(occurrences[0]), values[fingerprint], position, spans, lines)


def apart(listing: Fragments, occurrences: Iterable[int]) -> Iterator[int]:
    """Those of the occurrences that share no node with one that was taken before them."""
    covered: set[int] = set()
    for occurrence in occurrences:
        if covered.isdisjoint(listing.nodes(occurrence)):
            covered.update(listing.nodes(occurrence))
            yield occurrence
