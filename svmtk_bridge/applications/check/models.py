"""The check of a model: ours, SVM-light's or SVM-light-TK's."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real

from svmtk_bridge.applications.check.report import CheckReport
from svmtk_bridge.applications.check.structures import Structures
from svmtk_bridge.applications.check.word_vectors import describe_vectors
from svmtk_bridge.applications.label.mentions import entity_types
from svmtk_bridge.conversion import recipe_of
from svmtk_bridge.corpora import Reading
from svmtk_bridge.errors import parameter
from svmtk_bridge.evaluation.verdict import SCORES, verdict
from svmtk_bridge.examples import Example, Learnt
from svmtk_bridge.files import StrPath
from svmtk_bridge.kernels import Kernel
from svmtk_bridge.models import Model
from svmtk_bridge.tasks.answers import members


def check_model(path: StrPath, encoding: str, report: CheckReport) -> None:
    model = Model.load(path, threads=1, encoding=encoding)
    _describe_input(model, report)
    describe_vectors(model.notes, report)
    _check_support(model.support, model.kernel, report)
    training = model.training
    report.facts.update(verdict(model))
    settings = [
        f"{key} {value}"
        for key, value in training.items()
        if isinstance(value, str | Real) and key not in SCORES
    ]
    if settings:
        report.facts["Training"] = ", ".join(settings)
    if model.threshold:
        report.facts["Threshold"] = f"{model.threshold:g}"
    if "version" in training:
        report.facts["Version"] = training["version"]
    if model.classes.is_regression:
        return
    report.classes.update(dict.fromkeys(model.classes.positive, 0))
    for example in model.support:
        with report.catching():
            name = model.classes.gold(example)
            report.classes.update(members(name) if model.classes.several else [name])


def _describe_input(model: Model, report: CheckReport) -> None:
    """What the model is for, and what `label` and `convert --like` will take for granted."""
    recipe = recipe_of(model.notes)
    if recipe is None:
        return
    reading = model.notes.reading or Reading()
    learnt = model.notes.learnt or Learnt()
    parser = reading.parser or f"not known; name it with {parameter('parser')}, or give parses"
    facts = {
        "Task": recipe.task,
        "Tree": recipe.tree or "",
        "Format": reading.format,
        "Text columns": ", ".join(reading.text),
        "Class column": reading.label,
        "Group column": reading.group,
        "Parser": parser if model.notes.labels else reading.parser,
        "Grammar": learnt.grammar,
        "Entity types": ", ".join(sorted(entity_types(model) - {""})),
        "The parser's entities": ", ".join(
            f"{tag}={name}" for tag, name in learnt.tag_types.items()
        ),
        "Word classes": recipe.word_classes or "",
    }
    report.facts.update({name: value for name, value in facts.items() if value})


def _check_support(support: Sequence[Example], kernel: Kernel, report: CheckReport) -> None:
    report.facts |= {"Kernel": kernel.spec, "Support vectors": len(support)}
    report.counted = "support vectors"
    structures = Structures(report)
    for example in support:
        with report.catching():
            kernel.prepare([example])
            structures.add(example if kernel.uses_trees else replace(example, trees=()))
    structures.finish()
