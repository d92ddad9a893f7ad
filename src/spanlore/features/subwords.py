"""Words to sub-word pieces. The quirks of tokenizers end here."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from tokenizers import Tokenizer

from spanlore.text.words import lower

MAX_WORD_PIECES = 32
_MAX_WORD_CHARACTERS = 400
_CACHED_WORDS = 50_000


class Subwords:
    """Gives every word at least one piece and at most `MAX_WORD_PIECES`, never a control token.

    Each word is cut on its own, so pieces never cross the edge of a word.
    """

    def __init__(self, tokenizer_json: str, *, unknown: int, lowercase: bool) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True
        added = self._tokenizer.get_added_tokens_decoder()
        self._controls = {piece: token.content for piece, token in added.items() if token.special}
        self._unknown = unknown
        self._lowercase = lowercase
        self._cached = lru_cache(_CACHED_WORDS)(self._cut)

        probe = self._tokenizer.encode("a")
        inner = [at for at, sequence in enumerate(probe.sequence_ids) if sequence is not None]
        self.opening: list[int] = probe.ids[: inner[0]]
        self.closing: list[int] = probe.ids[inner[-1] + 1 :]

    def pieces(self, word: str) -> list[int]:
        return self._cached(word[:_MAX_WORD_CHARACTERS])

    def names(self, pieces: Iterable[int]) -> list[str]:
        return [self._tokenizer.id_to_token(piece) or "" for piece in pieces]

    def _cut(self, word: str) -> list[int]:
        word = unicodedata.normalize("NFC", word.encode(errors="replace").decode())
        word = lower(word) if self._lowercase else word
        # XLM-R has "</s>" among its ordinary pieces too, so such a word is spelt out.
        is_control = any(map(word.__contains__, self._controls.values()))
        pieces = self._tokenizer.encode(
            list(word) if is_control else word, is_pretokenized=is_control, add_special_tokens=False
        ).ids
        pieces = [each for each in pieces if each == self._unknown or each not in self._controls]
        return pieces[:MAX_WORD_PIECES] or [self._unknown]
