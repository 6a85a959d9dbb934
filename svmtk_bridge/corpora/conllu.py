"""The former name of `treebank`, until its last caller has moved."""

from svmtk_bridge.corpora.treebank import Block, read_blocks

__all__ = ["Block", "read_blocks"]
