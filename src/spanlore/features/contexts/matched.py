"""The contexts that start from the titles in a sentence (Elkaref et al. 2023, section 3.2)."""

from collections.abc import Callable, Iterator, Sequence

from spanlore.features.contexts.query import Query
from spanlore.knowledge.base import Knowledge
from spanlore.knowledge.entry import ANY_LANGUAGE, Entry, How
from spanlore.knowledge.names import ALL_WAYS, Match
from spanlore.text.keys import name_key
from spanlore.text.words import split_words

_TITLES = frozenset({How.TITLE, How.OTHER_LANGUAGE, How.BARE_NAME})
_NAMESAKES = 32


def titles(base: Knowledge, query: Query) -> Iterator[str]:
    """Each title that occurs in the sentence. For an alias, the title that it stands for."""
    for match in _matches(base, query):
        entry, key = base.entry(match.candidates[0]), name_key(_name(query, match))
        own = (title for title in (entry.title, *entry.titles.values()) if name_key(title) == key)
        yield next(own, entry.title)


def paragraphs(base: Knowledge, query: Query) -> Iterator[str]:
    """The start of one first paragraph for each title."""
    for match in _matches(base, query):
        if entry := _article(base, query, match, lambda entry: entry.text):
            words = split_words(entry.text)[: query.settings.paragraph_words]
            yield entry.text[: words[-1][1]] if words else ""


def infobox(base: Knowledge, query: Query) -> Iterator[str]:
    """The labels of the article whose title is each span, or without spans, each title."""
    for match in _matches(base, query):
        is_wanted = query.spans is None or (match.first, match.last) in query.spans
        if is_wanted and (entry := _article(base, query, match, lambda entry: entry.infobox)):
            is_translated = query.settings.multilingual
            yield ", ".join(base.translations.infobox(entry) if is_translated else entry.infobox)


def _matches(base: Knowledge, query: Query) -> list[Match]:
    """The most useful first: those that are a span, then the long and rare ones."""
    is_loose = query.settings.aliases
    matches = []
    for match in base.names.find(
        query.words, query.lang, _NAMESAKES, ALL_WAYS if is_loose else _TITLES
    ):
        if kept := [each for each in match.candidates if is_loose or not each.is_respaced]:
            matches.append(match._replace(candidates=kept))

    def usefulness(match: Match) -> tuple[bool, float, int]:
        name = _name(query, match)
        return (match.first, match.last) in (query.spans or ()), base.rarity(name), len(name)

    return sorted(matches, key=usefulness, reverse=True)


def _name(query: Query, match: Match) -> str:
    return " ".join(query.words[match.first : match.last + 1])


def _article(
    base: Knowledge, query: Query, match: Match, part: Callable[[Entry], Sequence[str]]
) -> Entry | None:
    """An entry that has `part`: in the sentence's language, or else in that with most articles."""
    others = []
    for entry in map(base.entry, match.candidates):
        if part(entry) and entry.lang in (query.lang, ANY_LANGUAGE):
            return entry
        others += [entry] if part(entry) else []
    return max(others, key=lambda entry: base.articles_by_language[entry.lang], default=None)
