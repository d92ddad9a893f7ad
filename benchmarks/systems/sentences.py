"""The labelled sentences that all systems share."""

import json


def read(options, name):
    return json.loads((options.folder / f"{name}.json").read_text(encoding="utf-8"))


def tag_set(records):
    return ["O", *sorted({tag for each in records for tag in each["ner_tags"]} - {"O"})]


def tags_of(words, spans):
    """BIO tags, from spans as first word, word after the last, and label."""
    tags = ["O"] * len(words)
    for start, end, label in spans:
        tags[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
    return tags
