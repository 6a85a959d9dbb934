"""Whether the tables hold the word vectors that examples refer to."""

from svmtk_bridge.applications.check.report import CheckReport
from svmtk_bridge.examples import Example, Notes
from svmtk_bridge.examples.references import own_table

_AT_ONCE = 2000


class WordVectorCheck:
    """Reports the first fault only, since a lost table is missed by every line."""

    def __init__(self, notes: Notes, report: CheckReport) -> None:
        self._notes, self._report = notes, report
        self._waiting: list[Example] = []
        self._is_sound = True

    def add(self, example: Example) -> None:
        self._waiting.append(example)
        if len(self._waiting) == _AT_ONCE:
            self._check()

    def finish(self) -> None:
        self._check()
        describe_vectors(self._notes, self._report)

    def _check(self) -> None:
        examples, self._waiting = self._waiting, []
        if self._is_sound:
            self._is_sound = False
            with self._report.catching():
                own_table(examples, self._notes)
                self._is_sound = True


def describe_vectors(notes: Notes, report: CheckReport) -> None:
    recipe = notes.recipe or {}
    if recipe.get("vectors"):
        keys = (key for key in ("layer", "dimensions", "precision", "revision") if key in recipe)
        details = (f"{key} {recipe[key]}" for key in keys)
        report.facts["Word vectors"] = ", ".join([str(recipe["vectors"]), *details])
