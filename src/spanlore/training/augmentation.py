"""Changes that make curated training sentences more like the text that users tag."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, groupby

import regex

from spanlore.features.inputs import Sentence
from spanlore.text.document import Span
from spanlore.text.typos import misspell
from spanlore.text.words import lower, split_words

_MIN_STRETCH = 3
_MARGINS = (0, 0, 1, 1, 2, 3)
_END_MARKS = {".", "。", "।", "!", "?"}
_QUOTES = [('"', '"'), ('"', '"'), ("'", "'"), ("“", "”")]
_EMOJI = "😀😂🙏🎉👍🚀✨❤★"
_CODE_CHARACTERS = "0123456789qxzkvw"

_OF_ENTITIES = 0.7
_OF_OTHER_WORDS = 0.05  # Otherwise a typo would be a sign of a name.
_NAME_LENGTHS = (1, 1, 2, 2, 2, 3)

_HAN = regex.compile(r"\p{Han}")
_JOINED_IN_NAMES, _JOINED_ELSEWHERE = 0.65, 0.4  # Words of about 2.9 and 1.7 characters.


def resplit(sentence: Sentence) -> Sentence:
    """Cut the words as raw text is cut, so that `l'italie` is three words here too."""
    parts = [
        [word[start:end] for start, end in split_words(word)] or [word] for word in sentence.words
    ]
    edges = list(accumulate(map(len, parts), initial=0))
    return Sentence(
        [part for word in parts for part in word],
        [Span(edges[span.first], edges[span.last + 1] - 1, span.label) for span in sentence.spans],
        sentence.lang,
    )


def rejoin(sentence: Sentence, chance: random.Random) -> Sentence:
    """Join Chinese characters into longer words, as text from a word segmenter has them."""
    words, places = joined_han(sentence.words, [span[:2] for span in sentence.spans], chance)
    spans = [s._replace(first=places[s.first], last=places[s.last]) for s in sentence.spans]
    return sentence._replace(words=words, spans=spans)


def joined_han(
    words: Sequence[str], spans: Sequence[Sequence[int]], chance: random.Random
) -> tuple[list[str], list[int]]:
    """The longer words, and each old word's place among them. None crosses the edge of a span."""
    edges = {gap for first, last in spans for gap in (first, last + 1)}
    inner = {gap for first, last in spans for gap in range(first + 1, last + 1)}
    is_han = [bool(_HAN.fullmatch(word)) for word in words]
    places = [0] * len(words)
    for gap in range(1, len(words)):
        can_join = is_han[gap - 1] and is_han[gap] and gap not in edges
        share = _JOINED_IN_NAMES if gap in inner else _JOINED_ELSEWHERE
        places[gap] = places[gap - 1] + (not (can_join and chance.random() < share))
    groups = groupby(range(len(words)), places.__getitem__)
    return ["".join(words[at] for at in group) for _, group in groups], places


def entity_free_stretch(sentence: Sentence, chance: random.Random) -> Sentence | None:
    """A run of words between the entities, as a sentence of its own. Longer runs are likelier.

    Where every sentence has an entity, a model learns to find one in any text.
    """
    words = sentence.words
    starts = [0, *(span.last + 1 for span in sentence.spans)]
    stops = [*(span.first for span in sentence.spans), len(words)]
    runs = [list(words[start:stop]) for start, stop in zip(starts, stops, strict=True)]
    runs = [run for run in runs if sum(word[:1].isalpha() for word in run) >= _MIN_STRETCH]
    if not runs:
        return None
    (run,) = chance.choices(runs, weights=[len(run) for run in runs])
    if chance.random() < 0.5:  # A name usually follows "by" or "in", so do not always end there.
        run = run[: chance.randint(max(_MIN_STRETCH, len(run) - 2), len(run))]
    if words[-1] in _END_MARKS and run[-1] not in _END_MARKS and chance.random() < 0.5:
        run.append(words[-1])
    return Sentence(run, [], sentence.lang)


def fragment(sentence: Sentence, chance: random.Random) -> Sentence:
    """A few words as a query has them, mostly around an entity. No entity is cut in two.

    Without these the only short examples are entity-free, and a bare name is taken for one of them.
    """
    if sentence.spans and chance.random() < 0.8:
        first, last, *_ = chance.choice(sentence.spans)
    else:
        first = last = chance.randrange(len(sentence.words))
    first, last = max(first - chance.choice(_MARGINS), 0), last + chance.choice(_MARGINS)
    spans = [span for span in sentence.spans if span.first <= last and span.last >= first]
    if spans:
        first, last = min(first, spans[0].first), max(last, spans[-1].last)
    return Sentence(
        sentence.words[first : last + 1],
        [Span(span.first - first, span.last - first, span.label) for span in spans],
        sentence.lang,
    )


def punctuate(sentence: Sentence, chance: random.Random) -> Sentence:
    """Add commas, hyphens, quotation marks and clutter, and sometimes drop the final stop.

    MultiCoNER keeps commas only inside names, so a model would take any comma for a sign of one.
    """
    words, spans = list(sentence.words), sentence.spans
    is_last_free = not spans or spans[-1].last < len(words) - 1
    if len(words) > 1 and words[-1] in _END_MARKS and is_last_free and chance.random() < 0.3:
        words.pop()
    inner = {gap for span in spans for gap in range(span.first + 1, span.last + 1)}
    edges = {gap for span in spans for gap in (span.first, span.last + 1)}
    ends = {span.last + 1 for span in spans}
    marks: list[list[str]] = [[] for _ in range(len(words) + 1)]  # The marks before each word.
    for gap in range(1, len(words)):
        if not (words[gap - 1][-1:].isalnum() and words[gap][:1].isalnum()):
            continue
        if gap not in inner and chance.random() < (0.3 if gap in ends else 0.07):
            marks[gap].append(",")
        elif gap not in edges and chance.random() < 0.02:
            marks[gap].append("-")
    for span in spans:
        if chance.random() < 0.08:
            opening, closing = chance.choice(_QUOTES)
            marks[span.first].append(opening)
            marks[span.last + 1].insert(0, closing)
    if chance.random() < 0.2:
        outer = [gap for gap in range(len(words) + 1) if gap not in inner]
        marks[chance.choice([0, len(words), chance.choice(outer)])] += _clutter(chance)
    shifts = list(accumulate(map(len, marks)))
    return Sentence(
        [each for before, word in zip(marks, words, strict=False) for each in (*before, word)]
        + marks[-1],
        [Span(s.first + shifts[s.first], s.last + shifts[s.last], s.label) for s in spans],
        sentence.lang,
    )


def _clutter(chance: random.Random) -> list[str]:
    """Emoji or a code. Curated text has unknown pieces only inside names."""
    if chance.random() < 0.7:
        return chance.choices(_EMOJI, k=chance.randint(1, 3))
    return ["".join(chance.choices(_CODE_CHARACTERS, k=chance.randint(8, 24)))]


def recased(words: Sequence[str], chance: random.Random) -> list[str]:
    """Mostly in lower case, and sometimes as a phone or a headline would capitalise that."""
    words, draw = list(map(lower, words)), chance.random()
    if draw < 0.06:
        return [words[0].capitalize(), *words[1:]]
    if draw < 0.08:
        return [word.capitalize() if len(word) > 3 else word for word in words]
    return words


def misspelt(sentence: Sentence, chance: random.Random) -> Sentence:
    """One typo in most entities, likelier in a long word, and one in a few of the other words."""
    words = list(sentence.words)
    entities = [range(span.first, span.last + 1) for span in sentence.spans]
    others = sorted(set(range(len(words))).difference(*entities))
    places = [at for at in others if chance.random() < _OF_OTHER_WORDS]
    for entity in entities:
        if chance.random() < _OF_ENTITIES:
            places += chance.choices(entity, [len(words[at]) + 0.1 for at in entity])
    for at in places:
        words[at] = misspell(words[at], chance, sentence.lang)
    return sentence._replace(words=words)


def swapped(
    sentence: Sentence, names: Mapping[str, Sequence[Sequence[str]]], chance: random.Random
) -> Sentence:
    """With most entities replaced by other `names` of their labels, so that context must tell."""
    words: list[str] = []
    spans, done = [], 0
    for first, last, label, *_ in sentence.spans:
        words += sentence.words[done:first]
        is_swapped = names.get(label) and chance.random() < _OF_ENTITIES
        name = chance.choice(names[label]) if is_swapped else sentence.words[first : last + 1]
        spans.append(Span(len(words), len(words) + len(name) - 1, label))
        words += name
        done = last + 1
    return Sentence([*words, *sentence.words[done:]], spans, sentence.lang)


def with_invented_names(
    sentences: Sequence[Sentence], count: int, chance: random.Random
) -> Iterator[Sentence]:
    """Entities under new names, among words that say nothing of their types.

    Only the real name's entry can tell what each is. All types are equally likely, since a user's
    catalogue may hold nothing but the rarest.
    """
    by_type: dict[str, list[tuple[Sentence, Span]]] = defaultdict(list)
    name_words: dict[str | None, list[str]] = defaultdict(list)
    for sentence in sentences:
        for span in sentence.spans:
            by_type[span.label].append((sentence, span))
            name_words[sentence.lang] += sentence.words[span.first : span.last + 1]
    for mentions in chance.choices(list(by_type.values()), k=count):
        sentence, span = chance.choice(mentions)
        yield _invented(sentence, span, name_words[sentence.lang], chance)


def _invented(
    sentence: Sentence, real: Span, name_words: Sequence[str], chance: random.Random
) -> Sentence:
    name = []
    for _ in range(chance.choice(_NAME_LENGTHS)):
        start, end = chance.choices(name_words, k=2)
        name.append(start[: (len(start) + 1) // 2] + end[len(end) // 2 :])
    stretch = entity_free_stretch(sentence, chance)
    around = list(stretch.words[: chance.randint(0, 7)]) if stretch else []
    at = chance.randint(0, len(around))
    return Sentence(
        [*around[:at], *name, *around[at:]],
        [Span(at, at + len(name) - 1, real.label)],
        sentence.lang,
        real_name=" ".join(sentence.words[real.first : real.last + 1]),
    )
