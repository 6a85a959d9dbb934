"""The picture of an example or a tree, whatever it is then shown on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.text import Text

from svmtk_bridge.applications.draw.pruned_words import with_pruned
from svmtk_bridge.applications.draw.terminal import Shown, title_lines, tree_lines
from svmtk_bridge.conversion import Anatomy, dissect, recipe_of
from svmtk_bridge.diagrams.boxes import TOO_LARGE, Box, boxes_of_text
from svmtk_bridge.diagrams.svg import format_svg
from svmtk_bridge.diagrams.text import Run
from svmtk_bridge.errors import InputError
from svmtk_bridge.examples import Example
from svmtk_bridge.examples.example import heading_of, stored_sentence
from svmtk_bridge.files import StrPath, write_text
from svmtk_bridge.kernels import as_example
from svmtk_bridge.tasks import task_of
from svmtk_bridge.trees.tree import Tree, boxes_of_tree, sentence_runs, target_runs


@dataclass(frozen=True, eq=False, repr=False)
class Drawing(Shown):
    """`str` gives it as text, and a notebook shows it as SVG."""

    roots: Sequence[Box]
    heading: str = ""
    runs: Sequence[Run] = ()

    def svg(self) -> str:
        return format_svg(self.roots, self.heading, self.runs)

    _repr_svg_ = svg

    def save(self, path: StrPath) -> None:
        """Write SVG to a `.svg` file, or text to a `.txt` file."""
        extension = Path(path).suffix.lower()
        if extension not in (".svg", ".txt"):
            raise InputError(f"{path}: a drawing is written as .svg or .txt; name such a file")
        with write_text(path) as stream:
            stream.write(self.svg() if extension == ".svg" else f"{self}\n")

    def lines(self) -> Iterator[Text]:
        yield from title_lines(self.heading, self.runs)
        for number, root in enumerate(self.roots):
            if number or self.heading or self.runs:
                yield Text()
            yield from tree_lines(root)


def draw(item: Example | Tree | str, *, pruned: bool = True) -> Drawing:
    """Draw a tree. An example that `convert` made also shows its sentence.

    Parameters
    ----------
    item : an `Example`, a `Tree` or a bracketed tree.
    pruned : whether to show the words that the recipe cut from an example's tree.
    """
    if isinstance(item, Tree):
        return Drawing([boxes_of_tree(item)], runs=target_runs(item))
    example = as_example(item)
    anatomy = anatomy_of(example)
    roots = [root for root in roots_of(example, anatomy) if root]
    if not roots:
        raise InputError(f"{example.place or 'the example'}: has no tree to draw")
    if not all(root.is_drawable() for root in roots):
        raise InputError(f"{example.place or 'the example'}: {TOO_LARGE}")
    if anatomy and pruned:
        roots = list(map(with_pruned, roots, anatomy.wholes))
    return Drawing(roots, heading_of(example), runs_of(example, anatomy))


def anatomy_of(example: Example) -> Anatomy | None:
    """None where the notes lack the recipe or the parse, as for files from elsewhere."""
    stored = stored_sentence(example)
    recipe = recipe_of(example.notes) if stored and stored.parse else None
    return dissect(example, stored, recipe) if stored and recipe else None


def roots_of(example: Example, anatomy: Anatomy | None) -> list[Box | None]:
    """The boxes of each of the example's trees; None for an empty one."""
    if anatomy:
        return [boxes_of_tree(tree) for tree in anatomy.trees]
    return [boxes_of_text(tree, example.place) for tree in example.trees]


def runs_of(example: Example, anatomy: Anatomy | None) -> list[Run]:
    if anatomy:
        return sentence_runs(anatomy.sentence, anatomy.spans)
    stored = stored_sentence(example)
    if stored is None or task_of(example).reads_structures:
        return []
    return [(f"{word} ", False) for word in stored.text.split()]
