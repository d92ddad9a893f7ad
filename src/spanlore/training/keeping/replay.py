"""Unlabelled text on which a model is held to its old answers.

The user has none of the text that the model first learnt from. So it is made from the included
pack's entries, set into frames and into the user's own sentences.
"""

import random
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from spanlore.features.inputs import Sentence
from spanlore.knowledge.entry import Entry, split_title
from spanlore.knowledge.kb import INCLUDED, KnowledgeBase
from spanlore.text.document import Span
from spanlore.text.words import split_words
from spanlore.training.augmentation import misspelt, recased

_FRAMES = Path(__file__).with_name("frames.txt")
_ENTRIES = 8000
_OWN, _JOINED, _UNCASED, _MISSPELT = 0.15, 0.3, 0.7, 0.1  # Shares of the sentences.
_SLOT = re.compile(r"\{(\w+)\}")


class Replay:
    """`labels` are those of the old model. `kinds` are phrases like the names of types."""

    def __init__(self, labels: Collection[str]) -> None:
        self._labels = set(labels)
        self._entries = _drawn_entries()
        self.kinds = sorted({entry.kind for entry in self._entries})
        self._nouns = [each for each in self._entries if each.title.islower()] or self._entries
        lines = _FRAMES.read_text(encoding="utf-8").splitlines()
        self._frames = [line for line in lines if line and not line.startswith("#")]

    def sentences(
        self, own: Sequence[Sentence], count: int, chance: random.Random
    ) -> list[Sentence]:
        """`count` new sentences, of which some are made from the user's `own`."""
        # A new label must be free to spread to other names in the same words.
        usable = [each for each in own if all(span.label in self._labels for span in each.spans)]
        usable = [each for each in usable if each.spans]
        made = []
        for _ in range(count):
            if usable and chance.random() < _OWN:
                sentence = self._renamed(chance.choice(usable), chance)
            else:
                sentence = Sentence(_words(" ".join(self._framed(chance))))
            if chance.random() < _MISSPELT:
                spot = chance.randrange(len(sentence.words))
                sentence = misspelt(sentence._replace(spans=[Span(spot, spot, "")]), chance)
            words = (
                recased(sentence.words, chance) if chance.random() < _UNCASED else sentence.words
            )
            made.append(Sentence(words, (), sentence.lang))
        return made

    def _framed(self, chance: random.Random) -> Iterator[str]:
        """One frame or two, with their slots filled."""

        def filled(slot: re.Match[str]) -> str:
            if slot[1] == "year":
                return str(chance.randint(1850, 2025))
            if slot[1] in ("name", "noun"):
                return _name(chance.choice(self._entries if slot[1] == "name" else self._nouns))
            return entry.kind if slot[1] == "kind" else _name(entry)

        for frame in chance.sample(self._frames, 2 if chance.random() < _JOINED else 1):
            entry = chance.choice(self._entries)
            yield _SLOT.sub(filled, frame)

    def _renamed(self, sentence: Sentence, chance: random.Random) -> Sentence:
        """With other names, which keeps a correction from spreading to all that stands there."""
        words = list(sentence.words)
        for span in reversed(sentence.spans):
            words[span.first : span.last + 1] = _words(_name(chance.choice(self._entries)))
        return Sentence(words, (), sentence.lang)


def _drawn_entries() -> list[Entry]:
    pack = KnowledgeBase.open(INCLUDED).pack
    assert pack
    numbers = random.Random(0).choices(range(1, pack.facts.end), k=_ENTRIES)
    entries = (pack.store.entry(number) for number in numbers)
    return [entry for entry in entries if entry.kind and _words(_name(entry))]


def _name(entry: Entry) -> str:
    return split_title(entry.title)[0]


def _words(text: str) -> list[str]:
    return [text[start:end] for start, end in split_words(text)]
