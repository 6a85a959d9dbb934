"""Tasks for Label Studio to import, with a model's findings as their predictions."""

import json
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from svmtk_bridge.corpora.document import Document
from svmtk_bridge.corpora.formats.suggestions import Suggestion, suggestions
from svmtk_bridge.corpora.output import Output
from svmtk_bridge.files import write_text


def write(output: Output, parts: Iterable[Document]) -> None:
    """One JSON list, with a task on each line. Offsets count characters."""
    if output.path.suffix.lower() == ".jsonl":
        warnings.warn(
            f"{output.path}: this is one JSON list, as Label Studio wants it; "
            f"rename it to .json before you upload it",
            stacklevel=2,
        )
    with write_text(output.path) as stream:
        stream.write("[")
        for number, suggestion in enumerate(suggestions(output, parts)):
            stream.write(",\n" if number else "\n")
            stream.write(json.dumps(_task(suggestion, output), ensure_ascii=False))
        stream.write("\n]\n")


def _task(suggestion: Suggestion, output: Output) -> dict[str, Any]:
    results = list(_results(suggestion, output.label_field or "label"))
    prediction: dict[str, Any] = {"model_version": "svmtk-bridge", "result": results}
    if suggestion.probability is not None:
        prediction["score"] = round(suggestion.probability, 6)
    return {"data": suggestion.fields, "predictions": [prediction]}


def _results(suggestion: Suggestion, control: str) -> Iterator[dict[str, Any]]:
    names = {"from_name": control, "to_name": "text"}
    if suggestion.classes:
        yield {"id": "c1", **names, "type": "choices", "value": {"choices": [*suggestion.classes]}}
    ids = {mention.id: f"m{number}" for number, mention in enumerate(suggestion.mentions, 1)}
    for span in suggestion.mentions:
        words = suggestion.text[span.start : span.end]
        value = {"start": span.start, "end": span.end, "text": words, "labels": [span.type]}
        yield {"id": ids[span.id], **names, "type": "labels", "value": value}
    for relation in suggestion.relations:
        yield {
            "type": "relation",
            "from_id": ids[relation.first],
            "to_id": ids[relation.second],
            "direction": "bi" if relation.symmetric else "right",
            "labels": [relation.type],
        }
