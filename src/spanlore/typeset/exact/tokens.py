"""A text as folded tokens, and tables of phrases to look up in them."""

import unicodedata
from collections.abc import Iterable
from typing import Generic, TypeVar

import regex

Meaning = TypeVar("Meaning")

# A hyphen or a zero-width non-joiner between letters counts as a space.
_TOKEN = regex.compile(
    r"(?V1)(?:\d+|(?<![\w.])\.\d+)(?:[.,]\d+)*|\p{Han}|[[\p{L}\p{M}]--\p{Han}]+[²³]?"
    r"|(?!(?<=\p{L})-\p{L})[^\s\p{Cf}]"
)
_WORD = regex.compile(r"(?V1)[[\p{L}\p{M}\d]--\p{Han}]")
_DIGIT = regex.compile(r"(?V1)[\d--0-9]")
_SAME = str.maketrans("’ʼ‘”“–−‑：／٫٬يك", "'''\"\"---:/.,یک")


class Tokens:
    """Runs of digits, runs of letters, and single Chinese characters and marks."""

    def __init__(self, text: str) -> None:
        # Each replacement is one character for one, so offsets hold for the original too.
        self.folded = _DIGIT.sub(lambda digit: _ascii_digit(digit[0]), text.translate(_SAME))
        matches = list(_TOKEN.finditer(self.folded))
        self.words = [_folded(match[0]) for match in matches]
        self.starts = [match.start() for match in matches]
        self.ends = [match.end() for match in matches]

    def word(self, at: int) -> str:
        """The token, or an empty string beyond either end."""
        return self.words[at] if 0 <= at < len(self.words) else ""

    def is_glued(self, at: int) -> bool:
        """Whether the token touches the one before it."""
        return 0 < at < len(self.words) and self.starts[at] == self.ends[at - 1]

    def is_inside_word(self, at: int) -> bool:
        """Whether a cut before this token would part letters or digits, as in "mp3"."""
        return self.is_glued(at) and all(_WORD.match(self.words[i]) for i in (at - 1, at))

    def is_clause_end(self, at: int) -> bool:
        """Whether the text ends before this token, or has a stop there."""
        return self.word(at) in {"", ".", ",", ";", "!", "?", ")", "。", "।", "؟"}


def _ascii_digit(digit: str) -> str:
    return str(unicodedata.digit(digit, digit))


def _folded(word: str) -> str:
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFKC", word).casefold().replace("\N{ARABIC HAMZA ABOVE}", "")


class Lexicon(Generic[Meaning]):
    """Phrases and what they mean. Of two meanings for one phrase, the later holds."""

    def __init__(self, phrases: Iterable[tuple[str, Meaning]]) -> None:
        self._meanings = {tuple(Tokens(phrase).words): meaning for phrase, meaning in phrases}
        self._meanings.pop((), None)
        self._longest_from: dict[str, int] = {}
        self._longest_to: dict[str, int] = {}
        for words in sorted(self._meanings, key=len):
            self._longest_from[words[0]] = self._longest_to[words[-1]] = len(words)

    @property
    def first_words(self) -> Iterable[str]:
        """The tokens with which a phrase starts."""
        return self._longest_from.keys()

    def at(self, text: Tokens, start: int) -> tuple[int, Meaning] | None:
        """The end and meaning of the longest phrase that starts here."""
        longest = self._longest_from.get(text.word(start), 0)
        for end in range(min(start + longest, len(text.words)), start, -1):
            if (words := tuple(text.words[start:end])) in self._meanings:
                return end, self._meanings[words]
        return None

    def before(self, text: Tokens, end: int) -> tuple[int, Meaning] | None:
        """The start and meaning of the longest phrase that ends here."""
        longest = self._longest_to.get(text.word(end - 1), 0)
        for start in range(max(end - longest, 0), end):
            if (words := tuple(text.words[start:end])) in self._meanings:
                return start, self._meanings[words]
        return None

    def skip(self, text: Tokens, start: int) -> int:
        """The position after an optional phrase."""
        found = self.at(text, start)
        return found[0] if found else start
