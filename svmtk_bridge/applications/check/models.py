"""The check of a model: ours, SVM-light's or SVM-light-TK's."""

from collections.abc import Sequence
from dataclasses import replace

from svmtk_bridge.applications.check.report import CheckReport
from svmtk_bridge.applications.check.structures import Structures
from svmtk_bridge.applications.check.word_vectors import describe_vectors
from svmtk_bridge.examples import Example
from svmtk_bridge.files import StrPath
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.models import Model


def check_model(path: StrPath, encoding: str, report: CheckReport) -> None:
    model = Model.load(path, threads=1, encoding=encoding)
    _check_support(model.support, model.kernel, report)
    describe_vectors(model.notes, report)
    settings = (f"{key} {value}" for key, value in model.training.items() if key != "trials")
    if training := ", ".join(settings):
        report.facts["Training"] = training
    if model.threshold:
        report.facts["Threshold"] = f"{model.threshold:g}"
    if version := model.training.get("version"):
        report.facts["Version"] = version
    report.classes.update(dict.fromkeys(model.classes.positive, 0))
    for example in model.support:
        with report.catching():
            report.classes[model.classes.gold(example)] += 1


def _check_support(support: Sequence[Example], kernel: Kernel, report: CheckReport) -> None:
    report.facts |= {"Kernel": kernel.spec, "Support vectors": len(support)}
    report.counted = "support vectors"
    structures = Structures(report)
    for example in support:
        with report.catching():
            kernel.prepare([example])
            structures.add(example if kernel.uses_trees else replace(example, trees=()))
    structures.finish()
