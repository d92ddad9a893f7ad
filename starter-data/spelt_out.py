"""Writes public labelled sets with their types in words, and the texts that training leaves out.

python starter-data/spelt_out.py DATA OUTPUT
"""

import json
import lzma
import re
import sys
import tarfile
from dataclasses import replace
from pathlib import Path

import spanlore
from spanlore import Document, Entity
from spanlore.corpus.datasets import sample
from spanlore.text.document import Span

# Slots such as the word "song" in "play a song" are no entities, and are left out.
SNIPS = {
    "album": "album",
    "artist": "musical artist",
    "city": "city",
    "condition_description": "weather condition, weather",
    "condition_temperature": "temperature, weather",
    "country": "country",
    "cuisine": "cuisine, food type",
    "current_location": "location",
    "entity_name": "musical work",
    "facility": "amenity, feature",
    "genre": "music genre",
    "geographic_poi": "park, point of interest",
    "location_name": "cinema, company, organization",
    "movie_name": "film, movie title",
    "object_name": "creative work",
    "party_size_description": "?",
    "party_size_number": "party size, number",
    "playlist": "playlist",
    "poi": "point of interest, location",
    "rating_value": "?",
    "best_rating": "?",
    "rating_unit": "?",
    "restaurant_name": "restaurant name, restaurant",
    "restaurant_type": "?",
    "served_dish": "dish",
    "service": "streaming service, app",
    "sort": "?",
    "spatial_relation": "distance, location",
    "state": "state",
    "timeRange": "time",
    "track": "song",
    "year": "year, date",
}
MULTICONER = {
    "AerospaceManufacturer": "aerospace manufacturer",
    "AnatomicalStructure": "anatomical structure",
    "ArtWork": "artwork",
    "Artist": "person",  # It has writers too, which its name would hide.
    "CarManufacturer": "car manufacturer",
    "HumanSettlement": "location",  # It has countries too.
    "MedicalProcedure": "medical procedure",
    "Medication/Vaccine": "medication",
    "MusicalGRP": "band",
    "MusicalWork": "musical work",
    "ORG": "organization",
    "OtherLOC": "location",
    "OtherPER": "person",
    "OtherPROD": "product",
    "PrivateCorp": "company",
    "PublicCorp": "company",
    "SportsGRP": "sports team",
    "SportsManager": "sports manager",
    "VisualWork": "creative work",
    "WrittenWork": "written work",
}
WNUT = {"corporation": "company", "creative-work": "creative work", "group": "organization"}
GUM = {"person": "person", "place": "location", "organization": "organization", "event": "event"}
JOINERS = {"of", "the", "and", "for", "de", "-", "&", "'s", "’s"}


def snips(folder):
    for path in sorted(folder.glob("train_*.json.xz")):
        (commands,) = json.loads(
            lzma.decompress(path.read_bytes()).decode(errors="ignore")
        ).values()
        for command in commands:
            text, entities = "", []
            for part in command["data"]:
                start, name = (
                    len(text) + len(part["text"]) - len(part["text"].lstrip()),
                    part["text"].strip(),
                )
                text += part["text"]
                if name and (label := SNIPS.get(part.get("entity"))):
                    entities.append(Entity(start, start + len(name), name, label))
            yield Document(text, entities)


def relabelled(documents, names):
    for document in documents:
        entities = [replace(e, label=names.get(e.label, e.label)) for e in document.entities]
        yield replace(document, entities=entities)


def gum(path):
    with tarfile.open(path) as archive:
        for member in sorted(archive, key=lambda member: member.name):
            if member.name.endswith(".conllu"):
                for block in archive.extractfile(member).read().decode().split("\n\n"):
                    rows = [line.split("\t") for line in block.splitlines()]
                    if rows := [row for row in rows if row[0].isdecimal()]:
                        yield gum_sentence(rows)


def gum_sentence(rows):
    """Its mentions are nested phrases. Those that are only a name are kept, the widest first."""
    words, opened, mentions = [row[1] for row in rows], {}, []
    for at, row in enumerate(rows):
        brackets = "".join(part[7:] for part in row[9].split("|") if part.startswith("Entity="))
        for number, kind, ends, closed in re.findall(r"\((\d+)-(\w+)[^()]*(\))?|(\d+)\)", brackets):
            if number:
                opened.setdefault(number, []).append((at + (words[at].lower() == "the"), kind))
            if (ends or closed) and opened.get(number or closed):
                first, kind = opened[number or closed].pop()
                mentions.append(Span(first, at - (words[at] in ("'s", "’s")), GUM.get(kind, "?")))
    spans, taken = [], set()
    for span in sorted(mentions, key=lambda span: span.first - span.last):
        own = range(span.first, span.last + 1)
        is_name = all(words[at][0].isupper() or words[at] in JOINERS for at in own)
        is_name &= "and" not in words[span.first : span.last + 1]
        if own and is_name and rows[span.last][3] == "PROPN" and taken.isdisjoint(own):
            taken.update(own)
            spans.append(span)
    spans += [
        Span(at, at, "?") for at, row in enumerate(rows) if row[3] == "PROPN" and at not in taken
    ]
    return Document.from_words(words, sorted(spans))


def scored_texts(data):
    """The texts of every English file that is scored on."""
    patterns = (
        "open-types/crossner/*",
        "multiconer2/en_dev.conll",
        "formats/wikigold*",
        "formats/wnut17_dev*",
    )
    for path in (path for pattern in patterns for path in sorted(data.glob(pattern))):
        yield from (document.text for document in spanlore.read(path))
    for path in sorted(data.glob("open-types/mit/*")):
        for block in path.read_text().split("\n\n"):
            yield " ".join(line.split()[-1] for line in block.splitlines())
    for path in sorted(data.glob("prose/en_ewt*")):
        yield from re.findall("(?m)^# text = (.*)", lzma.decompress(path.read_bytes()).decode())
    with tarfile.open(data / "linking" / "wned-wiki.tar.xz") as archive:
        for member in archive:
            if member.isfile() and "/RawText/" in member.name:
                yield archive.extractfile(member).read().decode()


def main(data, output):
    output.mkdir(parents=True, exist_ok=True)
    multiconer = sample(spanlore.read(data / "multiconer2" / "en_train.conll"), 5000, 1)
    sets = {
        "snips": snips(data / "open-types" / "snips"),
        "multiconer": relabelled(multiconer, MULTICONER),
        "wnut17": relabelled(spanlore.read(data / "formats" / "wnut17_train.conll"), WNUT),
        "gum": gum(data / "prose" / "gum.tar.xz"),
        "scored": (Document(text) for text in scored_texts(data) if text.strip()),
    }
    for name, documents in sets.items():
        spanlore.write(documents, output / f"{name}.jsonl")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
