"""JSON records as documents: ours, tokens with tags, doccano, Prodigy and Label Studio."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from spanlore.corpus.tags import is_tag, spans_from_tags
from spanlore.text.document import Document, Entity, Link, entities_of
from spanlore.text.words import Offsets

Record = Mapping[str, Any]

_WORD_KEYS = ("tokens", "words")
_TAG_KEYS = ("ner_tags", "tags", "labels")
_SPAN_KEYS = ("entities", "spans", "label", "labels")
LABEL_KEYS = {*_TAG_KEYS, *_SPAN_KEYS, "annotations"}
_OWN_KEYS = {"id", "text", "entities", "word_offsets"}


def is_accepted(record: Record) -> bool:
    """False for what an annotator rejected, skipped or has not reached."""
    if "_input_hash" in record or "spans" in record or "_task_hash" in record:
        return bool(record.get("answer", "accept") == "accept")
    if _is_task(record):
        return _annotation(record) is not None
    return record.get("answer") not in ("reject", "ignore")


def to_document(record: Record, text_key: str | None, *, labelled: bool) -> Document:
    """Raises `ValueError`, with a message for the user, if the record has none of our shapes."""
    words = next((record[key] for key in _WORD_KEYS if _is_strings(record.get(key))), None)
    used, fields = set(_OWN_KEYS), _lifted(record) if _is_task(record) else record
    if words is not None and text_key is None and "entities" not in record:
        document = _from_words(record, words)
    else:
        text = _text(record, text_key)
        document = Document(text, word_offsets=_word_offsets(fields.get("word_offsets"), text))
    if labelled:
        entities, keys = _entities(record, document)
        document, used = replace(document, entities=entities), used | keys
    meta = {key: value for key, value in fields.items() if key not in used}
    if text_key not in (None, "text") and "text" in fields:
        meta["input_text"] = fields["text"]
    return replace(document, id=fields.get("id"), meta=meta)


def _lifted(task: Record) -> Record:
    """A Label Studio task with its data as keys of its own, as they were before the import."""
    return {key: value for key, value in task.items() if key != "data"} | dict(task["data"])


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def _is_task(record: Record) -> bool:
    return isinstance(record.get("data"), dict) and "text" not in record


def _text(record: Record, key: str | None) -> str:
    fields = record["data"] if _is_task(record) and key not in record else record
    if key is None:
        is_alone = fields is not record and len(fields) == 1
        key = next(iter(fields)) if is_alone else "text"
        key = "data" if key not in fields and isinstance(fields.get("data"), str) else key
    if key not in fields:
        raise ValueError(
            f"the record has no {key!r}, only {', '.join(list(fields)[:12]) or 'nothing'}. "
            "Name the text's key with --column."
        )
    if isinstance(fields[key], list | dict):
        raise ValueError(f"{key!r} must be a string. Put a list of words under 'tokens'.")
    return "" if fields[key] is None else str(fields[key])


def _from_words(record: Record, words: Sequence[str]) -> Document:
    """Words point into the record's own text where it has one that holds them all."""
    text, position, offsets = record.get("text"), 0, []
    for word in words:
        start = text.find(word, position) if isinstance(text, str) else -1
        if start < 0:
            return Document.from_words(words)
        position = start + len(word)
        offsets.append((start, position))
    return Document(text or "", word_offsets=tuple(offsets))


def _word_offsets(value: Any, text: str) -> tuple[Offsets, ...] | None:
    if value is None:
        return None
    if isinstance(value, list) and all(isinstance(w, list) and len(w) == 2 for w in value):
        edges = [0, *(edge for word in value for edge in word), len(text)]
        if all(type(edge) is int for edge in edges) and edges == sorted(edges):
            return tuple((start, end) for start, end in value)
    raise ValueError("'word_offsets' must be [start, end] pairs, in order and within the text.")


def _entities(record: Record, document: Document) -> tuple[tuple[Entity, ...], set[str]]:
    """The record's entities, and the keys that they took up."""
    if _is_task(record):
        if not isinstance(results := (_annotation(record) or {}).get("result") or [], list):
            raise ValueError("an annotation's 'result' must be a list. Export the tasks again.")
        values = [each.get("value") for each in results if isinstance(each, dict)]
        spans = [value for value in values if isinstance(value, dict) and "labels" in value]
        return _from_spans(spans, document.text), {"annotations"}
    key = next((key for key in _TAG_KEYS if _is_flat(record.get(key))), None)
    if key and document.word_offsets is not None and "entities" not in record:
        return _from_tags(record[key], document.text, document.word_offsets), {key, *_WORD_KEYS}
    if key == "ner_tags" and record[key] and not record.keys() & {*_SPAN_KEYS}:
        raise ValueError("the record has 'ner_tags' but no words. Put them under 'tokens'.")
    key = next((key for key in _SPAN_KEYS if isinstance(record.get(key), list)), None)
    if key is None and record.get("entities") is not None:
        raise ValueError("'entities' must be a list of spans, each with start, end and label.")
    return (_from_spans(record[key], document.text), {key}) if key else ((), set())


def _is_flat(value: object) -> bool:
    return isinstance(value, list) and not any(isinstance(each, list | dict) for each in value)


def _annotation(task: Record) -> Record | None:
    """Of a Label Studio task's annotations, the ground truth or else the last."""
    annotations = task.get("annotations")
    done = [
        each
        for each in (annotations if isinstance(annotations, list) else [])
        if isinstance(each, dict) and not each.get("was_cancelled")
    ]
    return next((each for each in done if each.get("ground_truth")), done[-1] if done else None)


def _from_tags(tags: list[Any], text: str, words: Sequence[Offsets]) -> tuple[Entity, ...]:
    if len(tags) != len(words):
        raise ValueError(f"there are {len(words)} words and {len(tags)} tags. Give one tag a word.")
    for tag in tags:
        if not isinstance(tag, str) or not is_tag(tag):
            raise ValueError(f"{tag!r} is no tag. Write tags by name, such as O and B-PER.")
    return entities_of(text, words, spans_from_tags(tags))


def _from_spans(spans: list[Any], text: str) -> tuple[Entity, ...]:
    return tuple(sorted((_entity(span, text) for span in spans), key=lambda each: each.start))


def _entity(span: Any, text: str) -> Entity:
    match span:
        case (
            [int(start), int(end), str(label)]
            | {"start": int(start), "end": int(end), "label": str(label)}
            | {"start": int(start), "end": int(end), "labels": [str(label)]}
            | {"start_offset": int(start), "end_offset": int(end), "label": str(label)}
        ) if label.strip():
            details = span if isinstance(span, dict) else {}
        case _:
            raise ValueError(f"{str(span)[:80]} is no span. Give two integers and one label.")
    if isinstance(quoted := details.get("text"), str):
        start, end = _agreeing(text, start, end, quoted)
    if not 0 <= start < end <= len(text) or text[start:end].isspace():
        raise ValueError(
            f"the {label} span {start}-{end} is empty or does not lie within its text of "
            f"{len(text)} characters. Correct its offsets."
        )
    name = text[start:end].strip()  # A drag of the mouse often takes a space along.
    start = text.index(name, start)
    score = details["score"] if type(details.get("score")) is float else None
    entry, has_key = _link(details.get("entry")), "entry" in details
    return Entity(start, start + len(name), name, label, score, entry=entry, is_looked_up=has_key)


def _link(entry: object) -> Link | None:
    match entry:
        case {"id": str(identifier), "title": str(title), "lang": str(lang)}:
            return Link(identifier, title, lang)
    return None


def _agreeing(text: str, start: int, end: int, quoted: str) -> Offsets:
    """Offsets that give the span's own text. A browser counts an emoji as two."""
    units = text.encode("utf-16-le")
    first, last = (len(units[: 2 * at].decode("utf-16-le", "ignore")) for at in (start, end))
    for edges in ((start, end), (first, last)):
        if quoted.strip() in (name := text[slice(*edges)].strip(), name.replace("\n", "\\n")):
            return edges if end <= len(units) // 2 else (start, end)
    if end > len(text):
        return start, end
    raise ValueError(
        f"the span {start}-{end} says {quoted!r}, but the text there is {text[start:end]!r}. "
        "Correct its offsets."
    )
