"""What `kb show` and `kb search` answer, as records."""

from typing import Any

from spanlore.knowledge.base import Knowledge
from spanlore.knowledge.entry import Entry
from spanlore.knowledge.names import Candidate
from spanlore.text.words import split_words

Record = dict[str, Any]


def entries_named(base: Knowledge, name: str, lang: str | None, limit: int) -> list[Record]:
    records = [_matched(base, each) for each in base.names.look_up(name, lang, limit)]
    if (entry := base.by_id(name)) and all(record["id"] != name for record in records):
        records.insert(0, _record(base, entry) | {"match": "id"})
    return records[:limit]


def entries_near(base: Knowledge, name: str, lang: str | None, limit: int) -> list[Record]:
    return [_matched(base, each) for each in base.names.near(name, lang, limit)]


def search_report(base: Knowledge, text: str, lang: str | None, limit: int) -> Record:
    offsets = split_words(text)
    names = []
    for match in base.names.find([text[start:end] for start, end in offsets], lang, limit):
        start, end = offsets[match.first][0], offsets[match.last][1]
        entries = [_matched(base, each) for each in match.candidates]
        names.append({"start": start, "end": end, "text": text[start:end], "entries": entries})
    is_known = bool(base.names.look_up(text))
    return {
        "names": names,
        "near": [] if is_known else entries_near(base, text, lang, limit),
        "paragraphs": [
            _record(base, base.entry(hit)) | {"score": round(hit.score, 4)}
            for hit in base.search(text, lang, limit)
        ],
    }


def _matched(base: Knowledge, candidate: Candidate) -> Record:
    how = {"match": candidate.how.name.lower().replace("_", " ")}
    edits = {"edits": candidate.edits} if candidate.edits else {}
    return _record(base, base.entry(candidate)) | how | edits


def _record(base: Knowledge, entry: Entry) -> Record:
    english = list(base.translations.infobox(entry))
    return entry.to_dict() | ({"infobox_en": english} if english != list(entry.infobox) else {})
