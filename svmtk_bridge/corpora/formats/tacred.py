"""TACRED: a tokenised and parsed sentence for each pair of a subject and an object."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from svmtk_bridge.corpora.annotations import Annotations
from svmtk_bridge.corpora.document import ENTITY_KEY, Relation, Sentence, Token
from svmtk_bridge.corpora.records import Record, read_records
from svmtk_bridge.corpora.source import Source
from svmtk_bridge.corpora.standoff import Standoff, joined
from svmtk_bridge.corpora.treebank import head_faults, unescaped
from svmtk_bridge.errors import InputError

NO_RELATION = "no_relation"


def read(path: Path, name: str, source: Source) -> Iterator[Standoff]:
    for record, numbered in read_records(path, name, source.encoding):
        forms = unescaped(record.strings(record.which("token", "tokens")))
        text, words = joined(forms)
        record_name, place = record.name("id", numbered), record.place
        annotations = Annotations(f"record {record_name}", source.skip_bad)
        for role in ("subj", "obj"):
            start, last = record.field(f"{role}_start", int), record.field(f"{role}_end", int)
            annotations.add_words(place, role, record.name(f"{role}_type"), words, start, last + 1)
        if record.get("relation") is not None:
            relation = Relation(record.name("relation"), "subj", "obj", id=record_name)
            annotations.add_relation(place, relation)
        elif not source.streamed:
            annotations.remarks['records without "relation", read as having none'] += 1
        sentences = []
        if forms and record.get("stanford_head") and not (source.parser or source.parses):
            sentences.append(Sentence(record_name, text, _tokens(record, forms), offsets=words))
        layout = {"is_record": True, "is_split": True, "words": words}
        yield annotations.on(record_name, text, place, sentences=tuple(sentences), **layout)


def _tokens(record: Record, forms: Sequence[str]) -> tuple[Token, ...]:
    keys = ("stanford_pos", "stanford_deprel", "stanford_ner")
    columns = [record.strings(key) if record.get(key) else [""] * len(forms) for key in keys]
    heads = [str(head).removesuffix(".0") for head in record.field("stanford_head", list)]
    if {len(column) for column in (*columns, heads)} != {len(forms)}:
        raise InputError(f"{record.place}: each stanford_ list needs {len(forms)} values")
    if not all(head.isdecimal() and len(head) < 10 for head in heads):
        raise InputError(f'{record.place}: "stanford_head" needs whole numbers, 0 for the root')
    tokens = []
    for form, head, tag, label, entity in zip(forms, map(int, heads), *columns, strict=True):
        misc = {} if entity in ("", "O") else {ENTITY_KEY: entity}
        tokens.append(Token(form, "", "", tag, {}, head - 1 if head else None, label, misc))
    index, fault = next(iter(head_faults(tokens)), (0, ""))
    if fault:
        raise InputError(f"{record.place}: token {index + 1}: {fault}")
    return tuple(tokens)
