"""A class for each whole program, or page of markup."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, NoReturn

from svmtk_bridge import native
from svmtk_bridge.corpora.document import Sentence
from svmtk_bridge.errors import InputError, LimitError
from svmtk_bridge.structures import PARSERS, SourceTree, installed_grammar, load_parser
from svmtk_bridge.tasks.candidates import Candidate, Representation
from svmtk_bridge.tasks.sentences import Sentences
from svmtk_bridge.tasks.styles import Style
from svmtk_bridge.trees.source_trees import brackets

_MOST_NODES_FOR_A_CHARACTER = 5


def _has_no_words(*_: object) -> NoReturn:
    raise InputError("the tree of a program or of markup is not a tree over words")


class Structures(Sentences):
    """The option `tree` names the parser. An example is that parser's tree, and nothing else."""

    styles: ClassVar = {name: Style("fragments", _has_no_words) for name in PARSERS}
    views = ()
    unit = "text"
    reads_structures = True

    def check(self, sentence: Sentence, place: str) -> None:
        """The limits are on its tree, which is made here only if it could be over one."""
        is_long = len(sentence.text) * _MOST_NODES_FOR_A_CHARACTER > native.MAX_TREE_NODES
        refuses = getattr(self.parse, "refuses", None)  # Only some grammars have limits.
        if is_long or (refuses and refuses(sentence.text)):
            self._tree(sentence)

    def candidates(self, sentence: Sentence) -> list[Candidate]:
        return [Candidate((), ids=(), texts=())]

    def wanted(self) -> str:
        return "any text"

    def grammar(self) -> str:
        return installed_grammar(str(self.options.tree))

    def without_answers(self, sentence: Sentence) -> Sentence:
        return replace(sentence, label="")

    def representer(self, sentence: Sentence) -> Callable[[Candidate], Representation]:
        tree = self._tree(sentence)
        return lambda candidate: Representation((), (brackets(tree),), {}, tree.errors)

    def _tree(self, sentence: Sentence) -> SourceTree:
        try:
            tree = self.parse(sentence.text)
        except InputError as error:
            raise LimitError(f"{sentence.id}: {error}") from error
        if len(tree.labels) > native.MAX_TREE_NODES:
            raise LimitError(
                f"{sentence.id}: a tree of {len(tree.labels):,} nodes, and the limit is "
                f"{native.MAX_TREE_NODES:,}; split the text, or leave it out"
            )
        return tree

    @cached_property
    def parse(self) -> Callable[[str], SourceTree]:
        return load_parser(str(self.options.tree))
