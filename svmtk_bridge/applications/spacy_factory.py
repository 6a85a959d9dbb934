"""The entry point that spaCy imports for every pipeline. It loads nothing until it is used."""

from typing import Any

from spacy.language import Language

_DEFAULTS: dict[str, Any] = {
    "types": {},
    "entities": None,
    "by_sentence": False,
    "threshold": None,
    "vectors": None,
    "threads": None,
}


@Language.factory(
    "svmtk_bridge",
    default_config=_DEFAULTS,
    requires=["token.dep"],
    assigns=["doc.spans", "doc.cats"],
)
def make_component(
    nlp: Language,
    name: str,
    types: dict[str, str],
    entities: str | None,
    by_sentence: bool,
    threshold: float | None,
    vectors: str | None,
    threads: int | None,
) -> Any:
    from svmtk_bridge.applications.spacy_annotator import Settings
    from svmtk_bridge.applications.spacy_component import Component

    return Component(
        name, Settings(dict(types), entities, by_sentence, threshold, vectors, threads)
    )
