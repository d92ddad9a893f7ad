"""Marking the words of prose that are no names: common nouns, titles and peoples."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

from spanlore.training.distant.records import Annotated, Mention
from spanlore.training.distant.taxonomy import Taxonomy

_MAX_NOUN_WORDS = 3
_MIN_LINKED_SHARE = 0.04  # Of a word's uses, so many must be links for all to be of its type.
_BEFORE_TITLES = ("a", "an", "the", "as", "former", "elected", "appointed")


class CommonNouns:
    """The lower-case words that articles link, such as `jazz`. Most of their uses are unlinked."""

    def __init__(self, sentences: Sequence[Annotated]) -> None:
        links = Counter[tuple[str, ...]]()
        self._types: dict[tuple[str, ...], Sequence[str]] = {}
        for sentence in sentences:
            for mention in sentence.mentions:
                name = tuple(sentence.words[mention.first : mention.last + 1])
                if mention.link and " ".join(name).islower():
                    links[name] += 1
                    self._types.setdefault(name, mention.types)
        uses = Counter(name for each in sentences for _, name in self._found(each.words))
        for name, used in uses.items():
            if links[name] < max(_MIN_LINKED_SHARE * used, 3 - len(name)):
                self._types[name] = ()

    def marked(self, sentence: Annotated) -> Annotated:
        """With each such noun as a mention, or among its `nouns` if its type is in doubt."""
        taken = {at for m in sentence.mentions for at in range(m.first, m.last + 1)}
        taken.update(sentence.unknown)
        mentions, nouns = list(sentence.mentions), []
        for own, name in self._found([word.lower() for word in sentence.words]):
            if taken.isdisjoint(own):
                if types := self._types[name]:
                    taken.update(own)
                    mentions.append(Mention(own[0], own[-1], types))
                else:
                    nouns.append((own[0], own[-1]))
        return sentence._replace(mentions=sorted(mentions), nouns=nouns)

    def _found(self, words: Sequence[str]) -> Iterator[tuple[range, tuple[str, ...]]]:
        """Longer ones first."""
        for length in range(_MAX_NOUN_WORDS, 0, -1):
            for at in range(len(words) - length + 1):
                if (name := tuple(words[at : at + length])) in self._types:
                    yield range(at, at + length), name


def with_titles(sentence: Annotated, taxonomy: Taxonomy) -> Annotated:
    """Capitals that name no one person: `Senator` before a name, `the Vice President`, `Iraqis`."""
    words, unknown, wordnet = sentence.words, set(sentence.unknown), taxonomy.wordnet
    people = {each.first for each in sentence.mentions if "person" in each.types}

    def types_of(first: int, last: int) -> Sequence[str]:
        name = " ".join(words[first : last + 1])
        has_article = first > 0 and words[first - 1].lower() in _BEFORE_TITLES
        if name.endswith("s") and name[:-1] in wordnet.adjectives:
            return ("nationality",)
        is_title = (has_article or last + 1 in people) and wordnet.noun(name.lower())
        types = taxonomy.of_noun(name) if is_title else ()
        return types if "occupation" in types else ()

    mentions = [
        m._replace(types=types_of(m.first, m.last) or m.types) if "person" in m.types else m
        for m in sentence.mentions
    ]
    for first in sorted(at for at in sentence.unknown if at - 1 not in unknown):
        last = next(at for at in count(first) if at + 1 not in unknown)
        if types := types_of(first, last):
            mentions.append(Mention(first, last, types))
            unknown -= set(range(first, last + 1))
    return sentence._replace(mentions=sorted(mentions), unknown=sorted(unknown))
