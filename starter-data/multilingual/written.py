"""Model-written sentences in the style of Wikipedia, and copies of them with other names.

The files in sentences/ have one sentence a line, with each name as `[text|Label]`. They are
model-labelled too.
"""

import re
from collections import defaultdict
from pathlib import Path

from phrases import cut
from wikitext import LOWER_CASE, as_in_multiconer

from spanlore import Document
from spanlore.text.document import Span
from spanlore.text.groups import group_of

FOLDER = Path(__file__).with_name("sentences")
NAME = re.compile(r"\[([^\[\]|]+)\|([^\[\]|]+)\]")
COPIES = 1
TITLES = 0.5  # The share of new names that are titles of entries, where those can be trusted.


def written(lang, lexicon, chance):
    """Each sentence as it is, and then its copies."""
    lines = (FOLDER / f"{lang}.txt").read_text(encoding="utf-8").splitlines()
    names = defaultdict(list)
    for name, label in NAME.findall("\n".join(lines)):
        names[label, ending(name, lang)].append(name)
    titles = defaultdict(list)
    for label, own in lexicon.titles[lang].items():
        if group_of(label) == "PER" or label == "HumanSettlement":
            for title in own:
                titles[label, ending(title, lang)].append(title)

    def another(match):
        name, label = match.groups()
        key = label, ending(name, lang)
        is_title = titles[key] and chance.random() < TITLES
        return f"[{chance.choice(titles[key] if is_title else names[key])}|{label}]"

    for line in lines:
        for text in (line, *(NAME.sub(another, line) for _ in range(COPIES))):
            yield document(text, lang, chance)


def ending(name, lang):
    """Ukrainian names that end alike are mostly in the same case, so one fits the other's place."""
    return (name[-2:] if name[-1] in "імої" else name[-1]) if lang == "uk" else ""


def document(line, lang, chance):
    if lang == "fa" and chance.random() < 0.5:  # People often type a space for the half-space.
        line = line.replace("\u200c", " ")
    *parts, rest = NAME.split(line)
    words, spans = [], []
    for before, name, label in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        words += cut(before)
        first = len(words)
        words += cut(name)
        spans.append(Span(first, len(words) - 1, label))
    words += cut(rest)
    if chance.random() < LOWER_CASE:
        words, spans = as_in_multiconer(words, spans)
    return Document.from_words(words, spans, meta={"lang": lang})
