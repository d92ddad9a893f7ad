"""Real sentences of French, Italian and Spanish Wikipedia, labelled in part by their links."""

import json
import lzma
import math
import re
from bisect import bisect_left
from collections import Counter
from heapq import nlargest

from spanlore import Document
from spanlore.knowledge.entry import split_title
from spanlore.knowledge.sources.dump import articles_in
from spanlore.knowledge.wiki.article import prose_lines
from spanlore.knowledge.wiki.wikitext import BrokenMarkupError, Reader
from spanlore.storage.source import Source
from spanlore.text.document import Span
from spanlore.text.words import lower, name_key, split_sentences, split_words
from spanlore.training.distant.articles import paragraph_with_links
from spanlore.training.partial_labels import UNKNOWN

MIN_WORDS, MAX_WORDS = 6, 36
MARKUP = set("[]{}|=<>*")
PARTICLES = {"de", "del", "di", "da", "du", "des", "la", "le", "della", "van", "von", "-", "'", "d"}
LOWER_CASE = 0.7  # The share that is written as MultiCoNER is: in lower case, with no commas.


def linked_paragraphs(path, lang):
    for site, page in articles_in(Source(path), is_archive=".tar" in path.suffixes):
        try:
            blocks = list(Reader(site, page.title, page.text, marks_labels=True).blocks())
        except BrokenMarkupError:
            continue
        for block in blocks:
            yield from (paragraph_with_links(line, lang) for line in prose_lines(block.text))


def leads(path):
    """An entry's text, in which its own title counts as a link."""
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        for entry in map(json.loads, lines):
            name = split_title(entry["title"])[0]
            start = lower(entry["text"]).find(lower(name))
            yield entry["text"], [(start, start + len(name), entry["title"])] if start >= 0 else []


def labelled(paragraphs, lang, lexicon):
    """Each sentence as words and spans. A capitalised stretch with no label is unknown."""
    paragraphs = list(paragraphs)
    counts = Counter(word for text, _ in paragraphs for word in re.findall(r"\w+", text))
    for text, links in paragraphs:
        offsets = split_words(text)
        words, starts, spans = [text[a:b] for a, b in offsets], [a for a, _ in offsets], []
        for start, end, title in links:
            first, last = bisect_left(starts, start), bisect_left(starts, end) - 1
            label = lexicon.label(title, lang)
            shown, name = name_key(text[start:end]), name_key(split_title(title)[0])
            is_name = shown.removesuffix("s") == name.removesuffix("s")
            if first <= last and (label or text[start].isupper()):
                spans.append(Span(first, last, label if label and is_name else UNKNOWN))
        taken = {at for span in spans for at in range(span.first, span.last + 1)}
        for run in split_sentences(text, offsets, lang):
            own = [span for span in spans if span.first < run.stop and span.last >= run.start]
            is_whole = all(span.first in run and span.last in run for span in own)
            is_prose = MIN_WORDS <= len(run) <= MAX_WORDS and words[run[-1]] == "."
            if is_whole and is_prose and MARKUP.isdisjoint(words[run.start : run.stop]):
                if 3 * counts[lower(words[run.start])] > counts[words[run.start]]:
                    taken.add(run.start)  # An ordinary word, with a capital only for its place.
                own += capitalised(words, run, taken, lang, lexicon)
                yield words[run.start : run.stop], sorted(s.shifted(-run.start) for s in own)


def capitalised(words, sentence, taken, lang, lexicon):
    """The unlinked names. Those of several words, and towns, are trusted to the lexicon."""
    at = sentence.start
    while at < sentence.stop:
        last = at
        if at not in taken and words[at][0].isupper():
            for ahead in range(at + 1, sentence.stop):
                if ahead in taken or not (words[ahead][0].isupper() or words[ahead] in PARTICLES):
                    break
                last = ahead if words[ahead][0].isupper() else last
            label = lexicon.label(" ".join(words[at : last + 1]), lang)
            is_sure = last > at or (label == "HumanSettlement" and at > sentence.start)
            yield Span(at, last, label if label and is_sure else UNKNOWN)
        at = last + 1


def chosen(sentences, count, lang, chance):
    """A weighted sample that favours rare labels and names, and few unknown words."""
    sentences = list({tuple(words): (words, spans) for words, spans in sentences}.values())

    def keys(words, span):
        return span.label, tuple(words[span.first : span.last + 1])

    counts = Counter(key for words, spans in sentences for s in spans for key in keys(words, s))

    def draw(sentence):
        words, spans = sentence
        known = [keys(words, span) for span in spans if span.label != UNKNOWN]
        worth = sum((counts[label] * counts[name]) ** -0.5 for label, name in known) + 1e-4
        return math.log(1 - chance.random()) / (worth / (1 + len(spans) - len(known))) ** 2

    for words, spans in nlargest(count, sentences, key=draw):
        if chance.random() < LOWER_CASE:
            words, spans = as_in_multiconer(words, spans)
        yield Document.from_words(words, spans, meta={"lang": lang})


def as_in_multiconer(words, spans):
    inside = {at for span in spans for at in range(span.first, span.last + 1)}
    kept = [at for at, word in enumerate(words) if word not in ',"«»' or at in inside]
    moved = [Span(kept.index(span.first), kept.index(span.last), span.label) for span in spans]
    return [lower(words[at]) for at in kept], moved
