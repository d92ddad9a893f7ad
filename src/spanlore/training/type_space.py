"""The types that training knows: their pretrained embeddings, and which of them go together."""

import random
from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from spanlore.errors import SpanloreError
from spanlore.features.cases import Case
from spanlore.features.windows import Array, WindowCutter, pad, piece_ids
from spanlore.networks.encoder import Encoder
from spanlore.networks.open_span import ExitEncoder, embedded
from spanlore.text.words import split_words
from spanlore.training.distant.records import MentionSet
from spanlore.training.distant.taxonomy import NAMED

_MIN_MENTIONS, _MAX_TYPES = 6, 12_000
_IMPLIES = 0.8  # A implies B if this share of A's mentions are also B.
_SYNONYMS = 0.85  # The cosine from which two names are taken for one type.
_COMMONEST, _RANDOM = 200, 200  # The types that every batch has beside those of its mentions.
_WORDINGS = ("{}", "{}", "{}s", "{} name", "the name of a {}")
_PHRASES, _BATCH = 48, 256


class TypeSpace:
    """`teacher` embeds the types: the pretrained encoder, or the parent's if it does so."""

    def __init__(self, mentions: MentionSet, teacher: Encoder, cutter: WindowCutter) -> None:
        lists = Counter(tuple(m.types) for each in mentions.sentences for m in each.mentions)
        counts = Counter[str]()
        for types, count in lists.items():
            counts.update(dict.fromkeys(types, count))
        self.names = [name for name, n in counts.most_common(_MAX_TYPES) if n >= _MIN_MENTIONS]
        if not self.names:
            raise SpanloreError(
                f"No type has {_MIN_MENTIONS} mentions, too few to learn from. Make the file of "
                "mentions from more articles."
            )
        self._numbers = {name: at for at, name in enumerate(self.names)}
        together = np.zeros((len(self.names),) * 2, dtype=np.float32)
        for types, count in lists.items():
            own = self.numbers(types)
            together[np.ix_(own, own)] += count
        self._implies = together >= _IMPLIES * together.diagonal()[:, None]
        self.is_named = np.asarray(self._implies[:, self.numbers(sorted(NAMED))].any(axis=1))
        self._teacher, self._cutter = teacher.eval().requires_grad_(False), cutter
        self._mentions, self.noun_labels = mentions, mentions.noun_labels
        self._embeddings: dict[str, Tensor] = {}
        self.embeddings(self.names)  # Reading them all at once is far quicker than a few a step.

    def numbers(self, types: Sequence[str]) -> list[int]:
        return [self._numbers[name] for name in types if name in self._numbers]

    def for_batch(self, held: Sequence[Sequence[int]], chance: random.Random) -> list[int]:
        """The types to score, where `held` are those of each mention."""
        everything = range(len(self.names))
        drawn = chance.sample(everything, min(_RANDOM, len(everything)))
        return sorted({*everything[:_COMMONEST], *drawn}.union(*held))

    def in_doubt(self, held: Sequence[int], types: Array, cosines: Array) -> Array:
        """[types]: whether a mention with the types `held` may be of this one, though not listed.

        That is so for a type that is narrower than all of them, broader than one, or a synonym.
        `cosines` is [held, types].
        """
        is_narrower = self._implies[types[:, None], held].all(axis=1)
        is_broader = self._implies[list(held)][:, types].any(axis=0)
        return np.asarray(is_narrower | is_broader | (cosines > _SYNONYMS).any(axis=0))

    def worded(self, number: int, chance: random.Random) -> str:
        """The type as a user might put it. Only common types are worth more than one embedding."""
        name = self.names[number]
        if number > 4 * _COMMONEST or chance.random() < 0.5:
            return name
        description = self._mentions.descriptions.get(name, name)
        return chance.choice([description, *(each.format(name) for each in _WORDINGS)])

    def embeddings(self, texts: Sequence[str]) -> Tensor:
        """The teacher's embeddings [texts, size]. Each text is read once in a run."""
        missing = sorted(set(texts) - self._embeddings.keys(), key=lambda text: (len(text), text))
        for start in range(0, len(missing), _BATCH):
            part = missing[start : start + _BATCH]
            self._embeddings.update(zip(part, self._taught(*self._inputs(part)), strict=True))
        return torch.stack([self._embeddings[text] for text in texts])

    def drift(self, student: ExitEncoder, chance: random.Random, *, fast: bool) -> Tensor:
        """One minus the cosine between the two encoders' embeddings, for a few random phrases."""
        ids, mask = self._inputs([self._phrase(chance) for _ in range(_PHRASES)])
        pieces = student(ids, torch.full_like(ids, Case.TYPE), mask, fast)
        return 1 - (embedded(pieces, mask) * self._taught(ids, mask)).sum(-1).mean()

    def _phrase(self, chance: random.Random) -> str:
        """A type, or a few words of any text, since a user's type may be any words."""
        if (draw := chance.random()) < 0.5:
            number = int(len(self.names) * chance.random() ** 3)
            return " ".join(self.worded(number, chance).split()[:6])
        words = chance.choice(self._mentions.sentences).words
        words = [word for word in words if word.islower()] or words
        start = chance.randrange(len(words))
        return " ".join(words[start : start + (1 if draw < 0.7 else chance.randint(2, 5))])

    def _inputs(self, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        words = ([text[a:b] for a, b in split_words(text)] or [text] for text in texts)
        ids = [piece_ids(self._cutter.cut(own)[0]) for own in words]
        arrays = pad(ids, self._teacher.padding), pad([np.ones_like(row) for row in ids])
        device = self._teacher.embeddings.weight.device
        return torch.from_numpy(arrays[0]).to(device), torch.from_numpy(arrays[1]).to(device)

    def _taught(self, ids: Tensor, mask: Tensor) -> Tensor:
        is_own = isinstance(self._teacher, ExitEncoder)
        cases = [torch.full_like(ids, Case.TYPE)] if is_own else []
        with torch.no_grad():
            return embedded(self._teacher(ids, *cases, mask), mask)
