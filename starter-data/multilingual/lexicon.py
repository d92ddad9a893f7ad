"""Names in each language with MultiCoNER's labels, from the titles of knowledge entries."""

import json
import lzma
from collections import Counter, defaultdict

import regex
from ukrainian import in_cyrillic

from spanlore.knowledge.entry import Entry, split_title
from spanlore.text.groups import group_of
from spanlore.text.words import lower, name_key

FILES = ("enwiki.jsonl.xz", "wordnet.jsonl.xz", "geonames.jsonl.xz")
MAX_WORDS = 7
NAME = regex.compile(r"\p{L}[\p{L}\p{M}\d '’.,&:\-\u200c]+")
SCRIPTS = {"fa": regex.compile(r"\p{Arabic}"), "uk": regex.compile(r"\p{Cyrillic}")}
UKRAINIAN = regex.compile(r"[а-щьюяґ' -]*[іїє][а-щьюяґіїє' -]*", regex.IGNORECASE)
# Other languages write these as English does, and Ukrainian often keeps them in Latin letters.
UNTRANSLATED = {
    *("Software", "MusicalGRP", "MusicalWork", "PublicCorp", "PrivateCorp", "CarManufacturer"),
    *("AerospaceManufacturer", "Vehicle"),
}


class Lexicon:
    """`titles[lang][label]` are names that the pack knows, and `unseen` are mostly others.

    An entry has the label that its kind implies. Where the kind allows several, the training sets'
    labels for its names choose.
    """

    def __init__(self, folder, documents, taxonomy, label_map):
        self._taxonomy, self._label_map = taxonomy, label_map
        self._votes = defaultdict(Counter)
        self.titles = defaultdict(lambda: defaultdict(list))
        self.unseen = defaultdict(lambda: defaultdict(list))
        self.translations = {}  # By the key of an English name and its label.
        self._labels = defaultdict(set)  # By language and the key of a title.
        for document in documents:
            for entity in document.entities:
                self._add_gold(document.lang, entity)
        for name in FILES:
            with lzma.open(folder / name, "rt", encoding="utf-8") as lines:
                for line in lines:
                    self._add_entry(Entry(**json.loads(line)), is_town="geonames" in name)

    def label(self, title, lang):
        """The label of all entries with this title, or `None` if they differ or there are none."""
        labels = self._labels.get((lang, name_key(title)), ())
        return next(iter(labels)) if len(labels) == 1 and NAME.match(title) else None

    def _add_gold(self, lang, entity):
        name, label = entity.text, entity.label
        votes = self._votes[lang, name_key(name)]
        if lang == "en" and not votes and NAME.fullmatch(name):
            if group_of(label) == "PER" or label in ("HumanSettlement", "SportsGRP"):
                self.unseen["uk"][label].append(in_cyrillic(name))
            elif label in UNTRANSLATED:
                self.unseen["uk"][label].append(name)
            if group_of(label) == "PER" or label in {*UNTRANSLATED, "SportsGRP", "VisualWork"}:
                for other in ("es", "fr", "it", "pt"):
                    self.unseen[other][label].append(name)
        votes[label] += 1

    def _add_entry(self, entry, *, is_town):
        if is_town:
            self.titles["uk"]["HumanSettlement"] += filter(UKRAINIAN.fullmatch, entry.aliases)
        if not entry.titles:
            return
        label, names = self._label_of(entry), {}
        for lang, title in entry.titles.items():
            self._labels[lang, name_key(title)].add(label)
            name = split_title(title)[0]
            is_native = lang not in SCRIPTS or SCRIPTS[lang].search(name)
            if label and is_native and NAME.fullmatch(name) and len(name.split()) <= MAX_WORDS:
                self.titles[lang][label].append(names.setdefault(lang, name))
        if names:
            self.translations[name_key(split_title(entry.title)[0]), label] = names

    def _label_of(self, entry):
        votes = Counter()
        for lang, title in (("en", entry.title), *entry.titles.items()):
            votes.update(self._votes.get((lang, name_key(split_title(title)[0])), ()))
        if entry.title == lower(entry.title):
            types = self._taxonomy.of_noun(entry.title)
        else:
            types = self._taxonomy.of_entry(entry)
        allowed = self._label_map.labels(types)
        if len(allowed) == 1:
            return allowed[0] or None
        groups = {group_of(label) for label in allowed if label}
        voted = [
            label for label, _ in votes.most_common() if not types or group_of(label) in groups
        ]
        return min(voted, key=lambda label: label not in allowed, default=None)
