"""An experiment's folds: drawn from its seed, or read from the user's lists of documents."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from svmtk_bridge.applications.experiment.plans import Plan
from svmtk_bridge.corpora import Document
from svmtk_bridge.corpora.listing import Selection
from svmtk_bridge.evaluation.folds import Split, folds, shuffled

Documents = tuple[int, ...]


@dataclass(frozen=True)
class Splits:
    plan: Plan
    repeats: list[list[Split]]
    """Of the cross-validation."""
    tuning_lists: list[Documents]

    @cached_property
    def checksum(self) -> str:
        """Of the user's lists, if there are any."""
        wanted = self.plan.cross_validation
        lists = [self.tuning_lists, self.repeats if wanted and wanted.lists else []]
        return hashlib.sha256(ascii(lists).encode()).hexdigest()[:10] if any(lists) else ""

    def tuning(self, documents: Documents) -> list[Split]:
        """The folds within some training documents. There are none if those are too few."""
        order = shuffled(documents, self.plan.seed, "tuning", 0)
        splits = _held_out(documents, self.tuning_lists) or folds(order, self.plan.tuning.folds)
        return [split for split in splits if split.train and split.test]


def make_splits(plan: Plan, documents: Sequence[Document]) -> Splits:
    """The folds of the training documents, which must be enough for all that the plan asks."""
    everything, wanted = tuple(range(len(documents))), plan.cross_validation
    repeats = []
    if wanted and wanted.lists:
        lists = _read_lists(plan, "cross_validation", documents)
        for number in sorted(set(everything).difference(*lists)):
            raise plan.source["cross_validation"]["lists"].error(
                f"the document {documents[number].name} is in no list, so it would not be scored; "
                f"add it to one, or leave it out with corpus.train.only"
            )
        repeats.append(_held_out(everything, lists))
    elif wanted:
        _require(plan, "cross_validation", len(documents))
        for repeat in range(wanted.repeats):
            order = shuffled(everything, plan.seed, "cross-validation", repeat)
            repeats.append(folds(order, wanted.folds))
    splits = Splits(plan, repeats, _read_lists(plan, "tuning", documents))
    if plan.tuning.threshold or any(len(system.settings) > 1 for system in plan.systems):
        inner = [split.train for own in repeats for split in own if wanted and wanted.nested]
        for training in (everything, *inner):
            if not plan.tuning.lists:
                _require(plan, "tuning", len(training))
            elif not splits.tuning(training):
                raise plan.source["tuning"]["lists"].error(
                    "these hold all or none of the documents to tune on; list a part of them"
                )
    return splits


def _require(plan: Plan, table: str, documents: int) -> None:
    if (count := getattr(plan, table).folds) > documents:
        raise plan.source[table]["folds"].error(
            f"{count} folds need as many documents, and there are {documents} to divide; "
            f"use fewer folds, or divide the corpus into more documents"
        )


def _read_lists(plan: Plan, table: str, documents: Sequence[Document]) -> list[Documents]:
    lists: list[Documents] = []
    for position, path in enumerate(getattr(plan, table).lists):
        source = plan.source[table]["lists"][position]
        with source.blamed():
            selection = Selection(path, plan.corpus.encoding)
            own = [number for number, each in enumerate(documents) if selection.takes(each.name)]
            selection.require_all(["corpus.train"])
        for number in sorted(set().union(*lists).intersection(own)):
            raise source.error(f"the document {documents[number].name} is in an earlier list too")
        lists.append(tuple(own))
    return lists


def _held_out(documents: Documents, lists: Sequence[Documents]) -> list[Split]:
    own = set(documents)
    return [Split(tuple(sorted(own - {*each})), tuple(sorted(own & {*each}))) for each in lists]
