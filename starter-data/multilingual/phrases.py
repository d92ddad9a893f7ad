"""Sentences for languages with no training set: templates filled with names, and swapped titles.

In a template, `(a|b)` is a choice, `{Label}` or `{Label/Other}` a name, and `{PER}` any person.
`{year}` and `{n}` are numbers. In Ukrainian, `{PER:gen}` names a case.
"""

import re
import tomllib
from pathlib import Path

from ukrainian import declined

from spanlore import Document
from spanlore.text.document import Span, words_and_spans
from spanlore.text.groups import group_of
from spanlore.text.words import lower, name_key, split_words

FOLDER = Path(__file__).with_name("phrases")
CHOICE, SLOT = re.compile(r"\(([^()]*)\)"), re.compile(r"\{([^{}]+)\}")
GROUPS = {
    "PER": "Artist/Artist/Athlete/Politician/OtherPER/OtherPER/Scientist/Cleric/SportsManager",
    "CORP": "PublicCorp/PrivateCorp",
    "TOWN": "HumanSettlement",
    "DRUG": "Medication_Vaccine",
}
UNSEEN = 0.45  # The share of names that come from the training sets, and may have no entry.
OPENED, JOINED, CLOSED = 0.4, 0.2, 0.35


def cut(text):
    return [text[start:end] for start, end in split_words(text)]


class Phrases:
    """One language's `clauses` with names, what may stand around them, and its `queries`."""

    def __init__(self, lang, lexicon, chance):
        self._lang, self._lexicon, self._chance = lang, lexicon, chance
        table = tomllib.loads((FOLDER / f"{lang}.toml").read_text(encoding="utf-8"))
        self._parts = {key: text.strip().splitlines() for key, text in table.items()}

    def sentence(self):
        parts = [self._drawn("openings", OPENED), self._drawn("clauses")]
        if self._chance.random() < JOINED:
            parts += [self._drawn("joints"), self._drawn("clauses")]
        return self._filled(" ".join([*parts, self._drawn("closings", CLOSED), "."]))

    def query(self):
        return self._filled(self._drawn("queries"))

    def _drawn(self, key, share=1.0):
        return self._chance.choice(self._parts[key]) if self._chance.random() < share else ""

    def _filled(self, template):
        while CHOICE.search(template):
            template = CHOICE.sub(lambda match: self._chance.choice(match[1].split("|")), template)
        words, spans = [], []
        for at, part in enumerate(SLOT.split(template)):
            text, label = self._slot(part) if at % 2 else (part, None)
            first = len(words)
            words += cut(lower(text))
            spans += [Span(first, len(words) - 1, label)] if label else []
        return Document.from_words(words, spans, meta={"lang": self._lang})

    def _slot(self, slot):
        chance = self._chance
        if slot in ("year", "n"):
            number = str(chance.randint(*((1780, 2022) if slot == "year" else (2, 28))))
            digits = str.maketrans("0123456789", "۰۱۲۳۴۵۶۷۸۹") if self._lang == "fa" else {}
            return number.translate(digits), None
        label, _, case = slot.partition(":")
        for _ in range(2):  # A group may stand among the choices.
            label = chance.choice(GROUPS.get(label, label).split("/"))
        label = label.replace("_", "/")
        known, unseen = self._lexicon.titles[self._lang][label], self._lexicon.unseen[self._lang]
        is_unseen = unseen[label] and (len(known) < 50 or chance.random() < UNSEEN)
        listed = self._parts.get(label, [])
        is_listed = listed and (
            not (known or is_unseen) or chance.random() < 20 / (40 + len(known))
        )
        name = lower(chance.choice(listed if is_listed else unseen[label] if is_unseen else known))
        return declined(name, case, is_person=group_of(label) == "PER") if case else name, label


def with_titles(document, lang, lexicon):
    """An English sentence whose entities have their titles in `lang`, if some title differs."""
    offsets, spans = words_and_spans(document)
    old, words, swapped, done = [document.text[a:b] for a, b in offsets], [], [], 0
    for first, last, label, *_ in spans:
        name = " ".join(old[first : last + 1])
        title = lexicon.translations.get((name_key(name), label), {}).get(lang, name)
        words += old[done:first]
        own = cut(lower(title)) if name_key(title) != name_key(name) else old[first : last + 1]
        swapped.append(Span(len(words), len(words) + len(own) - 1, label))
        words, done = [*words, *own], last + 1
    words += old[done:]
    return None if words == old else Document.from_words(words, swapped, meta={"lang": lang})
