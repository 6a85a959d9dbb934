"""The targets of an example file: its classes, or the range of its regression values."""

from svmtk_bridge.applications.check.report import CheckReport
from svmtk_bridge.examples import Example
from svmtk_bridge.examples.example import format_number
from svmtk_bridge.models import find_classes
from svmtk_bridge.tasks.answers import NUMBERS, SEVERAL, answer_kind, members


class Targets:
    """Takes examples one by one. `finish` adds what only the whole file can tell."""

    def __init__(self, report: CheckReport) -> None:
        self._report = report
        self._values: list[float] = []
        self._is_regression = False
        self._no_class: list[str] = []
        self._first_positive: Example | None = None
        self._first_of: dict[str, Example] = {}

    def add(self, example: Example) -> None:
        """Raises InputError for an example whose class conflicts with an earlier one."""
        target, name = example.target, example.info.get("class")
        self._values.append(target)
        self._is_regression = answer_kind(example) == NUMBERS
        if target == 0 or self._is_regression:
            return
        if answer_kind(example) == SEVERAL:
            self._report.classes.update(members(name or ""))
            return
        if not name and target != -1 and not (target >= 1 and target.is_integer()):
            self._no_class.append(example.place)
            return
        name = name or format_number(target)
        find_classes([*filter(None, (self._first_positive, self._first_of.get(name))), example])
        self._first_of.setdefault(name, example)
        if target > 0 and self._first_positive is None:
            self._first_positive = example
        self._report.classes[name] += 1

    def finish(self) -> None:
        report = self._report
        if self._no_class:
            note = "a target that is no class (-1, 1, 2, ...), so only for regression or ranking"
            report.notes[note] = self._no_class
        if self._no_class or self._is_regression:
            least, most = (format_number(limit(self._values)) for limit in (min, max))
            report.facts["Targets"] = f"from {least} to {most}"
            report.classes.clear()
            return
        unlabelled = self._values.count(0)
        if unlabelled:
            report.facts["Unlabelled (target 0)"] = unlabelled
        if len(report.classes) == 1:
            hint = "; a target of 0 means unlabelled, and the negative class is -1"
            note = f"only one class, and training needs two{hint if unlabelled else ''}"
            report.notes[note].append(report.path)
